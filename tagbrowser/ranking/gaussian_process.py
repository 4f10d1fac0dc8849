"""Gaussian process classification from positive, negative and unlabelled examples, by expectation propagation.

An example is positive with probability Φ(f), and f is a Gaussian process. One that is not labelled positive has the
likelihood 1 − c·Φ(f), where the *propensity* c is the chance that it would have been labelled had it been positive:
1 for a plain negative, and near 0 for one that nobody has looked at (Elkan and Noto, 2008). The updates are those of
Rasmussen and Williams (2006, section 3.6), made for all examples at once. O(n³) to fit, and O(n²) a prediction.
"""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

import numpy as np
import scipy  # its parts load on first use, which spares the commands that never come here
from threadpoolctl import ThreadpoolController

_DAMPING = 0.6
_MOST_SWEEPS = 30
_SETTLED = 0.02  # the largest change of a posterior mean in a sweep
_SUREST = 1e-6


@dataclass(frozen=True, eq=False)
class Posterior:
    weights: np.ndarray  # (n,) the mean moves by `covariance @ weights`
    whitener: np.ndarray  # (n, n) float16: the variance falls by the squared length of `covariance @ whitener`

    def probabilities(self, priors: np.ndarray, variances: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """Predict for new points, from their prior probabilities and their (points, n) covariance with the examples."""
        left = np.maximum(variances - np.square(covariance @ self.whitener.astype(np.float32)).sum(axis=1), 0)
        return scipy.special.ndtr((_means(priors, variances) + covariance @ self.weights) / np.sqrt(1 + left))


def _means(priors: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return the means of f under which the points have these probabilities."""
    return scipy.special.ndtri(np.clip(priors, _SUREST, 1 - _SUREST, dtype=np.float64)) * np.sqrt(1 + variances)


@cache
def _blas() -> ThreadpoolController:
    import_module("scipy.linalg")
    return ThreadpoolController().select(user_api="blas")


def warm_up() -> None:
    """Import the parts of SciPy that fitting needs, which takes a noticeable time."""
    import_module("scipy.special")
    _blas()


def fit_posterior(kernel: np.ndarray, priors: np.ndarray, is_positive: np.ndarray, propensity: np.ndarray) -> Posterior:
    """Fit the process to n examples, from their (n, n) `kernel` and their probabilities before any was labelled."""
    # NumPy and SciPy each have their own BLAS, whose threads would spin against each other between these small steps.
    with _blas().limit(limits=1):
        return _propagated(kernel.astype(np.float64), priors, is_positive, propensity)


def _propagated(kernel: np.ndarray, priors: np.ndarray, is_positive: np.ndarray, propensity: np.ndarray) -> Posterior:
    prior_variance = np.diag(kernel)
    offset, sign = _means(priors, prior_variance), np.where(is_positive, 1, -propensity)
    precision, shift, mean, variance = np.zeros(len(kernel)), np.zeros(len(kernel)), 0 * offset, prior_variance
    for _ in range(_MOST_SWEEPS):
        cavity_variance = 1 / np.maximum(1 / np.maximum(variance, 1e-9) - precision, 1e-6)
        cavity_mean, scale = cavity_variance * (mean / np.maximum(variance, 1e-9) - shift), np.sqrt(1 + cavity_variance)
        z = np.clip((offset + cavity_mean) / scale, -30, 30)
        evidence = np.where(is_positive, scipy.special.ndtr(z), 1 - propensity + propensity * scipy.special.ndtr(-z))
        slope = sign * np.exp(-z * z / 2) / (np.sqrt(2 * np.pi) * scale * evidence)
        # An unlabelled example can widen the posterior, which a Gaussian site cannot express: it only moves the mean.
        curvature = np.maximum(slope * (slope + z / scale), 0)
        matched = curvature / np.maximum(1 - curvature * cavity_variance, 1e-3)
        precision += _DAMPING * (matched - precision)
        shift += _DAMPING * (slope * (1 + matched * cavity_variance) + matched * cavity_mean - shift)

        root = np.sqrt(precision)
        factor = scipy.linalg.lapack.dpotrf(np.eye(len(kernel)) + root[:, None] * kernel * root, lower=True)[0]
        whitener = (scipy.linalg.lapack.dtrtri(factor, lower=True)[0] * root).T
        explained = kernel @ whitener
        weights = shift - whitener @ (shift @ explained)
        before, mean, variance = mean, kernel @ weights, prior_variance - np.einsum("nm,nm->n", explained, explained)
        if np.abs(mean - before).max() < _SETTLED:
            break
    return Posterior(weights.astype(np.float32), whitener.astype(np.float16))
