"""Approximate average linkage of unit vectors by cosine, in about linear time.

The mean cosine between two groups is the dot product of their means. So exact linkage runs in small cells of a random
partition, its groups become points, and further partitions join the groups that the first one separated.
"""

from collections.abc import Iterator

import numpy as np

from tagbrowser.clustering.sampling import averaging
from tagbrowser.core.packed import Vectors
from tagbrowser.progress import Job

_CELL = 1500
_ROUNDS = 8
_BLOCK = 256


def means(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the mean vector of each label, from 0 up."""
    return averaging(labels) @ vectors


def linked(vectors: np.ndarray, apart: np.ndarray, least: float, job: Job) -> np.ndarray:
    """Label the groups whose mean cosine is at least `least`. Vectors with equal `apart` count as opposites."""
    labels, random = np.arange(len(vectors)), np.random.default_rng(0)
    for _ in range(_ROUNDS if len(vectors) else 0):
        points, sizes = means(vectors, labels), np.bincount(labels)
        keys, joined = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
        keys[labels] = np.where(sizes[labels] == 1, apart, -1 - labels)
        for cell in cells(points, np.arange(len(points)), random):
            job.check()
            joined[cell] = cell[_exact_linkage(points[cell], keys[cell], least)]
        labels = np.unique(joined, return_inverse=True)[1][labels]
        if len(points) <= _CELL:
            break
    return labels


def cells(points: Vectors, rows: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Split `rows` into cells of about equal size, cutting again and again across the direction of most variance."""
    if len(rows) <= _CELL:
        yield rows
        return
    sample, direction = points[random.choice(rows, 128)], random.standard_normal(points.shape[1], np.float32)
    sample -= sample.mean(axis=0)
    for _ in range(3):
        direction = sample @ direction @ sample
    count = -(-len(rows) // _CELL)
    cut = len(rows) * (count // 2) // count
    along = np.concatenate([points[rows[at : at + _CELL]] @ direction for at in range(0, len(rows), _CELL)])
    for part in np.split(rows[np.argpartition(along, cut)], [cut]):
        yield from cells(points, part, random)


def _exact_linkage(points: np.ndarray, apart: np.ndarray, least: float) -> np.ndarray:
    """Return, for each point, the point that represents its group."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    cosines, found = points @ points.T, np.arange(len(points))
    cosines[apart[:, None] == apart] = -1
    near = np.flatnonzero(cosines.max(axis=1) >= least)  # the others can join nothing
    if len(near) > 1:
        distances = squareform(np.maximum(1 - cosines[np.ix_(near, near)], 0), checks=False)
        labels = fcluster(linkage(distances, "average"), 1 - least, "distance")
        _, first, group = np.unique(labels, return_index=True, return_inverse=True)
        found[near] = near[first[group]]
    return found


def nearest(points: np.ndarray, others: np.ndarray, least: float, job: Job) -> np.ndarray:
    """Return each point's row of `others` with the greatest dot product, or -1 if that is below `least`."""
    found = np.full(len(points), -1)
    for start in range(0, len(points) if len(others) else 0, _BLOCK):
        job.check()
        cosines = points[start : start + _BLOCK] @ others.T
        found[start : start + _BLOCK] = np.where(cosines.max(axis=1) >= least, cosines.argmax(axis=1), -1)
    return found
