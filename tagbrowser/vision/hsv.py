"""The colour histogram of Li et al. (2013), section 4.1: 16 hues x 8 saturations x 8 values."""

import numpy as np
from PIL import Image

BINS = (16, 8, 8)
DIMENSIONS = 1024


def hsv_histogram(picture: Image.Image) -> np.ndarray:
    """Return the share of the pixels in each bin, (1024,) float32, with hue varying slowest."""
    return hsv_shares(picture, BINS).ravel()


def hsv_shares(picture: Image.Image, bins: tuple[int, int, int]) -> np.ndarray:
    """Return a histogram of shape `bins` (powers of two) that sums to 1."""
    hue, saturation, value = (
        np.asarray(band).ravel() // np.uint16(256 // count)
        for band, count in zip(picture.convert("RGB").convert("HSV").split(), bins, strict=True)
    )
    counts = np.bincount((hue * bins[1] + saturation) * bins[2] + value, minlength=bins[0] * bins[1] * bins[2])
    return (counts / hue.size).astype(np.float32).reshape(bins)
