"""The ridge regression from photos' vectors to their keywords.

`assigned` is the (photos, keywords) table of ones, and `labelled` the mask of the photos to train on.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import positions
from tagbrowser.ranking.ridge import Ridge
from tagbrowser.suggesting.signals.neighbours import SAMPLE, NeighbourIndex, blocks, reindexed, spread

INTERCEPT = 0.3  # the constant that ends each of the regression's vectors
_PENALTY = 2.0
_BACKGROUND = 10  # photos' worth of the library at large, taken to have no keyword


@dataclass(frozen=True, eq=False)
class Regression:
    """A fitted ridge, with its training data by photo, against which changes are found."""

    ridge: Ridge
    ids: np.ndarray
    checksums: np.ndarray  # of the examples' vectors; NaN for any other photo
    keywords: csr_array


def with_intercept(index: NeighbourIndex, rows: np.ndarray) -> np.ndarray:
    """Return the vectors that the regression reads."""
    return np.column_stack([index.unit(rows), np.float32(INTERCEPT) * index.features.present[rows]])


def fit(index: NeighbourIndex, assigned: csr_array, labelled: np.ndarray) -> Regression:
    """Fit the regression to the labelled photos that are analysed. O(photos × d²)."""
    sample = with_intercept(index, spread(np.flatnonzero(index.features.present), SAMPLE))
    penalty = _PENALTY * np.eye(sample.shape[1]) + _BACKGROUND * (sample.T @ sample) / max(len(sample), 1)
    rows = np.flatnonzero(labelled & index.features.present)
    return _changed(Ridge.empty(penalty), index, assigned, labelled, rows, np.ones(len(rows), int), assigned[rows])


def updated(old: Regression, index: NeighbourIndex, assigned: csr_array, labelled: np.ndarray) -> Regression:
    """Return the regression for other keywords or labelled photos, at the cost of the photos that differ.

    A photo that has left the library cannot be subtracted without its vector, so it counts until the next `fit`.
    """
    old_rows = positions(old.ids, index.space.ids)
    before = reindexed(old.checksums, old_rows, np.nan)
    were, are = ~np.isnan(before), labelled & index.features.present
    if (before != index.space.checksums)[were].any():
        return fit(index, assigned, labelled)
    differs = were != are
    if assigned is not old.keywords:
        differs |= are & (reindexed(signatures(old.keywords), old_rows, 0) != signatures(assigned))
    rows = np.flatnonzero(differs)
    now, then = assigned[rows], old.keywords[old_rows[rows]] if len(old.ids) else assigned[rows]
    for cells in (now, then):
        cells.resize((len(rows), max(assigned.shape[1], old.keywords.shape[1])))
    change = csr_array(now * are[rows, None] - then * were[rows, None])
    return _changed(old.ridge, index, assigned, labelled, rows, are[rows].astype(int) - were[rows], change)


def signatures(keywords: csr_array) -> np.ndarray:
    """Return a number for each row that is the same for the same set of keywords, and almost never otherwise."""
    return keywords @ np.floor(np.random.default_rng(0).random(keywords.shape[1]) * 2**40)


def _changed(
    ridge: Ridge,
    index: NeighbourIndex,
    assigned: csr_array,
    labelled: np.ndarray,
    rows: np.ndarray,
    signs: np.ndarray,
    change: csr_array,
) -> Regression:
    """Apply the changes in `rows` to a ridge. `Ridge.with_changes` explains `signs` and `change`."""
    ridge = ridge.with_changes((with_intercept(index, some) for some in blocks(rows)), signs, change)
    return Regression(ridge, index.space.ids, np.where(labelled, index.space.checksums, np.nan), assigned)
