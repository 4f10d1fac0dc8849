"""Logistic regression that starts from prior weights and leaves them as far as the examples justify."""

import numpy as np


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
