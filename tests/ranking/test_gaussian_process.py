import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from tagbrowser.ranking.gaussian_process import fit_posterior

KERNEL = 2 * np.exp(-np.abs(np.subtract.outer(np.arange(7), np.arange(7))) / 3)
PRIORS = np.array([0.2, 0.6, 0.05, 0.3, 0.5, 0.4, 0.1])
IS_POSITIVE = np.array([True, True, False, False, False, True])


def predicted(propensity):
    posterior = fit_posterior(KERNEL[:6, :6], PRIORS[:6], IS_POSITIVE, propensity)
    return posterior.probabilities(PRIORS[6:], KERNEL[6, 6:], KERNEL[6:, :6])[0]


@pytest.mark.parametrize("propensity", [1, 0.5, 0])
def test_it_agrees_with_sampling_the_exact_posterior(propensity):
    draws = np.random.default_rng(0).multivariate_normal(ndtri(PRIORS) * np.sqrt(3), KERNEL, 400_000)
    chances = ndtr(draws)
    weights = np.where(IS_POSITIVE, chances[:, :6], 1 - propensity * chances[:, :6]).prod(axis=1)
    assert predicted(np.full(6, propensity)) == pytest.approx(np.average(chances[:, 6], weights=weights), abs=0.015)


def test_examples_that_nobody_has_looked_at_change_nothing():
    posterior = fit_posterior(KERNEL, PRIORS, np.zeros(7, bool), np.zeros(7))
    assert posterior.probabilities(PRIORS, np.diag(KERNEL), KERNEL) == pytest.approx(PRIORS, abs=1e-5)


def test_many_identical_examples_that_contradict_each_other_give_their_rate():
    kernel, priors = np.full((200, 200), 30.0), np.full(200, 1e-5)
    posterior = fit_posterior(kernel, priors, np.arange(200) % 4 > 0, np.ones(200))
    assert posterior.probabilities(priors[:1], kernel[0, :1], kernel[:1]) == pytest.approx(0.75, abs=0.03)
