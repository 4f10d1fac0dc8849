"""The four methods of Li et al. (2013) by name: both stages, from arrays to ranked tags."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tagbrowser.core import arrays
from tagbrowser.core.parameters import Parameter, Preset, Value, presets
from tagbrowser.errors import InputError
from tagbrowser.ranking.graph import Collection, Graph, Stage1, graphs
from tagbrowser.ranking.isaa import Isaa, isaa
from tagbrowser.ranking.mcka import Mcka, mcka
from tagbrowser.ranking.mmra import Mmra, mmra
from tagbrowser.ranking.rwba import Rwba, rwba

METHODS: Mapping[str, tuple[type[Preset], Callable[[Graph, Any], np.ndarray]]] = {
    "mcka": (Mcka, mcka),
    "rwba": (Rwba, rwba),
    "isaa": (Isaa, isaa),
    "mmra": (Mmra, mmra),
}


@dataclass(frozen=True, eq=False)
class Ranking:
    """One photo's tags, best first. The three arrays are parallel."""

    tags: np.ndarray  # columns
    scores: np.ndarray  # shares of the best score in the graph: 0 to 1, but not probabilities
    own: np.ndarray  # True for the tags that the photo already has
    graph: Graph


def rank_tags(
    collection: Collection,
    rows: Sequence[int] | np.ndarray,
    method: str = "mmra",
    *,
    paper: bool = False,
    parameters: Mapping[str, Value] | None = None,
    raw_only: bool = False,
) -> Iterator[Ranking]:
    """Yield a ranking for each photo of `rows`, as it is asked for. Bad parameters are refused at once.

    `paper` keeps the paper's sizes, which are otherwise scaled to the number of tagged photos; `parameters`
    overrides either. `raw_only` is the paper's second mode, which only orders the photo's own tags.
    """
    stage1, stage2 = _presets(method, None if paper else len(collection.tagged), parameters or {})
    score, rows = METHODS[method][1], arrays.rows(rows, len(collection.features))
    return (ranked(graph, score(graph, stage2), raw_only) for graph in graphs(collection, rows, stage1))


def parameter_table(method: str, tagged: int | None = None) -> tuple[Parameter, ...]:
    """Return a method's parameters and their ranges. The defaults are the paper's, or those for `tagged` photos."""
    return tuple(parameter for record in _presets(method, tagged, {}) for parameter in record.table())


def ranked(graph: Graph, scores: np.ndarray, raw_only: bool = False) -> Ranking:
    """Put a graph's tags in order. Where scores tie, the tag whose photos are more similar in sum comes first."""
    scores = arrays.finite(scores, "scores, one for each tag of the graph,", len(graph.tags))
    scores = scores - scores.min(initial=0)  # such as logarithms
    best = scores.max(initial=0)
    scores = scores / best if best else scores
    order = np.lexsort((-(graph.similarity @ graph.links), -scores.round(12)))
    own = graph.own
    if raw_only:
        order = order[own[order]]
    return Ranking(graph.tags[order], scores[order], own[order], graph)


def _presets(method: str, tagged: int | None, overrides: Mapping[str, Value]) -> list[Any]:
    if method not in METHODS:
        raise InputError(f"There is no ranking method “{method}”. Choose from {', '.join(METHODS)}.")
    return presets((Stage1, METHODS[method][0]), tagged, overrides, method.upper())
