"""Snapshots are values, and what is fitted to them lasts."""

import numpy as np
import pytest

from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting import fits
from tagbrowser.suggesting import suggester as suggesters
from tests import pictures, toys
from tests.toys import ToyEncoder


@pytest.fixture
def calls(monkeypatch):
    """Counts a module's calls of something that it imports."""

    def count(module, name):
        made, original = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: made.append(1) or original(*given))
        return made

    return count


def test_a_held_snapshot_outlasts_new_changed_and_removed_photos(library, shoots):
    pictures.photo(shoots / "late.jpg")
    library.scan(shoots)
    held = library.snapshot()
    vectors, present = held.features.vectors.copy(), held.features.present.copy()
    red, blue = next(shoots.rglob("red0.jpg")), next(shoots.rglob("blue0.jpg"))
    red.write_bytes(blue.read_bytes())
    blue.unlink()
    library.index(shoots)
    assert library.snapshot().features.present.all()
    assert np.array_equal(held.features.vectors, vectors) and np.array_equal(held.features.present, present)


def test_in_the_window_removing_a_photo_keeps_what_was_fitted(library, shoots, calls):
    fitted = calls(fits, "fit_basis")
    library.model.defer_learning()
    before = library.suggest(library.ids())
    next(shoots.rglob("blue5.jpg")).unlink()
    library.index(shoots)
    after = library.suggest(library.ids())
    assert len(fitted) == 1 and len(after) == len(before) - 1
    assert all([s.keyword for s in after[photo][:1]] == [s.keyword for s in before[photo][:1]] for photo in after)


def test_an_older_snapshot_is_answered_without_fitting_again(library, shoots, calls):
    fitted, suggester = calls(fits, "fit_basis"), library._engines.get().suggester
    library.model.defer_learning()
    older = library.snapshot()
    library.add(library.ids()[:1], ["later"])
    for snapshot in (library.snapshot(), older, library.snapshot()):
        assert len(suggester.likelihood(snapshot, "sea", UNWATCHED)) == len(snapshot.photos)
    assert len(fitted) == 1


def test_a_search_that_is_repeated_reuses_its_likelihoods(library, shoots, calls):
    computed = calls(suggesters, "likelihood")
    assert library.search("sea").ids.tolist() == library.search("sea").ids.tolist()
    assert len(computed) == 1


def test_another_encoders_vectors_are_kept_apart(library, shoots):
    class Short:
        workers, toy = 1, ToyEncoder()

        def embed_pictures(self, images):
            return self._cut(self.toy.embed_pictures(images))

        def embed_texts(self, texts):
            return self._cut(self.toy.embed_texts(texts))

        def _cut(self, vectors):
            folded = vectors.reshape(len(vectors), -1, 96).sum(axis=1)
            return folded / np.linalg.norm(folded, axis=1, keepdims=True)

    ours = library.snapshot().features.vectors
    with Library(encoder=Short()) as other:
        assert other.index(shoots).analysed == 18
        assert other.snapshot().features.vectors.shape == (18, 96)
        assert len(other.search("red").ids)
    with Library(encoder=ToyEncoder()) as again:
        again.index(shoots)
        assert np.array_equal(again.snapshot().features.vectors, ours) and len(again.search("red").ids)


@pytest.mark.parametrize(
    ("keyword", "query", "is_fact"),
    [
        ("child", "children", True),
        ("children", "child", True),
        ("glasses", "glass", False),
        ("glass", "glasses", False),
    ],
)
def test_a_plural_is_the_same_word_only_where_it_means_the_same(library, shoots, keyword, query, is_fact):
    photo = library.ids()[0]
    library.add([photo], [keyword])
    results = library.search(query)
    assert (photo in results.ids[~results.by_estimate]) == is_fact


def test_a_star_keeps_what_was_measured_and_a_caption_still_counts(library, shoots):
    def context():
        return toys.statistics(library).context

    def score():
        return {s.keyword: s.score for s in library.suggest([photo], SuggestOptions(top=50))[photo]}.get("sea", 0)

    photo = next(each.id for each in library.photos(library.ids()) if "sea" not in each.keywords)
    first, before = context(), score()
    library.set_fields([photo], {"rating": "4", "caption": "By the sea"})
    assert context() is first and score() > before
    library.set_fields([photo], {"taken": "2001-02-03T04:05:06"})
    assert context() is not first
