"""YuNet (Wu, Peng and Yu, 2023): each cell of three grids proposes a box and five landmarks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from tagbrowser.core.regions import Box
from tagbrowser.vision.runtime import Session

_STRIDES = (8, 16, 32)
_SURE = 0.8
_OVERLAP = 0.3


@dataclass(frozen=True, eq=False)
class Detection:
    """In fractions of the picture, so that it holds at any size."""

    score: float
    box: Box
    landmarks: np.ndarray  # (5, 2): the eyes, the nose and the corners of the mouth


def detect(session: Session, picture: Image.Image) -> list[Detection]:
    """Those of about 10 to 300 pixels, each several times over."""
    width, height = (-(-side // _STRIDES[-1]) * _STRIDES[-1] for side in picture.size)
    pixels = np.zeros((1, 3, height, width), np.float32)
    pixels[0, :, : picture.height, : picture.width] = np.asarray(picture).transpose(2, 0, 1)[::-1]  # as BGR
    outputs, found = session.run(pixels), []
    for level, stride in enumerate(_STRIDES):
        is_face, is_object, boxes, landmarks = (output[0] for output in outputs[level :: len(_STRIDES)])
        scores, scale = np.sqrt(is_face[:, 0] * is_object[:, 0]), stride / np.array(picture.size)
        for cell in np.flatnonzero(scores >= _SURE):
            corner = np.array(divmod(cell, width // stride)[::-1])
            centre, size = (corner + boxes[cell, :2]) * scale, np.exp(boxes[cell, 2:]) * scale
            box = Box.between(*(centre - size / 2).tolist(), *(centre + size / 2).tolist())
            found.append(Detection(float(scores[cell]), box, (corner + landmarks[cell].reshape(5, 2)) * scale))
    return found


def distinct(proposals: Iterable[Detection]) -> list[Detection]:
    """Non-maximum suppression. From left to right."""
    kept: list[Detection] = []
    for each in sorted(proposals, key=lambda each: -each.score):
        if each.box.area and all(each.box.overlap(other.box) < _OVERLAP for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: each.box)
