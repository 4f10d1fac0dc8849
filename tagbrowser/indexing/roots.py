"""Adds, checks, relocates and removes roots: the folders that the owner has opened."""

import os
from collections.abc import Callable

from tagbrowser.catalog import collections, folders, heirs, photos, readings
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.core import formatting
from tagbrowser.errors import InputError
from tagbrowser.media import disk
from tagbrowser.records import Scope


def known_spelling(connection: Connection, path: str | os.PathLike[str]) -> str:
    """Return the path that the catalogue has, or would have, for a folder."""
    spellings = _spellings(connection, path)
    return next((form for form in spellings if folders.known(connection, form)), spellings[-1])


def _roots_now(connection: Connection) -> dict[str, str | None]:
    return {root: disk.inode(root) for root in folders.roots(connection)}


def _spellings(connection: Connection, path: str | os.PathLike[str]) -> list[str]:
    """List the forms of a path. The last leads through a root, if any does."""
    spellings = disk.absolute_forms(path)
    return [*spellings, *disk.under_roots(spellings[-1], _roots_now(connection))]


def is_left_out(connection: Connection) -> Callable[[str], bool]:
    """Return a test of whether a scan must skip a folder: it was removed, or is catalogued under another path."""
    roots, known, removed = _roots_now(connection), folders.known(connection, None), folders.excluded(connection)
    return lambda folder: (
        folder in removed or (folder not in known and not known.keys().isdisjoint(disk.under_roots(folder, roots)))
    )


def check_drives(database: Database) -> list[str]:
    """Mark each root as offline or not, and return those that are."""
    with database.read() as connection:
        roots = folders.roots(connection)
        known = {root: folders.known(connection, root).get(root) for root in roots}
    offline = disk.unreachable(roots)
    if any(folder and folder.offline != (root in offline) for root, folder in known.items()):
        with database.write() as connection:
            for root in sorted(roots, key=len):  # inner roots last, so that a mounted volume's own state wins
                folders.set_offline(connection, root, root in offline)
    return offline


def open_root(database: Database, folder: str) -> None:
    """Record a folder as a root, unless it is inside one. If the owner had removed it, that is taken back."""
    inode = disk.inode(folder)
    with database.write() as connection:
        roots = folders.roots(connection)
        folders.ensure(connection, folder)
        for removed in (each for each in folders.excluded(connection) if disk.is_inside(folder, each)):
            folders.set_excluded(connection, removed, False)
        if folder in roots or disk.is_volume(folder) or not any(disk.is_inside(folder, root) for root in roots):
            folders.add_root(connection, folder, inode)
        for root, known_inode in roots.items():
            inner = root != folder and disk.is_inside(root, folder)
            if inner and disk.is_reachable(root, known_inode) and not disk.is_volume(root):
                folders.drop_root(connection, root)


def drop_emptied_roots(database: Database, offline: list[str]) -> None:
    """Forget offline roots that have no photos left, as when a renamed root's photos have followed the new name."""
    for root in offline:
        with database.write() as connection:
            has_photos = any(readings.in_folder(connection, folder) for folder in folders.known(connection, root))
            if not (has_photos or folders.is_in_history(connection, root)):  # undo may yet need an unplugged drive
                folders.remove(connection, root)


def relocate(database: Database, old: str, new: str) -> None:
    """Record that the photos of `old` are now in `new`. If `new` has been opened already, the two are joined."""
    if not disk.is_folder(new):
        raise InputError(f"There is no folder {new}.")
    if disk.is_inside(new, old) or disk.is_inside(old, new):
        raise InputError(f"{old} cannot be relocated to {new}, as one is inside the other. Refresh it instead.")
    with database.write() as connection:
        moving = folders.known(connection, old)
        if not moving:
            raise InputError(f"{old} is not in the catalogue.")
        targets = {path: os.path.normpath(os.path.join(new, os.path.relpath(path, old))) for path in moving}
        held = (photo for path in moving for photo in readings.in_folder(connection, path))
        expected = (os.path.join(targets[photo.folder], photo.files[0]) for photo in held)
        if photos.count(connection, Scope(old)) and not any(map(disk.inode, expected)):
            raise InputError(f"None of the photos of {old} is in {new}. Choose the folder that holds them now.")
        for path, folder in moving.items():
            there = {(each.files[0], each.fingerprint): each for each in readings.in_folder(connection, targets[path])}
            for photo in sorted(readings.in_folder(connection, path), key=lambda photo: photo.missing):
                if twin := there.pop((photo.files[0], photo.fingerprint), None):
                    heirs.absorb(connection, photo.id, twin.id)
            folders.move_photos(connection, folder.id, folders.ensure(connection, targets[path]))
            folders.drop_root(connection, path)
        folders.relocate_operations(connection, old, new)
        for removed in (each for each in folders.excluded(connection) if disk.is_inside(each, old)):
            folders.set_excluded(connection, removed, False)
            folders.set_excluded(connection, os.path.join(new, os.path.relpath(removed, old)), True)
    open_root(database, new)


def forget(connection: Connection, folder: str, discard_unsaved: bool) -> int:
    """Take a folder out of the catalogue, leaving its files alone, and return how many photos it had."""
    if not folders.known(connection, folder):
        raise InputError(f"{folder} is not in the catalogue.")
    unsaved = photos.count_unsaved_even_if_missing(connection, folder)
    if unsaved and not discard_unsaved:
        raise InputError(
            f"{folder} has unsaved keywords on {unsaved:,} of its photos. Save them, or use --discard-unsaved."
        )
    if (gathered := collections.names_in_folder(connection, folder)) and not discard_unsaved:
        raise InputError(
            f"{folder} has photos in {formatting.some_collections(gathered)}, which no file records. "
            "If it has moved, relocate it. To remove it anyway, use --discard-unsaved."
        )
    count = photos.count(connection, Scope(folder))
    folders.remove(connection, folder)
    folders.set_excluded(connection, folder, any(disk.is_inside(folder, root) for root in folders.roots(connection)))
    return count


def scope_of(connection: Connection, path: str | os.PathLike[str]) -> Scope:
    """Return the scope of a folder with its subfolders, or of one photo by any of its image files."""
    for spelling in _spellings(connection, path):
        if folders.known(connection, spelling):
            return Scope(spelling)
        if found := photos.with_file(connection, spelling):
            return Scope(os.path.dirname(spelling), ids=tuple(found))
    if disk.is_gone(os.fspath(path)):
        raise InputError(f"There is no photo or folder {path}.")
    raise InputError(f"{path} is not in the catalogue. Index its folder first.")
