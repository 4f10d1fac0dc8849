"""The file operation that moves or renames a whole folder, with every file in it. See `operations.Kind`."""

import os
from collections.abc import Iterator, Sequence

from tagbrowser.catalog import folders
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.errors import MediaError
from tagbrowser.media import atomic, disk, names
from tagbrowser.media.files import IN_THE_CLOUD, is_placeholder
from tagbrowser.progress import Job
from tagbrowser.records import FileBatch, FileOperation, FilePlan, Problem, Transfer
from tagbrowser.saving import moving, targets


def plan(database: Database, operations: Sequence[FileOperation], is_replay: bool, job: Job) -> FilePlan:
    """Plan one rename within a drive, or else a copy of each file."""
    (move,) = operations
    old, new = move.before, move.after
    offline = disk.unreachable(database.query(folders.roots))
    if reason := targets.offline_reason(offline, old, new):
        return FilePlan(obstacles=[Problem(old, reason)])
    if not (database.query(folders.known, old) and disk.is_folder(old)):
        return FilePlan(skipped=[Problem(old, "It is no longer a folder of the library, so it was not moved.")])
    try:
        _check(old, new, str(database.path))
        if disk.mount_point(os.path.dirname(old)) == disk.mount_point(os.path.dirname(new)):
            return FilePlan([FileBatch([move], [Transfer("rename", old, new)])])
        with atomic.explained():
            copies = [Transfer("copy", path, new + path[len(old) :]) for path in _tree(old, job)]
    except MediaError as error:
        return FilePlan(obstacles=[Problem(old, str(error))])
    batch = FileBatch([move], copies, sum(disk.size(each.before) for each in copies if os.path.isfile(each.before)))
    moving.check_room([batch])
    return FilePlan([batch])


def _check(old: str, new: str, catalog: str) -> None:
    is_recased = names.folded(old) == names.folded(new) and disk.inode(old) == disk.inode(new)
    if disk.is_inside(os.path.realpath(os.path.dirname(new)), os.path.realpath(old)):
        raise MediaError("A folder cannot move into itself.")
    if os.path.lexists(new) and not is_recased:
        raise MediaError(f"{new} exists already. To join two folders, move the photos.")
    if disk.is_volume(old):
        raise MediaError("It is a drive or a link. Move the folders in it.")
    if disk.is_inside(os.path.realpath(catalog), os.path.realpath(old)):
        raise MediaError("The open catalogue is in it.")
    if not os.access(os.path.dirname(old), os.W_OK):
        raise MediaError("The folder that it is in is read-only.")


def _tree(folder: str, job: Job) -> Iterator[str]:
    """Yield a folder and all that is in it, each folder before its contents. Links are not followed."""
    job.check()
    yield folder
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if os.path.ismount(entry.path):
            raise MediaError(f"{entry.path} is another drive.")
        if entry.is_dir(follow_symlinks=False):
            yield from _tree(entry.path, job)
        elif is_placeholder(entry.stat(follow_symlinks=False)):
            raise MediaError(f"{entry.name}: {IN_THE_CLOUD}")
        else:
            yield entry.path


def record(connection: Connection, batch: FileBatch) -> None:
    folders.move_tree(connection, batch.items[0].before, batch.items[0].after, disk.inode)
