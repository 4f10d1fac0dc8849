"""Text files that the user names: lists to import, and exports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from tagbrowser.errors import InputError


def read_text(path: Path, max_bytes: int) -> str:
    """UTF-8, with any line ends."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(max_bytes + 1)  # a pipe has no size to ask for
            if len(text) > max_bytes or os.fstat(file.fileno()).st_size > max_bytes:
                raise InputError(f"{path} is larger than {max_bytes // 1_000_000} MB, the limit for such a file.")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 without a byte-order mark decodes, into nonsense
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
    return text


def _is_plain_text(path: Path) -> bool:
    """Pictures and databases have zero bytes near their start."""
    try:
        with path.open("rb") as file:
            return path.suffix.lower() != ".xmp" and b"\0" not in file.read(4096)
    except OSError:
        return False


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A file to write that takes the place of `path` only once it is whole."""
    target = Path(os.path.realpath(path))  # through a link, which stays one
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    if os.path.isfile(path) and not _is_plain_text(target):
        raise InputError(f"{path} is a photo, a sidecar or some other file that an export must not replace.")
    partial = target.with_name(f".tagbrowser-{os.getpid()}.partial")
    try:
        with partial.open("w", encoding=encoding, errors="replace", newline="") as file:
            yield file
        os.replace(partial, target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()
