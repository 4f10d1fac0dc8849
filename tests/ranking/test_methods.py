"""MCKA, RWBA, ISAA and MMRA against their loop versions, and on cases small enough to work out."""

from dataclasses import asdict
from math import exp, log, sqrt

import numpy as np
import pytest

from tagbrowser.ranking.graph import Collection, Stage1, graph_of, graphs
from tagbrowser.ranking.isaa import Isaa, isaa
from tagbrowser.ranking.mcka import Mcka, mcka
from tagbrowser.ranking.mmra import Mmra, min_max, mmra
from tagbrowser.ranking.rwba import Rwba, rwba
from tests.ranking import loops


def small_graph(library, similarity):
    """The graph over the first photos of `library`, which is a string of one-letter tags for each photo."""
    tags = [[letter in held for letter in "abc"] for held in library]
    collection = Collection(np.zeros((len(library), 2)), np.array(tags))
    return graph_of(collection, np.arange(len(similarity)), np.array(similarity))


@pytest.mark.parametrize("row", [0, 1, 2], ids=["untagged", "tagged", "also tagged"])
@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        (mcka, Mcka()),
        (mcka, Mcka(votes=3, ks=2, kd=1.5, kr=1)),
        (rwba, Rwba()),
        (rwba, Rwba(gamma=0.6, iterations=2)),
        (isaa, Isaa()),
        (isaa, Isaa(eta=0.6)),
        (mmra, Mmra()),
        (mmra, Mmra(alpha=0.7, beta=0.1, delta=0, iterations=3)),
    ],
)
def test_a_method_equals_its_formula(method, parameters, row):
    random = np.random.default_rng(row)
    tags = random.random((120, 50)) < np.linspace(0.3, 0.01, 50)
    tags[0] = False
    (graph,) = graphs(Collection(random.random((120, 6)), tags), [row], Stage1(neighbours=25))
    library = [set(np.flatnonzero(held)) for held in tags]
    expected = getattr(loops, method.__name__)(
        [library[photo] for photo in graph.photos], list(graph.similarity), loops.holders(library), **asdict(parameters)
    )
    assert method(graph, parameters) == pytest.approx(expected)


def test_mcka_worked_out():
    # a is on 3 photos, b on 2 and c on 1. c(a,b) = 2/3 + 2/2 beats c(a,c) = 1/3 + 1/1, and b never meets c.
    graph = small_graph(["", "ab", "ac", "ab"], [1, 0.9, 0.8])
    stable_a, stable_b, stable_c = (9 / (18 - log(count)) for count in (3, 2, 1))
    assert mcka(graph) == pytest.approx(
        [(stable_b + stable_c) * 11 / (22 - log(3)), stable_a * 11 / (22 - log(2)), stable_a * 4 / 5 * 11 / 22]
    )


def test_rwba_worked_out():
    # Both tags start at 1/2. The mean gaps in similarity: a to a 0, a to b 0.25, b to b 0.25.
    graph = small_graph(["ab", "b"], [1, 0.5])
    to_a = 0.5 * 1 / (1 + exp(-0.25)) + 0.5 * 0.5
    assert rwba(graph, Rwba(iterations=1)) == pytest.approx([0.075 + 0.85 * to_a, 0.075 + 0.85 * (1 - to_a)])


def test_rwba_starts_evenly_where_no_tags_occur_together():
    assert rwba(small_graph(["a", "b"], [1, 0.5])) == pytest.approx([0.5, 0.5])


def test_isaa_worked_out():
    # The consistencies are 0, 0.9 + 0.8/√2, 0.8 + 0.9/√2 and 0.2, so the photo with c falls below 15% of the range.
    assert 0.15 * (0.9 + 0.8 / sqrt(2)) > 0.2
    graph = small_graph(["", "a", "ab", "c"], [1, 0.9, 0.8, 0.2])
    assert isaa(graph) == pytest.approx([1.7 / 2, 0.8 / 2, 0])


def test_isaa_keeps_every_photo_where_all_are_equally_consistent():
    assert isaa(small_graph(["ab", "ab"], [1, 0.5])) == pytest.approx([0.75, 0.75])


def test_mmra_worked_out():
    # Φ(s) = 1, 0.5, 0. The graph has 2 of 2 uses of a, 1 of 2 of b and 1 of 4 of c, so Φ(c) = 1, 1/3, 0.
    graph = small_graph(["a", "ab", "c", "bc", "c", "c"], [1, 0.75, 0.5])
    a, b = 0.2 * 1 + 0.8 * (1 + 0.25), 0.2 / 3 + 0.8 * 0.25
    assert mmra(graph, Mmra(delta=0, iterations=1)) == pytest.approx([1, b / a, 0])


def test_min_max_of_equal_values():
    assert list(min_max(np.array([0.3, 0.3]))) == [1, 1]
    assert list(min_max(np.zeros(2))) == [0, 0]
