"""The system's trash, in which its file manager shows and empties what we put there.

Libraries for this neither say beforehand where a file will go, which recovering from a kill needs, nor bring it back.
"""

import os
import stat
import struct
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import platformdirs

from tagbrowser.core.files import make_folders, sync, sync_folders
from tagbrowser.errors import MediaError
from tagbrowser.media import atomic, disk, windows_user

_WINDOWS_EPOCH = 11_644_473_600  # seconds from 1601 to 1970
_LONGEST_NAME = 200  # bytes, which leaves room for a token and ".trashinfo"
_FLUSHERS = 16  # flushes that wait at the same time share one write of the file system's journal


def folder_for(folder: str) -> str:
    """Return the folder that holds trashed files on the drive of `folder`, or raise MediaError. Nothing is created."""
    drive = disk.mount_point(folder)
    for candidate, is_usable in _candidates(drive):
        nearest = next(each for each in (Path(candidate), *Path(candidate).parents) if os.path.lexists(each))
        if is_usable and nearest.is_dir() and disk.mount_point(str(nearest)) == drive and os.access(nearest, os.W_OK):
            return candidate
    raise MediaError(f"The drive {drive} has no trash, and nothing is ever deleted outright.")


def _candidates(drive: str) -> list[tuple[str, bool]]:
    """List the places that the system would use, each with whether it may be used, or else created."""
    if sys.platform == "win32":
        own = os.path.join(drive, "$Recycle.Bin", windows_user.identifier())
        return [(own, os.path.isdir(own))]  # shares and memory cards have none
    user = str(os.getuid())
    if sys.platform == "darwin":
        shared = os.path.join(drive, ".Trashes")
        return [(os.path.expanduser("~/.Trash"), True), (os.path.join(shared, user), os.path.isdir(shared))]
    shared, own = os.path.join(drive, ".Trash"), os.path.join(drive, f".Trash-{user}")
    is_sticky = os.path.isdir(shared) and not os.path.islink(shared) and bool(os.stat(shared).st_mode & stat.S_ISVTX)
    return [  # as freedesktop.org's Trash specification has them
        (os.path.join(_home_trash(), "files"), True),
        (os.path.join(shared, user, "files"), is_sticky),
        (os.path.join(own, "files"), not os.path.islink(own)),
    ]


def _home_trash() -> str:
    return os.path.join(platformdirs.user_data_dir(), "Trash")


def new_name(name: str) -> str:
    """Choose a file's name in the trash. A random part spares looking for a free one."""
    stem, ending = os.path.splitext(name)
    token = os.urandom(5).hex()
    if sys.platform == "win32":
        return f"$R{token.upper()}{ending}"
    return f"{os.fsencode(stem)[:_LONGEST_NAME].decode(errors='ignore')} {token}{ending}"


def _record_path(trashed: str) -> str | None:
    folder, name = os.path.split(trashed)
    if sys.platform == "win32":
        return os.path.join(folder, f"$I{name[2:]}")
    return None if sys.platform == "darwin" else os.path.join(os.path.dirname(folder), "info", f"{name}.trashinfo")


def _record(path: str, trashed: str) -> bytes:
    """Return what tells the file manager where a file came from, and when."""
    if sys.platform == "win32":
        name = f"{path}\0".encode("utf-16-le", "surrogatepass")
        size = disk.size(trashed) or disk.size(path)
        return struct.pack("<qqqi", 2, size, int(time.time() + _WINDOWS_EPOCH) * 10**7, len(name) // 2) + name
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    # Relative to the drive, which may be mounted elsewhere next time.
    origin = real if disk.is_inside(trashed, _home_trash()) else os.path.relpath(real, disk.mount_point(trashed))
    return (
        f"[Trash Info]\nPath={quote(os.fsencode(origin))}\nDeletionDate={time.strftime('%Y-%m-%dT%H:%M:%S')}\n".encode()
    )


def put(path: str, trashed: str) -> None:
    """Move a file into the trash, to a path in `folder_for` with a `new_name`."""
    with atomic.explained():
        if not os.path.isdir(folder := os.path.dirname(trashed)):
            make_folders(folder)
            with suppress(OSError):  # nobody else may see what is in it
                os.chmod(os.path.dirname(folder) if sys.platform == "linux" else folder, 0o700)
        _write_record(path, trashed)
    atomic.rename_without_replacing(path, trashed)


def _write_record(path: str, trashed: str) -> None:
    if record := _record_path(trashed):
        make_folders(os.path.dirname(record))
        Path(record).write_bytes(_record(path, trashed))


def take_out(trashed: str, path: str) -> None:
    atomic.rename_without_replacing(trashed, path)
    _drop_record(trashed)


def _drop_record(trashed: str) -> None:
    """Remove the record of a file that is not in the trash."""
    if (record := _record_path(trashed)) and not os.path.lexists(trashed):
        with suppress(OSError):
            os.remove(record)


def mend_record(path: str, trashed: str) -> None:
    """After an interruption, see that a file has a record exactly if it is in the trash."""
    _drop_record(trashed)
    if (record := _record_path(trashed)) and os.path.lexists(trashed):
        with suppress(OSError):
            if not (os.path.exists(record) and any(Path(record).read_bytes())):
                _write_record(path, trashed)


def sync_records(trashed: Iterable[str]) -> None:
    """Make the records of these files, or their removal, survive a power cut."""
    records = list(filter(None, map(_record_path, trashed)))
    with ThreadPoolExecutor(_FLUSHERS, thread_name_prefix="flushing") as pool:
        list(pool.map(sync, records))
    sync_folders(map(os.path.dirname, records))
