"""Faces as records: those of some photos, and all of them by group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tagbrowser.core.regions import Box
from tagbrowser.core.snapshot import IGNORED, UNGROUPED
from tagbrowser.people.recognition import Match, People
from tagbrowser.records import Face, FaceGroup

_LIKELY = 0.5


def faces_in(people: People, ids: Sequence[int]) -> list[Face]:
    """In the order of `ids`, and from left to right. A named region is a face even where the model found none."""
    found = _records(people, people.faces.rows_of(ids), people.matches(ids))
    found += [
        Face(None, photo, Box._make(box), name=keyword, is_confirmed=True)
        for photo, face, box, keyword in people.confirmed.among(ids)
        if face < 0
    ]
    place = {photo: at for at, photo in enumerate(ids)}
    return sorted(found, key=lambda face: (place[face.photo], face.box))


def _records(people: People, rows: np.ndarray, matches: Mapping[int, list[Match]]) -> list[Face]:
    table, found = people.faces, []
    by_face = {match.face: match for some in matches.values() for match in reversed(some)}
    columns = (rows, table.ids[rows], table.photo[rows], table.group[rows], table.boxes[rows])
    for row, id_, photo, group, box in zip(*(column.tolist() for column in columns), strict=True):
        name, is_confirmed, guess = _reading(people, by_face[row]) if row in by_face else (None, False, None)
        number = group if group > UNGROUPED else None
        found.append(Face(id_, photo, Box._make(box), number, name, is_confirmed, guess, group == IGNORED))
    return found


def _reading(people: People, match: Match) -> tuple[str | None, bool, str | None]:
    """A face's name, whether that is confirmed, and its guess."""
    if match.is_confirmed or (match.is_on_photo and people.is_person(match.keyword)):
        return match.keyword, match.is_confirmed, None
    return None, False, match.keyword if match.probability >= _LIKELY else None


def groups(people: People, ids: np.ndarray) -> list[FaceGroup]:
    """The unnamed groups, largest first; then each person; then the ignored. Each starts with its oddest face."""
    rows, members = people.faces.rows_of(ids), defaultdict(list)
    for row, face in zip(rows.tolist(), _records(people, rows, people.everywhere), strict=True):
        if key := face.name or (IGNORED if face.is_ignored else face.group):
            members[key].append((row, face))
    found = []
    for key, pairs in members.items():
        if len(pairs) > 2:
            vectors = people.faces.vectors[[row for row, _ in pairs]]
            pairs = [pairs[at] for at in np.argsort(vectors @ vectors.sum(axis=0), kind="stable").tolist()]
        faces = tuple(face for _, face in pairs)
        guesses = [face.guess for face in faces]
        guess = max(dict.fromkeys(guesses), key=guesses.count)
        found.append(FaceGroup(faces, key if isinstance(key, str) else None, guess, key == IGNORED))
    return sorted(found, key=lambda group: (group.is_ignored, (group.name or "").casefold(), -len(group.faces)))
