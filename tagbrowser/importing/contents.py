"""What another catalogue holds, in the same terms whichever program made it."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import Struct

from tagbrowser.core.regions import Box
from tagbrowser.media.names import folded
from tagbrowser.records import Keyword, Omission, Program

KEYWORD = "keyword "  # starts a keyword's entry in `Item.saved`


class FaceBox(NamedTuple):
    keyword: str  # "" for a face to ignore
    box: Box
    orientation: int = 0  # the EXIF orientation of the picture that `box` refers to; 0: upright, as it is here


# These two are Structs, and left out of garbage collection, since there is one of each for every photo.
class Work(Struct, frozen=True, gc=False, array_like=True):
    """What a catalogue says of one photo."""

    keywords: dict[str, int] = {}  # each with its `marks.State`
    values: dict[str, str] = {}  # by field. `rating` is the stars, even on a rejected photo. "" is a cleared field.
    collections: list[str] = []
    faces: list[FaceBox] = []


class Item(Struct, frozen=True, gc=False):
    """One file of another catalogue."""

    root: str  # a key of `Contents.roots`
    folder: str  # below the root, with forward slashes and none at its ends
    name: str
    work: Work
    times: tuple[str, ...] = ()  # the moments that the camera may have recorded for it
    is_time_corrected: bool = True  # False if `taken` is only what the program once read from the file
    size: tuple[int, int] | None = None  # as stored
    orientation: int = 0
    # Only from tagbrowser.
    fingerprint: str = ""
    saved: frozenset[str] = frozenset()  # the fields and keywords that were in its files
    saved_at: int = 0  # the time of the newest of those files, in nanoseconds


@dataclass(frozen=True)
class Contents:
    program: Program
    identity: str  # the same for every state and backup of one catalogue
    roots: Mapping[str, str | None]  # each top folder, with its path relative to the catalogue's folder if known
    items: Sequence[Item]
    keywords: Sequence[Keyword] = ()
    collections: Mapping[str, str | None] = field(default_factory=dict)  # by name: the query of a saved search
    omissions: Sequence[Omission] = ()
    preferences: Mapping[str, Any] = field(default_factory=dict)
    revision: int = 0  # of a tagbrowser catalogue


class Taken(Struct, frozen=True):
    """The note of one import: what the catalogue said then. It has only the photos that differed from the last time."""

    photos: dict[int, Work] = {}
    keywords: list[Keyword] = []
    collections: dict[str, str | None] = {}
    revision: int = 0


def slashed(path: str) -> str:
    """Spell another system's path with forward slashes, and none at its end."""
    is_windows = path[1:2] == ":" or path.startswith("\\\\")
    return (path.replace("\\", "/") if is_windows else path).rstrip("/") or "/"


def below(path: str, folder: str) -> str | None:
    """Return the rest of a path that is in a folder, ignoring case as Windows and macOS do, or None if it is not."""
    parts, top = path.rstrip("/").split("/"), folder.rstrip("/").split("/")
    return "/".join(parts[len(top) :]) if list(map(folded, parts[: len(top)])) == list(map(folded, top)) else None


def path_of(item: Item) -> str:
    return posixpath.join(item.root, item.folder, item.name)
