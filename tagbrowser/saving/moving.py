"""The file operation that moves items to another folder or drive, or gives them other names. See `operations.Kind`."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from tagbrowser.catalog import folders, readings
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.core import formatting
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media import copies, disk, items, names
from tagbrowser.media.items import FolderItems, ItemFile
from tagbrowser.progress import Job
from tagbrowser.records import FileBatch, FileOperation, FilePlan, Problem, Transfer
from tagbrowser.saving import targets

_Files = Mapping[FileOperation, Sequence[ItemFile]]


def to_folder(connection: Connection, ids: Iterable[int], folder: str, below: str | None) -> list[FileOperation]:
    """List the operations that move photos into a folder. Those below `below` keep their subfolders."""
    found = readings.with_ids(connection, ids)
    if below and disk.is_inside(folder, below) and folder != below:
        found = [each for each in found if not disk.is_inside(each.folder, folder)]  # they are there already

    def rest(known: StoredPhoto) -> str:
        return os.path.relpath(known.path, below) if below and disk.is_inside(known.folder, below) else known.files[0]

    return [FileOperation("move", each.id, each.path, os.path.join(folder, rest(each))) for each in found]


def plan(database: Database, operations: Sequence[FileOperation], is_replay: bool, job: Job) -> FilePlan:
    """Find each item's files, and check that they can move."""
    with database.read() as connection:
        photos = {known.id: known for known in readings.with_ids(connection, (each.photo for each in operations))}
        roots, wanted = folders.roots(connection), set(map(_target, operations))
        # A new step may open a folder that is in no root.
        wanted = {each for each in wanted if is_replay or any(disk.is_inside(each, root) for root in roots)}
        outside = {each for each in wanted if not targets.is_in_library(connection, each)}
    offline, listings = disk.unreachable(roots), cache(FolderItems)
    files, obstacles, skipped = {}, {}, []
    for at, move in enumerate(operations):
        job.report("Reading", at, len(operations))
        known, target = photos.get(move.photo), _target(move)
        if known is None or known.missing or known.path not in (move.before, move.after):
            skipped.append(Problem(move.before, "It is no longer there, so it was not moved."))
        elif known.path == move.after:
            continue
        elif target in outside:
            skipped.append(Problem(move.before, f"{target} is not part of the library, so it was not moved."))
        elif reason := targets.offline_reason(offline, known.folder, target):
            obstacles[move] = reason
        else:
            try:
                own = _movable(current_files(known, listings(known.folder)), target != known.folder)
                renamed = items.renamed(own, os.path.basename(move.after), dict(move.renamed))
                files[replace(move, renamed=tuple(pair for pair in renamed.items() if pair[0] != pair[1]))] = own
            except MediaError as error:
                obstacles[move] = str(error)
    batches, refused = _batches(files, is_replay, is_chained=True)
    if refused:  # a name that one of those was to give up is not free after all
        batches, more = _batches({move: files[move] for move in files if move not in refused}, is_replay, False)
        obstacles |= refused | more
    problems = [Problem(move.before, reason) for move, reason in obstacles.items()]
    check_room(batches)
    return FilePlan(batches, problems, skipped)


def _batches(files: _Files, is_replay: bool, is_chained: bool) -> tuple[list[FileBatch], dict[FileOperation, str]]:
    """Sort the items into batches and obstacles. With `is_chained`, an item may take a name that another gives up."""
    drive = cache(disk.mount_point)

    def transfer(move: FileOperation, file: ItemFile) -> Transfer:
        is_near = drive(os.path.dirname(move.before)) == drive(_target(move))
        name = dict(move.renamed).get(file.source.name, file.source.name)
        return Transfer("rename" if is_near else "copy", file.path, os.path.join(_target(move), name))

    transfers = {move: [transfer(move, file) for file in own] for move, own in files.items()}
    leaving = {each.before for own in transfers.values() for each in own if is_chained and each.kind == "rename"}
    batches, obstacles = [], dict(targets.clashes(transfers, is_replay, leaving))
    for tied, left_behind in _tied_by_shared_files({move: files[move] for move in files if move not in obstacles}):
        each_once = list(dict.fromkeys(each for move in tied for each in transfers[move] if each.before != each.after))
        if left_behind:
            reason = f"It shares a sidecar or JSON file with {os.path.basename(left_behind)}. Move them together."
            obstacles |= dict.fromkeys(tied, reason)
        elif len({each.before for each in each_once}) < len(each_once):
            obstacles |= dict.fromkeys(tied, "It shares a JSON file with another photo, which new names would part.")
        else:
            size = sum(disk.size(each.before) for each in each_once if each.kind == "copy")
            batches.append(FileBatch(tied, each_once, size))
    return batches, obstacles


def check_room(batches: Sequence[FileBatch]) -> None:
    """Raise InputError if a drive has no room for what is to be copied to it."""
    needed, drive = Counter[str](), cache(disk.mount_point)
    for batch in (each for each in batches if each.size):
        needed[drive(os.path.dirname(batch.transfers[0].after))] += batch.size
    for place, size in needed.items():
        if size > (free := copies.free_space(place)):
            sizes = f"{formatting.file_size(size)}, and the drive {place} has {formatting.file_size(free)} free"
            raise InputError(f"Nothing was changed. That needs {sizes}.")


def record(connection: Connection, batch: FileBatch) -> None:
    for move in batch.items:
        old, new = os.path.basename(move.before), os.path.basename(move.after)
        pairs = (pair for pair in move.renamed if names.extension(pair[0]) != names.TAKEOUT)
        endings = {names.ending(was, old).lower(): names.ending(now, new).lower() for was, now in pairs}
        readings.record_move(connection, move.photo, move.after, disk.inode(move.after), dict(move.renamed), endings)


def _target(move: FileOperation) -> str:
    return os.path.dirname(move.after)


def current_files(known: StoredPhoto, listed: FolderItems) -> list[ItemFile]:
    """List a photo's files. Raises MediaError if they are not the ones that the catalogue knows."""
    reading = items.read_item(listed.group(known.files[0]), known.files[0])
    if not known.shows(reading) or known.files != tuple(map(os.path.basename, reading.files)):
        raise MediaError("Its files have changed since they were last read. Refresh its folder.")
    return items.files_of(reading)


def _movable(files: list[ItemFile], leaves_folder: bool) -> list[ItemFile]:
    if leaves_folder and any(os.path.islink(each.path) and not os.path.isabs(os.readlink(each.path)) for each in files):
        raise MediaError("One of its files is a link, which would lead nowhere from another folder.")
    if not os.access(os.path.dirname(files[0].path), os.W_OK):
        raise MediaError("Its folder is read-only.")
    return files


def _tied_by_shared_files(files: _Files) -> Iterator[tuple[list[FileOperation], str | None]]:
    """Group the items that share a file. With each group comes an image that shares one but is not to move, if any."""
    by_path = {file.path: move for move in files for file in files[move] if file.role in items.IMAGES}
    ties: dict[str, frozenset[str]] = {}
    for own in files.values():
        paths = {path for file in own for path in ([file.path] if file.role in items.IMAGES else file.shared_with)}
        tied = frozenset(paths).union(*(ties.get(path, ()) for path in paths))
        ties |= dict.fromkeys(tied, tied)
    for tied in dict.fromkeys(ties.values()):
        moves = dict.fromkeys(by_path[path] for path in sorted(tied) if path in by_path)
        yield list(moves), min((path for path in tied if path not in by_path), default=None)
