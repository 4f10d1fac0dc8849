"""Small tools for working on a sample of a large library."""

import numpy as np


def spread(count: int, most: int) -> np.ndarray:
    """At most `most` of range(count), ascending, and the same every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
