"""MMRA, the mixed mutual reinforcement approach: Li et al. (2013), section 3.4."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.core.parameters import Preset, number
from tagbrowser.ranking.graph import Graph, neighbours_for


def _delta_for(tagged: int) -> int:
    """Scale a count to the graph, but never to 0, which would give a tag that is used once the highest weight."""
    return max(round(neighbours_for(tagged) / 50), 1)


@dataclass(frozen=True)
class Mmra(Preset):
    alpha: float = number(0.2, 0, 1, "Weight of a tag's own frequency against its photos")
    beta: float = number(0.8, 0, 1, "Weight of a photo's own similarity against its tags")
    delta: int = number(2, 0, 20, "A tag on no more photos of the graph is noise", _delta_for)
    iterations: int = number(10, 1, 100, "Rounds of reinforcement")


def mmra(graph: Graph, parameters: Mmra = Mmra()) -> np.ndarray:
    """Score the tags from 0 to 1: good tags are on good photos, and good photos have good tags.

    A photo starts from its similarity, and a tag from the share of its uses that fall in the graph.
    Both updates read the previous round. Costs two passes over the links a round.
    """
    if not len(graph.tags):
        return np.zeros(0)
    local = graph.local_counts
    tag_weight = min_max(np.where(local > parameters.delta, local / graph.global_counts, 0))
    photo_weight = min_max(graph.similarity)
    tag_base, tag_gain = parameters.alpha * tag_weight, (1 - parameters.beta) * tag_weight
    photo_base, photo_gain = parameters.beta * photo_weight, (1 - parameters.alpha) * photo_weight
    by_photo, by_tag = graph.links, graph.links.T
    tags, photos = tag_weight, photo_weight
    for _ in range(parameters.iterations):
        tags, photos = (
            min_max(tag_base + by_tag @ (photo_gain * photos)),
            min_max(photo_base + by_photo @ (tag_gain * tags)),
        )
    return tags


def min_max(values: np.ndarray) -> np.ndarray:
    """Normalise by the paper's Φ. Equal values all become 1, so that they still carry weight, unless all are 0."""
    low, high = values.min(), values.max()
    if high - low <= 1e-12:
        return np.full(len(values), float(high > 0))
    return (values - low) / (high - low)
