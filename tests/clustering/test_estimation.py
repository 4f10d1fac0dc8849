"""Algorithms 1 and 2, and the Maxmin that the second uses."""

from statistics import geometric_mean

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagbrowser.clustering.distances import ImageDistance, Light, exposure_distances, tag_distances
from tagbrowser.clustering.estimation import Estimates, Estimation, estimate
from tagbrowser.clustering.maxmin import maxmin
from tagbrowser.clustering.noise import Noise, remove_noise

NAN = np.nan


def on_a_line(*places):
    return np.abs(np.subtract.outer(places, places)).astype(float)


def seeded():
    return np.random.default_rng(0)


@pytest.fixture
def result():
    """30 photos: the first 8 have no tags, and the last 8 no exposure."""
    random = seeded()
    tags = random.random((30, 7)) < 0.3
    tags[np.arange(30), np.arange(30) % 7] = True
    tags[:8] = False
    exposure = np.exp(random.normal(size=(30, 4)))
    exposure[22:] = NAN
    return ImageDistance(random.normal(size=(30, 3)) + 1, "model"), csr_array(tags.astype(np.float32)), exposure


def maxmin_by_loop(distances, rows, threshold, first):
    representatives = [rows[first]]
    while True:
        gap, farthest = max((min(distances[r, row] for r in representatives), row) for row in rows)
        if gap < threshold:
            return [min(range(len(representatives)), key=lambda c: distances[representatives[c], row]) for row in rows]
        representatives.append(farthest)


def test_maxmin_worked_out():
    # From 0, the farthest is 21; then 10, which is 10 from both; then nothing is 3 away.
    assert list(maxmin(on_a_line(0, 1, 9, 10, 20, 21), np.arange(6), 3, first=0)) == [0, 0, 2, 2, 1, 1]
    assert list(maxmin(on_a_line(5, 5, 5), np.arange(3), 0, first=1)) == [0, 0, 0]


def test_maxmin_equals_its_description(result):
    image, rows = result[0], np.arange(3, 30)
    threshold = image.mean_from_average(rows)
    assert list(maxmin(image.pairs, rows, threshold, 4)) == maxmin_by_loop(image.pairs, rows, threshold, 4)


def test_estimation_worked_out():
    tags = csr_array(np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32))
    exposure = np.array([[NAN, NAN, 8, NAN], [100, 1, 2, NAN], [400, 4, 2, 35], [6400, 9, 9, 200]])
    found = estimate(on_a_line(0, 1, 2, 9), tags, exposure, seeded(), Estimation(neighbours=2), Light())
    assert found.tags.toarray().tolist() == [[1, 1, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert found.exposure[0] == pytest.approx([200, 2, NAN, 35], nan_ok=True)  # its f-number is recorded
    assert {row: list(others) for row, others in found.tags_from.items()} == {0: [1, 2]}
    assert {row: list(others) for row, others in found.exposure_from.items()} == {0: [1, 2], 1: [2, 3]}


@pytest.mark.parametrize(("tags_by", "exposure_by"), [("image", "image"), ("exposure", "tags")])
def test_estimation_equals_algorithm_1(result, tags_by, exposure_by):
    image, tags, exposure = result
    distances = {"image": image.pairs, "tags": tag_distances(tags), "exposure": exposure_distances(exposure)}
    found = estimate(
        image.pairs, tags, exposure, seeded(), Estimation(tags_by=tags_by, exposure_by=exposure_by), Light()
    )
    for row in range(8):
        known = [other for other in range(8, 30) if np.isfinite(distances[tags_by][row, other])]
        nearest = sorted(known, key=distances[tags_by][row].item)[:5]
        assert list(found.tags.toarray()[row]) == list(tags.toarray()[nearest].max(axis=0))
    for row in range(22, 30):
        nearest = sorted(range(22), key=distances[exposure_by][row].item)[:5]
        assert found.exposure[row] == pytest.approx([geometric_mean(column) for column in exposure[nearest].T])


def test_the_random_baseline_copies_one_photo(result):
    image, tags, exposure = result
    found = estimate(image.pairs, tags, exposure, seeded(), Estimation(tags_by="random", exposure_by="random"), Light())
    lenders = [found.tags_from[row].item() for row in range(8)]
    assert len(set(lenders)) > 3
    assert (found.tags.toarray()[:8] == tags.toarray()[lenders]).all()
    assert found.exposure[29] == pytest.approx(exposure[found.exposure_from[29].item()])


def test_nothing_is_estimated_from_nothing():
    found = estimate(on_a_line(0, 1), csr_array((2, 3)), np.full((2, 4), NAN), seeded(), Estimation(), Light())
    assert not found.tags.nnz and not found.tags_from and not found.exposure_from


def test_noise_removal_worked_out():
    # Ten photos carry one tag: eight look alike, and two look otherwise. Photos 0 and 9 have only estimates.
    image = ImageDistance(np.array([[1, 0]] * 8 + [[0, 1]] * 2), "model")
    guessed = np.isin(np.arange(10), [0, 9])[:, None]
    exposure = np.where(guessed, NAN, np.arange(10.0)[:, None] * np.ones(4))
    sources = {0: np.array([1]), 9: np.array([1])}
    before = Estimates(csr_array(guessed * 1.0), np.where(guessed, np.ones(4), NAN), sources, sources)
    after = remove_noise(image, csr_array(~guessed * 1.0), exposure, before, seeded())
    assert list(after.tags.nonzero()[0]) == list(after.tags_from) == [0]
    assert after.exposure[[0, 9], 0] == pytest.approx([1, 8])
    assert list(after.exposure_from[9]) == [8]
    assert before.tags.nnz == 2


@pytest.mark.parametrize("noise", [Noise(), Noise(alpha=1.0, beta=0.4), Noise(alpha=0, beta=0)])
def test_noise_removal_equals_algorithm_2(result, noise):
    image, tags, exposure = result
    before = estimate(image.pairs, tags, exposure, seeded(), Estimation(), Light())
    kept, refined = before.tags.toarray(), before.exposure.copy()
    for tag, start in enumerate(seeded().random(7)):
        rows = np.flatnonzero((tags + before.tags).toarray()[:, tag])
        labels = maxmin_by_loop(image.pairs, rows, image.mean_from_average(rows), int(start * len(rows)))
        for label in set(labels):
            cluster = rows[np.equal(labels, label)]
            if len(cluster) < noise.alpha * len(rows):
                kept[cluster, tag] = 0
            if len(cluster) < noise.beta * len(rows) and min(cluster) < 22:
                refined[cluster[cluster >= 22]] = [geometric_mean(c) for c in exposure[cluster[cluster < 22]].T]
    after = remove_noise(image, tags, exposure, before, seeded(), noise)
    assert (after.tags.toarray() == kept).all()
    assert after.exposure == pytest.approx(refined, nan_ok=True)
    assert (after.tags.nnz < before.tags.nnz) == (noise.alpha > 0)
