"""Brings the catalogue into step with what was read from a photo's files."""

import json
import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tagbrowser.catalog import (
    baselines,
    faces,
    features,
    field_values,
    folders,
    keyword_merge,
    marks,
    photos,
    private_marks,
    stores,
    strays,
    troubles,
    value_merge,
    withholding,
    writes,
)
from tagbrowser.catalog.arrivals import Arrivals
from tagbrowser.catalog.baselines import Baseline
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_generation, next_revision
from tagbrowser.catalog.marks import State
from tagbrowser.core import precedence
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.records import Problem, Reading

_COLUMNS = f"folder, name, fingerprint, {photos.RECORDED}, {field_values.COLUMNS}"
_BLANKS = ", ".join("?" for _ in _COLUMNS.split(","))
_OF_THE_PICTURE = slice(2, 3 + len(photos.RECORDED.split()))


@dataclass(frozen=True)
class StoredPhoto:
    """Where a photo's files were, and in what state, when they were last read."""

    id: int
    folder: str
    files: tuple[str, ...]  # names
    fingerprint: str
    shot: float | None  # the camera's time, in seconds from 1970
    missing: bool
    stamp: str | None  # of the files' names, sizes and times. None forces a new reading.
    inode: str | None
    modified: int | None  # of its first file, in nanoseconds. None if it has not been read since format 6.
    is_rejected: bool
    gone: float | None  # if it is missing, when that was noticed
    has_heir: bool  # it is missing, and its work has followed a copy

    @property
    def path(self) -> str:
        return os.path.join(self.folder, self.files[0])

    def is_same_moment(self, reading: Reading) -> bool:
        """Return whether this photo and the reading both have the camera's time, and the same one."""
        return self.shot is not None and self.shot == reading.shot

    def shows(self, reading: Reading) -> bool:
        """Return whether the reading is of this picture in any orientation. An unreadable one is assumed to be."""
        return not reading.fingerprints or self.fingerprint in reading.fingerprints


@dataclass(frozen=True)
class StampedReading:
    """A reading, with the stamp (sizes and times) and the inode of the files that it was made from."""

    reading: Reading
    stamp: str
    inode: str | None

    @property
    def modified(self) -> int:
        return self.reading.sources[0].modified

    @property
    def is_complete(self) -> bool:
        """Tell whether all files were read. If not, the stamp is not kept: mending permissions may not change it."""
        return all(source.readable for source in self.reading.sources)


def _known(connection: Connection, condition: str, values: Sequence[object]) -> list[StoredPhoto]:
    rows = connection.execute(
        "SELECT photos.id, path, files, fingerprint, shot, missing > 0, readings.stamp, inode, modified,"
        f" {marks.IS_REJECTED}, iif(missing, coalesce(gone, 0), NULL), missing = 2 FROM photos"
        f" JOIN folders ON folders.id = folder JOIN readings ON photo = photos.id WHERE {condition} ORDER BY photos.id",
        values,
    )
    return [StoredPhoto(id_, os.fsdecode(path), tuple(json.loads(files)), *rest) for id_, path, files, *rest in rows]


def in_folder(connection: Connection, folder: str) -> list[StoredPhoto]:
    return _known(connection, "path = ?", (os.fsencode(folder),))


def present(connection: Connection) -> list[StoredPhoto]:
    return _known(connection, "NOT missing", ())


def with_fingerprint(connection: Connection, fingerprints: Collection[str]) -> list[StoredPhoto]:
    return _known(connection, f"fingerprint {IN_LIST}", (json.dumps(list(fingerprints)),))


def shot_at(connection: Connection, moment: float, name: str, inode: str | None) -> list[StoredPhoto]:
    """List the photos taken at this moment that have this file name or this inode."""
    return _known(connection, "shot = ? AND (name = ? OR inode = ?)", (moment, os.fsencode(name), inode))


def with_ids(connection: Connection, ids: Iterable[int]) -> list[StoredPhoto]:
    return _known(connection, f"photos.id {IN_LIST}", (as_list(ids),))


def _row(connection: Connection, reading: Reading, values: Values, photo: int | None = None) -> list[object]:
    """Return the values for `_COLUMNS`."""
    (folder, name), stored = os.path.split(reading.path), reading.stored
    size = (stored.height, stored.width) if precedence.orientation(values) > 4 else (stored.width, stored.height)
    place = (folders.ensure(connection, folder), os.fsencode(name), reading.fingerprint_at(values))
    described = field_values.as_row(values, field_values.known_place(connection, photo) if photo else (None, None))
    others = (stored.camera, stored.lens, stored.subsecond, stored.turn, stored.translations, stored.duration)
    return [*place, *size, *vars(stored.exposure).values(), *others, *described]


def insert(connection: Connection, seen: StampedReading) -> int:
    """Add a new photo, and return its id."""
    reading = precedence.without_strays(seen.reading, strays.find(connection, None, {}, seen.reading, has_arrived=True))
    sql = f"INSERT INTO photos (revision, {_COLUMNS}) VALUES (?, {_BLANKS})"
    photo = connection.execute(sql, (next_revision(connection), *_row(connection, reading, reading.values))).lastrowid
    assert photo is not None
    connection.execute("INSERT INTO readings (photo, files, sources) VALUES (?, '[]', '{}')", (photo,))
    connection.execute("INSERT INTO lives (photo, arrived, changed) SELECT ?, revision, 0 FROM counters", (photo,))
    features.copy_from_twin(connection, photo, reading.fingerprint)
    if "position" not in reading.values and any("position" in source.values for source in reading.sources):
        field_values.set_marks(connection, photo, {}, ["position"])  # it was cleared, and is not to be estimated
    nothing = keyword_merge.KeywordState({}, {}, frozenset())
    _store_keywords(connection, photo, nothing, keyword_merge.merge(nothing, {}, reading, lambda source: False, False))
    _store_reading(connection, photo, replace(seen, reading=reading), {}, repairs_times=False)
    marked = {branch for _, branch in private_marks.in_files(reading.sources)}
    private_marks.adopt(connection, photo, marked, is_new=True)
    if marked or withholding.rules(connection) != withholding.NO_RULES:
        withholding.review(connection, [photo])
    return photo


def update(connection: Connection, known: StoredPhoto, seen: StampedReading, arrivals: Arrivals) -> Reading | None:
    """Merge a new reading into a photo, and return the reading without the sidecars of other photos.

    Returns None, and changes nothing, if another reading was stored since `known` was fetched.
    """
    sql = f"SELECT stamp, sources, dropped, missing, {_COLUMNS} FROM photos JOIN readings ON photo = id WHERE id = ?"
    stamp, stored, dropped, is_missing, *old_row = connection.execute(sql, (known.id,)).fetchone() or [None] * 4
    if stored is None or stamp != known.stamp:
        return None
    baseline, old_path = baselines.loads(stored), known.path
    has_moved = old_path not in seen.reading.files
    foreign = strays.find(connection, known.id, baseline, seen.reading, has_moved or known.missing)
    reading = baselines.without_echoes(precedence.without_strays(seen.reading, foreign), baseline)
    if has_moved:
        strays.record(connection, known.id, old_path, baseline, reading)

    is_ours, has_new_pixels = writes.is_ours(connection, known.id), not known.shows(reading)
    # Where files are as an older version last saw them, only our reading of them can have changed.
    is_upgrade = known.stamp == seen.stamp.partition(" ")[0]
    fields = field_values.state(connection, known.id)
    merged = value_merge.merge(fields, baseline, reading, lambda source: is_upgrade or is_ours(source), has_new_pixels)
    if (merged.unsaved, merged.edited) != (fields.unsaved, fields.edited):
        field_values.set_marks(connection, known.id, merged.unsaved, merged.edited)
    row = _row(connection, reading, merged.values, known.id)
    if not reading.fingerprints and known.fingerprint:  # it is still the picture that it was
        row[_OF_THE_PICTURE] = old_row[_OF_THE_PICTURE]
    if has_new_pixels:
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
        folders.invalidate(connection, known.folder)  # its listing could return to just what it was at the last scan
        if seen.is_complete:
            troubles.record(connection, known.id, "decode", ())  # it may decode now
            troubles.record(connection, known.id, "save", ())
    states, on_disk = marks.of_photos(connection, [known.id])[known.id], marks.on_disk(connection, known.id)
    before = keyword_merge.KeywordState(states, on_disk, frozenset(json.loads(dropped)))
    after = keyword_merge.merge(before, baseline, reading, is_ours, has_new_pixels)
    changed = _store_keywords(connection, known.id, before, after)
    was_unread = any(each.stated is None and not each.is_stray for each in baseline.values())
    arrived = [] if is_upgrade else _differences(fields, merged.values, fields.edited if was_unread else FIELDS)
    arrivals.record(connection, known.id, os.path.basename(reading.path), changed, arrived)
    was_saved_here = bool(fields.edited) or any(state > State.FILE for state in states.values())
    repairs_times = (known.modified is None and was_saved_here) or troubles.has(connection, known.id, "shifting")
    _store_reading(connection, known.id, replace(seen, reading=reading), baseline, repairs_times)
    had = {(ending, branch) for ending, file in baseline.items() for branch in file.private}
    marked = {
        b for file, b in private_marks.in_files(reading.sources) if not ((file.ending, b) in had or is_ours(file))
    }
    private_marks.adopt(connection, known.id, marked, is_new=False)
    withholding.review(connection, [known.id])
    return reading


def _is_same_view(reading: Reading, old: str, new: str) -> bool:
    """Return whether two fingerprints are both of this picture, in the same orientation."""
    return old in reading.fingerprints and (reading.fingerprints.index(old) - reading.fingerprints.index(new)) % 8 == 0


def _differences(before: value_merge.FieldState, after: Values, among: Collection[str]) -> list[tuple[str, str, str]]:
    """List the changed fields for the history. Orientation is left out, since no undo could turn a picture back."""
    names = sorted(
        name
        for name in {*before.values, *after}
        if name in among and name != "orientation" and not FIELDS[name].is_derived
    )
    rows = ((name, before.values.get(name, ""), after.get(name, "")) for name in names)
    return [(name, old, new) for name, old, new in rows if old != new and (name, old, new) != ("rating", "", "0")]


def _store_keywords(
    connection: Connection, photo: int, before: keyword_merge.KeywordState, after: keyword_merge.KeywordState
) -> dict[str, tuple[State, State]]:
    """Store a merge, and return the keywords that the photo gained or lost, with their states before and after."""
    changed = sorted({keyword for keyword, _ in before.marks.items() ^ after.marks.items()})
    states = {word: (before.marks.get(word, State.NONE), after.marks.get(word, State.NONE)) for word in changed}
    marks.assign(connection, photo, {keyword: new for keyword, (_, new) in states.items()})
    if after.on_disk != before.on_disk:
        marks.set_on_disk(connection, photo, after.on_disk)
    if after.dropped != before.dropped:
        sql = "UPDATE readings SET dropped = ? WHERE photo = ?"
        connection.execute(sql, (json.dumps(sorted(after.dropped)), photo))
    return {keyword: (old, new) for keyword, (old, new) in states.items() if (old > 0) != (new > 0)}


def _store_reading(
    connection: Connection, photo: int, seen: StampedReading, baseline: Baseline, repairs_times: bool
) -> None:
    """Store the reading as the new baseline, and record what is wrong with its files.

    With `repairs_times`, any sidecar but Adobe's may have had its times from an older tagbrowser.
    """
    reading = seen.reading
    names = json.dumps([os.path.basename(path) for path in reading.files])
    held = baselines.dumps(baselines.after(reading, baseline))
    connection.execute(
        "UPDATE readings SET (stamp, inode, modified, shot, files, sources) = (?, ?, ?, coalesce(?, shot), ?, ?)"
        " WHERE photo = ?",
        (seen.stamp if seen.is_complete else None, seen.inode, seen.modified, reading.shot, names, held, photo),
    )
    connection.execute("UPDATE photos SET kind = ?1 WHERE id = ?2 AND kind != ?1", (reading.kind, photo))
    ours = (each for each in reading.sources if each.is_ours or (repairs_times and "Adobe" not in each.toolkit))
    hiding = [Problem(each.name, troubles.HIDING) for each in precedence.incomplete_sidecars(reading)]
    shifting = [Problem(each.name, troubles.SHIFTING) for each in ours if precedence.misread_times(each)]
    troubles.record(connection, photo, "read", reading.problems)
    troubles.record(connection, photo, "away", ())
    troubles.record(connection, photo, "hiding", hiding[:1])
    troubles.record(connection, photo, "shifting", shifting[:1])


def outdated(connection: Connection, ids: Iterable[int]) -> list[int]:
    """List those of the photos that have not been read since format 1, which lacked most fields."""
    sql = f"SELECT photo FROM readings WHERE photo {IN_LIST} AND stamp IS NULL AND NOT instr(sources, '\"stated\"')"
    return [photo for (photo,) in connection.execute(sql, (as_list(ids),))]


def mark_away(connection: Connection, known: StoredPhoto, problem: Problem) -> None:
    """Record that a photo's file exists, but is not on this disk now: it is in the cloud, or a broken link."""
    connection.execute("UPDATE readings SET stamp = NULL WHERE photo = ?", (known.id,))
    folders.invalidate(connection, known.folder)
    troubles.record(connection, known.id, "away", [problem])


def record_move(
    connection: Connection,
    photo: int,
    path: str,
    inode: str | None,
    renamed: Mapping[str, str],
    endings: Mapping[str, str],
) -> None:
    """Record that a photo's main file is now at `path`, with its files' new names and new `Source.ending`s."""
    (known,), (folder, name) = with_ids(connection, [photo]), os.path.split(path)
    ((_, baseline),) = baselines.of_photos(connection, [photo])
    held = baselines.dumps({endings.get(ending, ending): each for ending, each in baseline.items()})
    files = json.dumps([renamed.get(each, each) for each in known.files])
    sql = "UPDATE readings SET (files, sources, inode) = (?, ?, ?) WHERE photo = ?"
    connection.execute(sql, (files, held, inode, photo))
    sql = "UPDATE photos SET (folder, name, revision) = (?, ?, ?) WHERE id = ?"
    connection.execute(sql, (folders.ensure(connection, folder), os.fsencode(name), next_revision(connection), photo))
    # An analysis that ran meanwhile has not found the file.
    connection.execute("DELETE FROM troubles WHERE photo = ? AND stage IN ('away', 'decode')", (photo,))
    sql = "UPDATE troubles SET name = ? WHERE photo = ? AND name = ?"
    connection.executemany(sql, [(os.fsencode(new), photo, os.fsencode(old)) for old, new in renamed.items()])
    folders.invalidate(connection, known.folder)
    folders.invalidate(connection, folder)


def mark_missing(connection: Connection, gone: Iterable[StoredPhoto]) -> int:
    """Hide photos whose files are gone, and count them. Their records are kept, in case they turn up."""
    count = 0
    for known in gone:
        sql = "UPDATE photos SET missing = 1 WHERE id = ? AND missing = 0"
        count += connection.execute(sql, (known.id,)).rowcount
        connection.execute("UPDATE readings SET gone = ? WHERE photo = ?", (time.time(), known.id))
        folders.invalidate(connection, known.folder)  # it may come back just as it was
    if count:
        next_generation(connection)
    return count
