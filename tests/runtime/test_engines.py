"""The model and its text vectors, as the Library uses them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagbrowser.errors import Cancelled, ModelError
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.runtime import engines
from tests import pictures
from tests.toys import ToyEncoder


@pytest.fixture
def installer(monkeypatch):
    """Stands in for the download. It lists the state that each installation replaced."""

    class Installer(ToyEncoder):
        state = "absent"

        def install(self, folder, source, job):
            folder.mkdir(exist_ok=True)
            self.replaced.append(self.state)
            self.state = "sound"

        def embed_pictures(self, images):
            if self.state == "damaged":
                raise ModelError("The model is damaged.")
            return super().embed_pictures(images)

    model = Installer()
    model.replaced = []
    monkeypatch.setattr(engines, "Encoder", lambda folder: model)
    monkeypatch.setattr(engines.install, "install", model.install)
    monkeypatch.setattr(engines.install, "is_installed", lambda folder: model.state != "absent")
    monkeypatch.setattr(engines, "fixed_texts", lambda: ["a photo of a bird."])
    return model


def test_installing_switches_to_the_model_and_mends_only_a_damaged_one(installer):
    with Library() as library:
        assert library.snapshot().features.kind == "hsv"
        library.install_model()
        library.install_model()
        assert (library.snapshot().features.kind, installer.replaced) == ("model", ["absent"])
        installer.state = "damaged"
        library.install_model()
        assert installer.replaced == ["absent", "damaged"]


def test_the_starter_vocabulary_is_embedded_once_for_every_catalogue(installer, tmp_path):
    with Library() as library:
        library.install_model()
    with Library(tmp_path / "other.sqlite") as other:
        assert other.embed_texts(["a photo of a bird."]).shape == (1, 768)
    assert installer.texts == ["a photo of a bird."]


def test_keywords_are_embedded_once_and_queries_are_not_stored(library, shoots):
    first = library.embed_texts(["red", "a keyword"])
    library.search("confidential")
    library.close()
    assert b"confidential" not in library.locations.catalog.read_bytes()
    with Library(encoder=(encoder := ToyEncoder())) as restarted:
        assert (restarted.embed_texts(["red", "a keyword"]) == first).all()
    assert encoder.texts == []


def test_closing_need_not_wait_for_the_text_tower(library):
    library.interrupt()
    with pytest.raises(Cancelled):
        library.embed_texts(["never embedded"])


def test_indexing_learns_the_owners_keywords_with_progress(library, folder, encoder):
    pictures.photo(folder / "a.jpg", [f"word {n}" for n in range(40)])
    seen = []
    library.index(folder, Job(lambda progress: seen.append((progress, library.learning()))))
    assert [polled.done for progress, polled in seen if progress == polled][:2] == [0, 32]
    assert library.learning() is None
    encoder.texts.clear()
    library.suggest(library.ids())
    assert not any("word 7" in text for text in encoder.texts)


def test_searches_go_on_while_keywords_are_being_learned(library, shoots, encoder, monkeypatch):
    library.learn_keywords()
    library.search("red")
    library.add(library.ids()[:1], [f"Word{n}" for n in range(40)])
    embed, begun, release = encoder.embed_texts, threading.Event(), threading.Event()

    def slowly(texts):
        if threading.current_thread().name.startswith("texts"):
            begun.set()
            assert release.wait(60)
        return embed(texts)

    monkeypatch.setattr(encoder, "embed_texts", slowly)
    with ThreadPoolExecutor() as pool:
        estimating = pool.submit(library.estimates, library.ids())
        try:
            assert begun.wait(60)
            assert len(library.search("keyword:sea").ids) == 4
            results = library.search("Word7")
            assert len(results.ids) and "still being learned" in results.note
            with pytest.raises(Cancelled):
                library.suggest(library.ids(), job=Job(cancelled=lambda: True))
        finally:
            release.set()
    assert estimating.result()
    assert "still being learned" not in library.search("Word7").note
