"""A stand-in for the text models. It reads a picture's colour as the lines that SIGNS has for it."""

import numpy as np
from PIL import ImageColor

from tagbrowser.records import TextLine
from tests import toy_faces

SIGNS = {
    "red": [("NO ENTRY", 0.99), ("Runner 1987", 0.99), ("EDINBURCH", 0.99), ("teach", 0.99)],
    "blue": [("<b>30793</b>", 0.99), ("4O21", 0.99), ("5567", 0.6), ("FISHMARKET", 0.99), ("東京タワー", 0.99)],
    "green": [],
}
_CORNERS = ((0.1, 0.1), (0.9, 0.1), (0.9, 0.3), (0.1, 0.3))


class ToyReader:
    size = 400

    def __init__(self, folder):
        pass

    def read(self, picture, larger):
        mean = np.asarray(picture).mean(axis=(0, 1))
        colour = min(SIGNS, key=lambda name: np.abs(ImageColor.getrgb(name) - mean).sum())
        return [TextLine(text, certainty, _CORNERS) for text, certainty in SIGNS[colour]]


def installer():
    return {"TEXT_MODELS": toy_faces.installer()["FACE_MODELS"], "Reader": ToyReader}
