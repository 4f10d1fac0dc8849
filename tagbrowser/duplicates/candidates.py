"""Which pairs of photos are worth comparing."""

import numpy as np

from tagbrowser.clustering.linkage import cells
from tagbrowser.clustering.sampling import unit
from tagbrowser.core.packed import products
from tagbrowser.core.snapshot import Features
from tagbrowser.progress import Job

_NEAREST = 3
_NEAR = 0.7  # a cosine
_ROUNDS = 4
_A_SHOOT = 3000  # up to this many new photos are each compared with every other
_PAIRS_AT_ONCE = 2_000_000


def _nearest(
    cosines: np.ndarray, rows: np.ndarray, among: np.ndarray, shot: np.ndarray, picture: np.ndarray
) -> list[np.ndarray]:
    """Rows, their neighbours and their cosines. Two times from a camera's clock are two exposures."""
    cosines[(picture[rows, None] == picture[among]) | (np.abs(shot[rows, None] - shot[among]) > 0)] = -1
    best = np.argpartition(-cosines, min(_NEAREST, len(among)) - 1, axis=1)[:, :_NEAREST]
    return [np.repeat(rows, best.shape[1]), among[best].ravel(), np.take_along_axis(cosines, best, 1).ravel()]


def pairs(features: Features, new: np.ndarray, shot: np.ndarray, picture: np.ndarray, job: Job) -> np.ndarray:
    """(pairs, 2) rows, of which at least one is among `new`.

    `shot` is each row's time as its camera wrote it. Rows with one number in `picture` are known to be identical.
    """
    everyone, found = np.flatnonzero(features.present), []
    vectors = features.vectors if features.model.is_embedding else unit(features.comparable(np.arange(len(shot))))
    if len(new) <= _A_SHOOT:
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
    kept = _best(kept[cosines[kept] >= _NEAR], rows, cosines, _NEAREST)
    # Or the few photos that have no time would be the nearest of all those that have one.
    kept = _best(kept, others, cosines, 2 * _NEAREST)
    return np.unique(np.sort(np.column_stack([rows[kept], others[kept]]), axis=1), axis=0)


def _best(among: np.ndarray, photos: np.ndarray, cosines: np.ndarray, count: int) -> np.ndarray:
    """Of some pairs, the closest `count` of each of `photos`."""
    order = among[np.lexsort((-cosines[among], photos[among]))]
    return order[np.arange(len(order)) - np.searchsorted(photos[order], photos[order]) < count]
