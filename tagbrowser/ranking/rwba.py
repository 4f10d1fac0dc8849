"""RWBA, the random walk based approach: Li et al. (2013), section 3.3.2."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.core.parameters import Preset, number
from tagbrowser.ranking.graph import Graph


@dataclass(frozen=True)
class Rwba(Preset):
    gamma: float = number(0.15, 0, 1, "Chance that the walk starts again")
    iterations: int = number(10, 1, 100, "Steps of the walk")


def rwba(graph: Graph, parameters: Rwba = Rwba()) -> np.ndarray:
    """Score each tag by the share of its time that a random walk over the tags spends there.

    It starts, and starts again, on tags that co-occur much with the graph's others. It steps most readily
    between tags whose photos are about equally similar to the photo. Costs O(n²) an iteration.
    """
    count = len(graph.tags)
    if not count:
        return np.zeros(0)
    start = graph.cooccurrence.sum(axis=1)
    start = start / start.sum() if start.any() else np.full(count, 1 / count)
    # Row u of `means` averages over the photos with tag u, so that the products average over pairs of photos.
    means = graph.links.T.tocsr()
    means.data = np.repeat(1 / graph.local_counts, graph.local_counts)
    closeness = means @ (means @ -np.abs(graph.similarity[:, None] - graph.similarity)).T
    np.exp(closeness, out=closeness)
    leaving = closeness.sum(axis=1)
    scores = start
    for _ in range(parameters.iterations):
        scores = parameters.gamma * start + (1 - parameters.gamma) * ((scores / leaving) @ closeness)
    return scores
