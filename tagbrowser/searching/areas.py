"""The filter `area:`, whose value is the corners of a polygon: latitude, longitude, latitude and so on."""

import numpy as np

from tagbrowser.core.outlines import projected
from tagbrowser.errors import InputError
from tagbrowser.searching.query import quote_filter

MOST_CORNERS = 32


def term(corners: np.ndarray) -> str:
    """Write the filter for (n, 2) corners, with as many decimals as its size calls for."""
    decimals = int(np.clip(3 - np.log10(np.ptp(corners, axis=0).max() + 1e-9), 1, 6))
    return quote_filter("area", " ".join(f"{a:.{decimals}f},{b:.{decimals}f}" for a, b in corners.tolist()))


def parsed(value: str) -> np.ndarray:
    """Return the corners. Two are opposite ones of a box."""
    try:
        corners = np.array(value.replace(",", " ").split(), float).reshape(-1, 2)
    except ValueError:
        corners = np.zeros((0, 2))
    if len(corners) < 2 or not np.isfinite(corners).all():
        raise InputError('area: needs the latitude and longitude of its corners, as in area:"56,-6 57,-5".')
    return corners if len(corners) > 2 else np.column_stack([corners[[0, 0, 1, 1], 0], corners[[0, 1, 1, 0], 1]])


def inside(corners: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Mask the positions within a polygon whose sides are straight on the map. It may reach past the date line."""
    outline, (x, y) = projected(corners), projected(positions).T
    x = (x - outline[:, 0].min()) % 1 + outline[:, 0].min()
    found = np.zeros(len(positions), bool)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y0 != y1:
            found ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return found
