"""Masks of the photos by orientation, tone (colour or black and white) and file type."""

from collections.abc import Mapping, Sequence

import numpy as np

from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.errors import InputError
from tagbrowser.media import names
from tagbrowser.searching import junk
from tagbrowser.searching.query import Filter

_SQUARE = 1.05  # a crop by hand is seldom exact
_PANORAMA = 2.0
_MOST_CHROMA = 7  # a sepia print still counts as black and white
_SPELLINGS = {
    "orientation": {"portrait": "vertical", "landscape": "horizontal", "panoramic": "panorama", "pano": "panorama"},
    "tone": {"color": "colour", "b&w": "bw", "mono": "bw", "monochrome": "bw", "black and white": "bw"},
    "type": {**dict.fromkeys(names.JPEG, "jpeg"), **dict.fromkeys(names.HEIF, "heic"), "tif": "tiff", "movie": "video"}
    | {"screenshots": "screenshot", "blurred": "blurry", "blur": "blurry", "dark": "black", "white": "blown"},
}
_NOT_ENDINGS = {"video", "live", "photo", "junk", *junk.KINDS}
VALUES = {
    "orientation": ("horizontal", "vertical", "square", "panorama"),
    "tone": ("colour", "bw"),
    "type": tuple(sorted({_SPELLINGS["type"].get(each, each) for each in names.IMAGES | names.VIDEOS | _NOT_ENDINGS})),
}
Masks = Mapping[str, np.ndarray]


def canonical_value(term: Filter) -> str:
    """Return the standard spelling of a filter's value, or raise `InputError` if it has none."""
    typed = term.value.casefold().lstrip(".")
    if (value := _SPELLINGS[term.name].get(typed, typed)) not in VALUES[term.name]:
        choices = (
            "jpeg, raw, heic, video, live, screenshot, blurry, black, blown, junk or another ending"
            if term.name == "type"
            else " or ".join(VALUES[term.name])
        )
        raise InputError(f"“{term.value}” is not a value for {term.name}. Give {choices}.")
    return value


def orientations(photos: PhotoTable) -> Masks:
    wide, high = photos.aspect, 1 / photos.aspect
    longer = np.maximum(wide, high)
    return {
        "horizontal": wide > _SQUARE,
        "vertical": high > _SQUARE,
        "square": longer <= _SQUARE,
        "panorama": wide >= _PANORAMA,
    }


def tones(photos: PhotoTable, chromas: Sequence[tuple[int, float]]) -> Masks:
    ids, values = np.array(chromas).reshape(-1, 2).T
    by_row = np.full(len(photos) + 1, np.nan)  # the extra entry takes the ids that are not in the table
    by_row[photos.positions(ids)] = values
    return {"colour": by_row[:-1] > _MOST_CHROMA, "bw": by_row[:-1] <= _MOST_CHROMA}


def types(photos: PhotoTable, second_files: Sequence[tuple[int, str]]) -> Masks:
    """Mask the photos by file type. A RAW+JPEG pair has both types, and a RAW is both `raw` and its extension."""
    second_files = [each for each in second_files if not names.is_video(each[1])]
    rows = np.append(np.arange(len(photos)), photos.positions([photo for photo, _ in second_files]))
    codes: dict[str, int] = {}
    files = (*photos.names, *(name for _, name in second_files))
    code = np.array([codes.setdefault(name.rpartition(".")[2], len(codes)) for name in files], int)
    found: dict[str, np.ndarray] = {}
    for ending, number in ((ending.lower(), number) for ending, number in codes.items()):
        for kind in {_SPELLINGS["type"].get(ending, ending), "raw" if ending in names.RAW else ""} - {""}:
            found.setdefault(kind, np.zeros(len(photos), bool))[rows[(code == number) & (rows >= 0)]] = True
    live = np.zeros(len(photos), bool)
    live[list(photos.videos)] = True
    return found | {"video": photos.is_video, "live": live & ~photos.is_video, "photo": ~photos.is_video}
