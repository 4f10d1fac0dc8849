"""The map's coasts, lakes, rivers and borders, from Natural Earth, and the projection that it is drawn in."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from tagbrowser.core.bundled import resource

Layer = Literal["land", "lakes", "rivers", "borders"]
_FURTHEST_LATITUDE = 85.05  # where Web Mercator's square ends


class Level(NamedTuple):
    """One degree of detail. All are in degrees."""

    tolerance: float
    cell: int  # outlines are cut into squares of this side

    @property
    def unit(self) -> float:
        return self.tolerance / 2


LEVELS = (Level(0.15, 90), Level(0.03, 30), Level(0.004, 5))


@dataclass(frozen=True, eq=False)
class Outlines:
    points: np.ndarray  # (points, 2), projected
    starts: np.ndarray  # of each ring or line, followed by the end of the last
    low: np.ndarray  # (rings, 2): the corners of their boxes
    high: np.ndarray

    def within(self, low: np.ndarray, high: np.ndarray) -> list[np.ndarray]:
        reaching = np.flatnonzero(((self.high >= low) & (self.low <= high)).all(axis=1))
        return [self.points[self.starts[at] : self.starts[at + 1]] for at in reaching.tolist()]


def projected(positions: np.ndarray) -> np.ndarray:
    """Convert (n, 2) latitudes and longitudes to Web Mercator, from 0 to 1 to the right and downwards."""
    latitude = np.radians(np.clip(positions[:, 0], -_FURTHEST_LATITUDE, _FURTHEST_LATITUDE))
    return np.column_stack([positions[:, 1] / 360 + 0.5, 0.5 - np.arcsinh(np.tan(latitude)) / (2 * np.pi)])


def unprojected(points: np.ndarray) -> np.ndarray:
    """The reverse of `projected`. Longitudes go on past 180."""
    return np.column_stack([np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * points[:, 1])))), points[:, 0] * 360 - 180])


def of_lines(lines: list[np.ndarray]) -> Outlines:
    """Index lines of latitudes and longitudes."""
    return _indexed(np.concatenate([np.zeros((0, 2)), *lines]), np.array(list(map(len, lines)), np.int64))


def _indexed(positions: np.ndarray, sizes: np.ndarray) -> Outlines:
    points, starts = projected(positions), np.append(0, np.cumsum(sizes))
    return Outlines(points, starts, np.minimum.reduceat(points, starts[:-1]), np.maximum.reduceat(points, starts[:-1]))


@cache
def of_layer(layer: Layer, level: int) -> Outlines:
    with np.load(resource("outlines.npz")) as stored:
        steps, sizes = stored[f"{layer}{level}"], stored[f"{layer}{level} sizes"]
    return _indexed(np.cumsum(steps, axis=1)[::-1].T * LEVELS[level].unit, sizes)
