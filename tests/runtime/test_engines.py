"""The model and its text vectors, as the Library uses them."""

import pytest

from tagbrowser.errors import Cancelled
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.suggesting.keyword_texts import shipped_texts
from tagbrowser.vision.siglip import starter_vectors
from tagbrowser.vision.siglip.encoder import Encoder
from tagbrowser.vision.siglip.publisher import MODEL
from tests import pictures, toys
from tests.toys import ToyEncoder


def test_installing_switches_to_the_model_and_mends_only_a_damaged_one(towers):
    with Library() as library:
        assert library.snapshot().features.kind == "hsv"
        library.model.install()
        library.model.install()
        assert (library.snapshot().features.kind, towers.replaced) == ("model", ["absent"])
        towers.image_tower = "damaged"
        library.model.install()
        assert towers.replaced == ["absent", "damaged"]


def test_the_shipped_vectors_are_those_of_the_shipped_texts():
    assert list(starter_vectors.load(MODEL)) == shipped_texts(), "run packaging/starter_vectors.py"


def test_the_shipped_vectors_are_the_models(model_folder):
    texts, vectors = zip(*list(starter_vectors.load(MODEL).items())[::200], strict=True)
    assert (Encoder(model_folder).embed_texts(texts) * vectors).sum(axis=1).min() > 0.995


def test_without_the_text_tower_it_suggests_and_says_what_a_search_lacks(towers, folder):
    def try_it():
        library.index(toys.shoots(folder))
        green = library.ids(library.scope(folder / "green" / "green5.jpg"))
        seen.append(library.suggest(green)[green[0]][0].keyword)
        seen.append(library.search("forest").note)

    with Library() as library:
        seen = []
        library.model.install(on_usable=try_it)
        assert seen[0] == "forest" and "rest of the model" in seen[1]
        assert not library.search("forest").note


def test_keywords_are_embedded_once_and_queries_are_not_stored(library, shoots):
    first = library.embed_texts(["red", "a keyword"])
    library.search("confidential")
    library.close()
    assert b"confidential" not in library.locations.catalog.read_bytes()
    with Library(encoder=(encoder := ToyEncoder())) as restarted:
        assert (restarted.embed_texts(["red", "a keyword"]) == first).all()
    assert encoder.texts == []


def test_closing_need_not_wait_for_the_text_tower(library):
    library.model.interrupt()
    with pytest.raises(Cancelled):
        library.embed_texts(["never embedded"])


def test_indexing_learns_the_owners_keywords_with_progress(library, folder, encoder):
    pictures.photo(folder / "a.jpg", [f"word {n}" for n in range(40)])
    seen = []
    library.index(folder, Job(seen.append))
    assert [progress.done for progress in seen if progress.stage.startswith("Learning")][:2] == [0, 32]
    encoder.texts.clear()
    library.suggest(library.ids())
    assert not any("word 7" in text for text in encoder.texts)


def test_learning_later_holds_up_no_answer_and_comes_to_the_same(library, shoots, encoder):
    library.add(library.ids()[:2], [f"word {n}" for n in range(40)])
    library.model.defer_learning()
    early = library.suggest(library.ids())
    assert any(early.values()) and not any("word 7" in text for text in encoder.texts)
    assert library.learn_keywords() and "word 7" in encoder.texts
    with Library(encoder=encoder) as fresh:
        assert early != library.suggest(library.ids()) == fresh.suggest(library.ids())
    assert not library.learn_keywords()


def test_no_question_waits_for_a_long_list_of_unused_keywords(library, shoots, encoder, tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(f"word {n}" for n in range(2100)))
    library.import_keywords(tmp_path / "list.txt")
    library.add(library.ids()[:1], ["word 8"])
    assert any(library.suggest(library.ids()).values())
    assert "word 8" in encoder.texts and "word 7" not in encoder.texts
    library.learn_keywords()
    assert "word 7" in encoder.texts
