"""What photos show: scores against a text or another photo, with 0 where relevance ends.

The model's raw cosine says little alone, since some photos are close to every text. A photo's *margin* is how much
better the words fit it than words that mean nothing. It does not depend on the other photos, so a library of dogs
still finds its dogs. The best of thousands of margins is high by chance, however, so nothing is found unless the
best are convincing: see `_convinces`.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from tagbrowser.clustering.sampling import spread, unit
from tagbrowser.snapshot import EmbedTexts, Features

_MEANINGLESS = ("", "photo", "image", "something", "untitled", "stuff", "asdfgh", "xkcdq zzv", "blorptang", "img 1234")
_FAMILIAR = 0.29
_CONVINCING = 0.118
_BELOW_BEST = 0.04  # relevance ends this far below the best margins,
_CUT_LIMITS = (0.012, 0.04)  # and within these
_FEEDBACK_PHOTOS = 50
_RECORDED_BONUS = 0.008
_FEWEST_SIMILAR = 12


class Content:
    def __init__(self, embed: EmbedTexts, starter: Callable[[], tuple[Sequence[str], np.ndarray]] | None) -> None:
        self._embed = embed
        self._starter = starter

    @cached_property
    def _meaningless(self) -> np.ndarray:
        return self._embed(_MEANINGLESS).mean(axis=0)

    @cached_property
    def _known_things(self) -> np.ndarray | None:
        if self._starter is None:
            return None
        vectors = self._starter()[1]
        return unit(vectors - vectors.mean(axis=0)).astype(np.float32)

    def _direction(self, text: str) -> np.ndarray:
        return (self._embed([text])[0] - self._meaningless).astype(np.float32)

    def _familiarity(self, text: str) -> float:
        """How near the words are to things that people photograph: about 0.4 for `Hund`, 0.2 for `Anna` or `hjkl`."""
        if self._known_things is None:
            return 1.0
        return float(np.sort(self._known_things @ unit(self._direction(text)))[-5:].mean())

    def understands(self, text: str) -> bool:
        return self._familiarity(text) >= _FAMILIAR

    def sees(self, features: Features, text: str, recorded: np.ndarray) -> bool:
        """Do the photos that have these words show them? Not if Rose is a dog."""
        rows = np.flatnonzero(recorded & features.present)
        rows = rows[spread(len(rows), 500)]
        return not len(rows) or float(np.mean(features.vectors[rows] @ self._direction(text))) > 0

    def scores(self, features: Features, text: str, recorded: np.ndarray) -> np.ndarray:
        """By row; -inf where a photo is not analysed. `recorded` marks the photos that have the words already."""
        scores = np.full(len(features.present), -np.inf, dtype=np.float32)
        rows = np.flatnonzero(features.present)
        if not len(rows):
            return scores
        margins = (features.vectors @ self._direction(text))[rows]
        best = np.sort(margins[_highest(margins, 3)])
        refined = _with_feedback(features, rows, margins + _RECORDED_BONUS * recorded[rows])
        count = int(np.sum(margins >= np.clip(best.mean() - _BELOW_BEST, *_CUT_LIMITS)))
        if count and self._convinces(text, best, margins):
            scores[rows] = refined - np.partition(refined, -count)[-count]
        else:
            scores[rows] = refined - refined.max() - _BELOW_BEST
        return scores

    def _convinces(self, text: str, best: np.ndarray, margins: np.ndarray) -> bool:
        """Words that mean something fit their best photos well, lie near known things, and tell photos apart."""
        variation = min(float(margins.std()), 0.02)
        luck = variation * 0.25 * max(np.log(len(margins) / 2000), 0)  # how the best of many normal draws grows
        strength = (best[-1] + best.mean()) / 2 - luck
        return bool(strength + 0.15 * min(self._familiarity(text), 0.4) + variation >= _CONVINCING)


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, -count)[-count:] if len(values) > count else np.arange(len(values))


def _with_feedback(features: Features, rows: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Rocchio's feedback: half of the score is likeness to the best matches, each by how far it stands out."""
    top = _highest(margins, _FEEDBACK_PHOTOS)
    weights = margins[top] - margins[top].min()
    if len(rows) <= _FEEDBACK_PHOTOS or not weights.any():
        return margins
    usual = features.vectors[rows[spread(len(rows), 1000)]].mean(axis=0)
    direction = weights @ features.vectors[rows[top]] / weights.sum() - usual
    likeness = (features.vectors @ direction.astype(np.float32))[rows]
    return (margins + likeness * margins.std() / max(likeness.std(), 1e-9)) / 2


def similar_scores(features: Features, row: int) -> np.ndarray:
    """Cosine to one photo, less that of halfway from the library's usual likeness to a perfect one."""
    scores = np.full(len(features.present), -np.inf, dtype=np.float32)
    if features.present[row]:
        vectors, rows = features.vectors, np.flatnonzero(features.present)
        cosines = (vectors @ unit(vectors[row]))[rows]
        if features.kind != "model":
            cosines /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[rows], 1e-9)
        usual = float(np.median(cosines))
        nearest = float(cosines[_highest(cosines, _FEWEST_SIMILAR)].min())
        scores[rows] = cosines - min((usual + 1) / 2, max(nearest, usual + (1 - usual) / 5), 0.9)
    scores[row] = 1
    return scores
