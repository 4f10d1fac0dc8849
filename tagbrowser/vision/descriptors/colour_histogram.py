"""The colour histogram, which Hirota et al. compare by the Bhattacharyya distance."""

import numpy as np
from PIL import Image


def colour_histogram(picture: Image.Image) -> np.ndarray:
    """The share of an RGB picture's pixels in each of 4 x 4 x 4 bins, red varying slowest: (64,)."""
    red, green, blue = np.asarray(picture).reshape(-1, 3).T >> 6
    return np.bincount(red * 16 + green * 4 + blue, minlength=64) / len(red)
