"""The kinds of features. Each is a model and a function from a picture to its vector."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from PIL.Image import Image

from tagbrowser import descriptor_layout
from tagbrowser.core.models import Model
from tagbrowser.vision import hsv
from tagbrowser.vision.siglip import publisher


class Encodes(Protocol):
    """Embeds pictures and texts. It may also have a `model` that describes it, and an `unload` that frees memory."""

    @property
    def workers(self) -> int: ...

    def embed_pictures(self, pictures: Sequence[Image]) -> np.ndarray: ...

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray: ...


@dataclass(frozen=True)
class Analyser:
    model: Model
    describe: Callable[[Image], np.ndarray]
    workers: int = min(os.cpu_count() or 1, 8)


def _descriptors(picture: Image) -> np.ndarray:
    from tagbrowser.vision.descriptors import describe  # slow to import

    return describe(picture)


BUILT_IN = (
    Analyser(Model("hsv-1", "hsv", hsv.DIMENSIONS), hsv.hsv_histogram),
    Analyser(Model("descriptors-1", "descriptors", descriptor_layout.DIMENSIONS), _descriptors),
)


def of_encoder(encoder: Encodes) -> Analyser:
    model = getattr(encoder, "model", None) or _unnamed(encoder)
    return Analyser(model, lambda picture: encoder.embed_pictures([picture])[0], encoder.workers)


def _unnamed(encoder: Encodes) -> Model:
    """Name an encoder by its class and its vector of one text, so that its vectors never mix with another's."""
    probe = encoder.embed_texts(["a photo"])[0]
    name = "-".join(map(str, [type(encoder).__qualname__, len(probe), *np.argsort(probe)[-3:]]))
    return replace(publisher.MODEL, id=name, dimensions=len(probe), files=())
