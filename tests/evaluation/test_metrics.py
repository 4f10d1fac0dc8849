from collections import Counter
from itertools import combinations
from math import log, log2, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagbrowser.evaluation import metrics
from tagbrowser.evaluation.clustering import average_ranks

CLUSTERINGS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=5, max_size=20)


def test_ranking_measures_worked_out():
    ranking, reference = "abcde", {"b", "e", "z"}
    assert metrics.average_precision(ranking, reference) == pytest.approx((1 / 2 + 2 / 5) / 3)
    assert metrics.first_relevant(ranking, reference) == 1 / 2
    assert metrics.last_relevant(ranking, reference) == 1 / 5


@pytest.mark.parametrize("measure", [metrics.average_precision, metrics.first_relevant, metrics.last_relevant])
def test_a_ranking_with_nothing_right_counts_zero(measure):
    assert measure("abc", {"z"}) == measure("", {"z"}) == 0


@given(st.permutations(range(8)), st.sets(st.integers(0, 10), min_size=1))
def test_average_precision_equals_its_formula(ranking, reference):
    total = sum(len(set(ranking[:r]) & reference) / r * (ranking[r - 1] in reference) for r in range(1, 9))
    assert metrics.average_precision(ranking, reference) == pytest.approx(total / len(reference))


def test_ndcg_worked_out():
    grades = {"a": 1, "c": 4, "z": 2}
    assert metrics.ndcg("abc", grades, 3) == pytest.approx((1 + 15 / 2) / (15 + 3 / log2(3) + 1 / 2))
    assert metrics.ndcg("abc", grades, 1) == pytest.approx(1 / 15)
    assert metrics.ndcg("cza", grades, 50) == 1
    assert metrics.ndcg("abc", {"a": 0}, 5) == 0


def test_clustering_measures_worked_out():
    # Of six pairs, two are together in the first, three in the second, and one in both: just what chance gives.
    a, b = [0, 0, 1, 1], ["x", "x", "x", "y"]
    assert metrics.fowlkes_mallows(a, b) == pytest.approx(1 / sqrt(6))
    assert metrics.adjusted_rand(a, b) == 0
    assert metrics.variation_of_information(a, [7] * 4) == pytest.approx(log(2))
    assert [metrics.fowlkes_mallows(a, a), metrics.adjusted_rand(a, a), metrics.variation_of_information(a, a)] == [
        1,
        1,
        0,
    ]


@given(CLUSTERINGS)
def test_pair_measures_equal_their_formulas(labelled):
    pairs = Counter((p[0] == q[0], p[1] == q[1]) for p, q in combinations(labelled, 2))
    n11, n10, n01, n00 = pairs[1, 1], pairs[1, 0], pairs[0, 1], pairs[0, 0]
    a, b = zip(*labelled, strict=True)
    assert metrics.fowlkes_mallows(a, b) == pytest.approx(sqrt(n11 / (n11 + n01) * n11 / (n11 + n10)))
    if n10 or n01:
        expected = 2 * (n00 * n11 - n01 * n10) / ((n00 + n01) * (n01 + n11) + (n00 + n10) * (n10 + n11))
        assert metrics.adjusted_rand(a, b) == pytest.approx(expected)


@given(CLUSTERINGS)
def test_variation_of_information_equals_its_formula(labelled):
    a, b = zip(*labelled, strict=True)
    p_a, p_b, joint = ({k: n / len(a) for k, n in Counter(labels).items()} for labels in (a, b, labelled))
    h_a, h_b = (-sum(p * log(p) for p in shares.values()) for shares in (p_a, p_b))
    mutual = sum(p * log(p / p_a[k] / p_b[j]) for (k, j), p in joint.items())
    assert metrics.variation_of_information(a, b) == pytest.approx(h_a - mutual + h_b - mutual, abs=1e-9)


def test_average_ranks_share_ties():
    costs = np.array([[1, 5], [2, 5], [3, 4]])[:, :, None]  # three methods at two steps
    assert average_ranks(costs).ravel().tolist() == [(1 + 2.5) / 2, (2 + 2.5) / 2, (3 + 1) / 2]
