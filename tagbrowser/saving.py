"""Writing keywords to files, and taking an embedded write back.

Each write is announced in the catalogue before a file is touched, so that after a kill `recover` can clear up
and tell our own half-recorded work from another program's edit.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from tagbrowser.catalog import locks, marks, photos, readings, troubles, writes
from tagbrowser.catalog.database import Connection, Database, next_revision
from tagbrowser.catalog.readings import Known, Seen
from tagbrowser.errors import Busy, MediaError
from tagbrowser.media import places, write
from tagbrowser.media.read import read_group
from tagbrowser.media.scan import FileGroup, list_folder, regroup, stem_groups
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Problem, Reading, SaveReport, Scope
from tagbrowser.settings import SaveOptions

_PARTIAL = "Only some of its files were written. Save again."

# Does one photo, and returns the files that it wrote.
_Action = Callable[[Database, int, FileGroup], Sequence[write.FileWrite]]


def save(database: Database, scope: Scope, options: SaveOptions, again: bool, job: Job) -> SaveReport:
    """With `again`, keywords that are already in sidecars also go wherever else `options` would put them."""
    with locks.exclusive(database.path, "saving"):
        _clear_up(database)
        with database.read() as connection:
            ids = photos.ids(connection, replace(scope, view="unsaved"))
            if again:
                ids = list({*ids, *photos.with_sidecar_keywords(connection, photos.ids(connection, scope))})
        return _for_each(database, ids, partial(_save_one, options=options, again=again), "Saving", job)


def revert(database: Database, ids: Sequence[int], job: Job) -> SaveReport:
    """Give JPEGs the bytes that they had before we first wrote into them. Their keywords are then unsaved."""
    with locks.exclusive(database.path, "saving"):
        _clear_up(database)
        with database.read() as connection:
            written = writes.revertible(connection)
        return _for_each(database, [id_ for id_ in ids if id_ in written], _revert_one, "Reverting", job)


def recover(database: Database) -> None:
    with database.read() as connection:
        interrupted = writes.unfinished(connection)
    if interrupted:
        with suppress(Busy), locks.exclusive(database.path, "saving"):
            _clear_up(database)


def _clear_up(database: Database) -> None:
    with database.read() as connection:
        interrupted = writes.unfinished(connection)
    for paths in interrupted.values():
        for path in paths:
            write.discard_leftover(path)
    _for_each(database, list(interrupted), _settle, "Checking", UNWATCHED)


def _by_folder(database: Database, ids: Iterable[int]) -> dict[str, list[Known]]:
    found = defaultdict(list)
    with database.read() as connection:
        for known in readings.with_ids(connection, ids):
            found[known.folder].append(known)
    return found


def _for_each(database: Database, ids: Sequence[int], action: _Action, stage: str, job: Job) -> SaveReport:
    done, written, embedded, problems = 0, 0, 0, []
    for folder, held in _by_folder(database, ids).items():
        listing = list_folder(folder)
        groups = {name: group for group in stem_groups(listing) for name in group.images}
        absent = "The file is no longer there." if listing.readable else "Its folder is offline or cannot be read."
        reasons = {os.path.basename(problem.path): problem.reason for problem in listing.problems}
        for known in held:
            job.report(stage, done, len(ids))
            failure = []
            try:
                if known.files[0] not in groups:
                    raise MediaError(reasons.get(known.files[0], absent))
                files = action(database, known.id, groups[known.files[0]])
                written += bool(files)
                embedded += any(not file.is_sidecar for file in files)
            except MediaError as error:
                failure = [Problem(os.path.join(folder, known.files[0]), str(error))]
            with database.write() as connection:
                if readings.with_ids(connection, [known.id]):
                    troubles.record(connection, known.id, "save", failure)
            problems += failure
            done += 1
    if written:
        with database.write(durable=False) as connection:
            next_revision(connection)  # so that a window in another process counts the unsaved photos again
    return SaveReport(written, embedded, tuple(problems))


@contextmanager
def _refreshed(database: Database, photo: int, group: FileGroup) -> Iterator[tuple[Connection, Reading]]:
    """A transaction that has merged in whatever the files hold now, so that no other program's edit is written over."""
    while True:
        with database.read() as connection:
            known = next(iter(readings.with_ids(connection, [photo])), None)
        if known is None:
            raise MediaError("The photo was removed from the catalogue.")
        group = regroup(group)
        path = os.path.join(known.folder, known.files[0])
        reading = next((reading for reading in read_group(group) if path in reading.files), None)
        if reading is None:
            raise MediaError("The file is no longer there.")
        seen = Seen(reading, group.stamp, places.inode(reading.path), places.empty_sidecars(reading))
        with database.write(durable=False) as connection:
            if not _is_still(connection, known, reading):
                raise MediaError("The picture has changed since it was last read. Refresh its folder, then save again.")
            if readings.update(connection, known, seen):
                yield connection, reading
                return


def _is_still(connection: Connection, known: Known, reading: Reading) -> bool:
    """A new picture of the same moment is the photo, edited. Any other may be another photo that took its name."""
    if reading.fingerprint in ("", known.fingerprint):
        return True
    is_same_files = known.files == tuple(map(os.path.basename, reading.files)) and not known.missing
    is_unheard_of = not readings.with_fingerprint(connection, reading.fingerprint)
    return is_same_files and is_unheard_of and known.is_same_moment(reading)


def _settle(database: Database, photo: int, group: FileGroup) -> Sequence[write.FileWrite]:
    """Record how far a write got."""
    with _refreshed(database, photo, group) as (connection, reading):
        reached = writes.end(connection, photo, reading.sources)
        if any(reached) and not all(reached):
            troubles.record(connection, photo, "partial", [Problem(reading.path, _PARTIAL)])
    return ()


def _commit(
    database: Database, photo: int, group: FileGroup, files: Sequence[write.FileWrite], keywords: Sequence[str] | None
) -> None:
    with database.write() as connection:
        writes.begin(connection, photo, keywords, [file.path for file in files])
        for file in files:
            if file.restore is not None:
                writes.keep_restore(connection, photo, file.restore)
    try:
        for file in files:
            write.commit(file)
    finally:
        _settle(database, photo, group)


def _save_one(
    database: Database, photo: int, group: FileGroup, options: SaveOptions, again: bool
) -> Sequence[write.FileWrite]:
    with _refreshed(database, photo, group) as (connection, reading):
        wanted, is_partial = marks.settled(connection, photo), troubles.has(connection, photo, "partial")
    if wanted == set(reading.keywords) and not (again or is_partial):
        return ()
    # The owner's order stays; what is new comes after it.
    keywords = [keyword for keyword in reading.keywords if keyword in wanted] + sorted(wanted - set(reading.keywords))
    files = write.plan(reading, keywords, options)
    _commit(database, photo, group, files, keywords)
    if is_partial:
        with database.write() as connection:
            troubles.record(connection, photo, "partial", ())
    return files


def _revert_one(database: Database, photo: int, group: FileGroup) -> Sequence[write.FileWrite]:
    with _refreshed(database, photo, group) as (connection, reading):
        restores = writes.restores(connection, photo)
    file = write.plan_revert(reading.path, restores)
    _commit(database, photo, group, [file], None)
    with database.write() as connection:
        writes.drop_restores(connection, photo)
    return [file]
