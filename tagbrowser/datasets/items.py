"""The records that every dataset layout is read into."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tagbrowser.core import keywords
from tagbrowser.core.files import read_text
from tagbrowser.errors import InputError
from tagbrowser.records import Exposure

MAX_BYTES = 200_000_000
# Whether a part of this name is the one to test on.
SPLITS = {"test": True, "val": True, "valid": True, "validation": True, "train": False, "training": False, "": False}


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
    has_own_labels: bool = False  # then a folder may be a class, and must tell the methods nothing
    notes: tuple[str, ...] = ()


def file_key(name: str) -> str:
    """Normalise a path below the photos' folder, whichever system wrote it."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).as_posix()


def malformed(where: str, problem: str) -> InputError:
    return InputError(f"{where}: {problem}")


def labels_of(texts: Iterable[str], where: str) -> tuple[str, ...]:
    """Spell labels as keywords, without the empty ones."""
    try:
        return tuple(keywords.checked(text) for text in texts if keywords.clean(text))
    except InputError as error:
        raise malformed(where, str(error)) from error


def located_lines(path: Path) -> list[tuple[str, str]]:
    """Read the lines that are not blank, each after the file and line number to name in an error."""
    lines = enumerate(map(str.strip, read_text(path, MAX_BYTES).split("\n")), 1)
    return [(f"{path}, line {number}", line) for number, line in lines if line]


class Files:
    """Finds the file that a path means, though the path was written on another computer or leaves folders out."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._all = set(files)
        for file in sorted(self._all):
            self._by_name[file.rpartition("/")[2].casefold()].append(file)

    def find(self, path: str, where: str) -> str | None:
        if (key := file_key(path)) in self._all:
            return key
        ending = f"/{key.casefold()}"
        named = self._by_name.get(ending.rpartition("/")[2], ())
        if within := [file for file in named if ending.endswith(f"/{file.casefold()}")]:
            return max(within, key=lambda file: (len(file), key.endswith(file)))
        found = [file for file in named if file.casefold().endswith(ending)]
        if len(found) > 1:
            raise malformed(where, f"{path} could be {found[0]} or {found[1]}. Give its folder too.")
        return found[0] if found else None

    def require(self, path: str, where: str, among: str = "the evaluated photos") -> str:
        if (found := self.find(path, where)) is None:
            example = min(self._all, default="none")
            raise malformed(where, f"{path or 'An empty name'} is not among {among}, such as {example}.")
        return found
