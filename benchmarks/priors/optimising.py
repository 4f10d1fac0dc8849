"""Maximum likelihood for a few parameters of any function that gives probabilities."""

from collections.abc import Callable

import numpy as np

from tagbrowser.ranking.blend import logit

_STEP = 0.05  # for derivatives
_MOST_ROUNDS = 8


def deviances(predicted: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    return float(-2 * weights @ np.log(np.where(truth, predicted, 1 - predicted) + 1e-4))


def least_deviance(
    predicted: Callable[[np.ndarray], np.ndarray],
    truth: np.ndarray,
    weights: np.ndarray,
    start: np.ndarray,
    neutral: np.ndarray,
    l2_penalty: float,
    report: Callable[[str], None],
) -> np.ndarray:
    """Fisher scoring with numerical derivatives, under a normal prior about `neutral`."""

    def cost(values: np.ndarray, found: np.ndarray) -> float:
        return deviances(found, truth, weights) + l2_penalty * float(np.square(values - neutral).sum())

    values, now = start, predicted(start)
    for _ in range(_MOST_ROUNDS):
        report(f"deviance {(before := cost(values, now)):.0f}")
        slopes = np.array(
            [(logit(predicted(values + step)) - logit(now)) / _STEP for step in _STEP * np.eye(len(start))]
        )
        information = (slopes * (weights * now * (1 - now))) @ slopes.T + l2_penalty * np.eye(len(start))
        step = np.linalg.solve(information, slopes @ (weights * (truth - now)) - l2_penalty * (values - neutral))
        for length in (1, 0.5, 0.25, 0.1):
            if (after := cost(values + length * step, found := predicted(values + length * step))) < before:
                values, now = values + length * step, found
                break
        if after > 0.998 * before:
            break
    return values


def best_threshold(values: np.ndarray, truth: np.ndarray) -> float:
    """The one with the best balanced accuracy, for `values >= threshold`."""
    order = np.argsort(values)
    errors = np.cumsum(np.where(truth[order], 1 / truth.sum(), -1 / (~truth).sum()))
    return float(values[order][int(np.argmin(errors[:-1])) :][:2].mean())
