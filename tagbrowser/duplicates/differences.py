"""Finding a local difference, such as a word or a moved subject, between two pictures that correlate as a whole.

They are laid over each other and brought to the same tones. Each edge that is left belongs to one of them. A watermark
adds edges to one picture only; whatever moves leaves some in both. `benchmarks.copies` shows what the limits here do.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import affine_transform, gaussian_filter, maximum_filter, uniform_filter

from tagbrowser.duplicates.correlation import Match, turned_by

_MIN_PIXELS = 6  # of changed edges, to count as a difference
_MIN_SHARE = 0.15  # of the changed edges that each picture must have, if one may be watermarked
_BLANK_SHARE = 0.55  # of a document's pixels
_MARGIN = 3
_ALIGNED_AT = (100, 200, 400, 800)


class Tolerance(NamedTuple):
    blur: float  # in pixels
    edge: float  # the weakest edge that counts, in grey levels a pixel


OF_PHOTOS = Tolerance(0.9, 10)
OF_PRINT = Tolerance(1.9, 2.8)  # each way of resampling draws thin strokes differently


def is_document(thumbnail: Image.Image) -> bool:
    """Return whether a picture is a page or a screen: mostly blank, with the blank parts in a few tones."""
    grey = np.asarray(thumbnail.convert("L"), np.int16)
    is_blank = (np.abs(np.diff(grey, axis=0))[:, 1:] <= 2) & (np.abs(np.diff(grey, axis=1))[1:] <= 2)
    tones = np.bincount(grey[1:, 1:][is_blank] // 8, minlength=32)
    return bool(np.sort(tones)[-5:].sum() > _BLANK_SHARE * is_blank.size)


def differ(
    one: Image.Image, other: Image.Image, match: Match, may_be_watermarked: bool, tolerance: Tolerance = OF_PHOTOS
) -> bool:
    """Return whether the pictures differ somewhere. If one may be watermarked, each must have edges of its own."""
    is_changed, slopes = _changed_edges(one, other, match, tolerance)
    if not may_be_watermarked:
        return bool(np.count_nonzero(is_changed) >= _MIN_PIXELS)
    # A mark hides some edges, but those lie right beside its own.
    fewer, more = sorted(np.count_nonzero(is_changed & (a > maximum_filter(b, 3))) for a, b in (slopes, slopes[::-1]))
    return bool(fewer >= max(_MIN_PIXELS, _MIN_SHARE * (fewer + more)))


def _changed_edges(
    one: Image.Image, other: Image.Image, match: Match, tolerance: Tolerance
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the mask of edges that only one picture has, and each picture's gradient magnitude."""
    part, whole = (one, other) if match.is_other_whole else (other, one)
    part, whole = part.convert("L"), turned_by(whole.convert("L"), match.turn)
    first, second, is_shared = _overlaid(part, whole, match.area, tolerance.blur)
    pairs = ((first, _match_tones(first, second)), (_match_tones(second, first), second))
    # Highlights that one has lost cannot be brought back, but the other can lose them too.
    first, second = min(pairs, key=lambda pair: float(np.square(pair[0] - pair[1]).mean() / (pair[0].var() + 1)))
    slopes = [np.hypot(*np.gradient(each)) for each in (first, second)]
    # Sharpening and resampling change an edge by a share of its strength.
    is_changed = is_shared & (np.hypot(*np.gradient(first - second)) > tolerance.edge + 2 * np.minimum(*slopes))
    return is_changed, slopes


def _overlaid(part: Image.Image, whole: Image.Image, area: tuple[float, ...], blur: float) -> tuple[np.ndarray, ...]:
    """Return both pictures aligned and blurred, at the coarser one's resolution, and the mask of their overlap."""
    start, extent = np.array(area[:2], float), np.subtract(area[2:], area[:2], dtype=float)
    finest = np.minimum(part.size, extent * whole.size)
    for side in (side for side in _ALIGNED_AT if side < 2 * finest.max()):
        size = finest * min(side / finest.max(), 1)
        fixed, moving = _smooth(part, size), _smooth(whole, size / extent)
        for _ in range(2):
            shift, growth = _alignment_step(fixed, _crop(moving, start, extent, fixed.shape))
            start, extent = start + shift * extent, extent * (1 + growth)
    fixed = _smooth(part, finest, blur)
    across, down = (
        (np.minimum(at, at[::-1]) > _MARGIN) & (np.abs(left + at / len(at) * span - 0.5) < 0.5 - _MARGIN / len(at))
        for at, left, span in zip((np.arange(n) + 0.5 for n in fixed.shape[::-1]), start, extent, strict=True)
    )
    return fixed, _crop(_smooth(whole, finest / extent, blur), start, extent, fixed.shape), np.outer(down, across)


def _smooth(picture: Image.Image, size: np.ndarray, blur: float = OF_PHOTOS.blur) -> np.ndarray:
    width, height = np.maximum(size.round(), 4).astype(int).tolist()
    return gaussian_filter(np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS), np.float32), blur)


def _crop(pixels: np.ndarray, start: np.ndarray, extent: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resample an area to `shape`. `start` and `extent` are (x, y) fractions of the picture."""
    scale = extent[::-1] * pixels.shape / shape
    offset = start[::-1] * pixels.shape + (scale - 1) / 2
    return affine_transform(pixels, np.diag(scale), offset, shape, order=1, mode="nearest")


def _alignment_step(fixed: np.ndarray, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Take one step of Lucas-Kanade alignment, and return the crop's shift and growth as fractions of it."""
    fixed, moving = (each - uniform_filter(each, 9) for each in (fixed, moving))
    fixed, moving = (np.tanh(each / (4 * np.abs(each).mean() + 0.05)) for each in (fixed, moving))
    (height, width), (down, across) = fixed.shape, np.gradient((fixed + moving) / 2)
    x, y = (np.arange(width, dtype=np.float32) + 0.5) / width, (np.arange(height, dtype=np.float32) + 0.5) / height
    terms = np.array([across, down, across * x, down * y[:, None]]).reshape(4, -1)
    pixels = np.linalg.solve(terms @ terms.T + 1e-3 * np.eye(4), terms @ (fixed - moving).ravel()).clip(-2, 2)
    return pixels[:2] / (width, height), pixels[2:] / (width, height)


def _match_tones(model: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Match the histogram of `pixels` to `model`, at points too far apart for a small change to move them."""
    step = max(pixels.shape) // 400 + 1
    samples = pixels[::step, ::step], model[::step, ::step]
    tones, wanted = (np.quantile(each, np.linspace(0.02, 0.98, 25)) for each in samples)
    kept = np.unique(tones // 12, return_index=True)[1]
    tones, wanted = tones[kept], wanted[kept]
    gain = (samples[1].std() + 1) / (samples[0].std() + 1)
    tones = np.r_[tones[0] - 255, tones, tones[-1] + 255]
    wanted = np.r_[wanted[0] - 255 * gain, wanted, wanted[-1] + 255 * gain]
    return np.interp(pixels, tones, wanted).clip(0, 255).astype(np.float32)
