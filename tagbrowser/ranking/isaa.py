"""ISAA, the image similarity aggregation approach: Li et al. (2013), section 3.3.3."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.core.parameters import Preset, number
from tagbrowser.ranking.graph import Graph


@dataclass(frozen=True)
class Isaa(Preset):
    eta: float = number(0.15, 0, 0.99, "Photos in this lowest part of the range of consistency are left out")


def isaa(graph: Graph, parameters: Isaa = Isaa()) -> np.ndarray:
    """Score each tag by the similarity of the photos with each tag, over those whose tags agree with the others'.

    A photo's consistency is the cosine of its tag set to each photo's, weighted by that photo's similarity.
    The sum factorises, so that the whole costs three passes over the links.
    """
    inverse_lengths = 1 / np.sqrt(np.maximum(np.diff(graph.links.indptr), 1))
    by_tag = graph.links.T
    consistency = inverse_lengths * (graph.links @ (by_tag @ (inverse_lengths * graph.similarity)))
    above_least = consistency - consistency.min()
    if above_least.max() > 1e-9:
        kept = above_least > above_least.max() * parameters.eta
    else:
        kept = np.ones(len(consistency), bool)
    return by_tag @ (graph.similarity * kept) / kept.sum()
