"""How well each photo matches a part of a query, and combining such parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from tagbrowser.ranking.blend import logit
from tagbrowser.suggesting.priors import PERHAPS_SHOWN, SURELY_SHOWN

SURE = float(logit(np.array(SURELY_SHOWN)))
WEAKER = float(logit(np.array(PERHAPS_SHOWN))) - SURE  # the least score of a weaker match
NAMED = 20.0  # the score of a name that is recorded, which is above any estimate's


@dataclass(frozen=True, eq=False)
class Match:
    """The result for each row. Scores are log odds, less those of a sure match. At -inf a photo is never shown."""

    scores: np.ndarray
    recorded: np.ndarray  # found with no help from an estimate


def exactly(mask: np.ndarray, score: float = np.inf) -> Match:
    return Match(np.where(mask, np.float32(score), np.float32(-np.inf)), mask)


def estimated(mask: np.ndarray, score: float = np.inf) -> Match:
    return Match(exactly(mask, score).scores, np.zeros_like(mask))


def all_of(matches: Iterable[Match]) -> Match:
    return reduce(lambda a, b: Match(np.minimum(a.scores, b.scores), a.recorded & b.recorded), matches)


def any_of(matches: Iterable[Match]) -> Match:
    return reduce(lambda a, b: Match(np.maximum(a.scores, b.scores), a.recorded | b.recorded), matches)


def likely(probabilities: np.ndarray) -> Match:
    scores = np.where(probabilities > 0, logit(probabilities, 1e-6) - SURE, -np.inf).astype(np.float32)
    return Match(scores, np.zeros(len(scores), bool))
