"""Maxmin, the clustering of van Leuken et al. as Hirota et al. (2012) describe it in section 3.1."""

import numpy as np


def maxmin(distances: np.ndarray, rows: np.ndarray, threshold: float, first: int) -> np.ndarray:
    """Return a cluster label for each of `rows`, which index the (n, n) `distances`. `rows[first]` starts cluster 0.

    The photo farthest from every representative becomes the next, until none is as far as `threshold`.
    Each photo joins its nearest representative. Costs O(rows x clusters).
    """
    labels = np.zeros(len(rows), np.intp)
    nearest = distances[rows[first], rows]
    for label in range(1, len(rows)):
        farthest = nearest.argmax()
        if nearest[farthest] < threshold or nearest[farthest] == 0:
            break
        from_new = distances[rows[farthest], rows]
        labels[from_new < nearest] = label
        nearest = np.minimum(nearest, from_new)
    return labels
