"""Naming faces. In a photo, a face gets one name and a name one face."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from tagbrowser.clustering.linkage import means
from tagbrowser.core.snapshot import IGNORED, FaceTable, KeywordTable, PhotoTable
from tagbrowser.people import learning, regions
from tagbrowser.people.names import NameReader
from tagbrowser.ranking.blend import sigmoid

# Published for this model: of 1,000 strangers, 2 are given one of 50 names at a cosine of 0.44, and 62 at 0.363.
EVEN_ODDS = 0.44
_STEEPNESS = float(np.log(62 / 2) / (0.44 - 0.363))
_POSSIBLE = 0.35
_SUREST = 0.99
_ON_ONE_PHOTO = 0.7  # a keyword on a single portrait may be about anything
_MOST_REFUSED = 200
_BLOCK = 2048


@dataclass(frozen=True)
class Match:
    face: int  # its row; -1 for a region in which the model found no face
    keyword: str
    probability: float
    is_on_photo: bool  # the photo has the keyword
    is_confirmed: bool = False  # a region says so


class People:
    """What one state of the library says about who is who. It never changes, so any thread may ask."""

    def __init__(self, photos: PhotoTable, table: KeywordTable, faces: FaceTable, reader: NameReader) -> None:
        self.photos, self.table, self.faces = photos, table, faces
        self.confirmed = regions.confirmed(photos, table, faces)
        self.examples = learning.examples(photos, table, faces, self.confirmed, reader)
        self._names = list(self.examples)
        self._certain = set(self.confirmed.keyword.tolist())
        self._example_of = {face: keyword for keyword, rows in self.examples.items() for face in rows}
        self._refused: dict[str, np.ndarray] = {}

    def is_person(self, keyword: str) -> bool:
        """Beyond reasonable doubt."""
        return keyword in self._certain or len(self.examples.get(keyword, ())) > 1

    def without_face(self, keyword: str) -> float:
        """The share of a person's photos in which their face is not found; 1 for any other keyword."""
        if not self.is_person(keyword):
            return 1
        count = self.table.counts[self.table.column[keyword]] if keyword in self.table.column else 0
        return min((max(count - len(self.examples.get(keyword, ())), 0) + 0.5) / (count + 1), 0.5)

    @cached_property
    def _looks(self) -> tuple[np.ndarray, np.ndarray]:
        """A unit vector for each group that a person's examples are in, and where each person's start."""
        rows = np.concatenate([np.array(each, np.intp) for each in self.examples.values()])
        person = np.repeat(np.arange(len(self._names)), list(map(len, self.examples.values())))
        keys, look = np.unique((person << 32) + self.faces.group[rows] - IGNORED, return_inverse=True)
        vectors = means(self.faces.vectors[rows], look)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.unique(keys >> 32, return_index=True)[1]

    def _cosines(self, rows: np.ndarray, keyword: str) -> np.ndarray:
        (looks, starts), person = self._looks, self._names.index(keyword)
        own = looks[starts[person] : np.append(starts, len(looks))[person + 1]]
        return (self.faces.vectors[rows] @ own.T).max(axis=1)

    def perhaps_showing(self, keyword: str) -> np.ndarray:
        """Ids of photos: the only ones in which `matches` can find this person."""
        rows = np.arange(len(self.faces.ids) if keyword in self.examples else 0)
        found = self.faces.photo[self._cosines(rows, keyword) >= _POSSIBLE] if len(rows) else rows
        return np.union1d(found, self.confirmed.photo[self.confirmed.keyword == keyword])

    def matches(self, ids: Iterable[int] | np.ndarray) -> dict[int, list[Match]]:
        """For those of the photos in which anyone is known, or possibly seen."""
        wanted = np.unique(np.fromiter(ids, np.int64))
        named = defaultdict[int, list[tuple[int, str]]](list)
        for photo, face, _, keyword in self.confirmed.among(wanted):
            named[photo].append((face, keyword))
        pairs: dict[int, list[tuple[float, int, str]]] = {photo: [] for photo in named}
        rows = self.faces.rows_of(wanted)
        rows = rows[self.faces.group[rows] != IGNORED]
        for start in range(0, len(rows) if self._names else 0, _BLOCK):
            some = rows[start : start + _BLOCK]
            cosines = np.maximum.reduceat(self.faces.vectors[some] @ self._looks[0].T, self._looks[1], axis=1)
            at, people = np.nonzero(cosines >= _POSSIBLE)
            columns = self.faces.photo[some[at]], cosines[at, people], some[at], people
            for photo, cosine, face, person in zip(*(column.tolist() for column in columns), strict=True):
                pairs.setdefault(photo, []).append((cosine, face, self._names[person]))
        places = zip(pairs.items(), self.photos.positions(list(pairs)).tolist(), strict=True)
        return {photo: self._assigned(row, named[photo], found) for (photo, found), row in places}

    def _assigned(
        self, row: int, named: Sequence[tuple[int, str]], pairs: Sequence[tuple[float, int, str]]
    ) -> list[Match]:
        """Regions first, then the names that the photo has, then the rest. In each, the best match first."""
        has, refused = (self._keywords(matrix, row) for matrix in (self.table.assigned, self.table.rejected))
        found = [Match(face, keyword, _SUREST, keyword in has, is_confirmed=True) for face, keyword in named]
        faces, names = {each.face for each in found}, {each.keyword for each in found} | refused
        for cosine, face, keyword in sorted(
            pairs, key=lambda p: (self._example_of.get(p[1]) != p[2], p[2] not in has, -p[0])
        ):
            if face not in faces and keyword not in names:
                rivals = [other for other, at, name in pairs if at == face and name != keyword and name not in names]
                chance = _SUREST if keyword in has else self._probability(face, keyword, cosine, rivals)
                found.append(Match(face, keyword, chance, keyword in has))
                faces.add(face)
                names.add(keyword)
        return found

    def _keywords(self, matrix: csr_array, row: int) -> set[str]:
        return {
            self.table.entries[at].path for at in matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()
        }

    def _probability(self, face: int, keyword: str, cosine: float, rivals: Sequence[float]) -> float:
        """The name must beat a stranger, every other name, and each face for which the owner has rejected it."""
        lookalike = (self._refused_faces(keyword) @ self.faces.vectors[face]).max(initial=EVEN_ODDS)
        chance = min(float(sigmoid(np.array(_STEEPNESS * (cosine - max([lookalike, *rivals]))))), _SUREST)
        return chance if self.is_person(keyword) else chance * _ON_ONE_PHOTO

    @cached_property
    def _rejected(self) -> csc_array:
        return self.table.rejected.tocsc()

    def _refused_faces(self, keyword: str) -> np.ndarray:
        if keyword not in self._refused:
            column = self.table.column.get(keyword)
            photos = self.photos.ids[[] if column is None else self._rejected[:, [column]].indices]
            rows = self.faces.rows_of(photos)
            cosines = self._cosines(rows, keyword)
            self._refused[keyword] = self.faces.vectors[rows[cosines >= _POSSIBLE][-_MOST_REFUSED:]]
        return self._refused[keyword]

    @cached_property
    def everywhere(self) -> Mapping[int, list[Match]]:
        return self.matches(np.union1d(self.faces.photo, self.confirmed.photo))


class Recogniser:
    """Keeps the People of the newest tables. Its lock is its own, so that an edit never waits for the suggester."""

    def __init__(self, reader: NameReader) -> None:
        self._reader, self._lock = reader, threading.Lock()
        self._last: People | None = None

    def people(self, photos: PhotoTable, table: KeywordTable, faces: FaceTable) -> People:
        with self._lock:
            last = self._last
            if not (last and last.table is table and last.faces is faces and last.photos.has_same_shots(photos)):
                last = self._last = People(photos, table, faces, self._reader)
            return last
