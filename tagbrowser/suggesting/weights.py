"""How much each signal counts: a prior that suits any library, then a fit to this one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from tagbrowser.ranking.blend import bent, fit_bend, fit_blend, sigmoid
from tagbrowser.suggesting.evidence import Signals
from tagbrowser.suggesting.lessons import Lesson

# Log odds for each unit of a signal, with the text tower and without. docs/suggestions.md says where they come from.
_PRIOR = {
    "constant": (-4.4, -3.8),
    "frequency": (0.7, 0.7),
    "rarity": (-0.7, -1.3),
    "youth": (-0.6, -0.4),
    "mentioned": (1.5, 1.5),
    "vote": (0.1, 0.5),
    "closest": (0.8, 0.6),
    "twin": (1.1, 0.3),
    "familiar": (-1.3, -0.7),
    "regression": (1.2, 1.0),
    "faint regression": (0.2, 0.1),
    "sure regression": (0.3, 0.4),
    "linear": (-0.5, -0.9),
    "likeness": (1.6, 0.5),
    "minutes": (0.3, 0.3),
    "hours": (0.3, 0.3),
    "days": (0.4, 0.5),
    "thorough": (0.3, 0.3),
    "shoot": (0.3, 0.3),
    "native": (0.0, 0.0),
    "in shoot": (0.8, 1.1),
    "shoot begun": (-0.8, -0.5),
    "folder": (0.6, 0.6),
    "camera": (0.2, 0.2),
    "lens": (0.2, 0.3),
    "season": (0.3, 0.3),
    "spot": (0.5, 0.5),
    "area": (0.4, 0.4),
    "standing": (0.3, 0.0),
    "fit": (0.1, 0.0),
    "fit nearby": (-0.2, 0.0),
    "rare fit": (0.1, 0.0),
    "visible": (-0.5, 0.0),
    "visible fit": (0.6, 0.0),
    "seen": (1.7, 0.0),
    "seen and learned": (-1.1, 0.0),
    "keyworded": (-0.1, 0.3),
    "keywords": (-0.4, -0.8),
    "company": (0.2, 1.1),
    "best company": (1.3, 1.2),
}
_STIFFNESS = 8.0
_PLENTY = 40_000  # examples


@dataclass(frozen=True, eq=False)
class Weights:
    of: Mapping[str, float]
    bend: np.ndarray | None = None  # the calibration curve, if there was anything to fit it to

    def probabilities(self, signals: Signals) -> np.ndarray:
        logits = np.zeros(signals["constant"].shape, np.float32)
        for name, signal in signals.items():
            logits += self.of[name] * signal
        return sigmoid(logits if self.bend is None else bent(logits, self.bend))


def prior_weights(with_text: bool) -> Weights:
    return Weights({name: both[0 if with_text else 1] for name, both in _PRIOR.items()})


def fitted_weights(lessons: Iterable[Lesson], prior: Weights) -> Weights:
    names, parts = list(prior.of), []
    for lesson in lessons:
        used = lesson.weights > 0
        absent = np.zeros(used.shape, np.float32)
        signals = np.column_stack([lesson.signals.get(name, absent)[used] for name in names]).astype(np.float32)
        # Where the owner has said nothing, the fit is held to what the prior says.
        truth = prior.probabilities(lesson.signals) if lesson.truth is None else lesson.truth
        parts.append((signals, truth[used], lesson.weights[used], lesson.half[used.nonzero()[0]]))
    if not parts:
        return prior
    signals, truth, weights, half = map(np.concatenate, zip(*parts, strict=True))
    start, stiffness = np.array(list(prior.of.values())), np.full(len(names), _STIFFNESS)
    fitted = fit_blend(signals, truth, weights, start, stiffness)
    logits = signals @ fitted
    if len(truth) < _PLENTY:
        # A fit to few shoots flatters itself, so each half is calibrated on what the other half predicts for it.
        for some in (half == 0, half == 1):
            logits[some] = signals[some] @ fit_blend(signals[~some], truth[~some], weights[~some], start, stiffness)
    return Weights(dict(zip(names, fitted.tolist(), strict=True)), fit_bend(logits, truth, weights))
