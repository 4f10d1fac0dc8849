"""Matching two pictures by the normalised correlation of their fine detail, over turns and crops.

Fine detail survives grading, a change to grey and compression, and a second exposure does not repeat it.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.fft import irfft2, rfft2
from scipy.ndimage import uniform_filter, uniform_filter1d

SAME = 0.85
_COARSE, _FINE = 40, 96  # pixels a side
_BLUR = 5
_WORTH_REFINING = 0.4  # at the coarse size
_HOPELESS = 0.25  # at the fine size, once each edge has had a step
_CROP_SCALES = 0.95 ** np.arange(14)  # of the largest crop of that shape, down to a half
Area = tuple[float, float, float, float]


@dataclass(frozen=True)
class Match:
    """The best alignment of two pictures, one of which is whole while the other may be a crop."""

    likeness: float  # from SAME up, they show one scene from one spot
    turn: Image.Transpose | None = None  # of the whole one
    area: tuple[float, ...] = (0, 0, 1, 1)  # the crop's edges, in fractions of the whole one
    is_other_whole: bool = True


class _Grey(NamedTuple):
    picture: Image.Image
    square: Image.Image  # squeezed to `_FINE` pixels a side

    @classmethod
    def of(cls, thumbnail: Image.Image) -> "_Grey":
        grey = thumbnail.convert("L").convert("F")
        return cls(grey, grey.resize((_FINE, _FINE), Image.Resampling.BILINEAR))


def _detail(picture: Image.Image, size: tuple[int, int], area: Area | None = None) -> np.ndarray:
    """High-pass filter a picture. Strong edges are flattened, so that a signature or a frame cannot dominate."""
    pixels = np.asarray(picture.resize(size, Image.Resampling.BILINEAR, area))
    detail = pixels - uniform_filter(pixels, _BLUR)
    return _flattened(detail, np.abs(detail).mean())


def _flattened(detail: np.ndarray, strength: np.ndarray) -> np.ndarray:
    return np.tanh(detail / (2 * strength + 0.05))


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.vdot(one, other) / np.sqrt(np.vdot(one, one) * np.vdot(other, other) + 1e-9))


def _fitted(shape: tuple[float, float], side: int) -> tuple[int, int]:
    return max(round(shape[0] * side / max(shape)), 4), max(round(shape[1] * side / max(shape)), 4)


def _corner(picture: Image.Image) -> Area:
    """Return the far corner for each of an area's four edges."""
    return picture.width, picture.height, picture.width, picture.height


@cache
def _shrinking() -> np.ndarray:
    """Return the matrices that shrink an axis from `_FINE` to each length, without and with the blur of `_detail`.

    They are padded with zeros, to the shape (2, lengths, `_COARSE`, `_FINE`).
    """
    found, identity = np.zeros((2, _COARSE + 1, _COARSE, _FINE), np.float32), np.eye(_FINE, dtype=np.float32)
    for length in range(1, _COARSE + 1):
        resizing = np.asarray(Image.fromarray(identity).resize((_FINE, length), Image.Resampling.BILINEAR))
        found[:, length, :length] = resizing, uniform_filter1d(resizing, _BLUR, axis=0)
    return found


@cache
def _summing(frame: int) -> np.ndarray:
    """Return by length the matrix that sums an axis under a template at each position, or is 0 if that sticks out."""
    start, pixel, length = np.arange(frame)[:, None], np.arange(frame), np.arange(frame + 1)[:, None, None]
    return ((start <= pixel) & (pixel < start + length) & (start + length <= frame)).astype(np.float32)


def _details(square: Image.Image, shapes: np.ndarray, frame: tuple[int, int]) -> np.ndarray:
    """Return `_detail` at each of several (width, height) at once, padded with zeros to the frame."""
    across, down = (_shrinking()[:, shapes[:, axis], : frame[axis]] for axis in (0, 1))
    rows = (down.reshape(-1, _FINE) @ np.asarray(square)).reshape(down.shape)
    details = np.subtract(*(rows @ across.swapaxes(2, 3)))
    strengths = np.abs(details).sum(axis=(1, 2)) / shapes.prod(axis=1).astype(np.float32)
    return _flattened(details, strengths[:, None, None])


def _best_crop(whole: _Grey, part: _Grey) -> tuple[float, np.ndarray]:
    """Find the area of `whole`, in fractions, that correlates best with `part`, by FFT at all scales at once."""
    size, shares = _fitted(whole.picture.size, _COARSE), np.divide(part.picture.size, whole.picture.size)
    shapes = np.round(np.outer(_CROP_SCALES, shares / shares.max() * size)).astype(int)
    if not len(shapes := shapes[shapes.min(axis=1) >= 8]):
        return 0.0, np.array([0, 0, 1, 1])
    templates, (detail,) = _details(part.square, shapes, size), _details(whole.square, np.array([size]), size)
    products = irfft2(rfft2(detail) * rfft2(templates).conj(), detail.shape)
    under = _summing(size[1])[shapes[:, 1]] @ np.square(detail) @ _summing(size[0])[shapes[:, 0]].swapaxes(1, 2)
    scores = (under > 0) * products / np.sqrt(under * np.square(templates).sum(axis=(1, 2), keepdims=True) + 1e-9)
    scale, top, left = np.unravel_index(scores.argmax(), scores.shape)
    return float(scores.max()), (np.array([(left, top), np.add(shapes[scale], (left, top))]) / size).ravel()


def _refined(whole: Image.Image, part: Image.Image, area: Area) -> tuple[float, np.ndarray]:
    """Move each edge of the crop for as long as that helps, in ever smaller steps."""
    size = _fitted(part.size, _FINE)
    template, edges = _detail(part, size), np.array(area)
    best = _correlation(template, _detail(whole, size, area))
    for step in max(whole.size) / _COARSE * np.array([0.4, 0.4, 0.2, 0.1]):
        for edge, sign in product(range(4), (1, -1)):
            moved = np.clip(edges + sign * step * (np.arange(4) == edge), 0, _corner(whole))
            if best < SAME + 0.1 and (score := _correlation(template, _detail(whole, size, tuple(moved)))) > best:
                best, edges = score, moved
        if best < _HOPELESS:
            break
    return best, edges


def match(one: Image.Image, other: Image.Image) -> Match:
    """Align two thumbnails, trying turns and flips first, and then crops."""
    greys = _Grey.of(one), _Grey.of(other)
    first, second = (_detail(each.square, each.square.size) for each in greys)
    turnable = Image.fromarray(second)
    turns = [
        Match(_correlation(first, np.asarray(turned_by(turnable, turn))), turn) for turn in (None, *Image.Transpose)
    ]
    turned = max(turns, key=lambda each: each.likeness)
    if turned.likeness >= SAME:
        return turned
    crops = [(*_best_crop(greys[at], greys[1 - at]), at) for at in (0, 1)]
    score, area, at = max(crops, key=lambda each: each[0])
    if score < _WORTH_REFINING:
        return turned
    pictures = (greys[at].picture, greys[1 - at].picture)
    whole, part = (picture.reduce(max(max(picture.size) // (2 * _FINE), 1)) for picture in pictures)
    score, edges = _refined(whole, part, tuple((area * _corner(whole)).tolist()))
    return Match(score, None, tuple((edges / _corner(whole)).tolist()), is_other_whole=at == 1)


def turned_by(picture: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return picture if turn is None else picture.transpose(turn)
