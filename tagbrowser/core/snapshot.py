"""The whole library as arrays, one row a photo: what scoring, searching and clustering read.

A snapshot is a value. A part that did not change is the same object in the next one, so `is` tells a cache what to
keep. Keyword columns are only ever appended; rows are in the order of the photos' ids.
"""

import hashlib
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core import clocks
from tagbrowser.core.models import Model
from tagbrowser.core.packed import Vectors
from tagbrowser.core.regions import Box, Region
from tagbrowser.records import Keyword, Track

# Texts to unit vectors (texts, dimensions) in the space of the model's pictures; zeros for one not read yet.
EmbedTexts = Callable[[Sequence[str]], np.ndarray]
UNGROUPED, IGNORED = 0, -1  # in place of a face's group


def positions(ascending: np.ndarray, ids: Sequence[int] | np.ndarray) -> np.ndarray:
    """Return where each of `ids` is in `ascending`, or -1."""
    wanted = np.asarray(ids, dtype=np.int64)
    if not len(ascending):
        return np.full(len(wanted), -1)
    found = np.minimum(np.searchsorted(ascending, wanted), len(ascending) - 1)
    return np.where(ascending[found] == wanted, found, -1)


def read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def digest(*parts: object) -> str:
    """Return a hash of the contents of arrays, and of the `repr` of any other value."""
    found = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        found.update(np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode())
        found.update(b"|")
    return found.hexdigest()


@dataclass(frozen=True, eq=False)
class Labels:
    """A text column with few distinct values: row i has `names[codes[i]]`. Code 0 is "", for unknown."""

    codes: np.ndarray
    names: tuple[str, ...]


def _same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if isinstance(one, Labels):
        return one.names == other.names and _same(one.codes, other.codes)
    return np.array_equal(one, other, equal_nan=True) if isinstance(one, np.ndarray) else bool(one == other)


@dataclass(frozen=True, eq=False)
class PhotoTable:
    """The photos' facts and fields, with a row for each photo."""

    ids: np.ndarray  # ascending
    names: Sequence[str]  # file names
    folder: Labels  # absolute
    taken: np.ndarray  # seconds since 1970 on the camera's clock; NaN if unknown
    subsecond: np.ndarray  # the fraction of a second that goes with it; 0 if unknown
    exposure: np.ndarray  # (photos, 4) in the order of EXPOSURE_FIELDS; NaN if unknown
    position: np.ndarray  # (photos, 2) latitude and longitude; NaN if unknown
    camera: Labels
    lens: Labels
    rating: np.ndarray  # 0 if unrated
    texts: Mapping[int, str]  # title, caption and headline, by row, where there are any
    place: Labels  # of the position, as country|region|town, as far as that can be told; else as typed
    aspect: np.ndarray  # the upright picture's width over its height; NaN if unknown
    done: np.ndarray  # True where the owner has said that the keywords are finished
    zone: np.ndarray  # the seconds by which `taken` is ahead of UTC; NaN if the file does not say
    mentions: Mapping[int, str] = field(default_factory=dict)  # the names of people and places in other fields
    taken_until: Mapping[int, float] = field(
        default_factory=dict
    )  # by row, where only a year, a month or a range is known
    labels: Mapping[int, str] = field(default_factory=dict)  # colour labels, by row
    flags: Mapping[int, str] = field(default_factory=dict)  # "pick" or "reject", by row
    videos: Mapping[int, int] = field(default_factory=dict)  # by row: 1 for a video, 0 for a Live Photo
    unplaced: Mapping[int, int] = field(default_factory=dict)  # has the rows whose position the owner has cleared
    retimed: Mapping[int, int] = field(default_factory=dict)  # has those whose time the owner has set or cleared

    @cached_property
    def has_clock(self) -> np.ndarray:
        """Mask of the photos whose time of day is known. Midnight on the dot is how programs write a bare date."""
        return self.taken % 86_400 > 0

    @cached_property
    def instant(self) -> np.ndarray:
        """`taken` on one clock, for sorting. A photo with no zone is taken to be in that of its neighbours."""
        zoned, zoneless = ~np.isnan(self.zone), np.flatnonzero(np.isnan(self.zone) & ~np.isnan(self.taken))
        if len(np.unique(self.zone[zoned])) < 2:
            return self.taken
        found = self.taken - np.nan_to_num(clocks.filled(self.dials(self.zone), np.inf))
        zoneless = zoneless[np.argsort(self.taken[zoneless], kind="stable")]
        found[zoneless] = np.maximum.accumulate(found[zoneless])  # so that they keep their order among themselves
        return found

    def dials(self, zone: np.ndarray) -> clocks.Dials:
        # A video whose zone is not known is in UTC, which says nothing of where it was taken.
        is_local = ~(self.is_video & (self.zone == 0))
        return clocks.Dials(self.taken, zone, self.camera.codes, is_local, ~np.isnan(self.position[:, 0]))

    @cached_property
    def is_video(self) -> np.ndarray:
        found = np.zeros(len(self.ids), bool)
        found[list(self.videos)] = list(self.videos.values())
        return found

    @cached_property
    def capture_digest(self) -> str:
        """A hash of which photos there are, in which folders, and when, where and with what they were taken."""
        codes = self.folder.codes, self.camera.codes, self.lens.codes
        return digest(self.ids, self.taken, self.subsecond, self.position, self.exposure[:, 3], *codes)

    def __len__(self) -> int:
        return len(self.ids)

    def positions(self, ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return the row of each of `ids`, or -1."""
        return positions(self.ids, ids)

    def rows(self, ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return the rows of `ids` in the order given, skipping ids that are not in the table."""
        found = self.positions(ids)
        return found[found >= 0]

    def in_time(self, rows: np.ndarray) -> np.ndarray:
        """Return the indices that sort `rows` by capture time, and then by file name. Undated photos come last."""
        order = np.lexsort((self.subsecond[rows] * ~np.isnan(self.taken[rows]), self.instant[rows]))
        found = rows[order]
        is_tied = (np.diff(self.taken[found]) == 0) & (np.diff(self.subsecond[found]) == 0) & self.has_clock[found[1:]]
        if is_tied.any():
            tied = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
            runs = np.cumsum(np.append(True, ~is_tied))[tied].tolist()
            keys = [(run, self.names[row]) for run, row in zip(runs, found[tied].tolist(), strict=True)]
            order[tied] = order[tied[sorted(range(len(keys)), key=keys.__getitem__)]]
        return order

    def has_same_shots(self, other: "PhotoTable") -> bool:
        """Tell whether the tables are equal apart from the owner's marks and texts."""
        marks = ("rating", "labels", "flags", "done", "texts", "mentions")
        names = (each.name for each in fields(self) if each.name not in marks)
        return all(_same(getattr(self, name), getattr(other, name)) for name in names)

    def take(self, rows: np.ndarray) -> "PhotoTable":
        def part(column: Any) -> Any:
            if isinstance(column, Labels):
                return Labels(column.codes[rows], column.names)
            if isinstance(column, Mapping):
                return {at: column[row] for at, row in enumerate(rows.tolist()) if row in column} if column else {}
            return column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows.tolist()]

        return PhotoTable(**{each.name: part(getattr(self, each.name)) for each in fields(self)})


@dataclass(frozen=True, eq=False)
class Features:
    """One model's vector for each photo."""

    model: Model
    vectors: Vectors  # (photos, dimensions) float32; packed only inside the runtime
    present: np.ndarray  # False where the photo is not analysed yet, or cannot be: ignore that row

    @property
    def kind(self) -> str:
        return self.model.kind

    def comparable(self, rows: np.ndarray) -> np.ndarray:
        """Return vectors for Euclidean distance. Square roots keep a histogram's largest bin from deciding it."""
        vectors = self.vectors[rows]
        return vectors if self.model.is_embedding else np.sign(vectors) * np.sqrt(np.abs(vectors))


@dataclass(frozen=True, eq=False)
class SceneTable:
    """A row for each scene of the analysed videos, by video and then by time."""

    photo: np.ndarray  # ids
    at: np.ndarray  # seconds
    features: Features

    def updated(self, new: "SceneTable") -> "SceneTable":
        """Return this table with the scenes in `new` in place of any others of those videos."""
        kept = ~np.isin(self.photo, new.photo)
        order = np.argsort(photo := np.append(self.photo[kept], new.photo), kind="stable")
        vectors = np.vstack([self.features.vectors[kept], new.features.vectors[:]])[order]
        features = Features(new.features.model, vectors, np.ones(len(order), bool))
        return SceneTable(photo[order], np.append(self.at[kept], new.at)[order], features)

    def of(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of these photos' scenes, and how many each photo has."""
        starts = np.searchsorted(self.photo, ids)
        counts = np.searchsorted(self.photo, ids, "right") - starts
        return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum()), counts


@dataclass(frozen=True, eq=False)
class KeywordTable:
    """Which photos have or have had rejected which keywords, with a row a photo and a column a keyword."""

    entries: tuple[Keyword, ...]  # one a column; some are on no photo
    assigned: csr_array  # (photos, keywords) float32 ones
    rejected: csr_array  # the same shape: rejected or removed by the owner
    typed: csr_array  # those of `assigned` that were typed here,
    accepted: csr_array  # and those that were accepted. The rest were read from files.
    in_bulk: csr_array  # those of `typed` that were typed on many photos at once
    edited: np.ndarray  # by row, the revision at which its keywords last changed

    @classmethod
    def from_files(cls, entries: tuple[Keyword, ...], assigned: csr_array) -> "KeywordTable":
        """Make a table whose keywords were all read from files: none typed, accepted or rejected."""
        nothing = csr_array(assigned.shape, dtype=np.float32)
        return cls(entries, assigned, nothing, nothing, nothing, nothing, np.zeros(assigned.shape[0], np.int64))

    def take(self, rows: np.ndarray) -> "KeywordTable":
        cells = self.assigned[rows], self.rejected[rows], self.typed[rows], self.accepted[rows], self.in_bulk[rows]
        return KeywordTable(self.entries, *cells, self.edited[rows])

    @cached_property
    def column(self) -> Mapping[str, int]:
        return {entry.path: column for column, entry in enumerate(self.entries)}

    @cached_property
    def given_here(self) -> csr_array:
        return self.typed + self.accepted

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.assigned.indices, minlength=len(self.entries))

    def owners(self) -> dict[Keyword, int]:
        """Return the count of each keyword that is on a photo, or whose entry the owner has edited."""
        counted = zip(self.entries, self.counts.tolist(), strict=True)
        return {entry: count for entry, count in counted if count or entry != Keyword(entry.path)}

    def on(self, row: int) -> np.ndarray:
        """Return the columns of one photo's keywords."""
        return self.assigned.indices[self.assigned.indptr[row] : self.assigned.indptr[row + 1]]


class RegionTable(NamedTuple):
    """A row for each named region, by photo."""

    photo: np.ndarray  # ids
    boxes: np.ndarray  # (regions, 4)
    names: np.ndarray  # of str

    @classmethod
    def of(cls, found: Sequence[tuple[int, Region]]) -> "RegionTable":
        boxes = np.array([region.box for _, region in found], float).reshape(-1, 4)
        names = np.array([sys.intern(region.name) for _, region in found], object)
        return cls(np.array([photo for photo, _ in found], np.int64), boxes, names)


@dataclass(frozen=True, eq=False)
class FaceTable:
    """A row for each face that was found, by photo and then from left to right."""

    ids: np.ndarray
    photo: np.ndarray  # ids
    group: np.ndarray
    boxes: np.ndarray  # (faces, 4)
    vectors: np.ndarray  # (faces, dimensions), of unit length
    scanned: np.ndarray  # the ids of the photos that were searched, ascending
    regions: RegionTable

    @classmethod
    def empty(cls, dimensions: int) -> "FaceTable":
        none = np.zeros(0, np.int64)
        return cls(none, none, none, np.zeros((0, 4)), np.zeros((0, dimensions), np.float32), none, RegionTable.of(()))

    def rows_of(self, photos: Sequence[int] | np.ndarray) -> np.ndarray:
        starts = np.searchsorted(self.photo, photos)
        counts = np.searchsorted(self.photo, photos, "right") - starts
        return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())

    def box(self, row: int) -> Box:
        return Box._make(self.boxes[row].tolist())


@dataclass(frozen=True, eq=False)
class Snapshot:
    revision: int  # grows with every change to the catalogue
    photos: PhotoTable
    features: Features
    keywords: KeywordTable
    faces: FaceTable | None = None  # while finding people is on
    copies: Callable[[], Sequence[tuple[int, int]]] = tuple  # gives pairs of ids, as far as they are known
    scenes: SceneTable | None = None  # if there are any
    tracks: Callable[[], tuple[Track, ...]] = tuple
