import numpy as np
from scipy.sparse import csr_array, eye_array

from tagbrowser.ranking.ridge import Ridge, kernel_weights
from tagbrowser.ranking.vote import NOBODY

RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.standard_normal((150, 12)).astype(np.float32)
KEYWORDS = (RANDOM.random((150, 4)) < 0.3).astype(np.float32)


def closed_form(rows):
    return np.linalg.solve(VECTORS[rows].T @ VECTORS[rows] + 2 * np.eye(12), VECTORS[rows].T @ KEYWORDS[rows])


def changed(ridge, rows, sign=1):
    vectors = VECTORS[rows]
    return ridge.with_changes(np.array_split(vectors, 2), np.full(len(vectors), sign), csr_array(sign * KEYWORDS[rows]))


def fitted():
    return changed(changed(Ridge.empty(2 * np.eye(12)), slice(140)), slice(140, 150))


def test_adding_and_removing_photos_gives_the_closed_form_and_changes_no_earlier_fit():
    whole = fitted()
    ridge = changed(whole, slice(5), -1)
    assert np.allclose(whole.inverse @ whole.sums[whole.slots].T, closed_form(slice(None)), atol=1e-5)
    assert np.allclose(ridge.inverse @ ridge.sums[ridge.slots].T, closed_form(slice(5, None)), atol=1e-5)


def test_leaving_a_photo_out_is_the_same_as_never_having_had_it():
    ridge, probes = fitted(), VECTORS[None, [0, 7]]
    predicted = ridge.solve(probes, VECTORS[:1])[0] @ (ridge.sums[ridge.slots] - np.outer(KEYWORDS[0], VECTORS[0])).T
    assert np.allclose(predicted, probes[0] @ closed_form(slice(1, None)), atol=1e-5)


def test_a_burst_counts_about_once_and_an_empty_place_not_at_all():
    neighbours = np.eye(3, dtype=np.float32)[None, [0, 0, 0, 0, 1, 2]]
    weights = kernel_weights(neighbours, np.array([[0.7] * 5 + [NOBODY]], np.float32), sharpness=3, noise=0.1)[0]
    assert 1 < weights[:4].sum() / weights[4] < 1.2
    assert weights[5] == 0


def test_keywords_that_are_on_no_photo_take_no_room():
    wide = np.pad(KEYWORDS, ((0, 0), (5000, 0)))
    ridge = Ridge.empty(np.eye(12)).with_changes([VECTORS], np.ones(len(VECTORS)), csr_array(wide))
    assert len(ridge.sums) <= KEYWORDS.shape[1] + 1
    assert np.allclose(ridge.summed(eye_array(wide.shape[1], format="csr")), wide.T @ VECTORS, atol=1e-4)
