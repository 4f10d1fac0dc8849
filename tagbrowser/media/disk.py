"""Paths and drives: one spelling for each path, and whether a folder is deleted or only unplugged."""

import math
import os
import sys
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from tagbrowser.errors import InputError


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def true_case(path: str) -> str:
    """Return an absolute path in the letter case that the disk has. Windows and macOS accept any case."""
    found, *names = Path(path).parts
    for name in names:
        try:
            listed = os.listdir(found) if os.path.lexists(os.path.join(found, name)) else []
        except OSError:
            listed = []
        if name not in listed:
            name = next((other for other in listed if _folded(other) == _folded(name)), name)
        found = os.path.join(found, name)
    return found


def absolute_forms(path: str | os.PathLike[str]) -> list[str]:
    """Return the path made absolute; then with its folder's links resolved; then with all links resolved."""
    if not os.fspath(path):  # an unset shell variable must not come to mean every photo below here
        raise InputError("The path is empty.")
    if sys.platform == "win32":  # PowerShell completes a folder as 'D:\My photos\', which arrives ending in a quote
        path = os.fspath(path).replace('"', os.sep)
    given = os.path.abspath(os.path.expanduser(path))
    folder, name = os.path.split(given)
    forms = dict.fromkeys([given, os.path.join(os.path.realpath(folder), name), os.path.realpath(given)])
    return [true_case(form) for form in forms]


def inode(path: str) -> str | None:
    """Return "device:inode", which a rename keeps and a copy does not, or None if the file has no such number."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_dev}:{status.st_ino}" if status.st_ino else None


def change_time(path: str) -> float:
    """Return when a file was last made, moved or written, in seconds from 1970. No program can set that back."""
    try:
        return os.stat(path).st_ctime
    except OSError:
        return math.inf


def size(path: str) -> int:
    """Return a file's own size in bytes, or 0 if it is gone."""
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0


def is_folder(path: str) -> bool:
    return os.path.isdir(path)


def is_reachable(root: str, known_inode: str | None) -> bool:
    """Tell whether a root is plugged in. An unplugged drive leaves nothing, or an empty folder with another inode."""
    try:
        with os.scandir(root) as entries:
            return any(entries) or inode(root) == known_inode
    except OSError:
        return False


def unreachable(roots: Mapping[str, str | None]) -> list[str]:
    """List the folders, given with their inodes, that are offline."""
    return [root for root, known_inode in roots.items() if not is_reachable(root, known_inode)]


def is_gone_from_drive(root: str, known_inode: str | None) -> bool:
    """Tell whether a folder is gone although the drive that it was on is still mounted."""
    if known_inode is None or os.path.lexists(root) or not is_gone(root):
        return False
    nearest = next(filter(None, (inode(str(parent)) for parent in Path(root).parents)), "")
    return nearest.partition(":")[0] == known_inode.partition(":")[0]


def under_roots(path: str, roots: Mapping[str, str | None]) -> list[str]:
    """Return the same place under each of the `roots` (given with inodes) that a link or a second mount leads to."""
    real = Path(os.path.realpath(path))
    above = {inode(str(folder)): folder for folder in (real, *real.parents)}
    ways = (
        os.path.join(root, real.relative_to(above[number]))
        for root, number in roots.items()
        if number and number in above
    )
    return [os.path.normpath(way) for way in ways]


def is_volume(folder: str) -> bool:
    """Tell whether this folder can vanish on its own, while its parent stays."""
    return os.path.ismount(folder) or os.path.islink(folder)


def mount_point(folder: str) -> str:
    """Return the mount point of the drive that really holds this folder."""
    real = Path(os.path.realpath(folder))
    return str(next((each for each in (real, *real.parents) if os.path.ismount(each)), real.anchor))


def is_gone(path: str) -> bool:
    """Tell whether a path is known not to exist, and is not just unreadable."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
