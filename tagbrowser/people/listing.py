"""Listing faces as records, by photo or by group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tagbrowser.core.regions import Box
from tagbrowser.core.snapshot import IGNORED, UNGROUPED
from tagbrowser.people.recognition import Match, People
from tagbrowser.records import Face, FaceGroup

_LIKELY = 0.5


def faces_in(people: People, ids: Sequence[int]) -> list[Face]:
    """List faces in the order of `ids`, from left to right. A named region counts even if no face was found in it."""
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
        name, is_confirmed, guess = _naming(people, by_face[row]) if row in by_face else (None, False, None)
        number = group if group > UNGROUPED else None
        found.append(Face(id_, photo, Box._make(box), number, name, is_confirmed, guess, group == IGNORED))
    return found


def _naming(people: People, match: Match) -> tuple[str | None, bool, str | None]:
    """Return a face's name, whether the name is confirmed, and the guess for a face without a name."""
    if match.is_confirmed or (match.is_on_photo and people.is_person(match.keyword)):
        return match.keyword, match.is_confirmed, None
    return None, False, match.keyword if match.probability >= _LIKELY else None


def groups(people: People, ids: np.ndarray) -> list[FaceGroup]:
    """List unnamed groups, largest first, then people, then ignored faces. Each starts with its least typical face."""
    rows, members = people.faces.rows_of(ids), defaultdict(list)
    for row, face in zip(rows.tolist(), _records(people, rows, people.all_matches), strict=True):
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
