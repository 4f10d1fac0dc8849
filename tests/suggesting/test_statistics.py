import numpy as np
import pytest

from tagbrowser.suggesting.blend.folds import training_folds
from tagbrowser.suggesting.signals.regression import with_intercept


@pytest.fixture
def album(album):
    """As in the window, where an older fit follows the edits until a new one is made."""
    album.suggester.keyword_texts.deferred.set()
    return album


def ridge(statistics):
    return statistics.basis.regression.ridge


def test_following_edits_comes_to_the_same_as_learning_afresh(album):
    album.fill(8)
    waiting = [album.add(None, ["late"]) for _ in range(3)]
    statistics, random = album.statistics(), np.random.default_rng(0)
    penalty = ridge(statistics).gram - gram(statistics)
    for step in range(40):
        picture = album.pictures[random.integers(len(album.pictures))]
        match step % 5:
            case 0:
                picture.keywords = []
            case 1:
                picture.keywords = [f"word{step}", *picture.keywords[1:]]
            case 2:
                album.add("qx", ["dog"])
            case 3:
                picture.rejected.append("cat")
            case _ if waiting:
                album.pictures[waiting.pop()].vector = album.pictures[0].vector
        snapshot = album.snapshot()
        statistics = album.statistics()
        vectors = with_intercept(statistics.index, np.arange(len(album.pictures)))
        assert np.array_equal(statistics.column_counts, snapshot.keywords.counts)
        assert np.allclose(
            ridge(statistics).sums[ridge(statistics).slots], snapshot.keywords.assigned.T @ vectors, atol=1e-4
        )
        assert np.allclose(ridge(statistics).inverse, np.linalg.inv(penalty + gram(statistics)), atol=1e-4)


def gram(statistics):
    vectors = with_intercept(statistics.index, np.flatnonzero(statistics.labelled))
    return vectors.T @ vectors


def test_a_photo_that_was_analysed_again_is_learned_again(album):
    statistics = album.fill(3).statistics()
    album.pictures[0].vector = album.pictures[1].vector
    statistics = album.statistics()
    vectors = with_intercept(statistics.index, np.arange(len(album.pictures)))
    assert np.allclose(vectors[0], vectors[1])
    assert np.allclose(
        ridge(statistics).sums[ridge(statistics).slots], statistics.snapshot.keywords.assigned.T @ vectors, atol=1e-4
    )


def test_no_signal_gives_a_photos_own_keywords_away(album):
    """Keywords dealt at random cannot be predicted, so any signal that follows them has leaked."""
    random = np.random.default_rng(0)
    for at in range(400):
        album.add(f"qx{at % 30} qy{at}", [f"w{n}" for n in random.choice(24, 3, replace=False)], day=at // 8)
    statistics = album.statistics()
    folds = list(training_folds(statistics))
    # Starter words are never right here, and a photo that shows some keywords has fewer to find: neither is a leak.
    used = [(fold.weights > 0) & (fold.signals["constant"] > 0) for fold in folds]
    truth = np.concatenate(
        [(f.truth - f.truth.mean(axis=1, where=u, keepdims=True))[u] for f, u in zip(folds, used, strict=True)]
    )
    for name in set.intersection(*(set(fold.signals) for fold in folds)):
        signal = np.concatenate([fold.signals[name][mask] for fold, mask in zip(folds, used, strict=True)])
        assert signal.std() < 1e-6 or np.corrcoef(signal, truth)[0, 1] < 0.05, name


def test_an_older_snapshot_is_answered_as_it_was(album):
    row = album.fill(6).add("dog grass")
    older = album.snapshot()
    album.add("qx", ["later"])
    album.suggest(row)
    assert album.suggester.likelihood(older, "dog").argmax() == row
