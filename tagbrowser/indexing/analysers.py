"""The kinds of features, each as one function of a picture."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from PIL.Image import Image

from tagbrowser.errors import ModelError
from tagbrowser.settings import FeatureKind
from tagbrowser.vision import hsv
from tagbrowser.vision.model.install import MODEL_ID

_MODEL_DIMENSIONS = 768


class Encodes(Protocol):
    @property
    def workers(self) -> int: ...

    def embed_pictures(self, pictures: Sequence[Image]) -> np.ndarray: ...

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray: ...


@dataclass(frozen=True)
class Analyser:
    kind: FeatureKind
    model: str  # the id that its vectors are stored under: change it whenever they change
    dimensions: int
    describe: Callable[[Image], np.ndarray]
    workers: int = min(os.cpu_count() or 1, 8)


def analyser(kind: FeatureKind | None, encoder: Encodes | None) -> Analyser:
    """With no `kind`, the best that there is."""
    if kind == "descriptors":
        from tagbrowser.vision.descriptors import SIZES, describe

        return Analyser(kind, "descriptors-1", sum(SIZES.values()), describe)
    if kind == "hsv" or (kind is None and encoder is None):
        return Analyser("hsv", "hsv-1", hsv.DIMENSIONS, hsv.hsv_histogram)
    if encoder is None:
        raise ModelError("The model is not installed. Run: tagbrowser model install")
    return Analyser("model", MODEL_ID, _MODEL_DIMENSIONS, lambda p: encoder.embed_pictures([p])[0], encoder.workers)
