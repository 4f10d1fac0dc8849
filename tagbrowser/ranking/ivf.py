"""An inverted-file (IVF) index: lists of similar photos, so that finding all their neighbours is not quadratic."""

import numpy as np
from scipy.sparse import csr_array


def list_centres(sample: np.ndarray, count: int, rounds: int = 4) -> np.ndarray:
    """Run spherical k-means on unit vectors, started from evenly spaced rows. O(sample × count × d) a round."""
    centres = sample[np.linspace(0, len(sample) - 1, count).astype(int)]
    for _ in range(rounds):
        nearest = np.argmax(sample @ centres.T, axis=1)
        ones = np.ones(len(sample), np.float32)
        centres = centres + csr_array((ones, (nearest, np.arange(len(sample)))), shape=(count, len(sample))) @ sample
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
    return centres


def nearest_lists(similarities: np.ndarray, count: int) -> np.ndarray:
    """Return each row's `count` best columns, best first. Overwrites `similarities`."""
    lists = np.empty((len(similarities), count), np.int16)
    for place in range(count):
        lists[:, place] = np.argmax(similarities, axis=1)
        similarities[np.arange(len(similarities)), lists[:, place]] = -np.inf
    return lists
