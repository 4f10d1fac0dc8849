import numpy as np
from scipy.sparse import csr_array, eye_array

from tagbrowser.ranking.ridge import Ridge, kernel_weights
from tagbrowser.ranking.vote import NOBODY

RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.standard_normal((150, 12)).astype(np.float32)
KEYWORDS = (RANDOM.random((150, 4)) < 0.3).astype(np.float32)


def closed_form(rows):
    return np.linalg.solve(VECTORS[rows].T @ VECTORS[rows] + 2 * np.eye(12), VECTORS[rows].T @ KEYWORDS[rows])


def fitted():
    ridge = Ridge.empty(2 * np.eye(12))
    for rows in (slice(140), slice(140, 150)):
        ridge.add_photos(VECTORS[rows])
        ridge.add_keywords(VECTORS[rows], csr_array(KEYWORDS[rows]))
    return ridge


def test_adding_and_removing_photos_gives_the_closed_form():
    ridge = fitted()
    ridge.add_photos(VECTORS[:5], -1)
    ridge.add_keywords(VECTORS[:5], -csr_array(KEYWORDS[:5]))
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
    ridge, wide = Ridge.empty(np.eye(12)), np.pad(KEYWORDS, ((0, 0), (5000, 0)))
    ridge.add_keywords(VECTORS, csr_array(wide))
    assert len(ridge.sums) <= KEYWORDS.shape[1] + 1
    assert np.allclose(ridge.summed(eye_array(wide.shape[1], format="csr")), wide.T @ VECTORS, atol=1e-4)
