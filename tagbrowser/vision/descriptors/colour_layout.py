"""MPEG-7's colour layout: where the colours lie, as the lowest frequencies of an 8 x 8 miniature."""

import numpy as np
from PIL import Image

# Rows and columns of the first six coefficients in zigzag order.
_ROWS, _COLUMNS = [0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2]
_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])
# The first three rows of the cosine transform, scaled so that the first coefficient is the mean.
_COSINES = np.cos(np.outer(range(3), np.arange(8) + 0.5) * np.pi / 8) * np.sqrt([[1], [2], [2]]) / 8


def colour_layout(picture: Image.Image) -> np.ndarray:
    """Six coefficients of Y, three of Cb and three of Cr, for colours from 0 to 1 and not quantised: (12,)."""
    miniature = np.asarray(picture.resize((8, 8), Image.Resampling.BOX)) / 255 @ _YCBCR.T
    y, cb, cr = (_COSINES @ miniature.transpose(2, 0, 1) @ _COSINES.T)[:, _ROWS, _COLUMNS]
    return np.concatenate([y, cb[:3], cr[:3]])
