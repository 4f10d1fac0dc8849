"""Bringing the catalogue into step with what was read from a photo's files."""

import json
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from tagbrowser.catalog import (
    collections,
    copies,
    faces,
    features,
    field_values,
    folders,
    journal,
    keyword_merge,
    marks,
    memory,
    photos,
    strays,
    troubles,
    value_merge,
    writes,
)
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_generation, next_revision
from tagbrowser.catalog.marks import State
from tagbrowser.catalog.memory import Memory
from tagbrowser.core import precedence
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.records import Problem, Reading

_COLUMNS = f"folder, name, fingerprint, {photos.RECORDED}, {field_values.COLUMNS}"
_BLANKS = ", ".join("?" for _ in _COLUMNS.split(","))
_OF_THE_PICTURE = slice(2, 3 + len(photos.RECORDED.split()))
_HANDED_OVER = 2  # of `missing`: a copy has its decisions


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
    def is_complete(self) -> bool:
        """An unreadable file is tried again, since mending its permissions leaves its stamp alone."""
        return all(source.readable for source in self.reading.sources)


def _known(connection: Connection, condition: str, values: Sequence[object]) -> list[Known]:
    rows = connection.execute(
        "SELECT photos.id, path, files, fingerprint, shot, missing, readings.stamp, inode FROM photos"
        f" JOIN folders ON folders.id = folder JOIN readings ON photo = photos.id WHERE {condition} ORDER BY photos.id",
        values,
    )
    return [
        Known(id_, os.fsdecode(path), tuple(json.loads(files)), fingerprint, shot, bool(missing), stamp, inode)
        for id_, path, files, fingerprint, shot, missing, stamp, inode in rows
    ]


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
    features.copy_from_twin(connection, photo, reading.fingerprint)
    _merge_keywords(connection, photo, replace(seen, reading=reading), {}, keyword_merge.Standing({}, {}, frozenset()))
    return photo


def update(connection: Connection, known: Known, seen: Seen) -> Reading | None:
    """Returns the reading as it counts. None, with nothing changed, if a newer one was recorded since `known`."""
    sql = f"SELECT stamp, sources, dropped, missing, {_COLUMNS} FROM photos JOIN readings ON photo = id WHERE id = ?"
    stamp, stored, dropped, is_missing, *old_row = connection.execute(sql, (known.id,)).fetchone() or [None] * 4
    if stored is None or stamp != known.stamp:
        return None
    remembered, old_path = memory.loads(stored), os.path.join(known.folder, known.files[0])
    has_moved = old_path not in seen.reading.files
    foreign = strays.among(connection, known.id, remembered, seen.reading, has_moved or known.missing)
    reading = precedence.disowning(seen.reading, foreign)
    if has_moved:
        strays.leave(connection, known.id, old_path, remembered, reading)

    row = _row(connection, reading, _merge_values(connection, known, reading, remembered), known.id)
    if not reading.fingerprints and known.fingerprint:  # it is still the picture that it was
        row[_OF_THE_PICTURE] = old_row[_OF_THE_PICTURE]
    if is_missing:
        next_generation(connection)
    if is_missing or row != old_row:
        sql = f"UPDATE photos SET (missing, revision, {_COLUMNS}) = (0, ?, {_BLANKS}) WHERE id = ?"
        connection.execute(sql, (next_revision(connection), *row, known.id))
    if row[2] != known.fingerprint and not _is_same_view(reading, known.fingerprint, str(row[2])):
        features.forget(connection, known.id)
        faces.doubt(connection, known.id)
        copies.doubt(connection, known.id)
        features.copy_from_twin(connection, known.id, str(row[2]))
    if seen.stamp != known.stamp or os.path.dirname(reading.path) != known.folder:
        folders.read_again(connection, known.folder)  # its listing could return to just what it was at the last scan
        if seen.is_complete:
            troubles.record(connection, known.id, "decode", ())  # it may decode now
            troubles.record(connection, known.id, "save", ())
    states, on_disk = marks.of_photos(connection, [known.id])[known.id], marks.on_disk(connection, known.id)
    before = keyword_merge.Standing(states, on_disk, frozenset(json.loads(dropped)))
    _merge_keywords(connection, known.id, replace(seen, reading=reading), remembered, before)
    return reading


def _is_same_view(reading: Reading, old: str, new: str) -> bool:
    """Whether two fingerprints are of this picture, the same way up."""
    return old in reading.fingerprints and (reading.fingerprints.index(old) - reading.fingerprints.index(new)) % 8 == 0


def _merge_values(connection: Connection, known: Known, reading: Reading, remembered: Memory) -> Values:
    before = field_values.standing(connection, known.id)
    is_ours = writes.is_ours(connection, known.id)
    after = value_merge.merge(before, remembered, reading, is_ours, is_redrawn=not known.shows(reading))
    edited = before.unsaved.keys() & field_values.edited(connection, known.id) if before.unsaved else ()
    pairs = ((name, before.values.get(name, ""), after.values.get(name, "")) for name in sorted(edited))
    if replaced := [(known.id, *pair) for pair in pairs if not precedence.is_same(*pair)]:
        # The owner's unsaved value is one undo away.
        label = f"Take the {FIELDS[replaced[0][1]].label} that another program gave {known.files[0]}"
        journal.apply(connection, folders.storable(label), values=replaced)
    if replaced or after.unsaved != before.unsaved:
        field_values.set_unsaved(connection, known.id, after.unsaved)
    return after.values


def _merge_keywords(
    connection: Connection, photo: int, seen: Seen, remembered: Memory, before: keyword_merge.Standing
) -> None:
    """And remember the reading."""
    reading = seen.reading
    after = keyword_merge.merge(before, remembered, reading, writes.is_ours(connection, photo))
    changed = sorted({keyword for keyword, _ in before.marks.items() ^ after.marks.items()})
    marks.assign(connection, photo, {keyword: after.marks.get(keyword, State.NONE) for keyword in changed})
    if after.on_disk != before.on_disk:
        marks.set_on_disk(connection, photo, after.on_disk)
    names = json.dumps([os.path.basename(path) for path in reading.files])
    held, dropped = memory.dumps(memory.after(reading, remembered)), json.dumps(sorted(after.dropped))
    connection.execute(
        "UPDATE readings SET (stamp, inode, shot, files, sources, dropped) = (?, ?, coalesce(?, shot), ?, ?, ?)"
        " WHERE photo = ?",
        (seen.stamp if seen.is_complete else None, seen.inode, reading.shot, names, held, dropped, photo),
    )
    troubles.record(connection, photo, "read", reading.problems)
    troubles.record(connection, photo, "away", ())
    troubles.record(
        connection, photo, "hiding", [Problem(s.name, troubles.HIDING) for s in precedence.hiding(reading)[:1]]
    )


def last_read(connection: Connection, ids: Iterable[int]) -> dict[int, Memory]:
    rows = connection.execute(f"SELECT photo, sources FROM readings WHERE photo {IN_LIST}", (as_list(ids),))
    return {photo: memory.loads(stored) for photo, stored in rows}


def giving_out(connection: Connection, ids: Iterable[int], words: Collection[str]) -> list[int]:
    """Those of the photos whose files have any of these words in a field that travels with exported pictures."""
    return [
        photo
        for photo, files in last_read(connection, ids).items()
        if any(w in words for file in files.values() for name in keyword_merge.FLAT for w in file.lists.get(name, ()))
    ]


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
    if count:
        next_generation(connection)
    return count


def inherit(connection: Connection, heir: int, other: int) -> bool:
    """What the owner decided about `other` holds for `heir` too, where they have decided nothing. True if any did."""
    own = marks.decisions(connection, heir)
    taken_over = {keyword: state for keyword, state in marks.decisions(connection, other).items() if keyword not in own}
    marks.assign(connection, heir, taken_over)
    values, own_fields = field_values.of_photos(connection, [heir, other]), field_values.edited(connection, heir)
    fields = field_values.edited(connection, other) - own_fields
    field_values.set_values(connection, [(heir, name, values[other].get(name, "")) for name in sorted(fields)])
    return collections.inherit(connection, heir, other) or bool(taken_over or fields)


def hand_to_copy(connection: Connection, known: Known) -> bool:
    """A photo that was copied and then deleted has moved. Its record stays, in case it is the copy that was spare."""
    twins = with_fingerprint(connection, [known.fingerprint]) if known.fingerprint else []
    there = [twin for twin in twins if twin.id != known.id and not twin.missing]
    if there:
        heir = max(there, key=lambda twin: (twin.files[0] == known.files[0], twin.id))
        if inherit(connection, heir.id, known.id):
            journal.share(connection, known.id, heir.id)
        connection.execute("UPDATE photos SET missing = ? WHERE id = ?", (_HANDED_OVER, known.id))
    return bool(there)


def absorb(connection: Connection, keep: int, other: int) -> None:
    """Two rows turn out to be one photo."""
    if inherit(connection, keep, other):
        journal.share(connection, other, keep)
    connection.execute("UPDATE restores SET photo = ? WHERE photo = ?", (keep, other))
    connection.execute("DELETE FROM photos WHERE id = ?", (other,))
    next_generation(connection)
