"""Detecting a photo's faces, and computing a vector and a portrait of each."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tagbrowser.core.regions import Box, DetectedFace
from tagbrowser.vision.faces import publisher
from tagbrowser.vision.faces.detection import Detection, detect, distinct
from tagbrowser.vision.small_models import Sessions

_CLOSE_UP, _USUAL, _CROWD = 320, 1024, 2048  # the long sides at which faces are looked for
_SMALL = 40  # pixels across a face, below which people are told apart less well
_SMALLEST = 12
_LARGEST_DECODE = 6000
_SIDE = 112
# Where ArcFace, and SFace after it, put the five landmarks.
_TEMPLATE = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)
_PORTRAIT = 96


class Finder:
    """Finds faces, for any number of threads."""

    model, size = publisher.MODEL, _USUAL

    def __init__(self, folder: Path) -> None:
        self._sessions = Sessions(publisher.FACE_MODELS, folder)

    def find(self, picture: Image.Image, larger: Callable[[int], Image.Image]) -> list[DetectedFace]:
        """Find faces in a picture that is `size` long, if the photo is. For small faces, `larger` decodes it again."""
        found = self._detect(picture, _CLOSE_UP, _USUAL)
        narrowest = min((each.box.width * picture.width for each in found), default=_SMALL)
        if narrowest < _SMALL and max(picture.size) >= _USUAL:
            picture = larger(min(round(max(picture.size) * 2 * _SMALL / narrowest), _LARGEST_DECODE))
            found = distinct([*found, *self._detect(picture, _CROWD)])
        return [
            DetectedFace(
                each.box, self._sessions.recogniser.embed(_aligned(picture, each)), _portrait(picture, each.box)
            )
            for each in found
            if each.box.width * picture.width >= _SMALLEST
        ]

    def _detect(self, picture: Image.Image, *sizes: int) -> list[Detection]:
        found = []
        for size in sorted({min(size, max(picture.size)) for size in sizes}, reverse=True):
            shape = tuple(max(round(side * size / max(picture.size)), 1) for side in picture.size)
            picture = picture.resize((shape[0], shape[1]), Image.Resampling.BILINEAR, reducing_gap=2)
            found += detect(self._sessions.detector, picture)
        return distinct(found)


def _aligned(picture: Image.Image, face: Detection) -> np.ndarray:
    """Turn, scale and move a face onto the template. In complex numbers, that transform is a linear fit."""
    points = (face.landmarks * picture.size) @ [1, 1j]
    turn, shift = np.linalg.lstsq(np.column_stack([_TEMPLATE, np.ones(5)]), points)[0]
    # Sampled finely and then averaged, since a transform alone would skip pixels of a large face.
    fine = min(max(round(abs(turn)), 1), 6)
    turn /= fine
    matrix = (turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag)
    crop = picture.transform((_SIDE * fine,) * 2, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return np.asarray(crop.reduce(fine), np.float32).transpose(2, 0, 1)[None]


def _portrait(picture: Image.Image, box: Box) -> bytes:
    x, y = np.multiply(box.centre, picture.size)
    reach = 0.75 * max(box.width * picture.width, box.height * picture.height)
    around = max(x - reach, 0), max(y - reach, 0), min(x + reach, picture.width), min(y + reach, picture.height)
    buffer = io.BytesIO()
    ImageOps.fit(picture.crop(around), (_PORTRAIT, _PORTRAIT)).save(buffer, "JPEG", quality=70, optimize=True)
    return buffer.getvalue()
