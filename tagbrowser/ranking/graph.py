"""Stage 1 and the image-tag graph: Li et al. (2013), sections 3.1 and 3.2.

A photo's graph holds the photo itself, its most similar tagged photos, and every tag on any of them.
Finding it costs one pass over the features; nothing held is dense in the library's size.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from tagbrowser.core import arrays
from tagbrowser.core.parameters import Preset, number
from tagbrowser.errors import InputError
from tagbrowser.ranking.similarity import pearson, spreads

PAPER_PHOTOS = 10_000
_SIMILARITIES_AT_ONCE = 8_000_000


def neighbours_for(tagged: int) -> int:
    """Return the paper's 100, or a tenth of a small library, of which 100 photos would be most."""
    return min(max(tagged // 10, 10), 100)


@dataclass(frozen=True)
class Stage1(Preset):
    neighbours: int = number(100, 1, 1000, "Similar tagged photos in the graph (k)", neighbours_for)


class Collection:
    """A library as the methods see it. Keep one while the library is unchanged: it caches what it derives.

    `features` is (photos, dimensions) of any kind. `tags` is (photos, tags), sparse or dense, nonzero
    where a photo has a tag. `present` is False for photos whose features are unknown.
    """

    def __init__(self, features: np.ndarray, tags: Any, present: np.ndarray | None = None) -> None:
        self.features = arrays.numbers(features, "features", np.float32)
        self.tags = arrays.ones(tags)
        if self.features.ndim != 2 or self.tags.ndim != 2 or len(self.features) != self.tags.shape[0]:
            raise InputError(
                f"Features and tags need one row a photo, but their shapes are {self.features.shape} "
                f"and {self.tags.shape}."
            )
        self.present = arrays.mask(present, len(self.features))
        self.counts = np.bincount(self.tags.indices, minlength=self.tags.shape[1])
        self.tagged = np.flatnonzero(self.present & (np.diff(self.tags.indptr) > 0))

    @cached_property
    def lengths(self) -> np.ndarray:
        if self.features.shape[1] < 3:
            raise InputError("Pearson correlation tells photos apart only by three features or more.")
        lengths = spreads(self.features)
        if len(broken := np.flatnonzero(self.present & ~np.isfinite(lengths))):
            raise InputError(f"The features in row {broken[0]} are not all finite numbers.")
        return lengths

    @cached_property
    def cooccurrence(self) -> csr_array:
        """The co-occurrence c(u, v) = |u and v| / |u| + |u and v| / |v| for different tags, sparse (tags, tags)."""
        both = (self.tags.T @ self.tags).astype(np.float64)
        conditional = diags_array(1 / np.maximum(self.counts, 1)) @ (both - diags_array(both.diagonal()))
        return csr_array(conditional + conditional.T)


@dataclass(frozen=True, eq=False)
class Graph:
    """The bipartite graph of m similar photos and their n tags."""

    photos: np.ndarray  # (m,) rows: the photo itself, then its neighbours, most similar first
    similarity: np.ndarray  # (m,) to the photo itself, 0 to 1
    tags: np.ndarray  # (n,) columns, ascending
    links: csr_array  # (m, n) ones
    collection: Collection

    @property
    def local_counts(self) -> np.ndarray:
        """The number (n,) of the graph's photos with each tag."""
        return np.bincount(self.links.indices, minlength=len(self.tags))

    @property
    def global_counts(self) -> np.ndarray:
        """The number (n,) of the library's photos with each tag."""
        return self.collection.counts[self.tags]

    @property
    def own(self) -> np.ndarray:
        """Mask (n,) of the tags that the photo already has: the paper's raw tags."""
        own = np.zeros(len(self.tags), bool)
        own[self.links.indices[: self.links.indptr[1]]] = True
        return own

    @cached_property
    def cooccurrence(self) -> csr_array:
        """The weights (n, n) of the links among the tags."""
        return self.collection.cooccurrence[self.tags][:, self.tags]


def graphs(collection: Collection, rows: Sequence[int] | np.ndarray, parameters: Stage1 = Stage1()) -> Iterator[Graph]:
    """Yield the graph of each photo in `rows`. A photo without features has no neighbours."""
    rows = arrays.rows(rows, len(collection.features))
    step = min(max(_SIMILARITIES_AT_ONCE // max(len(collection.features), 1), 1), 256)
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        similarities = pearson(collection.features[block], collection.features, collection.lengths)
        for row, similarity in zip(block, similarities, strict=True):
            others = collection.tagged[collection.tagged != row] if collection.present[row] else rows[:0]
            nearest = others[_largest(similarity[others], parameters.neighbours)]
            yield _graph(collection, np.append(row, nearest), np.append(np.float64(1), similarity[nearest]))


def graph_of(collection: Collection, photos: np.ndarray, similarity: np.ndarray) -> Graph:
    """Build the graph over given photos, for a Stage 1 of one's own. The first of them is the photo itself."""
    if np.asarray(photos).dtype == bool or not 0 < len(photos) == len(set(np.ravel(photos).tolist())):
        raise InputError("A graph needs row numbers, each once, with that of the photo itself first.")
    photos, similarity = (
        arrays.rows(photos, len(collection.features)),
        arrays.finite(similarity, "similarities", len(photos)),
    )
    if similarity.min() < 0 or similarity.max() > 1 + 1e-6:
        raise InputError("Similarities run from 0 to 1.")
    return _graph(collection, photos, similarity)


def _graph(collection: Collection, photos: np.ndarray, similarity: np.ndarray) -> Graph:
    held = collection.tags[photos]
    tags, columns = np.unique(held.indices, return_inverse=True)
    links = csr_array((np.ones(len(columns)), columns, held.indptr), shape=(len(photos), len(tags)))
    return Graph(photos, similarity, tags, links, collection)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the largest values, in order, and of the earlier ones where values tie."""
    floor = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    reached = np.flatnonzero(values >= floor)
    return reached[np.argsort(-values[reached], kind="stable")[:count]]
