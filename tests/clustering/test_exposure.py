import numpy as np

from tagbrowser.clustering.exposure import fit, guess

UNKNOWN = np.zeros(2, dtype=int)


def guesses(model, vectors, equipment=UNKNOWN):
    return np.array([guess(model, vector, equipment, vectors[:0], np.zeros(0))[0] for vector in vectors])


def shoots(signal, seed):
    """Forty days of ten photos. A day's photos look alike and share a setting; `signal` is what pictures tell of it."""
    random = np.random.default_rng(seed)
    days = np.arange(400) // 10
    vectors = random.normal(size=(40, 24))[days] + random.normal(0, 0.5, (400, 24))
    stops = signal * vectors[:, 0] + random.normal(0, 0.6, 40)[days] + random.normal(0, 0.4, 400)
    return vectors, 400 * 2**stops, days


def error_and_coverage(signal):
    vectors, values, days = shoots(signal, 0)
    new, truth, _ = shoots(signal, 1)
    value, low, high = guesses(fit(vectors, values[:, None], 0, days, np.zeros((400, 2), dtype=int)), new).T
    error = np.abs(np.log2(value / truth)).mean() / np.abs(np.log2(np.median(values) / truth)).mean()
    return error, np.mean((low <= truth) & (truth <= high))


def test_pictures_that_tell_beat_the_median_and_ranges_hold_on_new_days():
    error, coverage = error_and_coverage(signal=2)
    assert error < 0.7
    assert 0.7 < coverage < 0.92


def test_pictures_that_tell_nothing_do_no_harm():
    error, coverage = error_and_coverage(signal=0)
    assert error < 1.05
    assert 0.7 < coverage < 0.92


def test_a_lens_keeps_its_focal_length():
    vectors, _, days = shoots(0, 0)
    lens = 1 + (days % 5 == 0)
    model = fit(vectors, np.where(lens == 2, 400.0, 35.0)[:, None], 0, days, np.stack([lens * 0, lens], axis=1))
    assert np.median(guesses(model, vectors[:50], np.array([0, 2]))[:, 0]) == 400
    assert np.median(guesses(model, vectors[:50])[:, 0]) == 35
