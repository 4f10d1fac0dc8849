"""Runs a save or a revert over photos one by one, reading each again just before it is written.

Each write is announced in the catalogue before a file is touched. After a kill, `finish_interrupted` can therefore
clean up, and tell tagbrowser's own half-recorded work from another program's edit.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from tagbrowser.catalog import journal, readings, troubles, writes
from tagbrowser.catalog.arrivals import Arrivals
from tagbrowser.catalog.database import Connection, Database, next_revision
from tagbrowser.catalog.readings import StampedReading, StoredPhoto
from tagbrowser.core.files import sync_folders
from tagbrowser.errors import FileChanged, MediaError
from tagbrowser.media import atomic, disk, names, write
from tagbrowser.media.items import FolderItems, read_item
from tagbrowser.media.scan import FileGroup, regroup
from tagbrowser.media.write import Plan
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Problem, Reading, SaveReport, Step

_PARTIAL = "Only some of its files were written. Save again."
_RETRIES = 3  # when another program writes a file between our reading it and our replacing it


@dataclass(frozen=True)
class PhotoTask:
    """What the work on one photo of a run needs."""

    database: Database
    photo: int
    group: FileGroup
    arrivals: Arrivals


_Work = Callable[[PhotoTask], Plan]  # returns what it wrote
_Then = Callable[[Connection], None] | None


def read_outdated(database: Database, ids: Iterable[int], job: Job = UNWATCHED) -> None:
    """Read those of the photos that an upgrade has left without their fields. Unreachable ones are skipped."""
    read_again(database, database.query(readings.outdated, ids), job)


def read_again(database: Database, ids: Sequence[int], job: Job = UNWATCHED) -> None:
    """Merge in what the photos' files hold now. Unreachable ones are skipped."""
    for_each(database, ids, _read_one, "Reading", job)


def read_turned(database: Database, step: Step | None, job: Job = UNWATCHED) -> Step | None:
    """Read the photos that a step, or its undo, has turned, which gives their new sizes. Return the step."""
    if step and step.action.kind in ("turn", "import_catalog"):
        read_again(database, database.query(journal.with_changed_field, step.id, "orientation"), job)
    return step


def _writer(database: Database) -> str:
    """Return the name that tells this catalogue's temporary files from another's."""
    return os.path.realpath(database.path)


def finish_interrupted(database: Database) -> None:
    """Delete the temporary files of a killed save, and record how far each of its writes got."""
    interrupted = database.query(writes.unfinished)
    for paths in interrupted.values():
        for path in paths:
            atomic.discard_leftover(path, _writer(database))
    # The kill may have come between a rename and its flush. A write must not count as made while it can be lost.
    sync_folders(os.path.dirname(os.path.realpath(path)) for paths in interrupted.values() for path in paths)
    for_each(database, list(interrupted), _record_outcome, "Checking", UNWATCHED)


def for_each(database: Database, ids: Sequence[int], work: _Work, stage: str, job: Job) -> SaveReport:
    """Run `work` on each photo. A failure is recorded and reported, and does not end the run."""
    done, written, embedded, problems, fallbacks = 0, 0, 0, [], list[Problem]()
    arrivals, by_folder = Arrivals(), defaultdict(list)
    failed_before = set() if work is _read_one else database.query(troubles.photos_with, "save")
    for known in database.query(readings.with_ids, ids):
        by_folder[known.folder].append(known)
    for folder, held in by_folder.items():
        listed = FolderItems(folder)
        for known in held:
            job.report(stage, done, len(ids))
            failure = []
            try:
                plan = _retried(work, PhotoTask(database, known.id, listed.group(known.files[0]), arrivals))
                written += bool(plan.writes)
                embedded += any(not file.source.is_sidecar for file in plan.writes)
                fallbacks += plan.fallbacks
            except MediaError as error:
                failure = [Problem(known.path, str(error))]
            if work is not _read_one and (failure or known.id in failed_before):
                with database.write() as connection:
                    if readings.with_ids(connection, [known.id]):
                        troubles.record(connection, known.id, "save", failure)
            problems += failure
            done += 1
    if written:
        with database.write() as connection:  # durable, which makes the last photo's quick transactions so too
            next_revision(connection)  # so that a window in another process counts the unsaved photos again
    return SaveReport(written, embedded, tuple(problems), tuple(fallbacks))


def _retried(work: _Work, task: PhotoTask) -> Plan:
    for _ in range(_RETRIES):
        with suppress(FileChanged):
            return work(task)
    return work(task)


@contextmanager
def refreshed(task: PhotoTask) -> Iterator[tuple[Connection, Reading]]:
    """Merge in what the files hold now, and yield that transaction, so that no other program's edit is overwritten."""
    database, photo, group = task.database, task.photo, task.group
    while True:
        known = next(iter(database.query(readings.with_ids, [photo])), None)
        if known is None:
            raise MediaError("The photo was removed from the catalogue.")
        group = regroup(group)
        if known.folder != group.folder:  # a scan has found it elsewhere since the run began
            raise MediaError("The file is no longer there.")
        reading = read_item(group, known.files[0])
        seen = StampedReading(reading, group.stamp, disk.inode(reading.path))
        with database.write(durable=False) as connection:
            if not _is_same_photo(connection, known, reading):
                raise MediaError("The picture has changed since it was last read. Refresh its folder, then save again.")
            if merged := readings.update(connection, known, seen, task.arrivals):
                yield connection, merged
                return


def _is_same_photo(connection: Connection, known: StoredPhoto, reading: Reading) -> bool:
    """Return whether a reading is still the photo. A new picture counts as an edit only if it has the same time."""
    if known.shows(reading):
        return True
    is_same_files = known.files == tuple(map(os.path.basename, reading.files)) and not known.missing
    is_new_picture = not readings.with_fingerprint(connection, reading.fingerprints)
    return is_same_files and is_new_picture and known.is_same_moment(reading)


def _read_one(task: PhotoTask) -> Plan:
    with refreshed(task):
        return Plan(())


def _record_outcome(task: PhotoTask, then: _Then = None) -> Plan:
    """Read the files again, and record which of the announced writes reached them."""
    with refreshed(task) as (connection, reading):
        reached = writes.end(connection, task.photo, reading.sources)
        if any(reached) and not all(reached):
            troubles.record(connection, task.photo, "partial", [Problem(reading.path, _PARTIAL)])
        if then:
            then(connection)
    return Plan(())


def commit(task: PhotoTask, plan: Plan, then: _Then = None) -> None:
    """Announce a plan's writes, carry them out, and record the outcome. If all succeed, `then` is recorded with it."""
    with task.database.write() as connection:
        writes.begin(connection, task.photo, {file.path: file.source for file in plan.writes})
        for file in plan.writes:
            if file.restore is not None:
                writes.keep_restore(connection, task.photo, names.is_raw(file.path), file.restore)
    try:
        for path in plan.strays:
            atomic.set_aside(path)
        for file in plan.writes:
            write.commit(file, _writer(task.database))
    except BaseException:
        _record_outcome(task)
        raise
    _record_outcome(task, then)
