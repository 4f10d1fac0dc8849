"""YuNet (Wu, Peng and Yu, 2023): each cell of three grids proposes a box and five landmarks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from tagbrowser.core.regions import Box
from tagbrowser.vision.runtime import Session

_STRIDES = (8, 16, 32)
_MIN_SCORE = 0.8
_MAX_OVERLAP = 0.3


@dataclass(frozen=True, eq=False)
class Detection:
    """A proposed face. Its coordinates are fractions of the picture, so they hold at any size."""

    score: float
    box: Box
    landmarks: np.ndarray  # (5, 2): the eyes, the nose and the corners of the mouth


def detect(session: Session, picture: Image.Image) -> list[Detection]:
    """Detect faces of about 10 to 300 pixels. Each is proposed several times."""
    width, height = (-(-side // _STRIDES[-1]) * _STRIDES[-1] for side in picture.size)
    pixels = np.zeros((1, 3, height, width), np.float32)
    pixels[0, :, : picture.height, : picture.width] = np.asarray(picture).transpose(2, 0, 1)[::-1]  # as BGR
    outputs, found = session.run(pixels), []
    for level, stride in enumerate(_STRIDES):
        is_face, is_object, boxes, landmarks = (output[0] for output in outputs[level :: len(_STRIDES)])
        scores, scale = np.sqrt(is_face[:, 0] * is_object[:, 0]), stride / np.array(picture.size)
        for cell in np.flatnonzero(scores >= _MIN_SCORE):
            corner = np.array(divmod(cell, width // stride)[::-1])
            centre, size = (corner + boxes[cell, :2]) * scale, np.exp(boxes[cell, 2:]) * scale
            box = Box.between(*(centre - size / 2).tolist(), *(centre + size / 2).tolist())
            found.append(Detection(float(scores[cell]), box, (corner + landmarks[cell].reshape(5, 2)) * scale))
    return found


def distinct(proposals: Iterable[Detection]) -> list[Detection]:
    """Drop overlapping proposals by non-maximum suppression, and sort the rest from left to right."""
    kept: list[Detection] = []
    for each in sorted(proposals, key=lambda each: -each.score):
        if each.box.area and all(each.box.overlap(other.box) < _MAX_OVERLAP for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: each.box)
