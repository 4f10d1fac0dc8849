"""MCKA, the modified collective knowledge approach: Li et al. (2013), section 3.3.1."""

import math
from dataclasses import dataclass

import numpy as np

from tagbrowser.core.parameters import Preset, number
from tagbrowser.ranking.graph import PAPER_PHOTOS, Graph


def _log_count(published: float, photos: int) -> float:
    """Return the log of a tag's count, for the same share of a library of another size."""
    return round(max(published + math.log(max(photos, 1) / PAPER_PHOTOS), 1), 1)


@dataclass(frozen=True)
class Mcka(Preset):
    votes: int = number(25, 1, 200, "Co-occurring tags that each tag votes for (k)")
    ks: float = number(9.0, 0.1, 20, "Log count of the most stable voter", lambda photos: _log_count(9, photos))
    kd: float = number(11.0, 0.1, 20, "Log count of the most descriptive tag", lambda photos: _log_count(11, photos))
    kr: float = number(4.0, 0.1, 20, "How slowly a vote fades down a tag's list")


def mcka(graph: Graph, parameters: Mcka = Mcka()) -> np.ndarray:
    """Score the tags: each tag of the graph votes for those that it occurs with most in the whole library.

    A tag votes neither for itself nor for one that it never occurs with. Ties go to the earlier column.
    Costs O(n² log n).
    """
    if not len(graph.tags):
        return np.zeros(0)
    # Rounded, so that equal fractions tie however they were summed.
    weights = graph.cooccurrence.toarray().round(12)
    floors = np.sort(weights, axis=1)[:, -min(parameters.votes, len(weights)), None]
    voter, candidate = np.nonzero((weights >= floors) & (weights > 0))
    candidate = candidate[np.lexsort((-weights[voter, candidate], voter))]
    place = np.arange(len(voter)) - np.searchsorted(voter, voter)
    logs = np.log(graph.global_counts)
    stability = parameters.ks / (parameters.ks + np.abs(parameters.ks - logs))
    descriptive = parameters.kd / (parameters.kd + np.abs(parameters.kd - logs))
    votes = (place < parameters.votes) * stability[voter] * parameters.kr / (parameters.kr + place)
    return np.bincount(candidate, votes, minlength=len(graph.tags)) * descriptive
