"""Choosing the pairs of photos to compare: the nearest neighbours by their vectors."""

import numpy as np

from tagbrowser.clustering.linkage import cells
from tagbrowser.clustering.sampling import unit
from tagbrowser.core.packed import products
from tagbrowser.core.snapshot import Features
from tagbrowser.progress import Job

_NEAREST = 3
_MIN_COSINE = 0.7
_ROUNDS = 4
_EXACT_UP_TO = 3000  # new photos; the neighbours of more are looked for only within random cells
_PAIRS_AT_ONCE = 2_000_000


def _nearest(
    cosines: np.ndarray, rows: np.ndarray, among: np.ndarray, shot: np.ndarray, picture: np.ndarray
) -> list[np.ndarray]:
    """Return rows, their neighbours and their cosines, skipping identical pictures and those shot at another time."""
    cosines[(picture[rows, None] == picture[among]) | (np.abs(shot[rows, None] - shot[among]) > 0)] = -1
    best = np.argpartition(-cosines, min(_NEAREST, len(among)) - 1, axis=1)[:, :_NEAREST]
    return [np.repeat(rows, best.shape[1]), among[best].ravel(), np.take_along_axis(cosines, best, 1).ravel()]


def pairs(features: Features, new: np.ndarray, shot: np.ndarray, picture: np.ndarray, job: Job) -> np.ndarray:
    """Return a (pairs, 2) array of rows. At least one row of each pair is among `new`.

    `shot` is each row's time as its camera wrote it. Rows with one number in `picture` are known to be identical.
    """
    everyone, found = np.flatnonzero(features.present), []
    vectors = features.vectors if features.model.is_embedding else unit(features.comparable(np.arange(len(shot))))
    if len(new) <= _EXACT_UP_TO:
        for rows in np.array_split(new, min(len(new), len(new) * len(shot) // _PAIRS_AT_ONCE + 1)):
            job.check()
            found.append(_nearest(products(vectors[rows], vectors)[:, everyone], rows, everyone, shot, picture))
    else:
        random = np.random.default_rng(0)
        for cell in (cell for _ in range(_ROUNDS) for cell in cells(vectors, everyone, random)):
            job.check()
            rows = cell[np.isin(cell, new)]
            found.append(_nearest(vectors[rows] @ vectors[cell].T, rows, cell, shot, picture))
    if not found:
        return np.zeros((0, 2), np.int64)
    rows, others, cosines = map(np.concatenate, zip(*found, strict=True))
    kept = np.unique(rows * len(shot) + others, return_index=True)[1]
    kept = _best(kept[cosines[kept] >= _MIN_COSINE], rows, cosines, _NEAREST)
    # Limit the other side too, or the few photos without a time would be paired with all that have one.
    kept = _best(kept, others, cosines, 2 * _NEAREST)
    return np.unique(np.sort(np.column_stack([rows[kept], others[kept]]), axis=1), axis=0)


def _best(among: np.ndarray, photos: np.ndarray, cosines: np.ndarray, count: int) -> np.ndarray:
    """Keep, of the pairs `among`, the `count` closest for each photo."""
    order = among[np.lexsort((-cosines[among], photos[among]))]
    return order[np.arange(len(order)) - np.searchsorted(photos[order], photos[order]) < count]
