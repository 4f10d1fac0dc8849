"""Matching each named region to a keyword and to a detected face."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tagbrowser.core import keywords
from tagbrowser.core.regions import Box
from tagbrowser.core.snapshot import FaceTable, KeywordTable, PhotoTable
from tagbrowser.errors import InputError


@dataclass(frozen=True, eq=False)
class Confirmed:
    """The named regions that are in force, one a row, sorted by photo."""

    photo: np.ndarray
    face: np.ndarray  # its row, or -1 if the model found no face there
    boxes: np.ndarray
    keyword: np.ndarray  # of str

    def among(self, ids: Sequence[int] | np.ndarray) -> Iterator[tuple[int, int, list[float], str]]:
        rows = np.isin(self.photo, ids)
        return zip(*(each[rows].tolist() for each in (self.photo, self.face, self.boxes, self.keyword)), strict=True)

    def faces_by_keyword(self) -> dict[str, list[int]]:
        faces = {keyword: self.face[rows] for keyword, rows in _rows_by_text(self.keyword).items()}
        return {keyword: rows[rows >= 0].tolist() for keyword, rows in faces.items()}


def _rows_by_text(column: np.ndarray) -> Mapping[str, list[int]]:
    rows = defaultdict(list)
    for row, text in enumerate(column.tolist()):
        rows[text].append(row)
    return rows


def _faces_under(faces: FaceTable) -> np.ndarray:
    """Return for each region the row of the leftmost face that it frames, or -1."""
    regions, found = faces.regions, np.full(len(faces.regions.photo), -1)
    counts = np.searchsorted(faces.photo, regions.photo, "right") - np.searchsorted(faces.photo, regions.photo)
    region, face = np.repeat(np.arange(len(counts)), counts), faces.rows_of(regions.photo)
    is_same = np.asarray(Box(*faces.boxes[face].T).is_same_face(Box(*regions.boxes[region].T)))
    framing, first = np.unique(region[is_same], return_index=True)
    found[framing] = face[is_same][first]
    return found


def confirmed(photos: PhotoTable, table: KeywordTable, faces: FaceTable) -> Confirmed:
    """Resolve the named regions. A name that the owner took off a photo is dropped, and a face keeps only one name."""
    regions, spelled = faces.regions, defaultdict(list)
    for column in np.argsort(-table.counts, kind="stable").tolist() if len(regions.photo) else ():
        spelled[keywords.leaf(table.entries[column].path).casefold()].append(column)
    places, meant = photos.positions(regions.photo), np.full(len(regions.photo), None)
    is_keyword = np.zeros(len(regions.photo), bool)
    for name, rows in _rows_by_text(regions.names).items():
        columns = spelled.get(name.casefold(), [])
        paths = [table.entries[column].path for column in columns]
        try:
            usual = paths[0] if columns and table.counts[columns[0]] else keywords.checked(name)
        except InputError:
            continue
        has, rejected = (matrix[places[rows]][:, columns].toarray() for matrix in (table.assigned, table.rejected))
        # Choose the first that applies: a spelling that the photo has, a rejection, or else the usual spelling.
        choice = np.column_stack([has, rejected.any(axis=1), np.ones(len(rows))]).argmax(axis=1)
        meant[rows] = np.array([*paths, None, usual], object)[choice]
        is_keyword[rows] = has.any(axis=1)
    under, valid = _faces_under(faces), np.flatnonzero(meant.astype(bool))
    # Prefer a name that is a keyword of the photo: a program may rename a face in only one form of regions.
    valid = valid[np.argsort(~is_keyword[valid], kind="stable")]
    kept = np.sort(valid[np.unique(np.where(under[valid] < 0, -1 - valid, under[valid]), return_index=True)[1]])
    return Confirmed(regions.photo[kept], under[kept], regions.boxes[kept], meant[kept])
