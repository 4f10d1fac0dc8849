"""The three descriptors of colour alone."""

import numpy as np
from PIL import Image

from tagbrowser.vision.hsv import hsv_shares

# Rows and columns of the first six coefficients in zigzag order.
_ROWS, _COLUMNS = [0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2]
_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])
# The first three rows of the cosine transform, scaled so that the first coefficient is the mean.
_COSINES = np.cos(np.outer(range(3), np.arange(8) + 0.5) * np.pi / 8) * np.sqrt([[1], [2], [2]]) / 8


def colour_histogram(picture: Image.Image) -> np.ndarray:
    """Return the share of an RGB picture's pixels in each of 4 x 4 x 4 bins, red varying slowest: (64,)."""
    red, green, blue = np.asarray(picture).reshape(-1, 3).T >> 6
    return np.bincount(red * 16 + green * 4 + blue, minlength=64) / len(red)


def colour_layout(picture: Image.Image) -> np.ndarray:
    """Compute MPEG-7's colour layout, the lowest frequencies of an 8 x 8 miniature: (12,).

    It has six coefficients of Y, three of Cb and three of Cr, for colours from 0 to 1 and not quantised.
    """
    miniature = np.asarray(picture.resize((8, 8), Image.Resampling.BOX)) / 255 @ _YCBCR.T
    y, cb, cr = (_COSINES @ miniature.transpose(2, 0, 1) @ _COSINES.T)[:, _ROWS, _COLUMNS]
    return np.concatenate([y, cb[:3], cr[:3]])


def _haar(size: int) -> np.ndarray:
    """Return the orthonormal Haar transform, coarsest row first."""
    if size == 1:
        return np.ones((1, 1))
    return np.vstack([np.kron(_haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]) / np.sqrt(2)


# Every coefficient of hue, with the two coarsest of saturation and of value.
_TRANSFORM = np.kron(_haar(16), np.kron(_haar(4)[:2], _haar(4)[:2]))


def scalable_colour(picture: Image.Image) -> np.ndarray:
    """Compute MPEG-7's scalable colour, the coarse Haar coefficients of a 16 x 4 x 4 HSV histogram: (64,).

    A square root stands for the standard's table, which likewise gives small shares more weight.
    """
    return _TRANSFORM @ np.sqrt(hsv_shares(picture, (16, 4, 4))).ravel()
