"""Matching two pictures by the normalised correlation of their fine detail, over turns and crops.

Fine detail survives grading, a change to grey and compression, and a second exposure does not repeat it.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from PIL import Image
from scipy.fft import irfft2, rfft2
from scipy.ndimage import uniform_filter

SAME = 0.85
_COARSE, _FINE = 40, 96  # pixels a side
_WORTH_REFINING = 0.4
_CROP_SCALES = 0.95 ** np.arange(14)  # of the largest crop of that shape, down to a half
Area = tuple[float, float, float, float]


@dataclass(frozen=True)
class Match:
    """The best alignment of two pictures, one of which is whole while the other may be a crop."""

    likeness: float  # from SAME up, they show one scene from one spot
    turn: Image.Transpose | None = None  # of the whole one
    area: tuple[float, ...] = (0, 0, 1, 1)  # the crop's edges, in fractions of the whole one
    is_other_whole: bool = True


def _detail(picture: Image.Image, size: tuple[int, int], area: Area | None = None) -> np.ndarray:
    """High-pass filter a picture. Strong edges are flattened, so that a signature or a frame cannot dominate."""
    pixels = np.asarray(picture.resize(size, Image.Resampling.BILINEAR, area))
    detail = pixels - uniform_filter(pixels, 5)
    return np.tanh(detail / (2 * np.abs(detail).mean() + 0.05))


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.vdot(one, other) / np.sqrt(np.vdot(one, one) * np.vdot(other, other) + 1e-9))


def _fitted(shape: tuple[float, float], side: int) -> tuple[int, int]:
    return max(round(shape[0] * side / max(shape)), 4), max(round(shape[1] * side / max(shape)), 4)


def _corner(picture: Image.Image) -> Area:
    """Return the far corner for each of an area's four edges."""
    return picture.width, picture.height, picture.width, picture.height


def _best_crop(whole: Image.Image, part: Image.Image) -> tuple[float, Area]:
    """Find the area of `whole` that correlates best with `part`, by FFT at each scale."""
    size = _fitted(whole.size, _COARSE)
    detail, best = _detail(whole, size), (0.0, (0.0, 0.0, float(whole.width), float(whole.height)))
    spectrum, energy = rfft2(detail), np.pad(np.square(detail).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    largest = min(whole.width / part.width, whole.height / part.height) * np.divide(part.size, whole.size) * size
    for width, height in dict.fromkeys(map(tuple, np.round(np.outer(_CROP_SCALES, largest)).astype(int).tolist())):
        if min(width, height) >= 8:
            template = _detail(part, (width, height))
            products = irfft2(spectrum * rfft2(template, detail.shape).conj(), detail.shape)
            # `energy` is a summed-area table, so this is the sum of squares under the template at each position.
            lower, upper = energy[height:], energy[:-height]
            under = lower[:, width:] - upper[:, width:] - lower[:, :-width] + upper[:, :-width]
            norms = np.sqrt(np.abs(under) * np.vdot(template, template) + 1e-9)
            scores = products[: len(under), : under.shape[1]] / norms
            top, left = np.unravel_index(scores.argmax(), scores.shape)
            area = np.multiply((left, top, left + width, top + height), np.tile(np.divide(whole.size, size), 2))
            best = max(best, (float(scores.max()), tuple(np.minimum(area, _corner(whole)).tolist())))
    return best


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
    return best, edges


def match(one: Image.Image, other: Image.Image) -> Match:
    """Align two thumbnails, trying turns and flips first, and then crops."""
    one, other = (picture.convert("L").convert("F") for picture in (one, other))
    square = (_FINE, _FINE)
    first, second = _detail(one, square), Image.fromarray(_detail(other, square))
    turns = [Match(_correlation(first, np.asarray(turned_by(second, turn))), turn) for turn in (None, *Image.Transpose)]
    turned = max(turns, key=lambda each: each.likeness)
    if turned.likeness >= SAME:
        return turned
    small = [picture.reduce(max(max(picture.size) // (2 * _FINE), 1)) for picture in (one, other)]
    crops = [(*_best_crop(whole, part), whole, part) for whole, part in (small, small[::-1])]
    score, area, whole, part = max(crops, key=lambda each: each[0])
    if score < _WORTH_REFINING:
        return turned
    score, edges = _refined(whole, part, area)
    return Match(score, None, tuple((edges / _corner(whole)).tolist()), is_other_whole=whole is small[1])


def turned_by(picture: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return picture if turn is None else picture.transpose(turn)
