"""Locks for the jobs that only one process or thread may do on a catalogue at a time. A lock ends with its process."""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tagbrowser.errors import Busy, CatalogError


@contextmanager
def _held(catalog: Path, name: str, wait: float, refusal: str) -> Iterator[None]:
    lock = FileLock(catalog.with_name(f"{catalog.name}.{name}.lock"), timeout=wait)
    try:
        lock.acquire()
    except Timeout:
        raise Busy(refusal) from None
    except OSError as error:
        raise CatalogError(f"Cannot write in the catalogue's folder {catalog.parent}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def exclusive(catalog: Path, activity: str) -> AbstractContextManager[None]:
    """Return a lock that raises Busy at once if it is taken. `activity` is a word such as "indexing"."""
    return _held(catalog, activity, 0, f"Another tagbrowser is already {activity} this catalogue ({catalog}).")


def queued(catalog: Path, name: str) -> AbstractContextManager[None]:
    """Return a lock that waits up to two minutes before it raises Busy."""
    return _held(catalog, name, 120, f"Another tagbrowser is holding this catalogue ({catalog}). Try again later.")


@contextmanager
def pinned(catalog: Path) -> Iterator[None]:
    """Hold the read locks that SQLite holds on an open database, in a form that this process cannot drop by accident.

    Closing any handle of a file drops a process's ordinary locks on it, and Qt's own file dialog, which only Linux
    uses, opens each file that it lists.
    """
    with ExitStack() as files:
        if sys.platform == "linux":
            import fcntl

            for path, start, length in ((catalog, 0x40000002, 510), (f"{catalog}-shm", 128, 1)):
                with suppress(OSError):  # some file systems have no such locks
                    request = struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, start, length, 0)
                    fcntl.fcntl(files.enter_context(open(path, "rb")), fcntl.F_OFD_SETLK, request)
        yield
