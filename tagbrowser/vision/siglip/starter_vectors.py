"""The vectors of the texts that every library needs. They are shipped, so that suggestions need no text tower."""

from collections.abc import Mapping

import numpy as np

from tagbrowser.core.bundled import resource
from tagbrowser.core.models import Model
from tagbrowser.vision.siglip.publisher import MODEL

_NAME = "starter-vectors.npz"


def load(model: Model) -> dict[str, np.ndarray]:
    """Empty for any other model."""
    with np.load(resource(_NAME)) as stored:
        if stored["model"] != model.id:
            return {}
        return dict(zip(stored["texts"].tobytes().decode().split("\n"), stored["vectors"], strict=True))


def save(vectors: Mapping[str, np.ndarray]) -> None:
    texts = np.frombuffer("\n".join(vectors).encode(), np.uint8)
    np.savez(resource(_NAME), model=MODEL.id, texts=texts, vectors=np.array(list(vectors.values()), np.float16))
