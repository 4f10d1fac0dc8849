"""Reading a text file that the user names; replacing a file so that a power cut leaves the old one or the new."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tagbrowser.errors import InputError

AnyPath = str | os.PathLike[str]
_WINDOWS_PAUSES = (0.05, 0.2, 0.5)  # seconds


def read_text(path: Path, max_bytes: int, verbatim: bool = False) -> str:
    """Read a UTF-8 file with any line ends. `verbatim` keeps those and a byte-order mark. Fails with `InputError`."""
    try:
        with path.open("rb") as file:
            is_large = os.fstat(file.fileno()).st_size > max_bytes
            data = b"" if is_large else file.read(max_bytes + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if is_large or len(data) > max_bytes:
        raise InputError(f"{path} is larger than {max_bytes // 1_000_000} MB, the limit for such a file.")
    try:
        text, wrong = data.decode(), data.find(b"\0")  # UTF-16 without a byte-order mark decodes, into nonsense
    except UnicodeDecodeError as error:
        wrong = error.start
    if wrong >= 0:
        line = len(data[: wrong + 1].splitlines())
        raise InputError(f"{path}, line {line}: This is not UTF-8 text. Save it again with the encoding UTF-8.")
    return text if verbatim else text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(
    path: AnyPath, temporary: AnyPath | None = None, check: Callable[[], None] | None = None, durable: bool = True
) -> Iterator[BinaryIO]:
    """Yield a file to write, which atomically replaces `path` when it is complete. A symbolic link stays a link.

    `check` runs just before the replacement, and stops it by raising. No other tagbrowser replaces the file in between.
    Without `durable` it is quicker, but a power cut may leave the file damaged.
    """
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    temporary = temporary or os.path.join(folder, f".tagbrowser-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            yield file
            file.flush()
            if durable:
                flush(file)
        with _locked(folder):
            if check:
                check()
            _rename(temporary, target)
    finally:
        with suppress(OSError):
            os.remove(temporary)


def flush(file: BinaryIO) -> None:
    """Make what was written to a file survive a power cut."""
    _flush(file.fileno())


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync stops at the drive's cache
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync(path: AnyPath) -> None:
    """Make a closed file's content, or the names in a folder, survive a power cut, where the system can.

    Windows and some network drives cannot do it for a folder.
    """
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY | os.O_NONBLOCK)
        try:
            _flush(descriptor)
        finally:
            os.close(descriptor)


def sync_folders(folders: Iterable[AnyPath]) -> None:
    """Sync folders, and those above them on their drives, which another program may have made just now. Each once."""
    done = set[str]()
    for folder in map(os.path.realpath, dict.fromkeys(folders)):
        while folder not in done:
            sync(folder)
            done.add(folder)
            folder = folder if os.path.ismount(folder) else os.path.dirname(folder)


def make_folders(folder: AnyPath) -> None:
    """Create a folder and those above it, so that they survive a power cut."""
    if not os.path.isdir(folder := os.path.abspath(folder)):
        if (parent := os.path.dirname(folder)) != folder:
            make_folders(parent)
        os.makedirs(folder, exist_ok=True)
        sync(parent)


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    """Lock a folder, and sync its entries on leaving. Windows and some network drives can do neither."""
    descriptor = None
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if descriptor is not None:
            with suppress(OSError):
                _flush(descriptor)
            os.close(descriptor)


def _rename(source: AnyPath, destination: str) -> None:
    """Rename, with retries on Windows, which refuses while a virus scanner or a thumbnailer has the file open."""
    for pause in _WINDOWS_PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(source, destination)
        time.sleep(pause)
    return os.replace(source, destination)
