"""Makes an ICC profile for a picture that names its colour space without embedding a profile."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from tagbrowser.media.colour import SRGB_CORNERS
from tagbrowser.media.formats.ifds import INTEROPERABILITY, Exif, Tag, first_ifd

# Chromaticities: the x and y of white, red, green and blue.
_ADOBE_RGB = (0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_PROPHOTO = (0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)
_USUAL_GAMMA = 2.2
_NIKON_COLOUR_SPACE, _DNG_PREVIEW = 0x1E, 50970  # tags
_DNG_PREVIEWS = {3: (_ADOBE_RGB, _USUAL_GAMMA), 4: (_PROPHOTO, 1.8)}


def of_exif(exif: Exif) -> bytes | None:
    """Return an Adobe RGB profile if the EXIF names that space: as "uncalibrated" with the index R03, or as space 2.

    An editor that converts to sRGB says so, and may leave the index.
    """
    space = exif.details.integer(Tag.ColorSpace)
    is_adobe = space == 2 or (space != 1 and exif.details.child(INTEROPERABILITY).text(1) == "R03")
    return _profile(_ADOBE_RGB, _USUAL_GAMMA) if is_adobe else None


def of_preview(exif: Exif) -> bytes | None:
    """Return the profile of a RAW's preview. A converter renders a DNG's anew, whatever the camera's setting."""
    if _DNG_PREVIEW in exif.main.entries:
        space = _DNG_PREVIEWS.get(exif.main.integer(_DNG_PREVIEW))
        return _profile(*space) if space else None
    note = exif.details.span(Tag.MakerNote)
    if note and note.read(0, 6) == b"Nikon\0" and first_ifd(note.part(10)).integer(_NIKON_COLOUR_SPACE) == 2:
        return _profile(_ADOBE_RGB, _USUAL_GAMMA)
    return of_exif(exif)


def of_png(info: Mapping[Any, Any], is_grey: bool) -> bytes | None:
    """Return a profile for a PNG's gAMA and cHRM chunks. Programs write a gamma of 2.2 to mean sRGB."""
    gamma = 1 / info["gamma"] if 0.1 <= info.get("gamma", 0) <= 10 else _USUAL_GAMMA
    corners = tuple(info.get("chromaticity", ()))
    if len(corners) != len(SRGB_CORNERS) or min(corners[1::2]) <= 0:
        corners = SRGB_CORNERS
    if "srgb" in info or np.allclose((gamma, *corners), (_USUAL_GAMMA, *SRGB_CORNERS), rtol=0.01):
        return None
    return _profile(corners, gamma, is_grey)


@lru_cache(maxsize=16)
def _profile(corners: tuple[float, ...], gamma: float, is_grey: bool = False) -> bytes | None:
    """Build a profile, or return None if the chromaticities describe no colour space."""
    from imagecodecs import CmsError, cms_profile

    try:
        return cms_profile("gray" if is_grey else "rgb", whitepoint=corners[:2], primaries=corners[2:], gamma=gamma)
    except CmsError:
        return None
