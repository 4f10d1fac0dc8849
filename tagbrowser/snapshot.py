"""The whole library as arrays, one row a photo: what scoring, searching and clustering read.

A part that did not change is the same object in the next snapshot, so `is` tells a cache what to keep.
Rows and keyword columns are only ever appended while `generation` stays the same.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.records import Keyword

# Texts to unit vectors (texts, dimensions) in the space of the model's pictures.
EmbedTexts = Callable[[Sequence[str]], np.ndarray]


@dataclass(frozen=True, eq=False)
class Labels:
    """A text column with few distinct values: row i has `names[codes[i]]`. Code 0 is "", for unknown."""

    codes: np.ndarray
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class PhotoTable:
    ids: np.ndarray  # ascending
    names: Sequence[str]  # file names
    folder: Labels  # absolute
    taken: np.ndarray  # seconds since 1970 on the camera's clock; NaN if unknown
    exposure: np.ndarray  # (photos, 4) in the order of EXPOSURE_FIELDS; NaN if unknown
    position: np.ndarray  # (photos, 2) latitude and longitude; NaN if unknown
    camera: Labels
    lens: Labels
    rating: np.ndarray  # 0 if unrated
    texts: Mapping[int, str]  # title, caption and headline, by row, where there are any
    place: Labels  # of the position, as country|region|town, as far as that can be told
    mentions: Mapping[int, str] = field(default_factory=dict)  # the names of people and places in other fields
    taken_until: Mapping[int, float] = field(default_factory=dict)  # by row, where only a year or month is known

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """The rows of those of `ids` that are in the table, in their order."""
        wanted = np.asarray(ids, dtype=np.int64)
        if not len(self):
            return wanted[:0]
        found = np.minimum(np.searchsorted(self.ids, wanted), len(self) - 1)
        return found[self.ids[found] == wanted]


@dataclass(frozen=True, eq=False)
class Features:
    """`model` rows have unit length; `hsv` rows sum to 1; `descriptors` rows are the six, end to end."""

    kind: str
    vectors: np.ndarray  # (photos, dimensions) float32
    present: np.ndarray  # False where the photo is not analysed yet, or cannot be: ignore that row


@dataclass(frozen=True, eq=False)
class KeywordTable:
    entries: tuple[Keyword, ...]  # one a column; some are on no photo
    assigned: csr_array  # (photos, keywords) float32 ones
    rejected: csr_array  # the same shape: rejected or removed by the owner
    typed: csr_array  # those of `assigned` that were typed here,
    accepted: csr_array  # and those that were accepted. The rest were read from files.
    edited: np.ndarray  # by row, the revision at which its keywords last changed

    @classmethod
    def from_files(cls, entries: tuple[Keyword, ...], assigned: csr_array) -> "KeywordTable":
        """With nothing decided here."""
        nothing = csr_array(assigned.shape, dtype=np.float32)
        return cls(entries, assigned, nothing, nothing, nothing, np.zeros(assigned.shape[0], np.int64))

    @cached_property
    def column(self) -> Mapping[str, int]:
        return {entry.path: column for column, entry in enumerate(self.entries)}

    @cached_property
    def given_here(self) -> csr_array:
        return self.typed + self.accepted

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.assigned.indices, minlength=len(self.entries))

    def on(self, row: int) -> np.ndarray:
        """The columns of one photo's keywords."""
        return self.assigned.indices[self.assigned.indptr[row] : self.assigned.indptr[row + 1]]


@dataclass(frozen=True, eq=False)
class Snapshot:
    revision: int  # grows with every change to the catalogue
    generation: int  # changes when rows or columns were renumbered
    photos: PhotoTable
    features: Features
    keywords: KeywordTable
