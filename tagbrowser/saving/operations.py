"""Carries out steps of the undo history that work on files, and undoes and redoes them.

Every file is announced in the catalogue before the first is touched. One transaction then records the step and
withdraws the announcement. Whatever is still announced after a failure or a kill is rolled back.
"""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from tagbrowser.catalog import folders, journal, locks, transfers, writes
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.transfers import Announced
from tagbrowser.errors import Busy, InputError, MediaError
from tagbrowser.media import disk, names
from tagbrowser.progress import Job
from tagbrowser.records import FileBatch, FileOperation, FilePlan, OperationKind, Problem, Step, Transfer
from tagbrowser.saving import folder_moves, moving, runs, transferring, trashing

OnFolderMoved = Callable[[Connection, str, str], None]  # gets the old and the new path, in the step's transaction


class Kind(NamedTuple):
    # Finds the items' files as they are now, and what stands in the way. Its flag is for an undo or a redo.
    plan: Callable[[Database, Sequence[FileOperation], bool, Job], FilePlan]
    record: Callable[[Connection, FileBatch], None]  # updates the catalogue


_KINDS: dict[OperationKind, Kind] = {
    "move": Kind(moving.plan, moving.record),
    "move_folder": Kind(folder_moves.plan, folder_moves.record),
    "trash": Kind(trashing.plan, trashing.record),
    "untrash": Kind(trashing.plan_return, trashing.record_return),
}


def plan(database: Database, operations: Sequence[FileOperation], job: Job, is_replay: bool = False) -> FilePlan:
    """Work out what operations of one kind would do. No file changes."""
    return _KINDS[operations[0].kind].plan(database, operations, is_replay, job) if operations else FilePlan()


def apply(database: Database, shown: FilePlan, on_moved: OnFolderMoved, job: Job) -> Step | None:
    """Carry out a plan, and never more than it lists, as a new step. What was left out is the step's `problems`.

    Raises InputError if all was left out. Cancelling rolls everything back.
    """
    with _working_on_files(database):
        done, announced = _perform(database, plan(database, shown.items, job), job)
        problems = (*shown.problems, *done.problems)
        if problems and not done.batches:
            raise _refusal("Nothing was changed.", problems)
        with database.write() as connection:
            if shown.opens:
                folders.ensure(connection, shown.opens)
                folders.add_root(connection, shown.opens, disk.inode(shown.opens))
            _record(connection, done, announced, on_moved)
            step = journal.apply(connection, shown.action, files=done.items)
    return step and replace(step, problems=(*problems, *_not_discarded(done)))


def replay(database: Database, undo: bool, on_moved: OnFolderMoved, job: Job) -> Step | None:
    """Undo the last step, or redo the next.

    An obstacle that the owner can remove, such as a name that is taken, raises InputError and changes nothing. Items
    that are no longer where the step left them are skipped and listed as `problems`, or they would block the history.
    """
    with database.write() as connection:
        step = journal.next_step(connection, undo)
        if step is None or not (operations := journal.file_operations(connection, step.id, undo)):
            return step and journal.replay(connection, step, undo)
    with _working_on_files(database):
        planned = plan(database, operations, job, is_replay=True)
        done, announced = (planned, []) if planned.obstacles else _perform(database, planned, job)
        if done.obstacles:
            raise _refusal(f"{step.label}: that cannot be {'undone' if undo else 'redone'} now.", done.obstacles)
        with database.write() as connection:
            if journal.next_step(connection, undo) != step:
                raise Busy("Another edit was made in the meantime, so nothing was changed. Look at History.")
            _record(connection, done, announced, on_moved)
            step = journal.replay(connection, step, undo)
    return replace(
        step, photos=max(step.photos - len(done.skipped), 0), problems=(*done.skipped, *_not_discarded(done))
    )


def recover(database: Database) -> None:
    """Clean up after a killed process. Work that a running process has announced is left to it."""
    if any((database.query(writes.unfinished), database.query(transfers.announced))):
        with suppress(Busy), saving(database):
            pass


@contextmanager
def saving(database: Database) -> Iterator[None]:
    """Hold the lock for changing the owner's files, and first clean up after a killed process."""
    with locks.exclusive(database.path, "saving"):
        if database.query(transfers.announced):
            with suppress(Busy), locks.exclusive(database.path, "scanning"):  # or else its holder sees to them
                _settle(database)
        runs.finish_interrupted(database)
        yield


@contextmanager
def scanning(database: Database) -> Iterator[None]:
    """Hold the lock for a scan, which must never see an item with only some of its files moved."""
    with locks.queued(database.path, "scanning"):
        _settle(database)
        yield


@contextmanager
def transferring_files(database: Database) -> Iterator[None]:
    """Hold the lock under which transfers are announced. Those that are not withdrawn by its end are rolled back."""
    with scanning(database):
        try:
            yield
        finally:
            _settle(database)


@contextmanager
def _working_on_files(database: Database) -> Iterator[None]:
    with locks.exclusive(database.path, "saving"), transferring_files(database):
        runs.finish_interrupted(database)
        yield


def _parked(batches: Sequence[FileBatch]) -> dict[str, str]:
    """Choose a temporary path for each file whose name another is to get, as when a series is numbered anew."""
    renames = [each for batch in batches for each in batch.transfers if each.kind == "rename"]
    wanted, token = {names.folded(each.after) for each in renames}, os.urandom(4).hex()
    # Not hidden, so that the files are in plain sight if the catalogue should be lost at that moment.
    return {
        each.before: os.path.join(
            os.path.dirname(each.before), f"renaming-{token}-{at}{os.path.splitext(each.before)[1]}"
        )
        for at, each in enumerate(renames)
        if names.folded(each.before) in wanted
    }


def _perform(database: Database, planned: FilePlan, job: Job) -> tuple[FilePlan, list[Announced]]:
    """Announce and transfer the files. Return the plan, with failed batches as obstacles, and what to withdraw."""
    parked = _parked(planned.batches)
    parking = [[Transfer("rename", *pair)] for pair in parked.items()]
    announced = database.change(transfers.announce, parking, transfers.PARKING) if parking else []
    try:
        for (each,) in parking:
            transferring.perform(each)
    except MediaError as error:
        raise _refusal("Nothing was changed.", [Problem(each.before, str(error))]) from error
    transferring.sync(each for (each,) in parking)
    main = [
        [replace(each, before=parked.get(each.before, each.before)) for each in b.transfers] for b in planned.batches
    ]
    done, failures, report = [], list[Problem](), _Reporter(planned, job)
    for batch, announcement in zip(planned.batches, database.change(transfers.announce, main), strict=True):
        report.next_batch()
        try:
            for transfer in announcement.transfers:
                transferring.perform(transfer, report.add_bytes)
        except MediaError as error:
            failures += [Problem(each.before, str(error)) for each in batch.items]
            if parked:  # the others may have taken this one's name
                raise _refusal("Nothing was changed.", failures) from error
        else:
            done.append(batch)
            announced.append(announcement)
    transferring.sync(each for batch in done for each in batch.transfers)
    return replace(planned, batches=done, obstacles=[*planned.obstacles, *failures]), announced


class _Reporter:
    """Reports progress in bytes if files are copied, and otherwise in photos."""

    def __init__(self, planned: FilePlan, job: Job) -> None:
        self._job, self._batches, self._bytes, self._count = job, -1, 0, len(planned.batches)
        self._size = sum(batch.size for batch in planned.batches if batch.transfers[0].kind == "copy")

    def next_batch(self) -> None:
        self._batches += 1
        self.add_bytes(0)

    def add_bytes(self, count: int) -> None:
        self._bytes += count
        progress = (self._bytes, self._size, "bytes") if self._size else (self._batches, self._count, "photos")
        self._job.report("Moving files", *progress)


def _record(connection: Connection, done: FilePlan, announced: Sequence[Announced], on_moved: OnFolderMoved) -> None:
    for batch in done.batches:
        _KINDS[batch.items[0].kind].record(connection, batch)
    for folder in (each for each in done.items if each.kind == "move_folder"):
        on_moved(connection, folder.before, folder.after)
    transfers.withdraw(connection, announced)
    transfers.announce(connection, filter(None, (transferring.discards(batch.transfers) for batch in done.batches)))


def _not_discarded(done: FilePlan) -> list[Problem]:
    left = (each for batch in done.batches for each in batch.transfers if each.kind == "copy")
    reason = "It was copied to the other drive, but is also still here: it has changed since, or cannot be removed."
    return [Problem(each.before, reason) for each in left if os.path.isfile(each.before)]


def _settle(database: Database) -> None:
    """Settle what is announced, the later stage first. A batch that fails or is offline stays for the next time."""
    for stage in (transfers.MAIN, transfers.PARKING):
        if not any(batch.stage == stage for batch in database.query(transfers.announced)):
            continue
        batches, done = [each for each in database.query(transfers.announced) if each.stage == stage], []
        offline = disk.unreachable(database.query(folders.roots))
        for batch in batches:
            first = batch.transfers[0]
            ends = (first.before, first.after)
            is_renamed = first.kind == "rename" and os.path.isdir(first.after)  # then an absent root is not unplugged
            if not is_renamed and any(disk.is_inside(path, root) for path in ends for root in offline):
                continue
            try:
                transferring.settle(batch.transfers)
                done.append(batch)
            except MediaError as error:
                logging.getLogger(__name__).warning("%s could not be put back. %s", first.before, error)
        transferring.sync(each for batch in done for each in batch.transfers)
        database.change(transfers.withdraw, done)


def _refusal(outcome: str, problems: Sequence[Problem]) -> InputError:
    more = f" {len(problems) - 1:,} more could not be done either." if len(problems) > 1 else ""
    return InputError(f"{outcome} {problems[0].path}: {problems[0].reason}{more}")
