"""Replacing a file so that, whenever the power fails, it is either the old one or the new one."""

import ctypes
import errno
import hashlib
import os
import shutil
import sys
import time
from contextlib import suppress

from tagbrowser.errors import MediaError
from tagbrowser.media.files import opened, reason

CHANGED = "Another program changed the file while it was being saved. Save again."

_MACOS_ACL_AND_XATTR = 1 | 4
_WINDOWS_PAUSES = (0.05, 0.2, 0.5)  # seconds


def replace_file(path: str, content: bytes, expected: bytes | None) -> None:
    """`expected` is the SHA-256 of the file as it should be now, or None if there should be none."""
    target = os.path.realpath(path)  # through a link, which stays one
    temporary = temporary_for(target)
    try:
        if expected is not None and not (os.stat(target).st_mode & 0o222 and os.access(target, os.W_OK)):
            raise MediaError("The file is read-only.")
        discard_leftover(target)
        with open(temporary, "xb") as file:
            if expected is not None:
                _copy_attributes(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "darwin":  # there, fsync stops at the drive's cache
                import fcntl

                with suppress(OSError):
                    fcntl.fcntl(file, fcntl.F_FULLFSYNC)
        if _digest(temporary) != hashlib.sha256(content).digest():
            raise MediaError("What was read back differs from what was written. The disk may be failing.")
        if (_digest(target) if os.path.lexists(path) else None) != expected:
            raise MediaError(CHANGED)
        _rename(temporary, target)
    except PermissionError as error:
        raise MediaError("The folder is read-only, or another program has the file open.") from error
    except OSError as error:
        raise MediaError(reason(error)) from error
    finally:
        discard_leftover(target)
    _sync_folder(os.path.dirname(target))


def temporary_for(path: str) -> str:
    """Hidden, and short enough however long the target's name is."""
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".tagbrowser-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.tmp")


def discard_leftover(path: str) -> None:
    """Remove the temporary file that a killed write of `path` left, if there is one."""
    with suppress(OSError):
        os.remove(temporary_for(path))


def _rename(source: str, destination: str) -> None:
    """Windows refuses while a file is open elsewhere, as it briefly is in a virus scanner or for a thumbnail."""
    for pause in _WINDOWS_PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(source, destination)
        time.sleep(pause)
    return os.replace(source, destination)


def _digest(path: str) -> bytes:
    with opened(path) as file:
        return hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]


def _copy_attributes(source: str, destination: str) -> None:
    """Before the content, so that a private photo is never readable by others, and its time advances."""
    if sys.platform != "win32":
        status = os.stat(source)
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):  # anyone may keep the group, only root the user
            with suppress(OSError):
                os.chown(destination, *owner)
    if sys.platform == "darwin":  # Finder's tags are extended attributes, which Python copies only on Linux
        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(destination), None, _MACOS_ACL_AND_XATTR)
    try:
        shutil.copystat(source, destination)
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):  # memory cards and shares have no modes
            raise


def _sync_folder(folder: str) -> None:
    """Make the new name last. Windows and some network drives cannot, and the file is in place regardless."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
