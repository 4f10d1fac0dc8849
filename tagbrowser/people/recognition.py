"""Naming faces. In a photo, a face gets one name and a name one face."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from tagbrowser.clustering.linkage import means
from tagbrowser.core.snapshot import IGNORED, FaceTable, KeywordTable, PhotoTable
from tagbrowser.people import learning, regions
from tagbrowser.people.names import NameReader, NameScore
from tagbrowser.ranking.blend import sigmoid

# Published for this model: of 1,000 strangers, 2 are given one of 50 names at a cosine of 0.44, and 62 at 0.363.
EVEN_ODDS = 0.44
_STEEPNESS = float(np.log(62 / 2) / (0.44 - 0.363))
_MIN_COSINE = 0.35  # below this, a face is no match at all
_MAX_PROBABILITY = 0.99
_ONE_PHOTO_DISCOUNT = 0.7  # a keyword on a single portrait may be about anything
_MAX_REJECTED = 200
_BLOCK = 2048


@dataclass(frozen=True)
class Match:
    """A name for one face."""

    face: int  # its row; -1 for a region in which the model found no face
    keyword: str
    probability: float
    is_on_photo: bool  # the photo has the keyword
    is_confirmed: bool = False  # a region says so


@dataclass(frozen=True, eq=False)
class People:
    """Who is who in one state of the library. It is a function of its tables and `name_scores`, and never changes."""

    photos: PhotoTable
    table: KeywordTable
    faces: FaceTable
    confirmed: regions.Confirmed
    examples: Mapping[str, list[int]]  # the rows of each person's faces
    name_scores: Mapping[str, NameScore]
    _rejected_vectors: dict[str, np.ndarray] = field(default_factory=dict)  # a memo, by keyword

    @cached_property
    def _certain(self) -> set[str]:
        return set(self.confirmed.keyword.tolist())

    @cached_property
    def _example_of(self) -> dict[int, str]:
        return {face: keyword for keyword, rows in self.examples.items() for face in rows}

    def is_person(self, keyword: str) -> bool:
        """Return whether the keyword names a region, or has the same face in two photos or more."""
        return keyword in self._certain or len(self.examples.get(keyword, ())) > 1

    def hidden_face_share(self, keyword: str) -> float:
        """Return the share of a person's photos in which their face is not found; 1 for any other keyword."""
        if not self.is_person(keyword):
            return 1
        count = self.table.counts[self.table.column[keyword]] if keyword in self.table.column else 0
        return min((max(count - len(self.examples.get(keyword, ())), 0) + 0.5) / (count + 1), 0.5)

    @cached_property
    def _centroids(self) -> tuple[np.ndarray, np.ndarray]:
        """A unit vector for each group of each person's examples, and the index of each person's first vector."""
        rows = np.concatenate([np.array(each, np.intp) for each in self.examples.values()])
        person = np.repeat(np.arange(len(self.examples)), list(map(len, self.examples.values())))
        keys, labels = np.unique((person << 32) + self.faces.group[rows] - IGNORED, return_inverse=True)
        vectors = means(self.faces.vectors[rows], labels)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.unique(keys >> 32, return_index=True)[1]

    def _cosines(self, rows: np.ndarray, keyword: str) -> np.ndarray:
        (centroids, starts), person = self._centroids, list(self.examples).index(keyword)
        own = centroids[starts[person] : np.append(starts, len(centroids))[person + 1]]
        return (self.faces.vectors[rows] @ own.T).max(axis=1)

    def candidate_photos(self, keyword: str) -> np.ndarray:
        """Return the ids of the only photos in which `matches` can find this person."""
        rows = np.arange(len(self.faces.ids) if keyword in self.examples else 0)
        found = self.faces.photo[self._cosines(rows, keyword) >= _MIN_COSINE] if len(rows) else rows
        return np.union1d(found, self.confirmed.photo[self.confirmed.keyword == keyword])

    def matches(self, ids: Iterable[int] | np.ndarray) -> dict[int, list[Match]]:
        """Name the faces in these photos. Photos with no confirmed or possible name are left out."""
        wanted = np.unique(np.fromiter(ids, np.int64))
        named = defaultdict[int, list[tuple[int, str]]](list)
        for photo, face, _, keyword in self.confirmed.among(wanted):
            named[photo].append((face, keyword))
        pairs: dict[int, list[tuple[float, int, str]]] = {photo: [] for photo in named}
        rows, names = self.faces.rows_of(wanted), list(self.examples)
        rows = rows[self.faces.group[rows] != IGNORED]
        for start in range(0, len(rows) if names else 0, _BLOCK):
            some = rows[start : start + _BLOCK]
            cosines = np.maximum.reduceat(self.faces.vectors[some] @ self._centroids[0].T, self._centroids[1], axis=1)
            at, people = np.nonzero(cosines >= _MIN_COSINE)
            columns = self.faces.photo[some[at]], cosines[at, people], some[at], people
            for photo, cosine, face, person in zip(*(column.tolist() for column in columns), strict=True):
                pairs.setdefault(photo, []).append((cosine, face, names[person]))
        places = zip(pairs.items(), self.photos.positions(list(pairs)).tolist(), strict=True)
        return {photo: self._assign(row, named[photo], found) for (photo, found), row in places}

    def _assign(
        self, row: int, named: Sequence[tuple[int, str]], pairs: Sequence[tuple[float, int, str]]
    ) -> list[Match]:
        """Pair one photo's faces with names greedily: regions, then the photo's keywords, then by cosine."""
        has, rejected = (self._keywords(matrix, row) for matrix in (self.table.assigned, self.table.rejected))
        found = [Match(face, keyword, _MAX_PROBABILITY, keyword in has, is_confirmed=True) for face, keyword in named]
        faces, names = {each.face for each in found}, {each.keyword for each in found} | rejected
        best_first = sorted(pairs, key=lambda p: (self._example_of.get(p[1]) != p[2], p[2] not in has, -p[0]))
        for cosine, face, keyword in best_first:
            if face not in faces and keyword not in names:
                rivals = [other for other, at, name in pairs if at == face and name != keyword and name not in names]
                chance = _MAX_PROBABILITY if keyword in has else self._probability(face, keyword, cosine, rivals)
                found.append(Match(face, keyword, chance, keyword in has))
                faces.add(face)
                names.add(keyword)
        return found

    def _keywords(self, matrix: csr_array, row: int) -> set[str]:
        columns = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
        return {self.table.entries[column].path for column in columns.tolist()}

    def _probability(self, face: int, keyword: str, cosine: float, rivals: Sequence[float]) -> float:
        """Return the chance that the name beats a stranger, other names, and the faces for which it was rejected."""
        lookalike = (self._rejected_faces(keyword) @ self.faces.vectors[face]).max(initial=EVEN_ODDS)
        chance = min(float(sigmoid(np.array(_STEEPNESS * (cosine - max([lookalike, *rivals]))))), _MAX_PROBABILITY)
        return chance if self.is_person(keyword) else chance * _ONE_PHOTO_DISCOUNT

    @cached_property
    def _rejected(self) -> csc_array:
        return self.table.rejected.tocsc()

    def _rejected_faces(self, keyword: str) -> np.ndarray:
        if keyword not in self._rejected_vectors:
            column = self.table.column.get(keyword)
            photos = self.photos.ids[[] if column is None else self._rejected[:, [column]].indices]
            rows = self.faces.rows_of(photos)
            rows = rows[self._cosines(rows, keyword) >= _MIN_COSINE]
            self._rejected_vectors[keyword] = self.faces.vectors[rows[-_MAX_REJECTED:]]
        return self._rejected_vectors[keyword]

    @cached_property
    def all_matches(self) -> Mapping[int, list[Match]]:
        return self.matches(np.union1d(self.faces.photo, self.confirmed.photo))


class Recogniser:
    """Memoises the People of the latest tables, for any thread. The lock spares a second thread the same work."""

    def __init__(self, reader: NameReader) -> None:
        self._reader, self._lock = reader, threading.Lock()
        self._last: People | None = None

    def people(self, photos: PhotoTable, table: KeywordTable, faces: FaceTable) -> People:
        with self._lock:
            if not (
                (last := self._last)
                and (last.table is table and last.faces is faces and last.photos.has_same_shots(photos))
                # A keyword's score changes when its text vector arrives, which changes no table.
                and self._reader.read(list(last.name_scores)) == list(last.name_scores.values())
            ):
                confirmed = regions.confirmed(photos, table, faces)
                learned = learning.examples(photos, table, faces, confirmed, self._reader)
                last = self._last = People(photos, table, faces, confirmed, *learned)
            return last
