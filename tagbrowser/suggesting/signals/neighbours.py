"""Photos as unit vectors about the library's own mean, and who is near whom. The model's vectors are never copied."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagbrowser.core import packed
from tagbrowser.core.snapshot import Features
from tagbrowser.ranking.ivf import list_centres, nearest_lists
from tagbrowser.ranking.vote import NOBODY, most_similar

BLOCK = 2048
_BATCH = 256
_LEAN_BATCH = 80  # in a library so large that memory is short
_SAMPLE = 2048
_COLOUR_DIMENSIONS = 64
_A_FEW = 32
_EXACT_POOL = 10_000
_PAIRS_AT_ONCE = 2_000_000
_POOL = 5000  # photos searched for each photo of an IVF list
_LISTS_A_PHOTO = 3


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A batch of the rows that were asked about."""

    at: np.ndarray  # (n,) where they stand among those rows
    rows: np.ndarray  # (n,)
    near: np.ndarray  # (n, m) rows, most similar first, never the photo itself
    similarity: np.ndarray  # (n, m); NOBODY where there are too few


def spread(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of `rows`, evenly spaced."""
    return rows if len(rows) <= count else rows[np.linspace(0, len(rows) - 1, count).astype(int)]


def blocks(rows: np.ndarray, size: int = BLOCK) -> Iterator[np.ndarray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def carried(values: np.ndarray, was_at: np.ndarray, new: float) -> np.ndarray:
    """By row, what each had at its old place; `new` for a row that had none."""
    return np.concatenate([values, np.full((1, *values.shape[1:]), new, values.dtype)])[was_at]


class NeighbourIndex:
    def __init__(self, features: Features) -> None:
        self.sample = spread(np.flatnonzero(features.present), _SAMPLE)
        self._fitted_on = int(features.present.sum())
        self._batch = _BATCH if self._fitted_on <= _EXACT_POOL else _LEAN_BATCH
        sample = features.comparable(self.sample)
        # A handful of photos says little about where the middle is.
        self._middle = sample.sum(axis=0) / np.float32(len(sample) + 2)
        self._axes = None if features.model.is_embedding else _main_axes(sample - self._middle)
        self._mean = self._middle if self._axes is None else np.zeros(self._axes.shape[1], np.float32)
        self._probe = np.cos(np.arange(features.vectors.shape[1], dtype=np.float32))
        self._vectors: packed.Vectors = np.zeros((0, len(self._mean)), np.float32)
        self._marks = self._scale = np.zeros(0, np.float32)
        self._centres: np.ndarray | None = None
        self._ivf_lists = np.zeros((0, _LISTS_A_PHOTO), np.int16)
        self.update(features)

    @property
    def dimensions(self) -> int:
        return len(self._mean)

    def suits(self, features: Features) -> bool:
        """False once the library has grown so much that its middle may have moved."""
        return features is self.features or features.present.sum() <= 1.5 * self._fitted_on

    def renumber(self, was_at: np.ndarray) -> None:
        """Each row is now the one that was at `was_at`, or a new one where that is -1. `update` must follow."""
        self.sample = np.flatnonzero(np.isin(was_at, self.sample))
        self._marks, self._scale = carried(self._marks, was_at, np.nan), carried(self._scale, was_at, 0)
        self._ivf_lists = carried(self._ivf_lists, was_at, -1)
        self._vectors = self._vectors if self._axes is None else carried(self._vectors[:], was_at, 0)

    def update(self, features: Features) -> np.ndarray:
        """Follow newly analysed photos. Returns the rows whose earlier vector was replaced or withdrawn."""
        self.features, count = features, len(features.present)
        marks = np.where(features.present, features.vectors @ self._probe, np.nan)
        before = np.pad(self._marks, (0, count - len(self._marks)), constant_values=np.nan)
        changed = ~np.isclose(marks, before, rtol=1e-4, atol=1e-5, equal_nan=True)
        self._marks = marks
        self._scale = np.pad(self._scale, (0, count - len(self._scale))) * ~changed
        self._ivf_lists = np.pad(self._ivf_lists, ((0, count - len(self._ivf_lists)), (0, 0)), constant_values=-1)
        self._ivf_lists[changed] = -1
        if self._axes is None:
            self._vectors = features.vectors
        elif count > len(self._vectors):
            self._vectors = np.pad(self._vectors[:], ((0, count - len(self._vectors)), (0, 0)))
        for rows in blocks(np.flatnonzero(changed & features.present), 512):
            if self._axes is not None:
                self._vectors[rows] = (features.comparable(rows) - self._middle) @ self._axes
            centred = self._vectors[rows] - self._mean
            self._scale[rows] = 1 / np.sqrt(np.einsum("nd,nd->n", centred, centred) + 1e-12)
        return np.flatnonzero(changed & ~np.isnan(before))

    def unit(self, rows: np.ndarray) -> np.ndarray:
        """Vectors for an array of rows of any shape; zeros for photos that are not analysed."""
        vectors = self._vectors[rows]
        vectors -= self._mean
        vectors *= self._scale[rows][..., None]
        return vectors

    def along(self, directions: np.ndarray) -> np.ndarray:
        """`directions @ unit(every row).T` in one pass."""
        products = packed.products(directions, self._vectors)
        products -= (directions @ self._mean)[:, None]
        products *= self._scale
        return products

    def neighbours(self, rows: np.ndarray, among: np.ndarray, count: int) -> Iterator[Neighbours]:
        """The nearest of the photos that the mask `among` allows. Exact, unless both are many."""
        allowed = among & self.features.present
        size = int(np.count_nonzero(allowed))
        everywhere = np.arange(len(rows))
        if size <= min(_EXACT_POOL, len(allowed) / 5) or (size <= _EXACT_POOL and len(rows) > _A_FEW):
            yield from self._search(everywhere, rows, np.flatnonzero(allowed), count)
        elif len(rows) <= _A_FEW:
            for at in blocks(everywhere, max(_PAIRS_AT_ONCE // len(allowed), 1)):
                similarities = self.along(self.unit(rows[at]))
                similarities[:, np.flatnonzero(~allowed)] = NOBODY
                similarities[np.arange(len(at)), rows[at]] = NOBODY
                yield self._found(at, rows[at], *most_similar(similarities, count))
        else:
            yield from _joined(self._search_lists(rows, allowed, count), self._batch)

    def by_ivf_list(self, rows: np.ndarray) -> np.ndarray:
        if self._fitted_on <= _EXACT_POOL:
            return rows
        self._place(rows[self._ivf_lists[rows, 0] < 0])
        return rows[np.argsort(self._ivf_lists[rows, 0], kind="stable")]

    def _search(self, at: np.ndarray, rows: np.ndarray, pool: np.ndarray, count: int) -> Iterator[Neighbours]:
        vectors, padded = packed.part(self._vectors, pool), np.pad(pool, (0, count))
        for part in blocks(at, self._batch):
            queries = self.unit(rows[part])
            similarities = (packed.products(queries, vectors) - (queries @ self._mean)[:, None]) * self._scale[pool]
            similarities[rows[part][:, None] == pool] = NOBODY
            best, similarity = most_similar(similarities, count)
            del similarities  # or it would be held while the batch is scored
            yield self._found(part, rows[part], padded[best], similarity)

    def _search_lists(self, rows: np.ndarray, allowed: np.ndarray, count: int) -> Iterator[Neighbours]:
        """A photo is compared with those that have its IVF list among their nearest few."""
        needed = allowed.copy()
        needed[rows] = True
        self._place(np.flatnonzero(needed & (self._ivf_lists[:, 0] < 0)))
        members = np.flatnonzero(allowed).astype(np.int32)
        lists = self._ivf_lists[members].T.ravel()
        members, lists = (
            np.tile(members, _LISTS_A_PHOTO)[np.argsort(lists, kind="stable")],
            np.sort(lists, kind="stable"),
        )
        home = self._ivf_lists[rows, 0]
        for ivf_list in np.unique(home):
            pool = members[np.searchsorted(lists, ivf_list) : np.searchsorted(lists, ivf_list, "right")]
            if len(pool) < 10 * count:  # a corner of the library with few keywords
                pool = np.union1d(pool, spread(np.flatnonzero(allowed), 20 * count))
            yield from self._search(np.flatnonzero(home == ivf_list), rows, np.sort(pool[:_POOL]), count)

    def _place(self, rows: np.ndarray) -> None:
        if self._centres is None:
            count = int(np.clip(np.sqrt(self._fitted_on) / 2, 2 * _LISTS_A_PHOTO, 1000))
            self._centres = list_centres(self.unit(spread(np.flatnonzero(self.features.present), 24 * count)), count)
        for block in blocks(rows, 1024):
            self._ivf_lists[block] = nearest_lists(self.unit(block) @ self._centres.T, _LISTS_A_PHOTO)

    def _found(self, at: np.ndarray, rows: np.ndarray, near: np.ndarray, similarity: np.ndarray) -> Neighbours:
        similarity[~self.features.present[rows]] = NOBODY
        return Neighbours(at, rows, np.where(similarity > NOBODY, near, 0), np.minimum(similarity, 1))


def _main_axes(sample: np.ndarray) -> np.ndarray:
    """(features, 64): principal axes, partly whitened."""
    axes = np.zeros((sample.shape[1], _COLOUR_DIMENSIONS), np.float32)
    if len(sample):
        small = spread(sample, 512)
        variances, mixes = np.linalg.eigh(small @ small.T)
        variances, mixes = variances[::-1][:_COLOUR_DIMENSIONS], mixes[:, ::-1][:, :_COLOUR_DIMENSIONS]
        axes[:, : len(variances)] = small.T @ mixes / (np.abs(variances) + 1e-3 * variances[0] + 1e-12) ** 0.7
    return axes


def _joined(parts: Iterator[Neighbours], size: int) -> Iterator[Neighbours]:
    """Small batches put together, since each batch has a fixed cost further on."""
    held: list[Neighbours] = []
    for part in parts:
        if held and sum(len(other.at) for other in held) + len(part.at) > size:
            yield _together(held)
            held = []
        held.append(part)
    if held:
        yield _together(held)


def _together(parts: list[Neighbours]) -> Neighbours:
    return Neighbours(
        *(np.concatenate([getattr(p, name) for p in parts]) for name in ("at", "rows", "near", "similarity"))
    )
