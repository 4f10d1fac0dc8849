"""Which part of the world is on show. Points are as `outlines.projected` gives them, and the world repeats sideways."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tagbrowser.core.towns import EARTH_KM

TILE = 256  # points
ZOOMS = range(1, 17)
_CLOSEST_FIT = 11  # further in, the outlines show nothing more


@dataclass(frozen=True)
class Viewport:
    x: float = 0.5  # of its middle
    y: float = 0.4
    zoom: int = ZOOMS[0]

    @property
    def world(self) -> int:
        """The width of the world, in points."""
        return TILE << self.zoom

    def offsets(self, points: np.ndarray) -> np.ndarray:
        """Return how far points are drawn from the middle."""
        return np.column_stack([(points[:, 0] - self.x + 0.5) % 1 - 0.5, points[:, 1] - self.y]) * self.world

    def points(self, offsets: np.ndarray) -> np.ndarray:
        return offsets / self.world + (self.x, self.y)

    def panned(self, right: float, down: float) -> "Viewport":
        return replace(self, x=(self.x + right / self.world) % 1, y=min(max(self.y + down / self.world, 0), 1))

    def zoomed(self, steps: int, right: float = 0, down: float = 0) -> "Viewport":
        """Zoom about the place at this offset from the middle."""
        zoom = min(max(self.zoom + steps, ZOOMS[0]), ZOOMS[-1])
        return replace(self.panned(right, down), zoom=zoom).panned(-right, -down)

    def km_per_point(self) -> float:
        return 2 * math.pi * EARTH_KM / math.cosh(math.pi * (1 - 2 * self.y)) / self.world


def fitting(points: np.ndarray, width: int, height: int) -> Viewport:
    """Return a view of all these points, the short way round the world."""
    if not len(points):
        return Viewport()
    xs = np.sort(points[:, 0])
    gaps = np.diff(xs, append=xs[0] + 1)
    wide, left = 1 - gaps.max(), xs[(gaps.argmax() + 1) % len(xs)]
    room = 0.8 * min(width / max(wide, 1e-9), height / max(np.ptp(points[:, 1]), 1e-9))
    zoom = min(max(int(math.log2(max(room, 1) / TILE)), ZOOMS[0]), _CLOSEST_FIT)
    return Viewport(float(left + wide / 2) % 1, float(points[:, 1].min() + points[:, 1].max()) / 2, zoom)
