"""Finding lines of text, by differentiable binarisation (Liao et al., 2020).

The network marks a narrow core of each line. Each connected core gives a tilted rectangle, which is widened again.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from tagbrowser.vision.runtime import Session

_STRIDE = 32  # of the network, which needs sides that are multiples of it
# The publisher's settings: a pixel's least probability, a core's least mean one, and how far it was shrunk in training.
_IS_CORE, _IS_LINE, _WIDENING = 0.3, 0.5, 1.6
_THINNEST = 3  # pixels
_MOST_LINES = 300
_TILTS = np.exp(1j * np.radians(sorted(range(-45, 45), key=abs)))


@dataclass(frozen=True)
class Strip:
    """A tilted rectangle in a picture. Points and vectors are complex numbers, x + iy, in pixels."""

    corner: complex  # where the line starts, at its top
    along: complex
    down: complex

    def scaled(self, x: float, y: float) -> "Strip":
        return Strip(*(complex(each.real * x, each.imag * y) for each in (self.corner, self.along, self.down)))

    @property
    def middle(self) -> complex:
        return self.corner + (self.along + self.down) / 2

    @property
    def area(self) -> float:
        return abs(self.along) * abs(self.down)

    def holds(self, point: complex) -> bool:
        return all(0 <= ((point - self.corner) / side).real <= 1 for side in (self.along, self.down))

    @property
    def corners(self) -> tuple[complex, ...]:
        """Clockwise, from the top left."""
        return tuple(self.corner + each for each in (0, self.along, self.along + self.down, self.down))


def as_input(picture: Image.Image) -> np.ndarray:
    """Convert a picture to what both networks take: one item of BGR planes, from -1 to 1."""
    return np.ascontiguousarray(np.asarray(picture).transpose(2, 0, 1)[None, ::-1], np.float32) / 127.5 - 1


def detect(session: Session, picture: Image.Image, long_side: int) -> list[Strip]:
    """Find the lines of a picture, looking at it at about that size. They are given in the picture's own pixels."""
    from scipy import ndimage  # slow to import

    width, height = (max(round(side * long_side / max(picture.size) / _STRIDE), 1) * _STRIDE for side in picture.size)
    resized = picture.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
    probability = session.run(as_input(resized))[0][0, 0]
    if not (is_core := probability > _IS_CORE).any():
        return []
    labels, found = ndimage.label(is_core, np.ones((3, 3)))[0], []
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        core = labels[rows, columns] == label
        if min(core.shape) >= _THINNEST and probability[rows, columns][core].mean() >= _IS_LINE:
            found.append(_strip(_outline(core) + complex(columns.start, rows.start)))
    found = sorted(found, key=lambda strip: -abs(strip.down))[:_MOST_LINES]
    return [strip.scaled(picture.width / width, picture.height / height) for strip in found]


def _outline(mask: np.ndarray) -> np.ndarray:
    """Return the centres of the top and the bottom pixel in each column of a connected mask."""
    x, top, bottom = np.arange(mask.shape[1]), mask.argmax(axis=0), len(mask) - 1 - mask[::-1].argmax(axis=0)
    return np.concatenate([x + 1j * top, x + 1j * bottom]) + (0.5 + 0.5j)


def _strip(points: np.ndarray) -> Strip:
    """Fit the smallest rectangle around a core, and widen it to the whole line."""
    turned = points / _TILTS[:, None]
    widths, heights = np.ptp(turned.real, axis=1) + 1, np.ptp(turned.imag, axis=1) + 1
    best = np.argmin(widths * heights)
    width, height, tilt = widths[best], heights[best], _TILTS[best]
    margin = _WIDENING * width * height / (2 * (width + height))
    corner = complex(turned[best].real.min(), turned[best].imag.min()) - (margin + 0.5) * (1 + 1j)
    return Strip(
        complex(corner * tilt), complex((width + 2 * margin) * tilt), complex((height + 2 * margin) * 1j * tilt)
    )
