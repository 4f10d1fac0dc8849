"""Ridge regression from a photo's vector to each keyword, corrected by a kernel regression among its neighbours.

Together they come close to kernel ridge regression on the whole library, which is cubic in its size. This is linear:
a photo costs O(d²) to add, remove or leave out, and a keyword on a photo O(d).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.vote import NOBODY

_RANK_ONE_LIMIT = 96


@dataclass(eq=False)
class Ridge:
    gram: np.ndarray  # (d, d): the penalty, plus xxᵀ of each photo
    inverse: np.ndarray
    slots: np.ndarray  # by keyword, its row of `sums`. Most of a long list are on no photo, and share row 0.
    sums: np.ndarray  # the sum of the vectors with each keyword

    @classmethod
    def empty(cls, penalty: np.ndarray) -> "Ridge":
        gram = penalty.astype(np.float64)
        inverse = np.linalg.inv(gram).astype(np.float32)
        return cls(gram, inverse, np.zeros(0, np.int32), np.zeros((1, len(gram)), np.float32))

    def copy(self) -> "Ridge":
        return Ridge(self.gram.copy(), self.inverse.copy(), self.slots.copy(), self.sums.copy())

    def add_photos(self, vectors: np.ndarray, sign: int = 1, settle: bool = True) -> None:
        """Add photos, or with a `sign` of -1 take them out. `settle` may wait until the end of a series."""
        if not len(vectors):
            return
        (np.add if sign > 0 else np.subtract)(self.gram, np.dot(vectors.T, vectors), out=self.gram)
        if len(vectors) > _RANK_ONE_LIMIT:
            if settle:
                self.settle()
            return
        solved = vectors @ self.inverse  # Woodbury's identity
        inner = np.linalg.inv(sign * np.eye(len(vectors)) + solved @ vectors.T).astype(np.float32)
        self.inverse -= np.dot(solved.T, inner @ solved)

    def settle(self) -> None:
        self.inverse = np.linalg.inv(self.gram).astype(np.float32)

    def add_keywords(self, vectors: np.ndarray, change: csr_array) -> None:
        """`change` is (photos, keywords): 1 where a photo gained a keyword, -1 where it lost one."""
        self.widen(change.shape[1])
        touched = np.unique(change.indices)
        if len(new := touched[self.slots[touched] == 0]):
            self.slots[new] = len(self.sums) + np.arange(len(new))
            self.sums = np.pad(self.sums, ((0, len(new)), (0, 0)))
        self.sums[self.slots[touched]] += change[:, touched].T @ vectors

    def widen(self, keywords: int) -> None:
        self.slots = np.pad(self.slots, (0, max(keywords - len(self.slots), 0)))

    def summed(self, chosen: csr_array) -> np.ndarray:
        """(n, d): for each row of a table (n, keywords), the total of those keywords' sums."""
        cells = chosen.data, self.slots[chosen.indices], chosen.indptr
        return csr_array(cells, shape=(chosen.shape[0], len(self.sums))) @ self.sums

    def solve(self, probes: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Vectors (photos, probes, d) whose product with a keyword's sum is the prediction at each probe.

        `own` (photos, d) is taken out of the fit first: the photo's vector if it was added, otherwise zeros.
        The caller takes it out of the sums.
        """
        stacked = np.concatenate([probes, own[:, None]], axis=1)
        solved = (stacked.reshape(-1, stacked.shape[2]) @ self.inverse).reshape(stacked.shape)
        overlap = np.einsum("npd,nd->np", solved, own)
        scale = overlap[:, :-1] / np.maximum(1 - overlap[:, -1:], 1e-3)  # Sherman and Morrison
        return solved[:, :-1] + scale[:, :, None] * solved[:, -1:]


def kernel_weights(neighbours: np.ndarray, similarity: np.ndarray, sharpness: float, noise: float) -> np.ndarray:
    """Weights (photos, m) of a Gaussian kernel regression on unit vectors (photos, m, d). O(m²d) a photo.

    Unlike a vote, it counts a burst of near copies about once, and its weights fade as the neighbours get distant.
    """
    there = similarity > NOBODY
    kernel = np.exp(sharpness * (neighbours @ neighbours.transpose(0, 2, 1) - 1)) * (there[:, :, None] & there[:, None])
    kernel += noise * np.eye(similarity.shape[1], dtype=np.float32)
    return np.linalg.solve(kernel, (np.exp(sharpness * (similarity - 1)) * there)[:, :, None])[:, :, 0]
