import numpy as np
import pytest

from tagbrowser.errors import InputError
from tagbrowser.ranking.graph import Collection, Stage1, graphs
from tagbrowser.ranking.similarity import pearson
from tests.ranking import loops

FEATURES = np.array([[1, 2, 3], [2, 4, 6], [1, 3, 2], [3, 2, 1], [1, 2, 4]])
TAGS = np.array([[1, 0, 0, 0], [0, 0, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def test_pearson_equals_its_formula():
    features = np.random.default_rng(0).random((9, 20))
    expected = [[loops.pearson(a, b) for b in features] for a in features[:3]]
    assert pearson(features[:3], features) == pytest.approx(np.array(expected), abs=1e-6)


def test_pearson_worked_out():
    others = np.array([[2, 4, 6], [1, 3, 2], [3, 2, 1], [0.1, 0.1, 0.1]])
    assert pearson(FEATURES[:1], others)[0] == pytest.approx([1, 0.5, 0, 0], abs=1e-6)


def test_the_graph_holds_the_photo_and_its_most_similar_tagged_photos():
    (graph,) = graphs(Collection(FEATURES, TAGS), [0], Stage1(neighbours=2))
    assert list(graph.photos) == [0, 4, 2]  # photo 1 is the most similar, but has no tags
    assert graph.similarity == pytest.approx([1, 0.982, 0.5], abs=1e-3)
    assert list(graph.tags) == [0, 2, 3]
    assert graph.links.toarray().tolist() == [[1, 0, 0], [0, 0, 1], [1, 1, 0]]
    assert list(graph.own) == [True, False, False]
    assert graph.cooccurrence.toarray().tolist() == [[0, 1.5, 0], [1.5, 0, 0], [0, 0, 0]]


def test_a_photo_without_features_neither_has_nor_is_a_neighbour():
    first, last = graphs(Collection(FEATURES, TAGS, present=np.arange(5) < 4), [0, 4])
    assert list(first.photos) == [0, 2, 3]
    assert list(last.photos) == [4]


def test_unusable_arrays_are_refused():
    with pytest.raises(InputError, match="one row a photo"):
        Collection(FEATURES[:4], TAGS)
    with pytest.raises(InputError, match="row 2"):
        next(graphs(Collection(np.where(np.arange(5)[:, None] == 2, np.nan, FEATURES), TAGS), [0]))
    with pytest.raises(InputError, match="no row 5"):
        next(graphs(Collection(FEATURES, TAGS), [5]))
