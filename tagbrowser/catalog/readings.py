"""Bringing the catalogue into step with what was read from a photo's files."""

import json
import os
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from tagbrowser.catalog import (
    faces,
    features,
    field_values,
    folders,
    keyword_merge,
    marks,
    memory,
    photos,
    stores,
    strays,
    troubles,
    value_merge,
    withholding,
    writes,
)
from tagbrowser.catalog.arrivals import Arrivals
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_generation, next_revision
from tagbrowser.catalog.marks import State
from tagbrowser.catalog.memory import Memory
from tagbrowser.core import precedence
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.records import Problem, Reading

_COLUMNS = f"folder, name, fingerprint, {photos.RECORDED}, {field_values.COLUMNS}"
_BLANKS = ", ".join("?" for _ in _COLUMNS.split(","))
_OF_THE_PICTURE = slice(2, 3 + len(photos.RECORDED.split()))


@dataclass(frozen=True)
class Known:
    """Where a photo was, and how its files stood, when they were last read."""

    id: int
    folder: str
    files: tuple[str, ...]  # names
    fingerprint: str
    shot: float | None
    missing: bool
    stamp: str | None  # None: read them again
    inode: str | None
    modified: int | None  # of its first file, in nanoseconds. None if it has not been read since format 6.
    is_rejected: bool
    gone: float | None  # if it is missing, when that was noticed
    has_heir: bool  # it is missing, and its work has followed a copy

    @property
    def path(self) -> str:
        return os.path.join(self.folder, self.files[0])

    def is_same_moment(self, reading: Reading) -> bool:
        """Whether the camera left its time in both, and it is the same."""
        return self.shot is not None and self.shot == reading.shot

    def shows(self, reading: Reading) -> bool:
        """The same picture, whichever way up; or one that cannot be read just now."""
        return not reading.fingerprints or self.fingerprint in reading.fingerprints


@dataclass(frozen=True)
class Seen:
    """A reading, with the state of the files that it was made from."""

    reading: Reading
    stamp: str
    inode: str | None

    @property
    def modified(self) -> int:
        return self.reading.sources[0].modified

    @property
    def is_complete(self) -> bool:
        """An unreadable file is tried again, since mending its permissions leaves its stamp alone."""
        return all(source.readable for source in self.reading.sources)


def _known(connection: Connection, condition: str, values: Sequence[object]) -> list[Known]:
    rows = connection.execute(
        "SELECT photos.id, path, files, fingerprint, shot, missing, readings.stamp, inode, modified,"
        f" {marks.IS_REJECTED}, iif(missing, coalesce(gone, 0), NULL), missing > 1 FROM photos"
        f" JOIN folders ON folders.id = folder JOIN readings ON photo = photos.id WHERE {condition} ORDER BY photos.id",
        values,
    )
    return [_as_known(*row) for row in rows]


def _as_known(
    id_: int, path: bytes, files: str, fingerprint: str, shot: float | None, missing: int, *rest: Any
) -> Known:
    return Known(id_, os.fsdecode(path), tuple(json.loads(files)), fingerprint, shot, bool(missing), *rest)


def in_folder(connection: Connection, folder: str) -> list[Known]:
    return _known(connection, "path = ?", (os.fsencode(folder),))


def with_fingerprint(connection: Connection, fingerprints: Collection[str]) -> list[Known]:
    return _known(connection, f"fingerprint {IN_LIST}", (json.dumps(list(fingerprints)),))


def shot_at(connection: Connection, moment: float, name: str, inode: str | None) -> list[Known]:
    """With this name, or the very same file."""
    return _known(connection, "shot = ? AND (name = ? OR inode = ?)", (moment, os.fsencode(name), inode))


def with_ids(connection: Connection, ids: Iterable[int]) -> list[Known]:
    return _known(connection, f"photos.id {IN_LIST}", (as_list(ids),))


def _row(connection: Connection, reading: Reading, values: Values, photo: int | None = None) -> list[object]:
    (folder, name), stored = os.path.split(reading.path), reading.stored
    size = (stored.height, stored.width) if precedence.orientation(values) > 4 else (stored.width, stored.height)
    place = (folders.ensure(connection, folder), os.fsencode(name), reading.fingerprint_at(values))
    described = field_values.as_row(values, field_values.known_place(connection, photo) if photo else (None, None))
    others = (stored.camera, stored.lens, stored.subsecond, stored.turn, stored.translations)
    return [*place, *size, *astuple(stored.exposure), *others, *described]


def insert(connection: Connection, seen: Seen) -> int:
    reading = precedence.disowning(seen.reading, strays.among(connection, None, {}, seen.reading, has_arrived=True))
    sql = f"INSERT INTO photos (revision, {_COLUMNS}) VALUES (?, {_BLANKS})"
    photo = connection.execute(sql, (next_revision(connection), *_row(connection, reading, reading.values))).lastrowid
    assert photo is not None
    connection.execute("INSERT INTO readings (photo, files, sources) VALUES (?, '[]', '{}')", (photo,))
    connection.execute("INSERT INTO lives (photo, arrived, changed) SELECT ?, revision, 0 FROM counters", (photo,))
    features.copy_from_twin(connection, photo, reading.fingerprint)
    if "position" not in reading.values and any("position" in source.values for source in reading.sources):
        field_values.set_marks(connection, photo, {}, ["position"])  # it was cleared, and is not to be estimated
    nothing = keyword_merge.Standing({}, {}, frozenset())
    _store_keywords(connection, photo, nothing, keyword_merge.merge(nothing, {}, reading, lambda source: False, False))
    _remember(connection, photo, replace(seen, reading=reading), {}, is_mending=False)
    if withholding.rules(connection) != withholding.NO_RULES:
        withholding.review(connection, [photo])
    return photo


def update(connection: Connection, known: Known, seen: Seen, arrivals: Arrivals) -> Reading | None:
    """Returns the reading as it counts. None, with nothing changed, if a newer one was recorded since `known`."""
    sql = f"SELECT stamp, sources, dropped, missing, {_COLUMNS} FROM photos JOIN readings ON photo = id WHERE id = ?"
    stamp, stored, dropped, is_missing, *old_row = connection.execute(sql, (known.id,)).fetchone() or [None] * 4
    if stored is None or stamp != known.stamp:
        return None
    remembered, old_path = memory.loads(stored), known.path
    has_moved = old_path not in seen.reading.files
    foreign = strays.among(connection, known.id, remembered, seen.reading, has_moved or known.missing)
    reading = memory.without_echoes(precedence.disowning(seen.reading, foreign), remembered)
    if has_moved:
        strays.leave(connection, known.id, old_path, remembered, reading)

    is_ours, is_redrawn = writes.is_ours(connection, known.id), not known.shows(reading)
    # Where files are as an older version last saw them, only our reading of them can have changed.
    is_upgrade = known.stamp == seen.stamp.partition(" ")[0]
    fields = field_values.standing(connection, known.id)
    merged = value_merge.merge(fields, remembered, reading, lambda source: is_upgrade or is_ours(source), is_redrawn)
    if (merged.unsaved, merged.edited) != (fields.unsaved, fields.edited):
        field_values.set_marks(connection, known.id, merged.unsaved, merged.edited)
    row = _row(connection, reading, merged.values, known.id)
    if not reading.fingerprints and known.fingerprint:  # it is still the picture that it was
        row[_OF_THE_PICTURE] = old_row[_OF_THE_PICTURE]
    if not known.shows(reading):
        faces.remember_names(connection, known.id, json.loads(str(row[-1])))
    if is_missing:
        next_generation(connection)
    if is_missing or row != old_row:
        sql = f"UPDATE photos SET (missing, revision, {_COLUMNS}) = (0, ?, {_BLANKS}) WHERE id = ?"
        connection.execute(sql, (next_revision(connection), *row, known.id))
    if row[2] != known.fingerprint and not _is_same_view(reading, known.fingerprint, str(row[2])):
        stores.invalidate(connection, known.id)
        features.copy_from_twin(connection, known.id, str(row[2]))
    if seen.stamp != known.stamp or os.path.dirname(reading.path) != known.folder:
        folders.read_again(connection, known.folder)  # its listing could return to just what it was at the last scan
        if seen.is_complete:
            troubles.record(connection, known.id, "decode", ())  # it may decode now
            troubles.record(connection, known.id, "save", ())
    states, on_disk = marks.of_photos(connection, [known.id])[known.id], marks.on_disk(connection, known.id)
    before = keyword_merge.Standing(states, on_disk, frozenset(json.loads(dropped)))
    after = keyword_merge.merge(before, remembered, reading, is_ours, is_redrawn)
    changed = _store_keywords(connection, known.id, before, after)
    was_unread = any(each.stated is None and not each.is_stray for each in remembered.values())
    arrived = [] if is_upgrade else _differences(fields, merged.values, fields.edited if was_unread else FIELDS)
    arrivals.record(connection, known.id, os.path.basename(reading.path), changed, arrived)
    was_saved_here = bool(fields.edited) or any(state > State.FILE for state in states.values())
    is_mending = (known.modified is None and was_saved_here) or troubles.has(connection, known.id, "shifting")
    _remember(connection, known.id, replace(seen, reading=reading), remembered, is_mending)
    withholding.review(connection, [known.id])
    return reading


def _is_same_view(reading: Reading, old: str, new: str) -> bool:
    """Whether two fingerprints are of this picture, the same way up."""
    return old in reading.fingerprints and (reading.fingerprints.index(old) - reading.fingerprints.index(new)) % 8 == 0


def _differences(before: value_merge.Standing, after: Values, among: Collection[str]) -> list[tuple[str, str, str]]:
    """A turn is a change to the picture, which no undo could take back."""
    names = sorted(name for name in {*before.values, *after} if name in among and name != "orientation")
    rows = ((name, before.values.get(name, ""), after.get(name, "")) for name in names)
    return [(name, old, new) for name, old, new in rows if old != new and (name, old, new) != ("rating", "", "0")]


def _store_keywords(
    connection: Connection, photo: int, before: keyword_merge.Standing, after: keyword_merge.Standing
) -> dict[str, tuple[State, State]]:
    """Returns the keywords that the photo gained or lost, with their states before and after."""
    changed = sorted({keyword for keyword, _ in before.marks.items() ^ after.marks.items()})
    states = {word: (before.marks.get(word, State.NONE), after.marks.get(word, State.NONE)) for word in changed}
    marks.assign(connection, photo, {keyword: new for keyword, (_, new) in states.items()})
    if after.on_disk != before.on_disk:
        marks.set_on_disk(connection, photo, after.on_disk)
    if after.dropped != before.dropped:
        connection.execute(
            "UPDATE readings SET dropped = ? WHERE photo = ?", (json.dumps(sorted(after.dropped)), photo)
        )
    return {keyword: (old, new) for keyword, (old, new) in states.items() if (old > 0) != (new > 0)}


def _remember(connection: Connection, photo: int, seen: Seen, remembered: Memory, is_mending: bool) -> None:
    """Keep the reading, and what is wrong with its files.

    With `is_mending`, any sidecar but Adobe's may have had its times from an older tagbrowser.
    """
    reading = seen.reading
    names = json.dumps([os.path.basename(path) for path in reading.files])
    held = memory.dumps(memory.after(reading, remembered))
    connection.execute(
        "UPDATE readings SET (stamp, inode, modified, shot, files, sources) = (?, ?, ?, coalesce(?, shot), ?, ?)"
        " WHERE photo = ?",
        (seen.stamp if seen.is_complete else None, seen.inode, seen.modified, reading.shot, names, held, photo),
    )
    connection.execute("UPDATE photos SET kind = ?1 WHERE id = ?2 AND kind != ?1", (reading.kind, photo))
    ours = (each for each in reading.sources if each.is_ours or (is_mending and "Adobe" not in each.toolkit))
    found: dict[troubles.Stage, Sequence[Problem]] = {
        "read": reading.problems,
        "away": (),
        "hiding": [Problem(each.name, troubles.HIDING) for each in precedence.hiding(reading)[:1]],
        "shifting": [Problem(each.name, troubles.SHIFTING) for each in ours if precedence.shifting(each)][:1],
    }
    for stage, problems in found.items():
        troubles.record(connection, photo, stage, problems)


def last_read(connection: Connection, ids: Iterable[int]) -> dict[int, Memory]:
    rows = connection.execute(f"SELECT photo, sources FROM readings WHERE photo {IN_LIST}", (as_list(ids),))
    return {photo: memory.loads(stored) for photo, stored in rows}


def outdated(connection: Connection, ids: Iterable[int]) -> list[int]:
    """Those of the photos that have not been read since the catalogue's format began to hold their other fields."""
    sql = f"SELECT photo FROM readings WHERE photo {IN_LIST} AND stamp IS NULL AND NOT instr(sources, '\"stated\"')"
    return [photo for (photo,) in connection.execute(sql, (as_list(ids),))]


def mark_away(connection: Connection, known: Known, problem: Problem) -> None:
    """The file exists, but is not on this disk just now."""
    connection.execute("UPDATE readings SET stamp = NULL WHERE photo = ?", (known.id,))
    folders.read_again(connection, known.folder)
    troubles.record(connection, known.id, "away", [problem])


def mark_missing(connection: Connection, gone: Iterable[Known]) -> int:
    """Hide photos whose files are gone. All that is known of them is kept, for when they turn up."""
    count = 0
    for known in gone:
        sql = "UPDATE photos SET missing = 1 WHERE id = ? AND missing = 0"
        count += connection.execute(sql, (known.id,)).rowcount
        connection.execute("UPDATE readings SET gone = ? WHERE photo = ?", (time.time(), known.id))
        folders.read_again(connection, known.folder)  # it may come back just as it was
    if count:
        next_generation(connection)
    return count
