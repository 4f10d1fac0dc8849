"""Working through photos' files one by one, each read again just before it is written.

Each write is announced in the catalogue before a file is touched, so that after a kill `finish_interrupted` can
clean up, and tell our own half-recorded work from another program's edit.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from tagbrowser.catalog import readings, troubles, writes
from tagbrowser.catalog.arrivals import Arrivals
from tagbrowser.catalog.database import Connection, Database, next_revision
from tagbrowser.catalog.readings import Known, Seen
from tagbrowser.errors import FileChanged, MediaError
from tagbrowser.media import atomic, names, places, write
from tagbrowser.media.items import FolderItems, read_item
from tagbrowser.media.scan import FileGroup, regroup
from tagbrowser.media.write import Plan
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Problem, Reading, SaveReport

_PARTIAL = "Only some of its files were written. Save again."
_RETRIES = 3  # when another program writes a file between our reading it and our replacing it


@dataclass(frozen=True)
class Turn:
    """One photo of a run."""

    database: Database
    photo: int
    group: FileGroup
    arrivals: Arrivals


_Action = Callable[[Turn], Plan]  # returns what it wrote


def catch_up(database: Database, ids: Iterable[int], job: Job = UNWATCHED) -> None:
    """Read those of the photos that an upgrade has left without their fields. One out of reach is passed over."""
    with database.read() as connection:
        outdated = readings.outdated(connection, ids)
    for_each(database, outdated, _read_one, "Reading", job)


def _writer(database: Database) -> str:
    return os.path.realpath(database.path)


def finish_interrupted(database: Database) -> None:
    with database.read() as connection:
        interrupted = writes.unfinished(connection)
    for paths in interrupted.values():
        for path in paths:
            atomic.discard_leftover(path, _writer(database))
    for_each(database, list(interrupted), _settle, "Checking", UNWATCHED)


def _by_folder(database: Database, ids: Iterable[int]) -> dict[str, list[Known]]:
    found = defaultdict(list)
    with database.read() as connection:
        for known in readings.with_ids(connection, ids):
            found[known.folder].append(known)
    return found


def for_each(database: Database, ids: Sequence[int], action: _Action, stage: str, job: Job) -> SaveReport:
    done, written, embedded, problems, fallbacks = 0, 0, 0, [], list[Problem]()
    arrivals = Arrivals()
    for folder, held in _by_folder(database, ids).items():
        listed = FolderItems(folder)
        for known in held:
            job.report(stage, done, len(ids))
            failure = []
            try:
                plan = _retried(action, Turn(database, known.id, listed.group(known.files[0]), arrivals))
                written += bool(plan.writes)
                embedded += any(not file.source.is_sidecar for file in plan.writes)
                fallbacks += plan.fallbacks
            except MediaError as error:
                failure = [Problem(known.path, str(error))]
            with database.write() as connection:
                if action is not _read_one and readings.with_ids(connection, [known.id]):
                    troubles.record(connection, known.id, "save", failure)
            problems += failure
            done += 1
    if written:
        with database.write(durable=False) as connection:
            next_revision(connection)  # so that a window in another process counts the unsaved photos again
    return SaveReport(written, embedded, tuple(problems), tuple(fallbacks))


def _retried(action: _Action, turn: Turn) -> Plan:
    for _ in range(_RETRIES):
        with suppress(FileChanged):
            return action(turn)
    return action(turn)


@contextmanager
def refreshed(turn: Turn) -> Iterator[tuple[Connection, Reading]]:
    """A transaction that has merged in whatever the files hold now, so that no other program's edit is written over."""
    database, photo, group = turn.database, turn.photo, turn.group
    while True:
        with database.read() as connection:
            known = next(iter(readings.with_ids(connection, [photo])), None)
        if known is None:
            raise MediaError("The photo was removed from the catalogue.")
        group = regroup(group)
        if known.folder != group.folder:  # a scan has found it elsewhere since the run began
            raise MediaError("The file is no longer there.")
        reading = read_item(group, known.files[0])
        seen = Seen(reading, group.stamp, places.inode(reading.path))
        with database.write(durable=False) as connection:
            if not _is_still(connection, known, reading):
                raise MediaError("The picture has changed since it was last read. Refresh its folder, then save again.")
            if merged := readings.update(connection, known, seen, turn.arrivals):
                yield connection, merged
                return


def _is_still(connection: Connection, known: Known, reading: Reading) -> bool:
    """A new picture of the same moment is the photo, edited. Any other may be another photo that took its name."""
    if known.shows(reading):
        return True
    is_same_files = known.files == tuple(map(os.path.basename, reading.files)) and not known.missing
    is_unheard_of = not readings.with_fingerprint(connection, reading.fingerprints)
    return is_same_files and is_unheard_of and known.is_same_moment(reading)


def _read_one(turn: Turn) -> Plan:
    with refreshed(turn):
        return Plan(())


def _settle(turn: Turn) -> Plan:
    """Record how far a write got."""
    with refreshed(turn) as (connection, reading):
        reached = writes.end(connection, turn.photo, reading.sources)
        if any(reached) and not all(reached):
            troubles.record(connection, turn.photo, "partial", [Problem(reading.path, _PARTIAL)])
    return Plan(())


def commit(turn: Turn, plan: Plan) -> None:
    with turn.database.write() as connection:
        writes.begin(connection, turn.photo, {file.path: file.source for file in plan.writes})
        for file in plan.writes:
            if file.restore is not None:
                writes.keep_restore(connection, turn.photo, names.is_raw(file.path), file.restore)
    try:
        for path in plan.strays:
            atomic.set_aside(path)
        for file in plan.writes:
            write.commit(file, _writer(turn.database))
    finally:
        _settle(turn)
