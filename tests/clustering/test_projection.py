import numpy as np
import pytest

from tagbrowser.clustering.projection import project


def test_similar_photos_lie_together():
    truth = np.arange(400) % 10
    places = project(np.eye(32)[truth] + np.random.default_rng(0).normal(0, 0.1, (400, 32)))
    apart = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(400)
    assert np.mean(truth[apart.argmin(axis=1)] == truth) > 0.95
    assert places.min() == pytest.approx(0)
    assert places.max() == pytest.approx(1)


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_copies_of_one_photo_have_a_place(count):
    places = project(np.ones((count, 8)))
    assert places.shape == (count, 2)
    assert np.all((places >= 0) & (places <= 1))
