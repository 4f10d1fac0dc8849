"""Opens the owner's files for reading, with plain reasons when that fails."""

import errno
import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from typing import Any, BinaryIO

from tagbrowser.errors import MediaError
from tagbrowser.media.limits import check_metadata_size

IN_THE_CLOUD = "The file is only in the cloud, and reading it would download it."
TRUNCATED = "The file is truncated or damaged."
SIGNED = "Any change would invalidate its Content Credentials."
TWO_PACKETS = "It holds XMP in more than one place."

_WINDOWS_PLACEHOLDER = 0x1000 | 0x40000 | 0x400000  # FILE_ATTRIBUTE_ OFFLINE, RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS
_WINDOWS_MAX_PATH = 260
_MACOS_DATALESS = 0x40000000
_REASONS = {
    errno.ENOENT: "The file or its folder is no longer there.",
    errno.ENOSPC: "The disk is full.",
    errno.EDQUOT: "The disk is full: your quota is used up.",
    errno.EROFS: "The disk is read-only.",
}


def is_placeholder(status: os.stat_result) -> bool:
    """Return whether a file's content is only in the cloud."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_PLACEHOLDER
        or getattr(status, "st_flags", 0) & _MACOS_DATALESS
    )


def reason(error: OSError) -> str:
    """Put an OSError into a sentence for the owner."""
    if sys.platform == "win32" and error.errno == errno.ENOENT and len(str(error.filename)) >= _WINDOWS_MAX_PATH:
        return "The path is longer than Windows allows. Move the folder higher up, or turn on long paths in Windows."
    return _REASONS.get(error.errno or 0) or f"{str(error.strerror or error).rstrip('.')}."


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    """Open a regular file that is on this machine. A pipe would block, and a cloud placeholder would download."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise MediaError("This is not a regular file.")
        if is_placeholder(status):
            raise MediaError(IN_THE_CLOUD)
        with open(path, "rb") as file:
            yield file
    except OSError as error:
        raise MediaError(reason(error)) from error


def read_sidecar(path: str) -> bytes:
    with opened(path) as file:
        return Span.of(file).read()


@dataclass(slots=True)
class Span:
    """A stretch of an open file, read only when asked. Offsets count from its start, and cannot leave it."""

    file: BinaryIO
    start: int
    size: int

    @classmethod
    def of(cls, source: BinaryIO | bytes) -> "Span":
        file = BytesIO(source) if isinstance(source, bytes) else source
        return cls(file, 0, file.seek(0, os.SEEK_END))

    def part(self, offset: int, size: int | None = None) -> "Span":
        """Return a stretch of this span, cut short at its end."""
        offset = min(max(offset, 0), self.size)
        rest = self.size - offset
        return Span(self.file, self.start + offset, rest if size is None else min(max(size, 0), rest))

    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        """Read bytes of this span, cut short at its end."""
        rest = self.size - offset
        size = rest if size is None else min(size, rest)
        if size <= 0 or offset < 0:
            return b""
        check_metadata_size(size)
        self.file.seek(self.start + offset)
        return self.file.read(size)

    def unpack(self, layout: str, offset: int = 0) -> tuple[Any, ...]:
        try:
            return struct.unpack(layout, self.read(offset, struct.calcsize(layout)))
        except struct.error:
            raise MediaError(TRUNCATED) from None
