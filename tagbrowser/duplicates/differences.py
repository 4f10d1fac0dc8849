"""Whether two pictures that correlate as a whole differ in some spot: a word, or a subject that has moved.

They are laid over each other and brought to the same tones. Each edge that is left belongs to one of them. A watermark
adds edges to one picture only; whatever moves leaves some in both. `benchmarks.copies` shows what the limits here do.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image

from tagbrowser.duplicates.correlation import Match, turned_by

_FEW = 6  # pixels of edge
_MINORITY = 0.15
_PAPER = 0.55
_MARGIN = 3
_ALIGNED_AT = (100, 200, 400, 800)


class Scrutiny(NamedTuple):
    blur: float  # in pixels
    edge: float  # the least that counts, in grey levels a pixel


OF_PHOTOS = Scrutiny(0.9, 10)
OF_PRINT = Scrutiny(1.9, 2.8)  # each way of resampling draws thin strokes differently


def is_document(thumbnail: Image.Image) -> bool:
    """A page or a screen: most of it is blank, and the blank parts are of a few tones."""
    grey = np.asarray(thumbnail.convert("L"), np.int16)
    is_blank = (np.abs(np.diff(grey, axis=0))[:, 1:] <= 2) & (np.abs(np.diff(grey, axis=1))[1:] <= 2)
    tones = np.bincount(grey[1:, 1:][is_blank] // 8, minlength=32)
    return bool(np.sort(tones)[-5:].sum() > _PAPER * is_blank.size)


def differ(
    one: Image.Image, other: Image.Image, match: Match, may_be_marked: bool, scrutiny: Scrutiny = OF_PHOTOS
) -> bool:
    """With `may_be_marked`, only if each has edges of its own."""
    from scipy.ndimage import maximum_filter

    is_changed, slopes = _changed_edges(one, other, match, scrutiny)
    if not may_be_marked:
        return bool(np.count_nonzero(is_changed) >= _FEW)
    # A mark hides some edges, but those lie right beside its own.
    fewer, more = sorted(np.count_nonzero(is_changed & (a > maximum_filter(b, 3))) for a, b in (slopes, slopes[::-1]))
    return bool(fewer >= max(_FEW, _MINORITY * (fewer + more)))


def _changed_edges(
    one: Image.Image, other: Image.Image, match: Match, scrutiny: Scrutiny
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The mask of where an edge is in one picture only, and the strength of the edges of each."""
    part, whole = (one, other) if match.is_other_whole else (other, one)
    first, second, is_shared = _overlaid(
        part.convert("L"), turned_by(whole.convert("L"), match.turn), match.area, scrutiny.blur
    )
    pairs = ((first, _in_tones_of(first, second)), (_in_tones_of(second, first), second))
    # Highlights that one has lost cannot be brought back, but the other can lose them too.
    first, second = min(pairs, key=lambda pair: float(np.square(pair[0] - pair[1]).mean() / (pair[0].var() + 1)))
    slopes = [np.hypot(*np.gradient(each)) for each in (first, second)]
    # Sharpening and resampling change an edge by a share of its strength.
    is_changed = is_shared & (np.hypot(*np.gradient(first - second)) > scrutiny.edge + 2 * np.minimum(*slopes))
    return is_changed, slopes


def _overlaid(part: Image.Image, whole: Image.Image, area: tuple[float, ...], blur: float) -> tuple[np.ndarray, ...]:
    """Both at the coarser one's resolution, a little blurred, and the mask of where both have pixels."""
    start, extent = np.array(area[:2], float), np.subtract(area[2:], area[:2], dtype=float)
    finest = np.minimum(part.size, extent * whole.size)
    for side in (side for side in _ALIGNED_AT if side < 2 * finest.max()):
        size = finest * min(side / finest.max(), 1)
        fixed, moving = _smooth(part, size), _smooth(whole, size / extent)
        for _ in range(2):
            shift, growth = _misfit(fixed, _cut(moving, start, extent, fixed.shape))
            start, extent = start + shift * extent, extent * (1 + growth)
    fixed = _smooth(part, finest, blur)
    across, down = (
        (np.minimum(at, at[::-1]) > _MARGIN) & (np.abs(left + at / len(at) * span - 0.5) < 0.5 - _MARGIN / len(at))
        for at, left, span in zip((np.arange(n) + 0.5 for n in fixed.shape[::-1]), start, extent, strict=True)
    )
    return fixed, _cut(_smooth(whole, finest / extent, blur), start, extent, fixed.shape), np.outer(down, across)


def _smooth(picture: Image.Image, size: np.ndarray, blur: float = OF_PHOTOS.blur) -> np.ndarray:
    from scipy.ndimage import gaussian_filter

    width, height = np.maximum(size.round(), 4).astype(int).tolist()
    return gaussian_filter(np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS), np.float32), blur)


def _cut(pixels: np.ndarray, start: np.ndarray, extent: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """`start` and `extent` are fractions, across and then down."""
    from scipy.ndimage import affine_transform

    scale = extent[::-1] * pixels.shape / shape
    offset = start[::-1] * pixels.shape + (scale - 1) / 2
    return affine_transform(pixels, np.diag(scale), offset, shape, order=1, mode="nearest")


def _misfit(fixed: np.ndarray, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One step of Lucas and Kanade's alignment: the shift and the growth of the cut, as fractions of it."""
    from scipy.ndimage import uniform_filter

    fixed, moving = (each - uniform_filter(each, 9) for each in (fixed, moving))
    fixed, moving = (np.tanh(each / (4 * np.abs(each).mean() + 0.05)) for each in (fixed, moving))
    (height, width), (down, across) = fixed.shape, np.gradient((fixed + moving) / 2)
    x, y = (np.arange(width, dtype=np.float32) + 0.5) / width, (np.arange(height, dtype=np.float32) + 0.5) / height
    terms = np.array([across, down, across * x, down * y[:, None]]).reshape(4, -1)
    pixels = np.linalg.solve(terms @ terms.T + 1e-3 * np.eye(4), terms @ (fixed - moving).ravel()).clip(-2, 2)
    return pixels[:2] / (width, height), pixels[2:] / (width, height)


def _in_tones_of(model: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """By the curve that gives both the same histogram, at points too far apart for a small change to move them."""
    step = max(pixels.shape) // 400 + 1
    samples = pixels[::step, ::step], model[::step, ::step]
    tones, wanted = (np.quantile(each, np.linspace(0.02, 0.98, 25)) for each in samples)
    kept = np.unique(tones // 12, return_index=True)[1]
    tones, wanted = tones[kept], wanted[kept]
    gain = (samples[1].std() + 1) / (samples[0].std() + 1)
    tones, wanted = (
        np.r_[tones[0] - 255, tones, tones[-1] + 255],
        np.r_[wanted[0] - 255 * gain, wanted, wanted[-1] + 255 * gain],
    )
    return np.interp(pixels, tones, wanted).clip(0, 255).astype(np.float32)
