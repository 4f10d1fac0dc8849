"""Input that NumPy would take, and turn into a wrong answer."""

import numpy as np
import pytest

from tagbrowser.clustering.paper import Appearance, cluster_photos
from tagbrowser.errors import InputError
from tagbrowser.evaluation import metrics
from tagbrowser.ranking.graph import Collection, graph_of, graphs
from tagbrowser.ranking.paper import rank_tags, ranked
from tagbrowser.ranking.tag_filter import filter_tags

FEATURES, TAGS = np.random.default_rng(0).normal(size=(6, 8)), np.eye(3)[np.arange(6) % 3]
COLLECTION = Collection(FEATURES, TAGS)
GRAPH = next(graphs(COLLECTION, [0]))


def test_a_mask_chooses_its_rows():
    assert [each.graph.photos[0] for each in rank_tags(COLLECTION, np.arange(6) > 3)] == [4, 5]


def test_negative_scores_keep_their_order():
    ranking = ranked(GRAPH, [-3, -1, -2])
    assert (ranking.tags.tolist(), ranking.scores.tolist()) == ([1, 2, 0], [1, 0.5, 0])


def test_a_repeat_earns_nothing():
    assert metrics.average_precision(["a", "a"], {"a"}) == metrics.average_precision(["a"], ["a", "a"]) == 1
    assert metrics.last_relevant(["a", "b", "a"], {"a"}) == metrics.ndcg(["a", "a"], {"a": 3}, 2) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: rank_tags(COLLECTION, [True, False]),
        lambda: rank_tags(COLLECTION, [0.7]),
        lambda: rank_tags(COLLECTION, [[0, 1]]),
        lambda: rank_tags(COLLECTION, [-1]),
        lambda: list(rank_tags(Collection(FEATURES[:, :1], TAGS), [0])),
        lambda: ranked(GRAPH, [1, np.nan, 0]),
        lambda: ranked(GRAPH, [1, np.inf, 0]),
        lambda: ranked(GRAPH, [1, 2]),
        lambda: ranked(GRAPH, None),
        lambda: Collection(FEATURES, np.where(TAGS, 1, np.nan)),
        lambda: Collection(FEATURES, 2 * TAGS - 1),
        lambda: Collection(FEATURES, [["sea"]] * 6),
        lambda: Collection(FEATURES * 1j, TAGS),
        lambda: Collection(FEATURES, TAGS, present=np.arange(6)),
        lambda: Collection(FEATURES, TAGS, present=[True]),
        lambda: graph_of(COLLECTION, np.arange(6) < 2, np.ones(6)),
        lambda: graph_of(COLLECTION, [0, 0], [1, 1]),
        lambda: graph_of(COLLECTION, [0, -1], [1, 1]),
        lambda: graph_of(COLLECTION, [0, 1], [1]),
        lambda: graph_of(COLLECTION, [0, 1], [1, np.nan]),
        lambda: graph_of(COLLECTION, [0, 1], [1, -0.2]),
        lambda: filter_tags(TAGS, ["sea"], {"sea"}),
        lambda: Appearance(FEATURES, present=[0, 3]),
        lambda: cluster_photos(Appearance(FEATURES), np.where(TAGS, 1, np.nan)),
        lambda: cluster_photos(Appearance(FEATURES), TAGS, np.log(np.full((6, 4), 0.5))),
        lambda: cluster_photos(Appearance(FEATURES), TAGS, detail=9),
        lambda: metrics.average_precision(["s"], "sea"),
        lambda: metrics.average_precision([0, 1], np.array([False, True])),
        lambda: metrics.ndcg(["a"], {"a": 1}, -1),
        lambda: metrics.ndcg(["a"], {"a": np.nan}, 5),
        lambda: metrics.adjusted_rand([0], [0, 1, 1]),
        lambda: metrics.fowlkes_mallows([0, np.nan], [0, 1]),
        lambda: metrics.variation_of_information([], []),
    ],
)
def test_it_is_refused(call):
    with pytest.raises(InputError):
        call()
