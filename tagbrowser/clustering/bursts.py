"""Bursts: exposures of one camera, seconds apart, that are nearly the same picture."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.core.snapshot import Features, PhotoTable

_SECONDS = 5
_ALIKE = 0.9  # the cosine between one exposure and the next
_ALIKE_IN_COLOUR = 0.97
_BLOCK = 512


@dataclass(frozen=True, eq=False)
class Bursts:
    first: np.ndarray  # for each row, the row of its burst's first exposure; or -1
    # The inputs, kept to tell whether this result is still current.
    present: np.ndarray
    moments: np.ndarray

    def members(self) -> list[np.ndarray]:
        """Return the rows of each burst, in the order taken."""
        rows = np.flatnonzero(self.first >= 0)
        rows = rows[np.lexsort((self.moments[0, rows], self.first[rows]))]
        return np.split(rows, np.flatnonzero(np.diff(self.first[rows])) + 1) if len(rows) else []


def bursts(photos: PhotoTable, features: Features, last: Bursts | None = None) -> Bursts:
    """Find the bursts. `last` is returned if its inputs are unchanged, as they are after a rating or a caption."""
    taken = np.where(photos.has_clock & features.present & ~photos.is_video, photos.taken + photos.subsecond, np.nan)
    moments = np.array([taken, photos.camera.codes, photos.folder.codes])
    if last and last.present is features.present and np.array_equal(last.moments, moments, equal_nan=True):
        return last
    order = np.lexsort(moments)
    gap, *changes = np.diff(moments[:, order])
    follows = (gap <= _SECONDS) & ~np.any(changes, axis=0)
    near, least = np.flatnonzero(follows), _ALIKE if features.model.is_embedding else _ALIKE_IN_COLOUR
    for start in range(0, len(near), _BLOCK):
        at = near[start : start + _BLOCK]
        one, other = features.comparable(order[at]), features.comparable(order[at + 1])
        lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
        follows[at] = np.einsum("nd,nd->n", one, other) >= least * lengths
    first, at = np.full(len(photos), -1), np.flatnonzero(follows)
    starts = np.maximum.accumulate(np.where(np.append(False, follows), 0, np.arange(len(follows) + 1)))
    first[order[at]] = first[order[at + 1]] = order[starts[at]]
    return Bursts(first, features.present, moments)
