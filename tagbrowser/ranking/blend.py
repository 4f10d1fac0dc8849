"""Logistic regression that starts from prior weights and leaves them as far as the examples justify."""

import numpy as np

_KNOTS = np.array([-40, -6, -4, -2.5, -1, 1, 40], np.float32)
_CALIBRATION_PENALTY = 30.0


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def logit(probabilities: np.ndarray, margin: float = 1e-4) -> np.ndarray:
    return np.log((probabilities + margin) / (1 - probabilities + margin))


def fit_logistic(
    signals: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    prior: np.ndarray,
    l2_penalty: np.ndarray,
    offset: np.ndarray | float = 0,
) -> np.ndarray:
    """Return the most probable coefficients for (examples, signals), under a normal prior of precision `l2_penalty`.

    Newton's method with step halving: O(examples × signals²) a step, and the same answer every time.
    """
    coefficients = prior.astype(np.float64)

    def logits_of(trial: np.ndarray) -> np.ndarray:
        return (signals @ trial.astype(signals.dtype)).astype(np.float64) + offset  # with no copy of `signals`

    def cost(trial: np.ndarray) -> float:
        logits = logits_of(trial)
        return weights @ (np.logaddexp(0, logits) - truth * logits) + l2_penalty @ (trial - prior) ** 2 / 2

    current = cost(coefficients)
    for _ in range(30):
        predicted = sigmoid(logits_of(coefficients))
        gradient = (weights * (predicted - truth)).astype(signals.dtype) @ signals + l2_penalty * (coefficients - prior)
        scaled = signals * np.sqrt(weights * predicted * (1 - predicted)).astype(signals.dtype)[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(l2_penalty), gradient)
        if step @ gradient < 1e-2:
            break
        while (lower := cost(coefficients - step)) > current:
            step /= 2
        coefficients, current = coefficients - step, lower
    return coefficients.astype(np.float32)


def fit_calibration(logits: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fit a rising, piecewise linear correction of logits, for `calibrated`. It keeps their order."""
    pieces = np.column_stack([np.ones(len(logits)), _pieces(logits)])
    identity = np.append(0.0, np.ones(len(_KNOTS) - 1))
    calibration = fit_logistic(pieces, truth, weights, identity, np.full(len(identity), _CALIBRATION_PENALTY))
    calibration[1:] = np.maximum(calibration[1:], 0.2)
    return calibration


def calibrated(logits: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    return calibration[0] + _pieces(logits) @ calibration[1:]


def _pieces(logits: np.ndarray) -> np.ndarray:
    """Return the part of the way from 0 to each logit that lies between each pair of knots."""
    return np.clip(logits[..., None], _KNOTS[:-1], _KNOTS[1:]) - np.clip(0, _KNOTS[:-1], _KNOTS[1:])
