"""MPEG-7's scalable colour: the coarse Haar coefficients of a 16 x 4 x 4 HSV histogram."""

import numpy as np
from PIL import Image

from tagbrowser.vision.hsv import hsv_shares


def _haar(size: int) -> np.ndarray:
    """The orthonormal Haar transform, coarsest row first."""
    if size == 1:
        return np.ones((1, 1))
    return np.vstack([np.kron(_haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]) / np.sqrt(2)


# Every coefficient of hue, with the two coarsest of saturation and of value.
_TRANSFORM = np.kron(_haar(16), np.kron(_haar(4)[:2], _haar(4)[:2]))


def scalable_colour(picture: Image.Image) -> np.ndarray:
    """(64,). A square root stands for the standard's table, which likewise gives small shares more weight."""
    return _TRANSFORM @ np.sqrt(hsv_shares(picture, (16, 4, 4))).ravel()
