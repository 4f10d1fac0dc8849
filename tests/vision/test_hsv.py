import colorsys

import numpy as np
import pytest
from PIL import Image

from tagbrowser.vision.hsv import DIMENSIONS, hsv_histogram


def test_a_picture_that_is_a_quarter_blue():
    picture = Image.new("RGB", (4, 4), "red")
    picture.paste("blue", (0, 0, 2, 2))
    histogram = hsv_histogram(picture)
    assert (histogram.shape, histogram.dtype) == ((DIMENSIONS,), np.float32)
    # Both are fully saturated and bright; blue's hue is two thirds of the way round.
    assert {at: histogram[at] for at in np.flatnonzero(histogram)} == {63: 0.75, 10 * 64 + 63: 0.25}


def test_it_equals_a_loop_over_the_pixels():
    pixels = np.random.default_rng(0).integers(0, 256, (12, 12, 3), dtype=np.uint8)
    expected = np.zeros((16, 8, 8))
    for pixel in pixels.reshape(-1, 3):
        hue, saturation, value = (int(part * 255 + 1e-6) for part in colorsys.rgb_to_hsv(*pixel / 255))
        expected[hue // 16, saturation // 32, value // 32] += 1 / 144
    assert hsv_histogram(Image.fromarray(pixels)) == pytest.approx(expected.ravel())


@pytest.mark.parametrize("mode", ["L", "RGBA", "P", "CMYK"])
def test_any_mode(mode):
    assert hsv_histogram(Image.new("RGB", (1, 1), "white").convert(mode))[7] == 1
