"""CEDD, the colour and edge directivity descriptor of Chatzichristofis and Boutalis (2008).

Each of 1,600 blocks adds its fuzzy colour (24 bins) to each texture (6 kinds) that it shows.
"""

import numpy as np
from PIL import Image

from tagbrowser.vision.descriptors.edge_histogram import edge_strengths

BLOCKS = 40
TEXTURES = ("none", "no direction", "horizontal", "vertical", "45°", "135°")
_FILTER_ORDER = [4, 1, 0, 2, 3]
_LEAST_EDGE = 14
_SHARE_OF_STRONGEST = np.array([0.68, 0.98, 0.98, 0.98, 0.98])
# The degrees over which red gives way to orange, then yellow, green, cyan, blue, magenta and red again.
_HUE_BORDERS = ((5, 10), (35, 50), (70, 85), (150, 165), (195, 205), (265, 280), (315, 330))


def cedd(picture: Image.Image) -> np.ndarray:
    """Return a (144,) histogram that sums to 1, not quantised: 24 colours for each of TEXTURES."""
    histogram = _textures(picture).T @ _colours(picture)
    return (histogram / histogram.sum()).ravel()


def _textures(picture: Image.Image) -> np.ndarray:
    strengths = edge_strengths(picture, BLOCKS).reshape(-1, 5)[:, _FILTER_ORDER]
    strongest = strengths.max(axis=1, keepdims=True)
    edged = strongest >= _LEAST_EDGE
    return np.hstack([~edged, edged & (strengths > strongest * _SHARE_OF_STRONGEST)])


def _colours(picture: Image.Image) -> np.ndarray:
    """Return (blocks, 24) memberships: white, grey, black, then a light, a full and a dark shade of seven hues."""
    blocks = picture.resize((BLOCKS, BLOCKS), Image.Resampling.BOX).convert("HSV")
    hue, saturation, value = np.asarray(blocks, dtype=float).reshape(-1, 3).T
    passed = np.column_stack([_rising(hue * 360 / 255, *border) for border in _HUE_BORDERS])
    hues = np.column_stack([1 - passed[:, 0] + passed[:, -1], -np.diff(passed, axis=1)])
    lit, coloured, white = _rising(value, 10, 75), _rising(saturation, 10, 75), _rising(value, 180, 220)
    bright, full = _rising(value, 68, 188), _rising(saturation, 68, 188)
    shades = np.column_stack([bright * (1 - full), bright * full, 1 - bright]) * (lit * coloured)[:, None]
    plain = lit * (1 - coloured)
    shaded_hues = (hues[:, :, None] * shades[:, None, :]).reshape(-1, 21)
    return np.column_stack([plain * white, plain * (1 - white), 1 - lit, shaded_hues])


def _rising(values: np.ndarray, start: float, stop: float) -> np.ndarray:
    return np.clip((values - start) / (stop - start), 0, 1)
