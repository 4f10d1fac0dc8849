"""Scoring photos by what they show, against a text or against other photos. A score of 0 or more is a match.

The model's raw cosine says little alone, since some photos are close to every text. A photo's *margin* is how much
better the words fit it than meaningless words do. It does not depend on the other photos, so a library of dogs still
finds its dogs. The best of thousands of margins is high by chance, however, so nothing is found unless the best are
convincing: see `_strength`.
"""

from functools import cached_property

import numpy as np

from tagbrowser.clustering.sampling import spread, unit
from tagbrowser.core.models import TextThresholds
from tagbrowser.core.snapshot import Features
from tagbrowser.progress import Job
from tagbrowser.suggesting.suggester import Suggester

_MEANINGLESS = ("", "photo", "image", "something", "untitled", "stuff", "asdfgh", "xkcdq zzv", "blorptang", "img 1234")
_FEEDBACK_PHOTOS = 50
_RECORDED_BONUS = 0.008
_FEWEST_SIMILAR = 12
_SIMILAR_LIMITS = (0.2, 0.5)


class ContentScorer:
    def __init__(self, suggester: Suggester) -> None:
        assert suggester.texts
        self._embed, self._suggester = suggester.texts.of_queries, suggester
        self._known_things: np.ndarray | None = None

    @cached_property
    def _meaningless(self) -> np.ndarray:
        return self._embed(_MEANINGLESS).mean(axis=0)

    def _direction(self, text: str) -> np.ndarray:
        return (self._embed([text])[0] - self._meaningless).astype(np.float32)

    def _familiarity(self, text: str, job: Job) -> float:
        """Measure how near the text is to things that people photograph: 0.4 for `Hund`, 0.2 for `Anna` or `hjkl`."""
        if self._known_things is None:
            vectors = self._suggester.starter(job)[1]
            self._known_things = unit(vectors - vectors.mean(axis=0)).astype(np.float32)
        return float(np.sort(self._known_things @ unit(self._direction(text)))[-5:].mean())

    def understands(self, features: Features, text: str, job: Job) -> bool:
        return self._familiarity(text, job) >= _thresholds(features).familiar

    def sees(self, features: Features, text: str, recorded: np.ndarray) -> bool:
        """Tell whether the photos that have these words also show them. They do not if Rose is a dog."""
        rows = np.flatnonzero(recorded & features.present)
        rows = rows[spread(len(rows), 500)]
        return not len(rows) or float(np.mean(features.vectors[rows] @ self._direction(text))) > 0

    def scores(self, features: Features, text: str, recorded: np.ndarray, job: Job) -> np.ndarray:
        """Score each row, with -inf for an unanalysed photo. `recorded` marks the photos that have the words."""
        limits = _thresholds(features)
        scores = np.full(len(features.present), -np.inf, dtype=np.float32)
        rows = np.flatnonzero(features.present)
        if not len(rows):
            return scores
        margins = (features.vectors @ self._direction(text))[rows]
        best = np.sort(margins[_highest(margins, 3)])
        refined = _with_feedback(features, rows, margins + _RECORDED_BONUS * recorded[rows])
        fitting = margins >= np.clip(best.mean() - limits.below_best, *limits.cut_limits)
        confirmed = (fitting & recorded[rows]).any() and self.understands(features, text, job)
        if (count := int(fitting.sum())) and (
            confirmed or _strength(self._familiarity(text, job), best, margins) >= limits.convincing
        ):
            refined -= np.partition(refined, -count)[-count]
            # Feedback may drop a photo, but never finds one that the words do not fit.
            scores[rows] = np.where(fitting, refined, np.minimum(refined, np.float32(-1e-6)))
        else:
            scores[rows] = refined - refined.max() - limits.below_best
        return scores


def _thresholds(features: Features) -> TextThresholds:
    assert features.model.text
    return features.model.text


def _strength(familiarity: float, best: np.ndarray, margins: np.ndarray) -> float:
    """Measure the evidence for a real match: high margins, a familiar text, and margins that differ between photos."""
    variation = min(float(margins.std()), 0.025)
    luck = variation * 0.25 * max(np.log(len(margins) / 2000), 0)  # how the best of many normal draws grows
    # Nonsense fits even its worst photos fairly well. So does "dog" among dogs, but that is a familiar word.
    vagueness = max(float(np.quantile(margins, 0.1)) + 0.025, 0) if familiarity < 0.35 else 0
    strength = (best[-1] + best.mean()) / 2 - luck - vagueness
    return float(strength + 0.15 * min(familiarity, 0.4) + variation)


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, -count)[-count:] if len(values) > count else np.arange(len(values))


def _sample_mean(features: Features, rows: np.ndarray) -> np.ndarray:
    return features.vectors[rows[spread(len(rows), 1000)]].mean(axis=0)


def _with_feedback(features: Features, rows: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Apply Rocchio's feedback: half of each score becomes the similarity to a weighted mean of the best matches."""
    top = _highest(margins, _FEEDBACK_PHOTOS)
    weights = margins[top] - margins[top].min()
    if len(rows) <= _FEEDBACK_PHOTOS or not weights.any():
        return margins
    direction = weights @ features.vectors[rows[top]] / weights.sum() - _sample_mean(features, rows)
    likeness = (features.vectors @ direction.astype(np.float32))[rows]
    return (margins + likeness * margins.std() / max(likeness.std(), 1e-9)) / 2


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
