"""Copies a file to other disks, and checks a copy by reading it back from the disk itself."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from xxhash import xxh3_128

from tagbrowser.core.files import flush
from tagbrowser.errors import MediaError
from tagbrowser.media.atomic import copy_attributes, explained
from tagbrowser.media.files import opened

_BLOCK = 1 << 20
_MACOS_NO_CACHE = 48
DIFFERS = "What was read back differs from what was written. The disk may be failing."


class Unwritable(MediaError):
    """The target's disk is full, gone or refuses, so the next file would fail too."""


def write(source: str, targets: Sequence[str], on_block: Callable[[int], object] = int) -> bytes:
    """Copy a file to new files, with its times, reading it once. Return its checksum."""
    checksum = xxh3_128()
    with opened(source) as file, ExitStack() as stack:
        status = os.fstat(file.fileno())
        with explained(Unwritable):
            copies = [stack.enter_context(open(target, "xb", buffering=0)) for target in targets]
            for copy in copies:
                _bypass_cache(copy.fileno())
        while block := file.read(_BLOCK):
            checksum.update(block)
            with explained(Unwritable):
                for copy in copies:
                    rest = memoryview(block)
                    while rest:
                        rest = rest[copy.write(rest) :]
            on_block(len(block))
        now = os.fstat(file.fileno())
        if (file.tell(), now.st_mtime_ns) != (status.st_size, status.st_mtime_ns):
            raise MediaError("The file changed while it was being copied, or could not be read to its end.")
    with explained(Unwritable):
        for target in targets:
            os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return checksum.digest()


def verify(path: str, expected: bytes, like: str | None = None) -> None:
    """Write a new copy out to its disk, and raise MediaError unless it reads back from there with this checksum.

    It first gets the attributes of the file `like`, so that they are written out with it.
    """
    with explained(Unwritable), open(path, "r+b") as file:
        if like:
            copy_attributes(like, path)
        flush(file)
    if checksum(path) != expected:
        raise MediaError(DIFFERS)


def checksum(path: str) -> bytes:
    """Return the checksum of a file as its disk has it, and not as the system remembers it. Windows cannot do that."""
    found = xxh3_128()
    with opened(path) as file:
        _bypass_cache(file.fileno())
        if sys.platform == "linux":
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while block := file.read(_BLOCK):
            found.update(block)
    return found.digest()


def _bypass_cache(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, _MACOS_NO_CACHE, 1)


def free_space(folder: str) -> int:
    """Return the free bytes on the drive that a folder is on, or would be created on."""
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    with explained():
        return shutil.disk_usage(folder).free
