"""Carries out steps of the undo history that work on files, and undoes and redoes them.

Every file is announced in the catalogue before the first is touched. One transaction then records the step and
withdraws the announcement. Whatever is still announced after a failure or a kill is rolled back.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Protocol

from tagbrowser.catalog import folders, journal, locks, transfers, writes
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.core.files import sync_folder
from tagbrowser.errors import Busy, InputError, MediaError
from tagbrowser.media import disk
from tagbrowser.progress import Job
from tagbrowser.records import Action, FileOperation, FilePlan, OperationKind, Problem, Step
from tagbrowser.saving import moving, runs


class Kind(Protocol):
    """The functions that the module for a kind of operation has."""

    def plan(self, database: Database, operations: Sequence[FileOperation], is_replay: bool, job: Job) -> FilePlan:
        """Find the items' files as they are now, and what stands in the way. Change nothing."""

    def perform(self, transfer: FileOperation) -> None:
        """Transfer one file, or raise MediaError."""

    def roll_back(self, batch: Sequence[FileOperation]) -> None:
        """Take back the transfers that were performed, going by what is on the disk."""

    def record(self, connection: Connection, operation: FileOperation) -> None:
        """Update the catalogue for one item."""


_KINDS: dict[OperationKind, Kind] = {"move": moving}


def apply(database: Database, action: Action, operations: Sequence[FileOperation], job: Job) -> Step | None:
    """Carry out operations of one kind as a new step, which lists the items that were left out as `problems`.

    Raises InputError if all were left out. Cancelling rolls everything back.
    """
    with _working_on_files(database):
        plan = _perform(database, _plan(database, operations, False, job), job)
        problems = (*plan.skipped, *plan.obstacles)
        if problems and not plan.batches:
            raise _refusal("Nothing was changed.", problems)
        with database.write() as connection:
            step = journal.apply(connection, action, files=_record(connection, plan))
    return step and replace(step, problems=problems)


def replay(database: Database, undo: bool, job: Job) -> Step | None:
    """Undo the last step, or redo the next.

    An obstacle that the owner can remove, such as a name that is taken, raises InputError and changes nothing. Items
    that are no longer where the step left them are skipped and listed as `problems`, or they would block the history.
    """
    with database.write() as connection:
        step = journal.next_step(connection, undo)
        if step is None or not (operations := journal.file_operations(connection, step.id, undo)):
            return step and journal.replay(connection, step, undo)
    with _working_on_files(database):
        plan = _plan(database, operations, True, job)
        plan = plan if plan.obstacles else _perform(database, plan, job)
        if plan.obstacles:
            raise _refusal(f"{step.label}: that cannot be {'undone' if undo else 'redone'} now.", plan.obstacles)
        with database.write() as connection:
            if journal.next_step(connection, undo) != step:
                raise Busy("Another edit was made in the meantime, so nothing was changed. Look at History.")
            _record(connection, plan)
            step = journal.replay(connection, step, undo)
    return replace(step, photos=step.photos - len(plan.skipped), problems=tuple(plan.skipped))


def recover(database: Database) -> None:
    """Clean up after a killed process. Work that a running process has announced is left to it."""
    if any((database.query(writes.unfinished), database.query(transfers.announced))):
        with suppress(Busy), saving(database):
            pass


@contextmanager
def saving(database: Database) -> Iterator[None]:
    """Hold the lock for changing the owner's files, and first clean up after a killed process."""
    with locks.exclusive(database.path, "saving"):
        _roll_back(database)
        runs.finish_interrupted(database)
        yield


@contextmanager
def scanning(database: Database) -> Iterator[None]:
    """Hold the lock for a scan, which must never see an item with only some of its files moved."""
    with locks.queued(database.path, "scanning"):
        _roll_back(database)
        yield


@contextmanager
def _working_on_files(database: Database) -> Iterator[None]:
    with locks.exclusive(database.path, "indexing"), locks.exclusive(database.path, "scanning"), saving(database):
        try:
            yield
        finally:
            _roll_back(database)


def _plan(database: Database, operations: Sequence[FileOperation], is_replay: bool, job: Job) -> FilePlan:
    return _KINDS[operations[0].kind].plan(database, operations, is_replay, job) if operations else FilePlan()


def _perform(database: Database, plan: FilePlan, job: Job) -> FilePlan:
    """Announce and transfer the files. In the plan that is returned, each batch that failed has become an obstacle."""
    database.change(transfers.announce, [batch.transfers for batch in plan.batches])
    done, failures = [], []
    for at, batch in enumerate(plan.batches):
        job.report("Moving files", at, len(plan.batches))
        try:
            for transfer in batch.transfers:
                _KINDS[transfer.kind].perform(transfer)
            done.append(batch)
        except MediaError as error:
            failures += [Problem(each.before, str(error)) for each in batch.items]
    _sync([each for batch in done for each in batch.transfers])
    return FilePlan(done, [*plan.obstacles, *failures], plan.skipped)


def _record(connection: Connection, plan: FilePlan) -> list[FileOperation]:
    operations = [each for batch in plan.batches for each in batch.items]
    for operation in operations:
        _KINDS[operation.kind].record(connection, operation)
    transfers.withdraw(connection, (batch.transfers for batch in plan.batches))
    return operations


def _roll_back(database: Database) -> None:
    """Roll back what is announced. A batch that fails, or whose drive is unplugged, stays for the next time."""
    if not database.query(transfers.announced):
        return
    with database.write() as connection:  # also keeps a scan and a save from doing this at once
        offline, done = disk.unreachable(folders.roots(connection)), []
        for batch in transfers.announced(connection):
            if any(disk.is_inside(path, root) for path in (batch[0].before, batch[0].after) for root in offline):
                continue
            try:
                _KINDS[batch[0].kind].roll_back(batch)
                done.append(batch)
            except MediaError as error:
                logging.getLogger(__name__).warning("%s could not be put back. %s", batch[0].before, error)
        _sync([each for batch in done for each in batch])
        transfers.withdraw(connection, done)


def _sync(done: Sequence[FileOperation]) -> None:
    for folder in {os.path.dirname(path) for each in done for path in (each.before, each.after)}:
        sync_folder(folder)


def _refusal(outcome: str, problems: Sequence[Problem]) -> InputError:
    more = f" {len(problems) - 1:,} more could not be done either." if len(problems) > 1 else ""
    return InputError(f"{outcome} {problems[0].path}: {problems[0].reason}{more}")
