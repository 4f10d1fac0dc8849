"""The blend: a logistic regression on the signals, which starts from prior weights and is fitted to each library."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.ranking.blend import calibrated, fit_calibration, fit_logistic, sigmoid
from tagbrowser.suggesting.blend.folds import TrainingFold, training_folds
from tagbrowser.suggesting.priors import MOST_SURE
from tagbrowser.suggesting.signals.candidates import CandidateSignals, Signals
from tagbrowser.suggesting.signals.places import place_uptake
from tagbrowser.suggesting.signals.statistics import LibraryStatistics


@dataclass(frozen=True, eq=False)
class FittedBlend:
    """The weights that are fitted to the owner as a whole. One answer changes them little."""

    weights: Mapping[str, float]
    calibration: np.ndarray | None  # None if there was nothing to fit it to
    place_uptake: np.ndarray  # for country, region and town
    examples: int  # keywords on labelled photos when this was fitted

    def probabilities(self, candidates: CandidateSignals) -> np.ndarray:
        """Score the candidates by the finished photos alone, without corrections."""
        logits = _logits(self.weights, candidates.signals(), candidates.offset)
        return MOST_SURE * sigmoid(logits if self.calibration is None else calibrated(logits, self.calibration))


@dataclass(frozen=True, eq=False)
class Examples:
    signals: np.ndarray  # (examples, signals)
    offset: np.ndarray
    truth: np.ndarray
    weights: np.ndarray

    def fit(self, prior: np.ndarray, l2_penalty: np.ndarray | float) -> np.ndarray:
        return fit_logistic(self.signals, self.truth, self.weights, prior, np.full(len(prior), l2_penalty), self.offset)


def _logits(weights: Mapping[str, float], signals: Signals, offset: np.ndarray) -> np.ndarray:
    logits = offset.astype(np.float32)
    for name, signal in signals.items():
        logits += weights[name] * signal
    return logits


def examples_of(folds: Iterable[TrainingFold], prior: Mapping[str, float], job: Job = UNWATCHED) -> Examples | None:
    """Join folds into one matrix, with a column for each signal that `prior` names."""
    parts = []
    for fold in folds:
        job.check()
        used = fold.weights > 0
        absent = np.zeros(used.shape, np.float32)
        signals = np.column_stack([fold.signals.get(name, absent)[used] for name in prior]).astype(np.float32)
        # Where the owner has said nothing, the fit is held to what the prior says.
        truth = sigmoid(_logits(prior, fold.signals, fold.offset)) if fold.truth is None else fold.truth
        parts.append((signals, fold.offset[used], truth[used], fold.weights[used]))
    return Examples(*map(np.concatenate, zip(*parts, strict=True))) if parts else None


def fit_blend(statistics: LibraryStatistics, job: Job) -> FittedBlend:
    priors = statistics.priors
    prior = priors.model_weights if statistics.texts else priors.colour_weights
    rest = place_uptake(statistics), int(statistics.column_counts.sum())
    if not (examples := examples_of(training_folds(statistics), prior, job)):
        return FittedBlend(prior, None, *rest)
    fitted = examples.fit(np.array(list(prior.values())), priors.l2_penalty)
    calibration = fit_calibration(examples.offset + examples.signals @ fitted, examples.truth, examples.weights)
    return FittedBlend(dict(zip(prior, fitted.tolist(), strict=True)), calibration, *rest)
