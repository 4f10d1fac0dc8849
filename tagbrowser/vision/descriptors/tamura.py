"""Coarseness, contrast and directionality, the three main textural features of Tamura et al. (1978)."""

import numpy as np
from PIL import Image

_WINDOWS = (1, 2, 4, 8, 16)
_DIRECTIONS = 16
_LEAST_GRADIENT = 12


def tamura(picture: Image.Image) -> np.ndarray:
    """Return coarseness and contrast, from 0 to 1, and a histogram of 16 directions: (18,). Needs 33 pixels a side."""
    grey = np.asarray(picture.convert("L"), dtype=np.float64)
    return np.concatenate([[coarseness(grey) / _WINDOWS[-1], contrast(grey) / 127.5], directions(grey)])


def coarseness(grey: np.ndarray) -> float:
    """Average the size of the window that differs most between opposite sides of a pixel; the largest if they tie.

    Pixels too near the border for the largest window are left out.
    """
    sums = np.pad(grey.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    margin = _WINDOWS[-1]
    height, width = (side - 2 * margin for side in grey.shape)
    best, sizes = np.zeros((height, width)), np.zeros((height, width))
    for size in _WINDOWS:
        # means[y, x] is over the window whose top left is (y, x).
        means = (sums[size:, size:] - sums[:-size, size:] - sums[size:, :-size] + sums[:-size, :-size]) / size**2
        across, down = np.abs(means[:, size:] - means[:, :-size]), np.abs(means[size:] - means[:-size])
        centred, before = margin - size // 2, margin - size
        difference = np.maximum(across[centred:, before:][:height, :width], down[before:, centred:][:height, :width])
        sizes[difference >= best] = size
        best = np.maximum(best, difference)
    return float(sizes.mean())


def contrast(grey: np.ndarray) -> float:
    """Return the standard deviation over the fourth root of the kurtosis."""
    squares = np.square(grey - grey.mean())
    return float(squares.mean() / np.square(squares).mean() ** 0.25) if squares.any() else 0.0


def directions(grey: np.ndarray) -> np.ndarray:
    """Return the share of edge pixels at each angle, or zeros if none. Bin 0 is horizontal and bin 8 vertical."""
    columns, rows = grey[:-2] + grey[1:-1] + grey[2:], grey[:, :-2] + grey[:, 1:-1] + grey[:, 2:]
    across, up = columns[:, 2:] - columns[:, :-2], rows[:-2] - rows[2:]
    edged = (np.abs(across) + np.abs(up)) / 2 >= _LEAST_GRADIENT
    angles = np.arctan2(up[edged], across[edged]) + np.pi / 2
    bins = np.rint(angles * _DIRECTIONS / np.pi).astype(int) % _DIRECTIONS
    return np.bincount(bins, minlength=_DIRECTIONS) / max(len(bins), 1)
