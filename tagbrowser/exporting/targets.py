"""Opens the file that an export goes to."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from tagbrowser.core.files import replacing
from tagbrowser.errors import InputError
from tagbrowser.media import names

_OF_A_CATALOGUE = ("-wal", "-shm", "-journal", ".lock", ".window.ini")


def _is_protected(path: Path, may_be_archive: bool) -> bool:
    """Recognise a photo, sidecar or catalogue by its name, or by the zero bytes near the start of a binary file."""
    kind, inner = names.extension(path.name), {*path.name.lower().split(".")[1:-1]}
    is_takeout = kind == names.TAKEOUT and not inner.isdisjoint(names.IMAGES | names.VIDEOS)
    if (
        kind in names.IMAGES | names.VIDEOS
        or kind == names.SIDECAR
        or is_takeout
        or path.name.endswith(_OF_A_CATALOGUE)
    ):
        return True
    if not path.exists() or (may_be_archive and zipfile.is_zipfile(path)):
        return False
    with path.open("rb") as file:
        return b"\0" in file.read(4096)


@contextmanager
def binary_export(path: Path, may_be_archive: bool = True) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete. A photo, a sidecar or a catalogue is refused."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"Cannot write {path}: it is not an ordinary file.")
        if any(_is_protected(each, may_be_archive) for each in (path, Path(os.path.realpath(path)))):
            raise InputError(f"{path} is a photo, a sidecar or some other file that an export must not replace.")
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def text_export(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    with binary_export(path, may_be_archive=False) as file:
        text = io.TextIOWrapper(file, encoding, errors="replace", newline="")
        try:
            yield text
        finally:
            text.detach()
