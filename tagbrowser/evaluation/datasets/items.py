"""What every layout is read into."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tagbrowser.errors import InputError
from tagbrowser.records import Exposure

MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Item:
    file: str  # as `file_key` spells it
    keywords: tuple[str, ...]  # in the owner's order
    where: str = ""  # the file and line that named it
    hidden: bool = False  # the dataset holds its keywords back for testing
    concepts: tuple[str, ...] = ()  # what annotators saw in it
    strict: tuple[str, ...] = ()  # the concepts that they found prominent
    group: str | None = None  # the cluster that it belongs in
    exposure: Exposure | None = None  # in place of the file's own


@dataclass(frozen=True)
class Dataset:
    name: str
    photos: Path
    items: tuple[Item, ...] | None  # None for a plain folder, whose photos' own keywords are the truth


def file_key(name: str) -> str:
    """One spelling of a path below the photos' folder, whichever system wrote it."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).as_posix()


def malformed(where: str, problem: str) -> InputError:
    return InputError(f"{where}: {problem}")
