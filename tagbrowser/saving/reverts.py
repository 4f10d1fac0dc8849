"""Restores the original bytes of photos that were saved into."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from tagbrowser.catalog import writes
from tagbrowser.catalog.database import Database
from tagbrowser.errors import MediaError
from tagbrowser.media import items, names, write
from tagbrowser.media.write import FileWrite, Plan
from tagbrowser.progress import Job
from tagbrowser.records import SaveReport
from tagbrowser.saving import operations
from tagbrowser.saving.runs import PhotoTask, commit, for_each, refreshed


def revert(database: Database, ids: Sequence[int], job: Job) -> SaveReport:
    """Give photos the bytes that they had before we first wrote into them. Their keywords are then unsaved."""
    with operations.saving(database):
        written = database.query(writes.revertible)
        return for_each(database, [id_ for id_ in ids if id_ in written], _revert_one, "Reverting", job)


def _revert_one(task: PhotoTask) -> Plan:
    with refreshed(task) as (connection, reading):
        images = items.files_of(reading, *items.IMAGES)
        written = [file.path for file in images if names.extension(file.path) in names.EMBEDDABLE]
        own = {path: writes.restores(connection, task.photo, names.is_raw(path)) for path in written}
        earlier = {path: writes.restores_of_lost_twins(connection, task.photo, names.is_raw(path)) for path in written}
    files, failure = list[FileWrite](), None
    for path in written:
        try:
            files += filter(None, [_plan_revert(path, own[path], earlier[path])])
        except MediaError as error:
            failure = error  # the other half of a pair can still have its bytes back
    commit(task, Plan(files))
    with task.database.write() as connection:
        for file in files:
            writes.drop_restores(connection, task.photo, names.is_raw(file.path))
    if failure:
        raise failure
    return Plan(files)


def _plan_revert(path: str, own: Sequence[bytes], earlier: Iterable[Sequence[bytes]]) -> FileWrite | None:
    """Plan a file's revert from its `own` records, preceded by a missing twin's if the file is a copy of that.

    A copy of a file that was written into holds that write too. A record applies only to the bytes that its write made.
    """
    for records in earlier:
        with suppress(MediaError):
            planned = write.plan_revert(path, [*records, *own])
            if own or planned.changes_file:
                return planned
    return write.plan_revert(path, own) if own else None
