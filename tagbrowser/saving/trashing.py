"""The file operations that put items into the system's trash, and bring them back. See `operations.Kind`."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from tagbrowser.catalog import folders, readings, trashed
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.core import formatting
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media import disk, trash
from tagbrowser.media.items import FolderItems, ItemFile
from tagbrowser.progress import Job
from tagbrowser.records import FileBatch, FileOperation, FilePlan, OperationKind, Problem, Transfer, TrashedPhoto
from tagbrowser.saving import moving, runs, targets


def of_photos(connection: Connection, kind: OperationKind, ids: Iterable[int]) -> list[FileOperation]:
    return [FileOperation(kind, each.id, each.path, each.path) for each in readings.with_ids(connection, ids)]


def plan(database: Database, operations: Sequence[FileOperation], is_replay: bool, job: Job) -> FilePlan:
    """Find the files that would go. A new step takes only what is still rejected once its files are read again."""
    ids, listings = [each.photo for each in operations], cache(FolderItems)
    if not is_replay:
        stale = [
            each.id for each in database.query(readings.with_ids, ids) if _has_changed(each, listings(each.folder))
        ]
        runs.read_again(database, stale, job)
    photos = {known.id: known for known in database.query(readings.with_ids, ids)}
    offline, bin_for = disk.unreachable(database.query(folders.roots)), cache(trash.folder_for)
    linked, lack_of_trash = _link_targets(database, photos), cache(_lack_of_trash)
    batches, obstacles, skipped = [], [], []
    for at, item in enumerate(operations):
        job.report("Reading", at, len(operations))
        known = photos.get(item.photo)
        if known is None or known.missing:
            skipped.append(Problem(item.before, "It is no longer there."))
        elif not (is_replay or known.is_rejected):
            skipped.append(Problem(known.path, "It is no longer rejected, so it stays."))
        elif reason := targets.offline_reason(offline, known.folder):
            obstacles.append(Problem(known.path, reason))
        elif linked and not os.path.islink(known.path) and (link := linked.get(os.path.realpath(known.path))):
            skipped.append(Problem(known.path, f"It stays, since {link} is a link to it and is not rejected."))
        elif reason := lack_of_trash(known.folder):
            if not is_replay:
                raise InputError(f"Nothing was changed. {reason}")
            skipped.append(Problem(known.path, reason))
        else:
            try:
                paths = [each.path for each in moving.current_files(known, listings(known.folder)) if _goes(each)]
            except MediaError as error:
                obstacles.append(Problem(known.path, str(error)))
                continue
            inside = (os.path.join(bin_for(known.folder), trash.new_name(os.path.basename(path))) for path in paths)
            transfers = [Transfer("trash", *pair) for pair in zip(paths, inside, strict=True)]
            operation = FileOperation("trash", known.id, known.path, known.path)
            batches.append(FileBatch([operation], transfers, sum(map(_freed, paths))))
    valued = database.query(trashed.valued_last_copies, [batch.items[0].photo for batch in batches])
    warnings = [
        Problem(photos[photo].path, f"This is the last copy of a picture that has {formatting.listed(given)}.")
        for photo, given in valued.items()
    ]
    return FilePlan(batches, obstacles, skipped, warnings)


def _has_changed(known: StoredPhoto, listed: FolderItems) -> bool:
    return known.files[0] in listed and listed.group(known.files[0]).stamp != known.stamp


def _lack_of_trash(folder: str) -> str | None:
    try:
        trash.folder_for(folder)
    except MediaError as error:
        return str(error)
    return None


def _goes(file: ItemFile) -> bool:
    """Leave behind what describes another photo."""
    return file.role != "stray" and not (file.role == "takeout" and file.shared_with)


def _freed(path: str) -> int:
    """Return the bytes that deleting a file frees: none if it has a second name."""
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_size if status.st_nlink <= 1 else 0
    return 0


def _link_targets(database: Database, going: dict[int, StoredPhoto]) -> dict[str, str]:
    """Map the real path of each picture that a staying photo is only a link to, to that photo's path."""
    twins = database.query(readings.with_fingerprint, {each.fingerprint for each in going.values()})
    staying = (each.path for each in twins if each.id not in going and not each.missing)
    return {os.path.realpath(path): path for path in staying if os.path.islink(path)}


def record(connection: Connection, batch: FileBatch) -> None:
    (item,) = batch.items
    names = {os.path.basename(each.before): os.path.basename(each.after) for each in batch.transfers}
    trashed.put(connection, item.photo, os.path.dirname(item.before), names)


def still_in_trash(database: Database) -> list[TrashedPhoto]:
    """List the photos that can be brought back now."""
    photos = database.query(trashed.listed)
    names, bin_for = database.query(trashed.names, [each.id for each in photos]), cache(trash.folder_for)

    def is_there(photo: TrashedPhoto) -> bool:
        with suppress(MediaError, KeyError):
            folder, name = os.path.split(photo.path)
            return os.path.lexists(os.path.join(bin_for(folder), names[photo.id][name]))
        return False

    return list(filter(is_there, photos))


def plan_return(database: Database, operations: Sequence[FileOperation], is_replay: bool, job: Job) -> FilePlan:
    """Find the items' files in the trash, and check that their old names are free."""
    ids = [each.photo for each in operations]
    photos = {known.id: known for known in database.query(readings.with_ids, ids)}
    names, bin_for = database.query(trashed.names, ids), cache(trash.folder_for)
    offline, files, obstacles, skipped = disk.unreachable(database.query(folders.roots)), {}, [], []
    for item in operations:
        job.check()
        if (known := photos.get(item.photo)) is None or not known.missing:  # the file manager has brought it back
            continue
        if reason := targets.offline_reason(offline, known.folder):
            obstacles.append(Problem(known.path, reason))
            continue
        transfers = []
        with suppress(MediaError):
            transfers = [
                Transfer("untrash", inside, os.path.join(known.folder, name))
                for name, in_trash in names.get(known.id, {}).items()
                if os.path.lexists(inside := os.path.join(bin_for(known.folder), in_trash))
            ]
        if transfers and transfers[0].after == known.path:
            files[FileOperation("untrash", known.id, known.path, known.path)] = transfers
        else:
            skipped.append(Problem(known.path, "It is no longer in the trash."))
    taken = dict(targets.clashes(files, is_replay=True))
    obstacles += [Problem(item.before, reason) for item, reason in taken.items()]
    return FilePlan([FileBatch([item], own) for item, own in files.items() if item not in taken], obstacles, skipped)


def record_return(connection: Connection, batch: FileBatch) -> None:
    trashed.take_out(connection, batch.items[0].photo, os.path.dirname(batch.items[0].before))
