import numpy as np
import pytest

from tagbrowser.ranking.blend import calibrated, fit_calibration, fit_logistic, sigmoid


def examples(count):
    random = np.random.default_rng(0)
    signals = random.standard_normal((count, 2))
    return signals, random.random(count) < sigmoid(signals @ [2.0, -1.0]), np.ones(count)


def test_many_examples_overrule_even_an_absurd_prior():
    assert fit_logistic(*examples(20_000), np.array([-30.0, 30.0]), np.full(2, 0.1)) == pytest.approx([2, -1], abs=0.1)


def test_few_examples_leave_the_prior_nearly_as_it_is():
    assert fit_logistic(*examples(3), np.array([0.5, 0.5]), np.full(2, 20.0)) == pytest.approx([0.5, 0.5], abs=0.1)


def test_calibration_mends_overconfident_logits_and_keeps_their_order():
    signals, truth, weights = examples(20_000)
    true = signals @ [2.0, -1.0]
    mended = calibrated(3 * true + 1, fit_calibration(3 * true + 1, truth, weights))
    assert np.abs(sigmoid(mended) - sigmoid(true)).mean() < 0.02
    assert (np.diff(mended[np.argsort(true)]) >= 0).all()
