"""Learning which keywords are people. A name gets the face that recurs in its photos, unless a likelier name has it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import IGNORED, UNGROUPED, FaceTable, KeywordTable, PhotoTable
from tagbrowser.people.names import NameReader, NameScore, Verdict
from tagbrowser.people.regions import Confirmed

_MAJORITY = 0.5  # a person's face is found in more than this share of their photos, though not in all
_TIE = 0.9  # a name stays undecided if a second face fits it at least this well, relative to the best
_WEEK = 7 * 86_400
_MAX_GROUPS = 12  # of faces for one person, such as a child at several ages


@dataclass(frozen=True)
class _Candidate:
    keyword: str
    verdict: Verdict
    rows: np.ndarray  # of its photos that were searched for faces
    faces: np.ndarray  # the rows of the faces in those photos


class _Learner:
    """Assigns groups of faces to keywords, one keyword at a time. `examples` holds the result so far."""

    def __init__(self, photos: PhotoTable, table: KeywordTable, faces: FaceTable, known: Confirmed) -> None:
        self._photos, self._table, self._faces = photos, table, faces
        self._row = photos.positions(faces.photo)
        self._group = np.unique(np.where(faces.group > UNGROUPED, faces.group, -faces.ids), return_inverse=True)[1]
        # Only photos that have keywords are counted: one without any is no evidence against a name.
        self._keyworded = np.bincount(self._group, np.diff(table.assigned.indptr)[self._row] > 0)
        self.examples: dict[str, list[int]] = defaultdict(list, known.faces_by_keyword())
        self._certain = set(self.examples)
        self._is_free = faces.group != IGNORED
        self._owner: dict[int, str] = {}  # by group
        for keyword, rows in self.examples.items():
            self._take(keyword, np.array(rows, np.intp))

    def candidates(self, reader: NameReader) -> tuple[list[_Candidate], dict[str, NameScore]]:
        """Return the keywords that may be people, likeliest first, and the score of each keyword that was judged."""
        table, count = self._table, len(self._row)
        scanned = self._photos.rows(self._faces.scanned)
        on_photos, on_faces = (table.assigned[rows].tocsc() for rows in (scanned, self._row))
        shape = count, len(self._keyworded)
        members = csr_array((np.ones(count, np.float32), (np.arange(count), self._group)), shape)
        together, sizes = (on_faces.T @ members).tocsr(), np.diff(on_photos.indptr)
        commonest = together.max(axis=1).toarray().ravel()
        is_certain = np.isin(np.arange(len(sizes)), [table.column.get(keyword, -1) for keyword in self._certain])
        # Cheap tests first: a library has thousands of keywords, and few are people.
        is_possible = (np.diff(on_faces.indptr) > _MAJORITY * sizes) & (commonest > _MAJORITY * sizes / _MAX_GROUPS)
        columns = np.flatnonzero((is_possible | is_certain) & (sizes > 0)).tolist()
        paths = [table.entries[column].path for column in columns]
        scores, found = dict(zip(paths, reader.read(paths), strict=True)), []
        for column, path in zip(columns, paths, strict=True):
            if (
                verdict := Verdict.NAME
                if path in self._certain or table.entries[column].is_person
                else scores[path].verdict
            ):
                rows, faces = (m.indices[m.indptr[column] : m.indptr[column + 1]] for m in (on_photos, on_faces))
                rank = path in self._certain, verdict, commonest[column], scores[path].margin
                found.append((rank, _Candidate(path, verdict, scanned[rows], faces)))
        return [candidate for _, candidate in sorted(found, key=lambda pair: pair[0], reverse=True)], scores

    def assign(self, candidate: _Candidate) -> bool:
        """Give the keyword its faces, if it is a person. Return False, to be tried again, if two faces fit equally."""
        keyword, own = candidate.keyword, self.examples.get(candidate.keyword, [])
        faces = candidate.faces[self._is_free[candidate.faces] & ~np.isin(self._row[candidate.faces], self._row[own])]
        groups, at = np.unique(self._group[faces], return_inverse=True)
        owners = [self._owner.get(group) for group in groups.tolist()]
        is_own, is_open = (np.array([owner == who for owner in owners], bool) for who in (keyword, None))
        chosen, is_tied = list[np.ndarray](), False
        for _ in range(_MAX_GROUPS):
            counts = np.bincount(at, minlength=len(groups))
            # The fit is a group's faces in this name's photos, weighted by their share of the whole group.
            share = counts / np.maximum(self._keyworded[groups], 1)
            fit = counts * share * is_open
            if chosen or own:  # a further group must appear twice, and mostly under this name
                fit *= (counts > 1) & (share > _MAJORITY)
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
        """Return whether another face, in the same photos, fits about as well as the best."""
        beside = np.bincount(at, np.isin(self._row[faces], self._row[faces[at == best]]), len(fit))
        return int(np.count_nonzero((fit >= _TIE * fit[best]) & (beside > _MAJORITY * beside[best]))) > 1

    def _is_person(self, candidate: _Candidate, faces: np.ndarray) -> bool:
        """Tell a person from an event or a place whose photos all show one face, such as `Wedding` and the bride.

        A keyword that was used within one week only is not taken for a name if its face mostly appears without it.
        """
        if len(faces) <= _MAJORITY * len(candidate.rows):
            return False
        taken = self._photos.taken[candidate.rows]
        is_one_occasion = not np.isnan(taken).all() and np.nanmax(taken) - np.nanmin(taken) < _WEEK
        is_mostly_named = len(faces) > _MAJORITY * self._keyworded[np.unique(self._group[faces])].sum()
        if candidate.verdict == Verdict.NAME:
            return is_mostly_named or not is_one_occasion or not self._is_elsewhere(faces, np.nanmin(taken))
        return is_mostly_named and not is_one_occasion and len(faces) > 1

    def _is_elsewhere(self, faces: np.ndarray, moment: float) -> bool:
        """Return whether this face is in more keyworded photos of other weeks than in the candidate's photos."""
        rows = self._row[np.isin(self._group, self._group[faces])]
        is_other = np.abs(self._photos.taken[rows] - moment) > _WEEK
        return int(np.count_nonzero(is_other & (np.diff(self._table.assigned.indptr)[rows] > 0))) > len(faces)

    def _take(self, keyword: str, faces: np.ndarray) -> None:
        self._is_free[faces] = False
        for group in np.unique(self._group[faces]).tolist():
            self._owner.setdefault(group, keyword)


def examples(
    photos: PhotoTable, table: KeywordTable, faces: FaceTable, known: Confirmed, reader: NameReader
) -> tuple[dict[str, list[int]], dict[str, NameScore]]:
    """Return the rows of each person's confirmed or inferred faces, and the name scores that the result rests on."""
    if not len(faces.ids):
        return {}, {}
    learner = _Learner(photos, table, faces, known)
    undecided, scores = learner.candidates(reader) if table.entries else ([], {})
    # Each name that is assigned may leave another with only one face to choose.
    while len(left := [candidate for candidate in undecided if not learner.assign(candidate)]) < len(undecided):
        undecided = left
    return {keyword: rows for keyword, rows in learner.examples.items() if rows}, scores
