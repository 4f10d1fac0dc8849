"""Replaces and renames the owner's files, so that a failure or a race never damages or overwrites one."""

import ctypes
import errno
import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from tagbrowser.core.files import make_folders, replacing, sync
from tagbrowser.errors import FileChanged, MediaError
from tagbrowser.media.files import opened, reason

_MACOS_ACL_AND_XATTR = 1 | 4
_AT_FDCWD, _RENAME_NOREPLACE, _MACOS_RENAME_EXCL = -100, 1, 4


def replace_file(path: str, content: bytes, expected: bytes | None, writer: str, images: Sequence[str] = ()) -> None:
    """Write a file through a temporary one, which is read back first and gets the old file's attributes.

    `expected` is the SHA-256 of the file as it should be now, or None if there should be none; otherwise this raises
    FileChanged. `writer` tells catalogues apart. A sidecar is made no more readable than its `images`.
    """
    temporary = temporary_for(path, writer)

    def check() -> None:
        with opened(temporary) as file:
            is_same = file.read(len(content) + 1) == content
        if not is_same:
            raise MediaError("What was read back differs from what was written. The disk may be failing.")
        if (_digest(path) if os.path.lexists(path) else None) != expected:
            raise FileChanged

    with explained():
        if expected is not None and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
            raise MediaError("The file is read-only.")
        discard_leftover(path, writer)
        with replacing(path, temporary, check) as file:
            # Before the content, so that a private photo is never readable by others, and its time advances.
            if expected is not None:
                copy_attributes(path, temporary)
            if images and sys.platform != "win32":
                _restrict(temporary, images, is_new=expected is None)
            file.write(content)


def set_aside(path: str) -> None:
    """Rename a sidecar so that no program takes it for one."""
    with explained():
        for number in count():
            with suppress(FileExistsError):
                _rename_exclusively(path, f"{path}.orphaned{number or ''}")
                break
    sync(os.path.dirname(path))


def rename_without_replacing(source: str, target: str) -> None:
    """Rename a file, and create the target's folder if need be. Raises MediaError if the name is taken."""
    with explained():
        try:
            make_folders(os.path.dirname(target))
            _rename_exclusively(source, target)
        except FileExistsError:
            raise MediaError(f"Another file is in the way of {target}.") from None


def _rename_exclusively(source: str, target: str) -> None:
    """Raise FileExistsError if `target` exists. The system checks that in the same step, so there is no race."""
    if sys.platform == "win32":
        return os.rename(source, target)
    libc, old, new = ctypes.CDLL(None, use_errno=True), os.fsencode(source), os.fsencode(target)
    ctypes.set_errno(errno.ENOSYS)
    if hasattr(libc, "renameat2") and libc.renameat2(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_NOREPLACE) == 0:
        return None
    if hasattr(libc, "renamex_np") and libc.renamex_np(old, new, _MACOS_RENAME_EXCL) == 0:
        return None
    if (code := ctypes.get_errno()) not in (errno.ENOSYS, errno.EINVAL, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), source)
    # This file system lacks those calls. Claim the name with an empty file, and replace only that.
    if os.path.isdir(source):  # which can replace nothing but an empty folder
        return os.rename(source, target)
    open(target, "xb").close()
    try:
        return os.replace(source, target)
    except OSError:
        os.remove(target)
        raise


@contextmanager
def explained(kind: type[MediaError] = MediaError) -> Iterator[None]:
    """Turn an OSError into a MediaError with a plain reason."""
    try:
        yield
    except PermissionError as error:
        raise kind("The folder is read-only, or another program has the file open.") from error
    except OSError as error:
        raise kind(reason(error)) from error


def temporary_for(path: str, writer: str) -> str:
    """Return the temporary path for writing a file. It is hidden, and short however long the file's name is."""
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".tagbrowser-{hashlib.sha256(os.fsencode(writer + name)).hexdigest()[:16]}.tmp")


def discard_leftover(path: str, writer: str) -> None:
    """Remove the temporary file that a killed write of `path` left, if there is one."""
    with suppress(OSError):
        os.remove(temporary_for(path, writer))


def _digest(path: str) -> bytes:
    with opened(path) as file:
        return hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]


@contextmanager
def _where_modes_exist() -> Iterator[None]:
    """Ignore the errors of file systems that have no permissions, such as memory cards and shares."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
            raise


def _copy_owner(status: os.stat_result, destination: str) -> None:
    if sys.platform != "win32":
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):  # anyone may keep the group, only root the user
            with suppress(OSError):
                os.chown(destination, *owner)


def copy_attributes(source: str, destination: str) -> None:
    _copy_owner(os.stat(source), destination)
    if sys.platform == "darwin":  # Finder's tags are extended attributes, which Python copies only on Linux
        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(destination), None, _MACOS_ACL_AND_XATTR)
    with _where_modes_exist():
        shutil.copystat(source, destination)


def _restrict(sidecar: str, images: Sequence[str], is_new: bool) -> None:
    """Keep a sidecar from anyone who cannot read its images. A new one gets their mode, and its owner can write it."""
    statuses = [os.stat(image) for image in images]
    if is_new:
        _copy_owner(statuses[0], sidecar)
    mode = statuses[0].st_mode & 0o666 | 0o600 if is_new else stat.S_IMODE(os.stat(sidecar).st_mode)
    for read, everything in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
        if not all(status.st_mode & read for status in statuses):
            mode &= ~everything
    with _where_modes_exist():
        os.chmod(sidecar, mode)
