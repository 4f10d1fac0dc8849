"""Scoring photos by their likeness to examples. A score of 0 or more is a match."""

import numpy as np

from tagbrowser.clustering.sampling import spread, unit
from tagbrowser.core.snapshot import Features

_FEWEST_SIMILAR = 12
_SIMILAR_LIMITS = (0.2, 0.5)
_FEEDBACK_PHOTOS, _FEEDBACK_WEIGHT = 20, 0.75  # the weight is in log odds for each deviation of likeness


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, -count)[-count:] if len(values) > count else np.arange(len(values))


def _sample_mean(features: Features, rows: np.ndarray) -> np.ndarray:
    return features.vectors[rows[spread(len(rows), 1000)]].mean(axis=0)


def with_feedback(features: Features, scores: np.ndarray) -> np.ndarray:
    """Raise the scores of the photos that look like the best few matches (Rocchio, 1971). It is for ordering only."""
    rows, matches = np.flatnonzero(features.present), np.flatnonzero(features.present & (scores >= 0))
    if len(matches) < 2:
        return scores
    best = matches[_highest(scores[matches], _FEEDBACK_PHOTOS)]
    likeness = features.vectors @ (features.vectors[best].mean(axis=0) - _sample_mean(features, rows))
    return scores + _FEEDBACK_WEIGHT * likeness / max(likeness[rows].std(), 1e-9)


def similar_scores(features: Features, examples: np.ndarray) -> np.ndarray:
    """Score each row by its cosine to the examples, centred on the library's mean. The nearest few always match."""
    scores = np.full(len(features.present), -np.inf, dtype=np.float32)
    vectors, rows = features.vectors, np.flatnonzero(features.present)
    if len(examples) and len(rows):
        # The mean of a handful of photos is unreliable, so it is shrunk towards zero.
        centre = _sample_mean(features, rows) * np.float32(len(rows) / (len(rows) + 5))
        direction = unit(unit(examples - centre).mean(axis=0)).astype(np.float32)
        squares = 1 if features.model.is_embedding else np.einsum("ij,ij->i", vectors[:], vectors[:])
        lengths = np.sqrt(np.maximum(squares - 2 * (vectors @ centre) + centre @ centre, 1e-12))
        cosines = ((vectors @ direction - centre @ direction) / lengths)[rows]
        nearest = _highest(cosines, _FEWEST_SIMILAR + len(examples) - 1)
        scores[rows] = cosines - np.clip(cosines[nearest].min(), *_SIMILAR_LIMITS)
    return scores
