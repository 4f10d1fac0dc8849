"""The boxes of faces, in the upright picture. `framing` converts the areas that files give into these."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SAME_PERSON = 0.43  # the least cosine between two faces of one person, or the mean between two groups
_UNDONE_BY = {6: 8, 8: 6}  # every other orientation undoes itself


class Box(NamedTuple):
    """A rectangle, in fractions of the picture."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def between(cls, x0: float, y0: float, x1: float, y1: float) -> "Box":
        """Build a box from opposite corners, clipped to the picture."""
        (left, right), (top, bottom) = (sorted(min(max(at, 0), 1) for at in pair) for pair in ((x0, x1), (y0, y1)))
        return cls(left, top, right - left, bottom - top)

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2

    def overlap(self, other: "Box") -> float:
        """Return the intersection over union."""
        width = min(self.left + self.width, other.left + other.width) - max(self.left, other.left)
        height = min(self.top + self.height, other.top + other.height) - max(self.top, other.top)
        return width * height / (self.area + other.area - width * height) if width > 0 and height > 0 else 0

    def is_same_face(self, other: "Box") -> bool:
        """Tell whether each box holds the other's centre. Sizes say little: programs take in more or less head.

        Boxes of arrays give an array.
        """
        across, down = (2 * abs(a - b) for a, b in zip(self.centre, other.centre, strict=True))
        return (across < self.width) & (across < other.width) & (down < self.height) & (down < other.height)

    def turned(self, orientation: int) -> "Box":
        left, top, width, height = (self.top, self.left, self.height, self.width) if orientation > 4 else self
        left = 1 - left - width if orientation in (2, 3, 6, 7) else left
        return Box(left, 1 - top - height if orientation in (3, 4, 7, 8) else top, width, height)

    def turned_back(self, orientation: int) -> "Box":
        return self.turned(_UNDONE_BY.get(orientation, orientation))


@dataclass(frozen=True, eq=False)
class DetectedFace:
    """A face that the model has detected."""

    box: Box
    vector: np.ndarray
    portrait: bytes  # a small JPEG


@dataclass(frozen=True)
class Region:
    box: Box
    name: str
