from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tagbrowser.clustering.agglomerative import best_count, cut, group_average, must_link_groups, offset_count


def on_a_line(*places):
    return np.abs(np.subtract.outer(places, places)).astype(np.float32)


def partition(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


def merged_by_loop(distances, linking, links, count):
    clusters = [[photo] for photo in range(len(distances))]
    for pair in sorted(combinations(range(len(distances)), 2), key=linking.item)[:links]:
        joined = [photo for cluster in clusters if set(cluster) & set(pair) for photo in cluster]
        clusters = [cluster for cluster in clusters if not set(cluster) & set(pair)] + [joined]
    while len(clusters) > count:
        a, b = min(
            combinations(clusters, 2), key=lambda two: np.mean([distances[i, j] for i in two[0] for j in two[1]])
        )
        clusters = [cluster for cluster in clusters if cluster not in (a, b)] + [a + b]
    return sorted(map(sorted, clusters))


@pytest.mark.parametrize("links", [0, 6, 14])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_it_equals_its_description(links, count):
    distances, linking = (on_a_line(*places) for places in np.random.default_rng(links).random((2, 20)))
    labels = cut(group_average(distances, must_link_groups(linking, links, 20)), count)
    assert partition(labels) == merged_by_loop(distances, linking, links, count)


def test_a_must_link_worked_out():
    distances = on_a_line(0, 1, 10, 12)
    assert partition(cut(group_average(distances, np.arange(4)), 2)) == [[0, 1], [2, 3]]
    # With 1 and 10 linked, their mean distance is 5.5 from 0 and 6.5 from 12.
    assert partition(cut(group_average(distances, np.array([0, 1, 1, 2])), 2)) == [[0, 1, 2], [3]]


def test_must_links_hold_where_everything_ties():
    assert partition(cut(group_average(on_a_line(0, 0, 0, 0), np.array([0, 1, 0, 1])), 2)) == [[0, 2], [1, 3]]


def test_links_chain_unless_groups_are_limited():
    distances = on_a_line(0, 1, 3, 6, 10)
    assert partition(must_link_groups(distances, 5, largest=5)) == [[0, 1, 2, 3, 4]]
    assert partition(must_link_groups(distances, 5, largest=3)) == [[0, 1, 2], [3, 4]]


@pytest.mark.parametrize("heaps", [2, 3, 6])
def test_the_count_comes_from_the_data(heaps):
    points = np.eye(6)[np.arange(36) % heaps] + np.random.default_rng(0).random((36, 6)) / 4
    distances = cdist(points, points)
    assert best_count(group_average(distances, np.arange(36)), distances, 36) == heaps


@pytest.mark.parametrize("seed", range(4))
def test_the_count_has_the_best_correlation(seed):
    points = np.random.default_rng(seed).random((36, 4))
    distances, pairs = cdist(points, points), np.triu_indices(36, 1)
    merges = group_average(distances, np.arange(36))
    apart = {count: (cut(merges, count)[:, None] != cut(merges, count))[pairs] for count in range(2, 10)}
    assert best_count(merges, distances, 36) == max(apart, key=lambda n: np.corrcoef(apart[n], distances[pairs])[0, 1])


def test_every_step_of_detail_changes_the_count_until_a_limit():
    assert [offset_count(3, detail, 7) for detail in range(-3, 4)] == [1, 1, 2, 3, 4, 6, 7]
