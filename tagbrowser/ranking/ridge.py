"""Ridge regression from a photo's vector to each keyword, corrected by a kernel regression among its neighbours.

Together they come close to kernel ridge regression on the whole library, which is cubic in its size. This is linear:
a photo costs O(d²) to add, remove or leave out, and a keyword on a photo O(d).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.vote import NOBODY

_WOODBURY_LIMIT = 96  # photos: with more, inverting anew is quicker


@dataclass(frozen=True, eq=False)
class Ridge:
    """The sufficient statistics of one regression for each keyword. A keyword's coefficients are `inverse @ sum`."""

    gram: np.ndarray  # (d, d): the penalty, plus xxᵀ of each photo
    inverse: np.ndarray
    slots: np.ndarray  # by keyword, its row of `sums`. Most of a long list are on no photo, and share row 0.
    sums: np.ndarray  # the sum of the vectors with each keyword

    @classmethod
    def empty(cls, penalty: np.ndarray) -> "Ridge":
        """Start with no photos. The inverse is left for the first `with_changes`."""
        gram = penalty.astype(np.float64)
        return cls(gram, np.zeros((0, 0), np.float32), np.zeros(0, np.int32), np.zeros((1, len(gram)), np.float32))

    def with_changes(self, vectors: Iterable[np.ndarray], signs: np.ndarray, keywords: csr_array) -> "Ridge":
        """Return the regression after some photos have changed. `vectors` gives theirs, a block at a time.

        `signs` is 1 for a photo that joins the examples, -1 for one that leaves them, and otherwise 0.
        `keywords` (photos, keywords) is 1 where a photo gained a keyword and -1 where it lost one.
        """
        slots = np.pad(self.slots, (0, max(keywords.shape[1] - len(self.slots), 0)))
        new = np.setdiff1d(keywords.indices, np.flatnonzero(slots))
        slots[new] = len(self.sums) + np.arange(len(new))
        sums = np.pad(self.sums, ((0, len(new)), (0, 0))) if keywords.nnz else self.sums
        gram, inverse, start = self.gram, self.inverse, 0
        is_small = len(inverse) and np.count_nonzero(signs) <= _WOODBURY_LIMIT
        for block in vectors:
            sign, cells = signs[start : start + len(block)], keywords[start : start + len(block)]
            start += len(block)
            if len(touched := np.unique(cells.indices)):
                sums[slots[touched]] += cells[:, touched].T @ block
            for direction in np.unique(sign[sign != 0])[::-1].tolist():
                some = block[sign == direction]
                gram = gram + direction * np.dot(some.T, some)
                if is_small:
                    solved = some @ inverse  # Woodbury's identity
                    inner = np.linalg.inv(direction * np.eye(len(some)) + solved @ some.T).astype(np.float32)
                    inverse = inverse - np.dot(solved.T, inner @ solved)
        return Ridge(gram, inverse if is_small else np.linalg.inv(gram).astype(np.float32), slots, sums)

    def summed(self, chosen: csr_array) -> np.ndarray:
        """Return, for each row of a table (n, keywords), the total of those keywords' sums, as (n, d)."""
        cells = chosen.data, self.slots[chosen.indices], chosen.indptr
        return csr_array(cells, shape=(chosen.shape[0], len(self.sums))) @ self.sums

    def solve(self, probes: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Return vectors (photos, probes, d) whose product with a keyword's sum is the prediction at each probe.

        `own` (photos, d) is taken out of the fit first: the photo's vector if it was added, otherwise zeros.
        The caller takes it out of the sums.
        """
        stacked = np.concatenate([probes, own[:, None]], axis=1)
        solved = (stacked.reshape(-1, stacked.shape[2]) @ self.inverse).reshape(stacked.shape)
        overlap = np.einsum("npd,nd->np", solved, own)
        scale = overlap[:, :-1] / np.maximum(1 - overlap[:, -1:], 1e-3)  # Sherman and Morrison
        return solved[:, :-1] + scale[:, :, None] * solved[:, -1:]


def kernel_weights(neighbours: np.ndarray, similarity: np.ndarray, sharpness: float, noise: float) -> np.ndarray:
    """Return the weights (photos, m) of a Gaussian kernel regression on unit vectors (photos, m, d). O(m²d) a photo.

    Unlike a vote, it counts a burst of near copies about once, and its weights fade as the neighbours get distant.
    """
    there = similarity > NOBODY
    kernel = np.exp(sharpness * (neighbours @ neighbours.transpose(0, 2, 1) - 1)) * (there[:, :, None] & there[:, None])
    kernel += noise * np.eye(similarity.shape[1], dtype=np.float32)
    return np.linalg.solve(kernel, (np.exp(sharpness * (similarity - 1)) * there)[:, :, None])[:, :, 0]
