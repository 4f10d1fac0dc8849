"""Writing keywords to files, and taking an embedded write back.

Each write is announced in the catalogue before a file is touched, so that after a kill `recover` can clear up
and tell our own half-recorded work from another program's edit.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from tagbrowser.catalog import locks, marks, readings, troubles, writes
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.readings import Known, Seen
from tagbrowser.errors import Busy, MediaError
from tagbrowser.media import places, write
from tagbrowser.media.read import read_group
from tagbrowser.media.scan import FileGroup, list_folder, regroup, stem_groups
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Problem, Reading, SaveReport
from tagbrowser.settings import SaveOptions

# Does one photo, and returns the files that it wrote.
_Action = Callable[[Database, int, FileGroup], Sequence[write.FileWrite]]


def save(database: Database, ids: Sequence[int], options: SaveOptions, job: Job) -> SaveReport:
    with locks.exclusive(database.path, "saving"):
        _clear_up(database)
        return _for_each(database, ids, partial(_save_one, options=options), "Saving", job)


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
    for folder, photos in _by_folder(database, ids).items():
        listing = list_folder(folder)
        groups = {name: group for group in stem_groups(listing) for name in group.images}
        absent = "The file is no longer there." if listing.readable else "Its folder is offline or cannot be read."
        for known in photos:
            job.report(stage, done, len(ids))
            failure = []
            try:
                if known.files[0] not in groups:
                    raise MediaError(absent)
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
    return SaveReport(written, embedded, tuple(problems))


def _refresh(database: Database, photo: int, group: FileGroup) -> Reading:
    """Merge in whatever the files hold now, so that no other program's edit is written over."""
    with database.read() as connection:
        known = next(iter(readings.with_ids(connection, [photo])), None)
    if known is None:
        raise MediaError("The photo was removed from the catalogue.")
    group = regroup(group)
    path = os.path.join(known.folder, known.files[0])
    reading = next((reading for reading in read_group(group) if path in reading.files), None)
    if reading is None:
        raise MediaError("The file is no longer there.")
    if reading.fingerprint not in ("", known.fingerprint):
        # Only a scan can tell an edited picture from another photo that has taken this name.
        raise MediaError("The picture has changed since it was last read. Refresh its folder, then save again.")
    with database.write() as connection:
        is_recorded = readings.update(connection, known, Seen(reading, group.stamp, places.inode(reading.path)))
    return reading if is_recorded else _refresh(database, photo, group)


def _settle(database: Database, photo: int, group: FileGroup) -> Sequence[write.FileWrite]:
    _refresh(database, photo, group)
    with database.write() as connection:
        writes.end(connection, photo)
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


def _save_one(database: Database, photo: int, group: FileGroup, options: SaveOptions) -> Sequence[write.FileWrite]:
    reading = _refresh(database, photo, group)
    with database.read() as connection:
        wanted = set(marks.held(marks.of_photos(connection, [photo])[photo]))
    if wanted == set(reading.keywords):
        return ()
    # The owner's order stays; what is new comes after it.
    keywords = [keyword for keyword in reading.keywords if keyword in wanted] + sorted(wanted - set(reading.keywords))
    files = write.plan(reading, keywords, options)
    _commit(database, photo, group, files, keywords)
    return files


def _revert_one(database: Database, photo: int, group: FileGroup) -> Sequence[write.FileWrite]:
    reading = _refresh(database, photo, group)
    with database.read() as connection:
        file = write.plan_revert(reading.path, writes.restores(connection, photo))
    _commit(database, photo, group, [file], None)
    with database.write() as connection:
        writes.drop_restores(connection, photo)
    return [file]
