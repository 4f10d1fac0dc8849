"""A large library's embeddings in a quarter of the memory: a byte for each number, and a step for each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_BLOCK = 256  # rows: as float32 they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Packed:
    """Stands in for a float32 matrix. Rows are read and written by index, and it multiplies from the left."""

    levels: np.ndarray  # (rows, dimensions) int8
    steps: np.ndarray  # (rows,) float32

    @classmethod
    def zeros(cls, rows: int, dimensions: int) -> "Packed":
        return cls(np.zeros((rows, dimensions), np.int8), np.zeros(rows, np.float32))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.levels.shape

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, rows: Any) -> np.ndarray:
        vectors = self.levels[rows].astype(np.float32)
        vectors *= self.steps[rows][..., None]
        return vectors

    def __setitem__(self, rows: np.ndarray | slice, vectors: "Vectors") -> None:
        if isinstance(vectors, Packed):
            self.levels[rows], self.steps[rows] = vectors.levels, vectors.steps
        else:
            vectors = vectors.astype(np.float32)
            self.steps[rows] = steps = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
            self.levels[rows] = np.rint(vectors / steps[:, None])

    def __matmul__(self, directions: np.ndarray) -> np.ndarray:
        directions = np.ascontiguousarray(directions, np.float32)
        products = np.empty((len(self), *directions.shape[1:]), np.float32)
        block = np.empty((_BLOCK, self.shape[1]), np.float32)
        for start in range(0, len(self), _BLOCK):
            levels = self.levels[start : start + _BLOCK]
            block[: len(levels)] = levels
            np.matmul(block[: len(levels)], directions, out=products[start : start + _BLOCK])
        return np.multiply(products.T, self.steps, out=products.T).T


Vectors = np.ndarray | Packed


def part(vectors: Vectors, rows: np.ndarray | slice) -> Vectors:
    """Return some rows without unpacking them."""
    return Packed(vectors.levels[rows], vectors.steps[rows]) if isinstance(vectors, Packed) else vectors[rows]


def products(directions: np.ndarray, vectors: Vectors) -> np.ndarray:
    """Return the dot product of each direction with each vector, as (directions, rows)."""
    return np.ascontiguousarray((vectors @ directions.T).T) if isinstance(vectors, Packed) else directions @ vectors.T
