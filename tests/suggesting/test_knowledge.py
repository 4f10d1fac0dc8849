import numpy as np

from tagbrowser.suggesting.knowledge import extended, first_knowledge, next_knowledge
from tagbrowser.suggesting.lessons import lessons


def test_following_edits_comes_to_the_same_as_learning_afresh(album):
    album.fill(8)
    waiting = [album.add(None, ["late"]) for _ in range(3)]
    knowledge, random = first_knowledge(album.snapshot(), None, None), np.random.default_rng(0)
    penalty = knowledge.ridge.gram - gram(knowledge)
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
        knowledge = next_knowledge(knowledge, snapshot)
        vectors = extended(knowledge.space, np.arange(len(album.pictures)))
        assert np.array_equal(knowledge.column_counts, snapshot.keywords.counts)
        assert np.allclose(knowledge.ridge.sums, snapshot.keywords.assigned.T @ vectors, atol=1e-4)
        assert np.allclose(knowledge.ridge.inverse, np.linalg.inv(penalty + gram(knowledge)), atol=1e-4)


def gram(knowledge):
    vectors = extended(knowledge.space, np.flatnonzero(knowledge.teachers))
    return vectors.T @ vectors


def test_a_photo_that_was_analysed_again_is_learned_again(album):
    knowledge = first_knowledge(album.fill(3).snapshot(), None, None)
    album.pictures[0].vector = album.pictures[1].vector
    knowledge = next_knowledge(knowledge, album.snapshot())
    vectors = extended(knowledge.space, np.arange(len(album.pictures)))
    assert np.allclose(vectors[0], vectors[1])
    assert np.allclose(knowledge.ridge.sums, knowledge.snapshot.keywords.assigned.T @ vectors, atol=1e-4)


def test_no_signal_gives_a_photos_own_keywords_away(album):
    """Keywords dealt at random cannot be predicted, so any signal that follows them has leaked."""
    random = np.random.default_rng(0)
    for at in range(400):
        album.add(f"qx{at % 30} qy{at}", [f"w{n}" for n in random.choice(24, 3, replace=False)], day=at // 8)
    knowledge, _ = album.suggester.fitted(album.snapshot(), 1)
    taught = list(lessons(knowledge))
    # A photo that shows some of its keywords has fewer left to find, which is no leak.
    usual = [lesson.truth.sum(axis=1, where=lesson.weights > 0) / (lesson.weights > 0).sum(axis=1) for lesson in taught]
    truth = np.concatenate(
        [(one.truth - mean[:, None])[one.weights > 0] for one, mean in zip(taught, usual, strict=True)]
    )
    for name in set.intersection(*(set(lesson.signals) for lesson in taught)):
        signal = np.concatenate([lesson.signals[name][lesson.weights > 0] for lesson in taught])
        assert signal.std() < 1e-6 or np.corrcoef(signal, truth)[0, 1] < 0.05, name


def test_an_older_snapshot_or_a_new_generation_starts_over(album):
    row = album.fill(6).add("dog grass")
    older = album.snapshot()
    album.add("qx", ["later"])
    album.suggest(row)
    assert album.suggester.likelihood(older, "dog").argmax() == row
    album.generation, album.entries = 2, {}
    album.pictures.reverse()
    assert set(album.suggest(1, top=2)) == {"dog", "grass"}
