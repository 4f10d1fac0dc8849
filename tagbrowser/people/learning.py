"""Which keywords are people. A name's face is the one that recurs in its photos, and that no better name has."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import IGNORED, UNGROUPED, FaceTable, KeywordTable, PhotoTable
from tagbrowser.people.names import NameReader, Reads
from tagbrowser.people.regions import Confirmed

_MOST = 0.5  # a name shows its face in more than this share of its photos: in some, a back is turned
_AS_GOOD = 0.9  # two faces that fit a name this nearly alike leave it open
_WEEK = 7 * 86_400
_MOST_LOOKS = 12


@dataclass(frozen=True)
class _Candidate:
    keyword: str
    reads: Reads
    rows: np.ndarray  # of its photos that were searched for faces
    faces: np.ndarray  # in those photos


class _Learner:
    def __init__(self, photos: PhotoTable, table: KeywordTable, faces: FaceTable, known: Confirmed) -> None:
        self._photos, self._table, self._faces = photos, table, faces
        self._row = photos.positions(faces.photo)
        self._group = np.unique(np.where(faces.group > UNGROUPED, faces.group, -faces.ids), return_inverse=True)[1]
        # A photo with no keyword says nothing against a name.
        self._keyworded = np.bincount(self._group, np.diff(table.assigned.indptr)[self._row] > 0)
        self.examples: dict[str, list[int]] = defaultdict(list, known.faces_by_keyword())
        self._certain = set(self.examples)
        self._is_free = faces.group != IGNORED
        self._owner: dict[int, str] = {}  # by group
        for keyword, rows in self.examples.items():
            self._take(keyword, np.array(rows, np.intp))

    def candidates(self, reader: NameReader) -> list[_Candidate]:
        """The likeliest first."""
        table, count = self._table, len(self._row)
        scanned = self._photos.rows(self._faces.scanned)
        on_photos, on_faces = (table.assigned[rows].tocsc() for rows in (scanned, self._row))
        members = csr_array(
            (np.ones(count, np.float32), (np.arange(count), self._group)), (count, len(self._keyworded))
        )
        together, sizes = (on_faces.T @ members).tocsr(), np.diff(on_photos.indptr)
        commonest = together.max(axis=1).toarray().ravel()
        is_certain = np.isin(np.arange(len(sizes)), [table.column.get(keyword, -1) for keyword in self._certain])
        # Cheap tests first: a library has thousands of keywords, and few are people.
        is_possible = (np.diff(on_faces.indptr) > _MOST * sizes) & (commonest > _MOST * sizes / _MOST_LOOKS)
        columns = np.flatnonzero((is_possible | is_certain) & (sizes > 0)).tolist()
        paths = [table.entries[column].path for column in columns]
        found = []
        for column, path, (reads, likeness) in zip(columns, paths, reader.read(paths), strict=True):
            if reads := Reads.AS_A_NAME if path in self._certain else reads:
                rows, faces = (m.indices[m.indptr[column] : m.indptr[column + 1]] for m in (on_photos, on_faces))
                rank = path in self._certain, reads, commonest[column], likeness
                found.append((rank, _Candidate(path, reads, scanned[rows], faces)))
        return [candidate for _, candidate in sorted(found, key=lambda pair: pair[0], reverse=True)]

    def settle(self, candidate: _Candidate) -> bool:
        """Give it its faces, if it is a person. False while two faces fit it alike."""
        keyword, own = candidate.keyword, self.examples.get(candidate.keyword, [])
        faces = candidate.faces[self._is_free[candidate.faces] & ~np.isin(self._row[candidate.faces], self._row[own])]
        groups, at = np.unique(self._group[faces], return_inverse=True)
        owners = [self._owner.get(group) for group in groups.tolist()]
        is_own, is_open = (np.array([owner == who for owner in owners], bool) for who in (keyword, None))
        chosen, is_tied = list[np.ndarray](), False
        for _ in range(_MOST_LOOKS):
            counts = np.bincount(at, minlength=len(groups))
            # How much of the name a group explains, times how much of the group the name does.
            share = counts / np.maximum(self._keyworded[groups], 1)
            fit = counts * share * is_open
            if chosen or own:  # a further look must recur, and be mostly this name's
                fit *= (counts > 1) & (share > _MOST)
            if (counts * is_own).any():
                best = int(np.argmax(counts * is_own))
            elif not fit.any() or (is_tied := self._is_tied(best := int(np.argmax(fit)), fit, faces, at)):
                break
            chosen.append(faces[at == best][np.unique(self._row[faces[at == best]], return_index=True)[1]])
            is_left = ~np.isin(self._row[faces], self._row[chosen[-1]])
            faces, at = faces[is_left], at[is_left]
        if not chosen or not (keyword in self._certain or self._is_person(candidate, np.concatenate(chosen))):
            return not is_tied
        self.examples[keyword] += np.concatenate(chosen).tolist()
        self._take(keyword, np.concatenate(chosen))
        return True

    def _is_tied(self, best: int, fit: np.ndarray, faces: np.ndarray, at: np.ndarray) -> bool:
        """Whether another face, in the same photos, fits about as well."""
        beside = np.bincount(at, np.isin(self._row[faces], self._row[faces[at == best]]), len(fit))
        return int(np.count_nonzero((fit >= _AS_GOOD * fit[best]) & (beside > _MOST * beside[best]))) > 1

    def _is_person(self, candidate: _Candidate, faces: np.ndarray) -> bool:
        """An event or a place may show one bride in all its photos. But it is one occasion, and she has others."""
        if len(faces) <= _MOST * len(candidate.rows):
            return False
        taken = self._photos.taken[candidate.rows]
        is_one_occasion = not np.isnan(taken).all() and np.nanmax(taken) - np.nanmin(taken) < _WEEK
        is_mostly_named = len(faces) > _MOST * self._keyworded[np.unique(self._group[faces])].sum()
        if candidate.reads == Reads.AS_A_NAME:
            return is_mostly_named or not is_one_occasion or not self._is_elsewhere(faces, np.nanmin(taken))
        return is_mostly_named and not is_one_occasion and len(faces) > 1

    def _is_elsewhere(self, faces: np.ndarray, moment: float) -> bool:
        """Whether the owner has keyworded more photos of this face on other occasions, without the name."""
        rows = self._row[np.isin(self._group, self._group[faces])]
        is_other = np.abs(self._photos.taken[rows] - moment) > _WEEK
        return int(np.count_nonzero(is_other & (np.diff(self._table.assigned.indptr)[rows] > 0))) > len(faces)

    def _take(self, keyword: str, faces: np.ndarray) -> None:
        self._is_free[faces] = False
        for group in np.unique(self._group[faces]).tolist():
            self._owner.setdefault(group, keyword)


def examples(
    photos: PhotoTable, table: KeywordTable, faces: FaceTable, known: Confirmed, reader: NameReader
) -> dict[str, list[int]]:
    """For each keyword that is a person, the rows of the faces that it is known or taken to mean."""
    if not len(faces.ids):
        return {}
    learner = _Learner(photos, table, faces, known)
    waiting = learner.candidates(reader) if table.entries else []
    # Each name that is settled may leave another with only one face to choose.
    while len(left := [candidate for candidate in waiting if not learner.settle(candidate)]) < len(waiting):
        waiting = left
    return {keyword: rows for keyword, rows in learner.examples.items() if rows}
