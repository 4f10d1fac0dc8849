"""Nearest-neighbour search among photos, by the cosine of their vectors after subtracting the library's mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tagbrowser.core import packed
from tagbrowser.core.snapshot import Features, Snapshot, positions
from tagbrowser.ranking.ivf import list_centres, nearest_lists
from tagbrowser.ranking.vote import NOBODY, most_similar

SAMPLE = 2048  # photos, from which the mean is taken
_BLOCK = 2048
_BATCH = 256
_LEAN_BATCH = 80  # in a library so large that memory is short
_COLOUR_DIMENSIONS = 64
_A_FEW = 32
_EXACT_POOL = 10_000
_PAIRS_AT_ONCE = 2_000_000
_POOL = 5000  # photos searched for each photo of an IVF list
_LISTS_A_PHOTO = 3


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The nearest photos to a batch of the rows that were asked about."""

    at: np.ndarray  # (n,) where the batch stands among those rows
    rows: np.ndarray  # (n,)
    near: np.ndarray  # (n, m) rows, most similar first, never the photo itself
    similarity: np.ndarray  # (n, m); NOBODY where there are too few


def spread(rows: np.ndarray, count: int) -> np.ndarray:
    """Return at most `count` of `rows`, evenly spaced."""
    return rows if len(rows) <= count else rows[np.linspace(0, len(rows) - 1, count).astype(int)]


def blocks(rows: np.ndarray, size: int = _BLOCK) -> Iterator[np.ndarray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def reindexed(values: np.ndarray, old_rows: np.ndarray, default: float) -> np.ndarray:
    """Return `values[old_rows]`, with `default` where an old row is -1."""
    return np.concatenate([values, np.full((1, *values.shape[1:]), default, values.dtype)])[old_rows]


@dataclass(frozen=True, eq=False)
class Space:
    """A coordinate system that was fitted to a library's photos, and where each photo lies in it."""

    fitted_on: int  # analysed photos
    mean: np.ndarray
    axes: np.ndarray  # (features, n) that colour features are projected on; n is 0 for the model's vectors
    centres: np.ndarray  # of the IVF lists; none in a small library
    # A row for each photo.
    ids: np.ndarray
    checksums: np.ndarray  # of the vectors, to notice a changed one; NaN for a photo that is not analysed
    projected: np.ndarray
    scale: np.ndarray  # what gives the centred vector unit length
    lists: np.ndarray  # the nearest IVF lists


def fit_space(snapshot: Snapshot) -> Space:
    """Fit a space to the photos. O(photos × features), times the root of the photos in a large library."""
    features, analysed = snapshot.features, np.flatnonzero(snapshot.features.present)
    sample = features.comparable(spread(analysed, SAMPLE))
    mean = sample.sum(axis=0) / np.float32(len(sample) + 2)  # a handful of photos says little about the mean
    axes = np.zeros((len(mean), 0), np.float32) if features.model.is_embedding else _principal_axes(sample - mean)
    centres, nothing = np.zeros((0, axes.shape[1] or len(mean)), np.float32), np.zeros(0, np.float32)
    if len(analysed) > _EXACT_POOL:
        count = int(np.clip(np.sqrt(len(analysed)) / 2, 2 * _LISTS_A_PHOTO, 1000))
        centred, scale = _centred(features, spread(analysed, 24 * count), mean, axes)
        centres = list_centres(centred * scale[:, None], count)
    per_photo = np.zeros(0, np.int64), nothing, axes[:0], nothing, np.zeros((0, _LISTS_A_PHOTO), np.int16)
    return with_photos(Space(len(analysed), mean, axes, centres, *per_photo), snapshot)


def with_photos(space: Space, snapshot: Snapshot) -> Space:
    """Place the snapshot's photos in the space. Returns `space` itself if it has just those, with the same vectors."""
    features, ids = snapshot.features, snapshot.photos.ids
    probe = np.cos(np.arange(len(space.mean), dtype=np.float32))
    checksums, old_rows = np.where(features.present, features.vectors @ probe, np.nan), positions(space.ids, ids)
    before = reindexed(space.checksums, old_rows, np.nan)
    is_same = np.isclose(checksums, before, rtol=1e-4, atol=1e-5, equal_nan=True)
    if is_same.all() and np.array_equal(ids, space.ids):
        return space
    old_rows[~is_same] = -1
    projected, scale, lists = (reindexed(each, old_rows, 0) for each in (space.projected, space.scale, space.lists))
    for rows in blocks(np.flatnonzero(~is_same & features.present), 512):
        centred, scale[rows] = _centred(features, rows, space.mean, space.axes)
        projected[rows] = centred[:, : projected.shape[1]]
        if len(space.centres):
            lists[rows] = nearest_lists(centred @ space.centres.T, _LISTS_A_PHOTO)
    checksums = np.where(is_same, before, checksums)
    return replace(space, ids=ids, checksums=checksums, projected=projected, scale=scale, lists=lists)


def _centred(features: Features, rows: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows' vectors in the space, and the reciprocals of their lengths."""
    centred = features.comparable(rows) - mean
    centred = centred @ axes if axes.size else centred
    return centred, 1 / np.sqrt(np.einsum("nd,nd->n", centred, centred) + 1e-12)


def _principal_axes(sample: np.ndarray) -> np.ndarray:
    """Return the principal axes of centred vectors, partly whitened, as (features, 64)."""
    axes = np.zeros((sample.shape[1], _COLOUR_DIMENSIONS), np.float32)
    if len(sample):
        small = spread(sample, 512)
        variances, mixes = np.linalg.eigh(small @ small.T)
        variances, mixes = variances[::-1][:_COLOUR_DIMENSIONS], mixes[:, ::-1][:, :_COLOUR_DIMENSIONS]
        axes[:, : len(variances)] = small.T @ mixes / (np.abs(variances) + 1e-3 * variances[0] + 1e-12) ** 0.7
    return axes


class NeighbourIndex:
    """Searches a space. The model's vectors are centred as they are read, so that they are never copied."""

    def __init__(self, space: Space, features: Features) -> None:
        self.space, self.features = space, features
        self._vectors = space.projected if space.axes.size else features.vectors
        self._mean = np.zeros(space.axes.shape[1], np.float32) if space.axes.size else space.mean
        self._batch = _LEAN_BATCH if len(space.centres) else _BATCH
        self.dimensions = len(self._mean)

    def unit(self, rows: np.ndarray) -> np.ndarray:
        """Return centred unit vectors for an array of rows of any shape; zeros for photos that are not analysed."""
        vectors = self._vectors[rows]
        vectors -= self._mean
        vectors *= self.space.scale[rows][..., None]
        return vectors

    def along(self, directions: np.ndarray) -> np.ndarray:
        """Return `directions @ unit(every row).T`, in one pass."""
        products = packed.products(directions, self._vectors)
        products -= (directions @ self._mean)[:, None]
        products *= self.space.scale
        return products

    def neighbours(self, rows: np.ndarray, among: np.ndarray, count: int) -> Iterator[Neighbours]:
        """Find each row's nearest photos among those in the mask. The search is exact, unless both are many."""
        allowed = among & self.features.present
        size, is_few = int(np.count_nonzero(allowed)), len(rows) <= _A_FEW
        everywhere = np.arange(len(rows))
        if is_few and size > min(_EXACT_POOL, len(allowed) / 5):
            for at in blocks(everywhere, max(_PAIRS_AT_ONCE // len(allowed), 1)):
                similarities = self.along(self.unit(rows[at]))
                similarities[:, np.flatnonzero(~allowed)] = NOBODY
                similarities[np.arange(len(at)), rows[at]] = NOBODY
                yield self._found(at, rows[at], *most_similar(similarities, count))
        elif size <= _EXACT_POOL or not len(self.space.centres):
            yield from self._search(everywhere, rows, np.flatnonzero(allowed), count)
        else:
            yield from _joined(self._search_lists(rows, allowed, count), self._batch)

    def by_ivf_list(self, rows: np.ndarray) -> np.ndarray:
        """Sort rows so that similar photos are together, in which order many are scored several times faster."""
        return rows[np.argsort(self.space.lists[rows, 0], kind="stable")]

    def _search(self, at: np.ndarray, rows: np.ndarray, pool: np.ndarray, count: int) -> Iterator[Neighbours]:
        vectors, padded, scale = packed.part(self._vectors, pool), np.pad(pool, (0, count)), self.space.scale[pool]
        for part in blocks(at, self._batch):
            queries = self.unit(rows[part])
            similarities = (packed.products(queries, vectors) - (queries @ self._mean)[:, None]) * scale
            similarities[rows[part][:, None] == pool] = NOBODY
            best, similarity = most_similar(similarities, count)
            del similarities  # or it would be held while the batch is scored
            yield self._found(part, rows[part], padded[best], similarity)

    def _search_lists(self, rows: np.ndarray, allowed: np.ndarray, count: int) -> Iterator[Neighbours]:
        """Compare each photo only with those that have its IVF list among their nearest few."""
        members = np.flatnonzero(allowed).astype(np.int32)
        lists = self.space.lists[members].T.ravel()
        order = np.argsort(lists, kind="stable")
        members, lists, home = np.tile(members, _LISTS_A_PHOTO)[order], lists[order], self.space.lists[rows, 0]
        for ivf_list in np.unique(home):
            pool = members[np.searchsorted(lists, ivf_list) : np.searchsorted(lists, ivf_list, "right")]
            if len(pool) < 10 * count:  # a corner of the library with few keywords
                pool = np.union1d(pool, spread(np.flatnonzero(allowed), 20 * count))
            yield from self._search(np.flatnonzero(home == ivf_list), rows, np.sort(pool[:_POOL]), count)

    def _found(self, at: np.ndarray, rows: np.ndarray, near: np.ndarray, similarity: np.ndarray) -> Neighbours:
        similarity[~self.features.present[rows]] = NOBODY
        return Neighbours(at, rows, np.where(similarity > NOBODY, near, 0), np.minimum(similarity, 1))


def _joined(parts: Iterator[Neighbours], size: int) -> Iterator[Neighbours]:
    """Join small batches into ones of up to `size`, since scoring has a fixed cost for each batch."""
    held: list[Neighbours] = []
    for part in parts:
        if held and sum(len(other.at) for other in held) + len(part.at) > size:
            yield _concatenated(held)
            held = []
        held.append(part)
    if held:
        yield _concatenated(held)


def _concatenated(parts: list[Neighbours]) -> Neighbours:
    return Neighbours(
        *(np.concatenate([getattr(p, name) for p in parts]) for name in ("at", "rows", "near", "similarity"))
    )
