"""Bringing the catalogue into step with what was read from a photo's files."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tagbrowser import keywords
from tagbrowser.catalog import features, folders, marks, photos, strays, troubles, writes
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_generation, next_revision
from tagbrowser.catalog.marks import State
from tagbrowser.catalog.merge import merge
from tagbrowser.records import Problem, Reading, Source

_COLUMNS = f"folder, name, fingerprint, {photos.FACT_COLUMNS}"
_BLANKS = ", ".join("?" for _ in _COLUMNS.split(","))


@dataclass(frozen=True)
class Known:
    """Where a photo was, and how its files stood, when they were last read."""

    id: int
    folder: str
    files: tuple[str, ...]  # names
    fingerprint: str
    taken: float | None
    missing: bool
    stamp: str | None  # None: read them again
    inode: str | None

    def is_same_moment(self, reading: Reading) -> bool:
        """Whether both have a capture time, and it is the same."""
        return self.taken is not None and self.taken == photos.to_seconds(reading.facts.taken)


@dataclass(frozen=True)
class Seen:
    """A reading, with the state of the files that it was made from."""

    reading: Reading
    stamp: str
    inode: str | None
    empty_files: frozenset[str]  # sidecars of no bytes, as a crash leaves them

    @property
    def is_complete(self) -> bool:
        """An unreadable file is tried again, since mending its permissions leaves its stamp alone."""
        return all(source.readable for source in self.reading.sources)


def _known(connection: Connection, condition: str, values: Sequence[object]) -> list[Known]:
    rows = connection.execute(
        "SELECT photos.id, path, files, fingerprint, taken, missing, readings.stamp, inode FROM photos"
        f" JOIN folders ON folders.id = folder JOIN readings ON photo = photos.id WHERE {condition} ORDER BY photos.id",
        values,
    )
    return [
        Known(id_, os.fsdecode(path), tuple(json.loads(files)), fingerprint, taken, bool(missing), stamp, inode)
        for id_, path, files, fingerprint, taken, missing, stamp, inode in rows
    ]


def in_folder(connection: Connection, folder: str) -> list[Known]:
    return _known(connection, "path = ?", (os.fsencode(folder),))


def with_fingerprint(connection: Connection, fingerprint: str) -> list[Known]:
    return _known(connection, "fingerprint = ?", (fingerprint,))


def with_ids(connection: Connection, ids: Iterable[int]) -> list[Known]:
    return _known(connection, f"photos.id {IN_LIST}", (as_list(ids),))


def _row(connection: Connection, reading: Reading) -> tuple[object, ...]:
    folder, name = os.path.split(reading.path)
    facts = reading.facts
    return (
        *(folders.ensure(connection, folder), os.fsencode(name), reading.fingerprint),
        *(facts.width, facts.height, photos.to_seconds(facts.taken)),
        *(facts.exposure.iso, facts.exposure.time, facts.exposure.f_number, facts.exposure.focal_length),
        *(facts.latitude, facts.longitude, facts.camera, facts.lens, facts.rating, facts.title, facts.caption),
    )


def insert(connection: Connection, seen: Seen) -> int:
    sql = f"INSERT INTO photos (revision, {_COLUMNS}) VALUES (?, {_BLANKS})"
    photo = connection.execute(sql, (next_revision(connection), *_row(connection, seen.reading))).lastrowid
    assert photo is not None
    connection.execute("INSERT INTO readings (photo, files, sources) VALUES (?, '[]', '{}')", (photo,))
    features.copy_from_twin(connection, photo, seen.reading.fingerprint)
    _merge_files(connection, photo, seen, None)
    return photo


def update(connection: Connection, known: Known, seen: Seen) -> bool:
    """False, with nothing changed, if someone recorded a newer reading after `known` was fetched."""
    found = connection.execute(
        f"SELECT stamp, missing, {_COLUMNS} FROM photos JOIN readings ON photo = id WHERE id = ?", (known.id,)
    ).fetchone()
    if found is None or found[0] != known.stamp:
        return False
    row = list(_row(connection, seen.reading))
    # A file that cannot be opened just now is still the picture that it was.
    if not seen.reading.fingerprint and known.fingerprint:
        row[2:] = found[4:]
    if found[1]:
        next_generation(connection)
    if found[1] or tuple(row) != found[2:]:
        sql = f"UPDATE photos SET (missing, revision, {_COLUMNS}) = (0, ?, {_BLANKS}) WHERE id = ?"
        connection.execute(sql, (next_revision(connection), *row, known.id))
    if row[2] != known.fingerprint:
        features.forget(connection, known.id)
        features.copy_from_twin(connection, known.id, seen.reading.fingerprint)
    if seen.stamp != known.stamp or os.path.dirname(seen.reading.path) != known.folder:
        folders.read_again(connection, known.folder)  # its listing could return to just what it was at the last scan
        if seen.is_complete:
            troubles.record(connection, known.id, "decode", ())  # it may decode now
            troubles.record(connection, known.id, "save", ())
    _merge_files(connection, known.id, seen, known)
    return True


def _merge_files(connection: Connection, photo: int, seen: Seen, known: Known | None) -> None:
    reading, is_ours = seen.reading, writes.is_ours(connection, photo)
    remembered = json.loads(connection.execute("SELECT sources FROM readings WHERE photo = ?", (photo,)).fetchone()[0])
    is_redrawn, foreign = known is not None and reading.fingerprint != known.fingerprint, set()
    if known and (old_path := os.path.join(known.folder, known.files[0])) not in reading.files:
        foreign = strays.meet(connection, photo, reading)
        strays.leave(connection, old_path, remembered, reading)

    def no_news(source: Source) -> bool:
        # Many image editors drop all metadata, which is not the owner removing keywords.
        is_stripped = source.name in seen.empty_files if source.is_sidecar else is_redrawn
        return is_ours(source) or source.name in foreign or (source.keywords is None and is_stripped)

    was_on_disk = marks.on_disk(connection, photo)
    merged = merge(remembered, was_on_disk, reading, no_news)
    if merged.added or merged.removed:
        had = set(marks.held(marks.of_photos(connection, [photo])[photo]))
        has = set(keywords.collapse((had | merged.added) - merged.removed))
        states = dict.fromkeys(sorted(has - had), State.FILE) | dict.fromkeys(had - has, State.NONE)
        marks.assign(connection, photo, states)
    if merged.on_disk != was_on_disk:
        marks.set_on_disk(connection, photo, sorted(merged.on_disk))
    names = [os.path.basename(path) for path in reading.files]
    connection.execute(
        "UPDATE readings SET stamp = ?, inode = ?, files = ?, sources = ? WHERE photo = ?",
        (seen.stamp if seen.is_complete else None, seen.inode, json.dumps(names), json.dumps(merged.remembered), photo),
    )
    troubles.record(connection, photo, "read", reading.problems)
    troubles.record(connection, photo, "away", ())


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
    marks.settled(connection, heir)
    return bool(taken_over)


def absorb(connection: Connection, keep: int, other: int) -> None:
    """Two rows turn out to be one photo."""
    if inherit(connection, keep, other):
        sql = "UPDATE OR IGNORE step_marks SET photo = ? WHERE step IN (SELECT id FROM steps) AND photo = ?"
        connection.execute(sql, (keep, other))
    connection.execute("UPDATE restores SET photo = ? WHERE photo = ?", (keep, other))
    connection.execute("DELETE FROM photos WHERE id = ?", (other,))
    next_generation(connection)
