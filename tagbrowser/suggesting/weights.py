"""How much each signal counts: a prior that suits any library, then a fit to this one."""

from collections.abc import Iterable, Mapping

import numpy as np

from tagbrowser.ranking.blend import fit_blend
from tagbrowser.suggesting.evidence import Signals
from tagbrowser.suggesting.lessons import Lesson

Weights = Mapping[str, float]

# PRIOR
_PRIOR = {
    "constant": (-4.1, -3.8),
    "frequency": (0.7, 0.7),
    "rarity": (-0.9, -1.3),
    "youth": (-0.6, -0.4),
    "mentioned": (1.5, 1.5),
    "vote": (-0.3, 0.5),
    "closest": (0.9, 0.6),
    "twin": (1.4, 0.3),
    "familiar": (-1.5, -0.7),
    "regression": (1.0, 1.0),
    "faint regression": (0.2, 0.1),
    "sure regression": (0.2, 0.4),
    "linear": (-0.8, -0.9),
    "likeness": (1.5, 0.5),
    "standing": (0.4, 0.0),
    "fit": (0.0, 0.0),
    "rare fit": (0.3, 0.0),
    "visible": (-0.6, 0.0),
    "visible fit": (0.5, 0.0),
    "seen": (1.1, 0.0),
    "minutes": (0.3, 0.3),
    "hours": (0.3, 0.3),
    "days": (0.4, 0.5),
    "shoot": (0.3, 0.3),
    "native": (-0.1, 0.0),
    "in shoot": (0.9, 1.1),
    "shoot begun": (-0.8, -0.5),
    "folder": (0.6, 0.6),
    "camera": (0.2, 0.2),
    "lens": (0.2, 0.3),
    "season": (0.3, 0.3),
    "spot": (0.5, 0.5),
    "area": (0.4, 0.4),
    "keyworded": (-0.1, 0.3),
    "keywords": (-0.5, -0.8),
    "company": (0.2, 1.1),
    "best company": (1.2, 1.2),
}
# END
_STIFFNESS = 1.0


def prior_weights(with_text: bool) -> Weights:
    return {name: both[0 if with_text else 1] for name, both in _PRIOR.items()}


def fitted_weights(lessons: Iterable[Lesson], prior: Weights) -> Weights:
    names, parts = list(prior), []
    for lesson in lessons:
        used = lesson.weights > 0
        absent = np.zeros(used.shape, np.float32)
        signals = np.column_stack([lesson.signals.get(name, absent)[used] for name in names]).astype(np.float32)
        parts.append((signals, lesson.truth[used], lesson.weights[used]))
    if not parts:
        return prior
    signals, truth, weights = map(np.concatenate, zip(*parts, strict=True))
    fitted = fit_blend(signals, truth, weights, np.array(list(prior.values())), np.full(len(names), _STIFFNESS))
    return dict(zip(names, fitted.tolist(), strict=True))


def logits(signals: Signals, weights: Weights) -> np.ndarray:
    total = np.zeros(signals["constant"].shape, np.float32)
    for name, signal in signals.items():
        total += weights[name] * signal
    return total
