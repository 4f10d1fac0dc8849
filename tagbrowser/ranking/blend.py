"""Logistic regression that starts from prior weights and leaves them as far as the examples justify."""

import numpy as np

_KNOTS = np.array([-40, -6, -4, -2.5, -1, 1, 40], np.float32)
_BEND_STIFFNESS = 30.0


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def logit(probabilities: np.ndarray, margin: float = 1e-4) -> np.ndarray:
    return np.log((probabilities + margin) / (1 - probabilities + margin))


def fit_blend(
    signals: np.ndarray, truth: np.ndarray, weights: np.ndarray, prior: np.ndarray, stiffness: np.ndarray
) -> np.ndarray:
    """The most probable coefficients for (examples, signals), under a normal prior of precision `stiffness`.

    Newton's method with step halving: O(examples × signals²) a step, and the same answer every time.
    """
    signals, coefficients = signals.astype(np.float64), prior.astype(np.float64)

    def cost(trial: np.ndarray) -> float:
        logits = signals @ trial
        return weights @ (np.logaddexp(0, logits) - truth * logits) + stiffness @ (trial - prior) ** 2 / 2

    current = cost(coefficients)
    for _ in range(30):
        predicted = sigmoid(signals @ coefficients)
        gradient = (weights * (predicted - truth)) @ signals + stiffness * (coefficients - prior)
        scaled = signals * np.sqrt(weights * predicted * (1 - predicted))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(stiffness), gradient)
        if step @ gradient < 1e-2:
            break
        while (lower := cost(coefficients - step)) > current:
            step /= 2
        coefficients, current = coefficients - step, lower
    return coefficients.astype(np.float32)


def fit_bend(logits: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A rising, piecewise linear correction of logits that makes them calibrated, for `bent`. It keeps their order."""
    pieces = np.column_stack([np.ones(len(logits)), _pieces(logits)])
    unbent = np.append(0.0, np.ones(len(_KNOTS) - 1))
    bend = fit_blend(pieces, truth, weights, unbent, np.full(len(unbent), _BEND_STIFFNESS))
    bend[1:] = np.maximum(bend[1:], 0.2)
    return bend


def bent(logits: np.ndarray, bend: np.ndarray) -> np.ndarray:
    return bend[0] + _pieces(logits) @ bend[1:]


def _pieces(logits: np.ndarray) -> np.ndarray:
    """The part of the way from 0 to each logit that lies between each pair of knots."""
    return np.clip(logits[..., None], _KNOTS[:-1], _KNOTS[1:]) - np.clip(0, _KNOTS[:-1], _KNOTS[1:])
