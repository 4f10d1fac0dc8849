"""The Gaussian process's kernels: the ways in which two photos are alike, so that an answer carries between them."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.suggesting.priors import AnswerPrior
from tagbrowser.suggesting.signals.context import DAY
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

KERNELS = ("word", "picture", "likeness", "minutes", "days", "shoot", "visit", "camera", "keywords")
_MINUTES, _DAYS = 1200, 2 * DAY
_BUCKETS = 256  # that keywords are hashed into

Kernels = list[np.ndarray | float]


@dataclass(frozen=True, eq=False)
class Points:
    """Photos as the kernels see them."""

    vectors: np.ndarray
    taken: np.ndarray
    groups: np.ndarray  # (photos, 3) shoot, visit and camera; -1 for none
    keywords: np.ndarray  # unit rows, or zeros

    def some(self, at: np.ndarray) -> "Points":
        return Points(self.vectors[at], self.taken[at], self.groups[at], self.keywords[at])


def points(statistics: LibraryStatistics, rows: np.ndarray, keywords: np.ndarray) -> Points:
    groups = np.column_stack([statistics.context.groups[name].codes[rows] for name in ("shoot", "visit", "camera")])
    return Points(statistics.index.unit(rows), statistics.snapshot.photos.taken[rows], groups, keywords)


def hashed_keywords(statistics: LibraryStatistics, rows: np.ndarray, but: np.ndarray) -> np.ndarray:
    """Hash each photo's keywords, `but` some columns, into a unit vector. Rare ones weigh more, unique ones nothing."""
    table = statistics.snapshot.keywords
    photo, column = table.assigned[rows].nonzero()
    uses, vectors = table.counts[column], np.zeros((len(rows), _BUCKETS), np.float32)
    weights = np.log(len(statistics.sizes) / uses) * (uses > 1) * ~np.isin(column, but)
    np.add.at(vectors, (photo, column % _BUCKETS), weights)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


@dataclass(frozen=True)
class Traits:
    """What decides how far an answer about a word carries."""

    count: float  # of the labelled photos that have it: less is known about a rare one
    is_name: bool  # which goes by the occasion more than by the picture
    in_review: bool  # in which the owner may give it to photos that they used to pass over

    def variances(self, prior: AnswerPrior) -> np.ndarray:
        """Return the variance of each of KERNELS."""
        traits = [1, 1 / np.sqrt(self.count + 1), self.is_name, self.in_review]
        return np.exp(np.array([prior.log_variances[name] for name in KERNELS]) @ traits).astype(np.float32)


def covariance(these: Points, those: Points, variances: np.ndarray, sharpness: float) -> np.ndarray:
    cosine = these.vectors @ those.vectors.T
    gaps = np.fmin(np.abs(these.taken[:, None] - those.taken), 80 * _DAYS).astype(np.float32)
    same = (these.groups.T[:, :, None] == those.groups.T[:, None]) & (these.groups.T >= 0)[:, :, None]
    times = np.exp(-np.minimum(gaps / _MINUTES, 80)), np.exp(-gaps / _DAYS)
    return _sum(
        variances, [1.0, cosine, _likeness(cosine, sharpness), *times, *same, these.keywords @ those.keywords.T]
    )


def own_variance(these: Points, variances: np.ndarray, sharpness: float) -> np.ndarray:
    """Return the diagonal of `covariance(these, these)`."""
    length, dated = np.einsum("nd,nd->n", these.vectors, these.vectors), ~np.isnan(these.taken)
    keyworded = np.einsum("nd,nd->n", these.keywords, these.keywords)
    return _sum(variances, [1.0, length, _likeness(length, sharpness), dated, dated, *(these.groups.T >= 0), keyworded])


def _likeness(cosine: np.ndarray, sharpness: float) -> np.ndarray:
    return np.exp(np.float32(sharpness) * (cosine - 1))


def _sum(variances: np.ndarray, kernels: Kernels) -> np.ndarray:
    return np.asarray(sum(variance * kernel for variance, kernel in zip(variances, kernels, strict=True)))
