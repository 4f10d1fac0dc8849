"""Judging whether one picture is a copy of another, from their thumbnails and only if need be at a larger size."""

from collections.abc import Callable

from PIL import Image

from tagbrowser.catalog.copies import APART
from tagbrowser.duplicates import correlation, differences
from tagbrowser.media.decode import shrunk

Pair = tuple[Image.Image, Image.Image]
_READABLE = 2000  # pixels on the long side, at which the small print of a page can be told apart
_NEARLY_IDENTICAL = 0.97  # at this likeness, only small print can still differ


def likeness(
    thumbnails: Pair,
    enlarged: Callable[[int], Pair],
    *,
    have_one_size: bool,
    are_screens: bool = False,
    may_be_frames: bool = False,
) -> float:
    """Return a likeness above 0 for copies, APART for look-alikes that differ in some spot, and otherwise 0.

    One of two photographs may have a watermark. Two pages or screens must agree in every word.
    """
    match = correlation.match(*thumbnails)
    if match.likeness < correlation.SAME:
        return 0
    if differences.differ(*thumbnails, match, may_be_watermarked=not may_be_frames):
        return APART
    are_pages = are_screens or all(map(differences.is_document, thumbnails))
    if are_pages or (have_one_size and match.likeness >= _NEARLY_IDENTICAL):  # a ticket may be printed over a picture
        # Decode large and shrink here, because each decoder's own shrinking moves thin strokes differently.
        one, other = (picture.convert("L") for picture in enlarged(2 * _READABLE if are_pages else _READABLE))
        tolerance = differences.OF_PRINT if are_pages else differences.OF_PHOTOS
        for side in (side for side in (_READABLE // 2, _READABLE) if side == _READABLE or side < max(one.size)):
            first, second = (shrunk(each, side, Image.Resampling.LANCZOS) for each in (one, other))
            if differences.differ(first, second, match, not are_pages, tolerance):
                return APART
    return match.likeness
