"""Average linkage of unit vectors by cosine, at a cost that grows about as their number does.

The mean cosine between two groups is the dot product of their means. So exact linkage runs in small cells of a random
partition, its groups become points, and further partitions bring together what the first one parted.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.packed import Vectors
from tagbrowser.progress import Job

_CELL = 1500
_ROUNDS = 8
_BLOCK = 256


def means(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of each label from 0 up."""
    shares = 1 / np.bincount(labels).astype(np.float32)[labels]
    return csr_array((shares, (labels, np.arange(len(labels)))), (labels.max(initial=-1) + 1, len(labels))) @ vectors


def linked(vectors: np.ndarray, apart: np.ndarray, least: float, job: Job) -> np.ndarray:
    """Labels from 0 up. Two vectors with the same number in `apart` count as opposites."""
    labels, random = np.arange(len(vectors)), np.random.default_rng(0)
    for _ in range(_ROUNDS if len(vectors) else 0):
        points, sizes = means(vectors, labels), np.bincount(labels)
        keys, joined = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
        keys[labels] = np.where(sizes[labels] == 1, apart, -1 - labels)
        for cell in cells(points, np.arange(len(points)), random):
            job.check()
            joined[cell] = cell[_exactly(points[cell], keys[cell], least)]
        labels = np.unique(joined, return_inverse=True)[1][labels]
        if len(points) <= _CELL:
            break
    return labels


def cells(points: Vectors, rows: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Cut across the direction in which a sample varies most, into parts that make cells of one size."""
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


def _exactly(points: np.ndarray, apart: np.ndarray, least: float) -> np.ndarray:
    """For each point, one point of its group."""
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
    """For each of `points`, the row of `others` with the greatest dot product, or -1 if that is below `least`."""
    found = np.full(len(points), -1)
    for start in range(0, len(points) if len(others) else 0, _BLOCK):
        job.check()
        cosines = points[start : start + _BLOCK] @ others.T
        found[start : start + _BLOCK] = np.where(cosines.max(axis=1) >= least, cosines.argmax(axis=1), -1)
    return found
