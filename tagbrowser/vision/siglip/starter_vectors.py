"""The vectors of the texts that every library needs. They are shipped, so that suggestions need no text tower."""

import numpy as np

from tagbrowser.core.bundled import resource
from tagbrowser.core.models import Model

FILE = "starter-vectors.npz"


def load(model: Model) -> dict[str, np.ndarray]:
    """Return the shipped vectors by text, or none if they are of another model."""
    with np.load(resource(FILE)) as stored:
        if stored["model"] != model.id:
            return {}
        return dict(zip(stored["texts"].tobytes().decode().split("\n"), stored["vectors"], strict=True))
