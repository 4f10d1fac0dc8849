"""Measuring how much colour a picture has, which tells black and white from colour."""

import io

import numpy as np
from PIL import Image


def chroma(jpeg: bytes) -> float:
    """Return the distance from grey, out of 128, that all but one pixel in 200 stay within. One red rose counts."""
    picture = Image.open(io.BytesIO(jpeg))
    picture.draft("YCbCr", (picture.width // 8 or 1, picture.height // 8 or 1))
    blue, red = (np.asarray(band, np.float32).ravel() - 128 for band in picture.convert("YCbCr").split()[1:])
    return float(np.sqrt(np.sort(blue * blue + red * red)[-1 - len(red) // 200]))
