"""Whether one picture is a copy of another, looking no closer than it takes to tell."""

from collections.abc import Callable

from PIL import Image

from tagbrowser.catalog.copies import APART
from tagbrowser.duplicates import correlation, differences
from tagbrowser.media.decode import shrunk

Pair = tuple[Image.Image, Image.Image]
_READABLE = 2000  # pixels on the long side, at which the small print of a page can be told apart


def likeness(
    thumbnails: Pair, enlarged: Callable[[int], Pair], *, are_screens: bool = False, may_be_frames: bool = False
) -> float:
    """Above 0 for copies, APART for those that only look it, and otherwise 0.

    One of two photographs may have a mark of its own. Two pages or screens must agree in every word.
    """
    match = correlation.match(*thumbnails)
    if match.likeness < correlation.SAME:
        return 0
    are_pages = are_screens or all(map(differences.is_document, thumbnails))
    if differences.differ(*thumbnails, match, may_be_marked=not (are_pages or may_be_frames)):
        return APART
    if are_pages:
        one, other = (picture.convert("L") for picture in enlarged(_READABLE))
        for side in (_READABLE // 2, _READABLE):
            if differences.differ(shrunk(one, side), shrunk(other, side), match, may_be_marked=False):
                return APART
    return match.likeness
