"""The file operation that moves items to another folder on the same drive. See `operations.Kind`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import PurePath

from tagbrowser.catalog import folders, readings
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media import atomic, disk, items, names, scan
from tagbrowser.media.items import FolderItems, ItemFile
from tagbrowser.progress import Job
from tagbrowser.records import FileBatch, FileOperation, FilePlan, Problem

_Files = Mapping[FileOperation, Sequence[ItemFile]]


def to_folder(connection: Connection, ids: Iterable[int], folder: str) -> list[FileOperation]:
    """List the operations that move these photos into a folder of the library."""
    if not _is_in_library(connection, folder):
        raise InputError(f"{folder} is not part of the library. Choose a folder inside one that you have opened.")
    found = readings.with_ids(connection, ids)
    return [FileOperation("move", each.id, each.path, os.path.join(folder, each.files[0])) for each in found]


def plan(database: Database, operations: Sequence[FileOperation], is_replay: bool, job: Job) -> FilePlan:
    """Find each item's files, and check that they can move. `is_replay` is for an undo or a redo."""
    with database.read() as connection:
        photos = {known.id: known for known in readings.with_ids(connection, (each.photo for each in operations))}
        outside = {each for each in set(map(_target, operations)) if not _is_in_library(connection, each)}
        offline = disk.unreachable(folders.roots(connection))
    listings, drive = cache(FolderItems), cache(disk.mount_point)
    files, obstacles, skipped = {}, {}, []
    for at, move in enumerate(operations):
        job.report("Reading", at, len(operations))
        known, target = photos.get(move.photo), _target(move)
        if known is None or known.missing or known.path not in (move.before, move.after):
            skipped.append(Problem(move.before, "It is no longer there, so it was not moved."))
        elif known.path == move.after:
            continue
        elif target in outside:
            skipped.append(Problem(move.before, f"{target} is no longer part of the library, so it was not moved."))
        elif away := [root for root in offline for each in (known.folder, target) if disk.is_inside(each, root)]:
            obstacles[move] = f"{away[0]} is offline. Connect its drive."
        elif drive(known.folder) != drive(target):
            obstacles[move] = f"{target} is on another drive. Photos can be moved only within a drive."
        else:
            try:
                files[move] = _files(known, listings(known.folder))
            except MediaError as error:
                obstacles[move] = str(error)
    obstacles |= _clashes(files, is_replay)
    batches = []
    for tied, left_behind in _tied_by_shared_files({move: files[move] for move in files if move not in obstacles}):
        if left_behind:
            reason = f"It shares a sidecar or JSON file with {os.path.basename(left_behind)}. Move them together."
            obstacles |= dict.fromkeys(tied, reason)
        else:
            each_once = {file.path: _transfer(move, file) for move in tied for file in files[move]}
            batches.append(FileBatch(tied, list(each_once.values())))
    return FilePlan(batches, [Problem(move.before, reason) for move, reason in obstacles.items()], skipped)


def perform(transfer: FileOperation) -> None:
    atomic.rename_without_replacing(transfer.before, transfer.after)


def roll_back(batch: Sequence[FileOperation]) -> None:
    """Move the files back. If a new file has taken one's old name, move the rest forward to keep them together."""
    moved = (at for at, each in enumerate(batch, 1) if os.path.lexists(each.after) and not os.path.lexists(each.before))
    reached = max(moved, default=0)
    back = [each.reversed() for each in reversed(batch[:reached])]
    for transfer in batch[reached:] if any(os.path.lexists(each.after) for each in back) else back:
        if os.path.lexists(transfer.before):
            perform(transfer)


def record(connection: Connection, operation: FileOperation) -> None:
    folders.move_photo(connection, operation.photo, os.path.dirname(operation.before), _target(operation))


def _target(move: FileOperation) -> str:
    return os.path.dirname(move.after)


def _transfer(move: FileOperation, file: ItemFile) -> FileOperation:
    return replace(move, before=file.path, after=os.path.join(_target(move), file.source.name))


def _is_in_library(connection: Connection, folder: str) -> bool:
    """Return whether a refresh would reach this folder, which need not exist yet."""
    root = max((each for each in folders.roots(connection) if disk.is_inside(folder, each)), key=len, default=None)
    if root is None or any(disk.is_inside(folder, each) for each in folders.excluded(connection)):
        return False
    return all(map(scan.is_scanned_folder, PurePath(folder).relative_to(root).parts))


def _files(known: StoredPhoto, listed: FolderItems) -> list[ItemFile]:
    """List a photo's files. Raises MediaError if they are not the ones that the catalogue knows, or cannot move."""
    reading = items.read_item(listed.group(known.files[0]), known.files[0])
    if not known.shows(reading) or known.files != tuple(map(os.path.basename, reading.files)):
        raise MediaError("Its files have changed since they were last read. Refresh its folder.")
    files = items.files_of(reading)
    if any(os.path.islink(file.path) and not os.path.isabs(os.readlink(file.path)) for file in files):
        raise MediaError("One of its files is a link, which would lead nowhere from another folder.")
    return files


def _clashes(files: _Files, is_replay: bool) -> Iterator[tuple[FileOperation, str]]:
    """Find the items whose names are taken in their target, or that a scan would group with a stranger's files.

    It groups the target's files together with the arriving ones, as a scan would. Each file in an item's group must
    then come from the item's own folder, and from nowhere else.
    """
    by_target = defaultdict(list)
    for move in files:
        by_target[_target(move)].append(move)
    for target, moves in by_target.items():
        listing = scan.list_folder(target)
        arriving = {file.path: (file.source.name, 0, 0, 0) for move in moves for file in files[move]}
        origins = defaultdict(set)  # by name, the folders that would bring a file of that name
        for path in (*arriving, *(os.path.join(target, entry[0]) for entry in listing.entries)):
            origins[names.folded(os.path.basename(path))].add(os.path.dirname(path))
        merged = scan.stem_groups(replace(listing, entries=(*listing.entries, *arriving.values())))
        groups = {name: group for group in merged for name in group.images}
        for move in moves:
            home, name = os.path.split(move.before)
            group, checked = groups[name], [file.source.name for file in files[move]]
            if not is_replay:
                checked += (*group.images, *group.sidecars, *group.takeout, *group.neighbours)
            elif set(group.images) <= set(checked):  # an undo may return it to namesakes, with their own sidecars
                checked += group.sidecars
            if clash := next((each for each in checked if origins[names.folded(each)] != {home}), None):
                is_there = target in origins[names.folded(clash)]
                yield move, f"Its name is taken: {clash} {'is already' if is_there else 'would also be'} in {target}."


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
