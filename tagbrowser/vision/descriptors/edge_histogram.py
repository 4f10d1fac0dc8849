"""MPEG-7's edge histogram: how common five kinds of edge are in each of 4 x 4 parts of the picture."""

import numpy as np
from PIL import Image

_ROOT2 = np.sqrt(2)
# Over a block's top left, top right, bottom left and bottom right: vertical, horizontal, 45°, 135°, no direction.
_FILTERS = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [_ROOT2, 0, 0, -_ROOT2], [0, _ROOT2, -_ROOT2, 0], [2, -2, -2, 2]])
_THRESHOLD = 11


def edge_histogram(picture: Image.Image) -> np.ndarray:
    """Return for each part, row by row, the share of its 64 blocks whose strongest edge is of each kind: (80,)."""
    strengths = edge_strengths(picture, 32)
    found = (strengths.argmax(axis=2)[..., None] == np.arange(5)) & (strengths >= _THRESHOLD)
    return found.reshape(4, 8, 4, 8, 5).mean(axis=(1, 3)).ravel()


def edge_strengths(picture: Image.Image, blocks: int) -> np.ndarray:
    """Return the five filters' responses to grey levels from 0 to 255, over a square grid: (blocks, blocks, 5)."""
    grey = np.asarray(picture.convert("F").resize((2 * blocks, 2 * blocks), Image.Resampling.BOX))
    quarters = grey.reshape(blocks, 2, blocks, 2).swapaxes(1, 2).reshape(blocks, blocks, 4)
    return np.abs(quarters @ _FILTERS.T)
