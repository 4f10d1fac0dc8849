from itertools import combinations
from math import log, log10, sqrt
from statistics import pvariance

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagbrowser.clustering.distances import (
    DESCRIPTOR_METRICS,
    ImageDistance,
    Light,
    exposure_distances,
    log_light,
    tag_distances,
)
from tagbrowser.descriptor_layout import DIMENSIONS, PARTS
from tagbrowser.errors import InputError


def one_pair(name, a, b):
    """Each descriptor's distance, written out."""
    gaps = [x - y for x, y in zip(a, b, strict=True)]
    weighted = [w * gap**2 for w, gap in zip([2, 2, 2, 1, 1, 1, 2, 1, 1, 4, 2, 2], gaps, strict=False)]
    return {
        "colour_histogram": sqrt(1 - sum(sqrt(x * y) for x, y in zip(a / sum(a), b / sum(b), strict=True))),
        "colour_layout": sqrt(sum(weighted[:6])) + sqrt(sum(weighted[6:9])) + sqrt(sum(weighted[9:])),
        "scalable_colour": sum(map(abs, gaps)) / 8,
        "cedd": 1 - a @ b / (a @ a + b @ b - a @ b),
        "edge_histogram": sum(map(abs, gaps)) / 24,
        "tamura": sqrt(sum(gap**2 for gap in gaps)),
    }[name]


def test_image_distance_equals_its_formula():
    features = np.random.default_rng(0).random((6, DIMENSIONS))
    pairs, total, from_average = list(combinations(range(6), 2)), np.zeros(15), 0
    for name in DESCRIPTOR_METRICS:
        part = features[:, PARTS[name]]
        distances = [one_pair(name, part[a], part[b]) for a, b in pairs]
        total += np.array(distances) / pvariance(distances) / 6
        from_average += sum(one_pair(name, row, part.mean(axis=0)) for row in part) / 6 / pvariance(distances) / 6
    image = ImageDistance(features, "descriptors")
    assert [image.pairs[pair] for pair in pairs] == pytest.approx(total, rel=1e-3)
    assert image.mean_from_average(np.arange(6)) == pytest.approx(from_average, rel=1e-3)


@pytest.mark.parametrize("kind", ["hsv", "model"])
def test_image_distance_worked_out(kind):
    # The distances are 0, 1 and 1, whose variance is 2/9.
    image = ImageDistance(np.array([[1, 0], [1, 0], [0, 1], [np.nan, 0]]), kind, present=np.arange(4) < 3)
    assert image.pairs[0] == pytest.approx([0, 0, 4.5, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("value", "kind", "message"),
    [
        (1, "sift", "no features of kind"),
        (1, "descriptors", "382"),
        (-1, "hsv", "negative"),
        (np.inf, "model", "finite"),
    ],
)
def test_unusable_features_are_refused(value, kind, message):
    with pytest.raises(InputError, match=message):
        ImageDistance(np.full((2, 3), value), kind)


def test_log_light_is_small_in_bright_light():
    exposure = np.array([[100, 1 / 100, 10, 50], [1600, 1 / 4, 2, np.nan], [np.nan, 1, 2, 50]])
    assert log_light(exposure) == pytest.approx([-2, 2, np.nan], nan_ok=True)
    assert exposure_distances(exposure)[0] == pytest.approx([0, 4, np.nan], nan_ok=True)
    assert log_light(exposure, Light("f-number")) == pytest.approx([log10(10 / 2500), np.nan, np.nan], nan_ok=True)


def test_tag_distance_worked_out():
    tags = csr_array(np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]]))
    # The first photo's vector is (log 2, log 4, 0) and the second's (log 2, 0, 0).
    assert tag_distances(tags)[0] == pytest.approx([0, 1 - 1 / sqrt(5), 1, 1])


def test_tag_distance_equals_its_formula():
    tags = np.random.default_rng(0).random((8, 12)) < 0.5
    vectors = [np.array([log(8 / tags[:, t].sum()) if held[t] else 0 for t in range(12)]) for held in tags]
    expected = [[1 - a @ b / sqrt(a @ a) / sqrt(b @ b) for b in vectors] for a in vectors]
    assert tag_distances(csr_array(tags)) == pytest.approx(np.array(expected), abs=1e-6)


def test_a_tag_on_every_photo_tells_nothing():
    assert np.isnan(tag_distances(csr_array(np.ones((3, 1))))).all()
