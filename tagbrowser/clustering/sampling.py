"""Small array helpers that the clustering methods share."""

import numpy as np
from scipy.sparse import csr_array


def spread(count: int, most: int) -> np.ndarray:
    """Return a sample of at most `most` numbers from range(count), ascending, and the same on every call."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def membership(labels: np.ndarray) -> csr_array:
    """Return the (labels, items) matrix of ones. Multiplied by a matrix, it sums the rows of each label."""
    return csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def averaging(labels: np.ndarray) -> csr_array:
    """Return the (labels, items) matrix that, multiplied by a matrix, gives each label's mean row. -1 is no label."""
    inside = np.flatnonzero(labels >= 0)
    shares = (1 / np.bincount(labels[inside]))[labels[inside]].astype(np.float32)
    return csr_array((shares, (labels[inside], inside)), shape=(labels.max(initial=-1) + 1, len(labels)))
