"""What each of a photo's files held when it was last read: the base of the three-way merge."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tagbrowser.core import precedence
from tagbrowser.records import Reading, Source

_OURS = "tagbrowser"
_BLOCKS = {"iptc": "iptc", "exif": "exif", "windows": "exif"}  # by place or keyword field. All others are in XMP.


def _contents(lists: Mapping[str, object], stated: Mapping[str, Mapping[str, str]], place: str) -> set[str]:
    """The names of the fields that are in the same block as `place`."""
    block = _BLOCKS.get(place)
    names = {name for where, values in stated.items() if _BLOCKS.get(where) == block for name in values}
    return (names | {f"{name} keywords" for name in lists if _BLOCKS.get(name) == block}) - {"orientation"}


def _namespaces(source: Source) -> tuple[str, ...]:
    return tuple(sorted({name.partition("}" if name[0] == "{" else ":")[0] for name in source.properties}))


@dataclass(frozen=True)
class Remembered:
    """The parts of a `Source` that a later one is compared with."""

    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    keywords: Sequence[str] | None = None
    stated: Mapping[str, Mapping[str, str]] | None = None  # None if it has not been read for these yet
    values: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""
    modified: int = 0
    is_stray: bool = False
    namespaces: Sequence[str] = ()  # of its properties that belong to no field

    def is_edited_in(self, source: Source, place: str) -> bool:
        """Whether the block that holds this place is the one that was read before, and not lost or replaced."""
        if place in _BLOCKS:
            return bool(_contents(self.lists, self.stated or {}, place) & _contents(source.lists, source.stated, place))
        kept = set(self.namespaces) & set(_namespaces(source))
        if _OURS in self.namespaces:
            return _OURS in kept
        if self.namespaces:
            return 2 * len(kept) >= len(self.namespaces)
        return bool(_contents(self.lists, self.stated or {}, "xmp") & _contents(source.lists, source.stated, "xmp"))

    def is_file(self, sidecar: Source) -> bool:
        """Whether it is of this very sidecar, untouched since. A catalogue of format 1 knew only the keywords."""
        if self.digest:
            return (self.digest, self.modified) == (sidecar.digest, sidecar.modified)
        return self.keywords is not None and tuple(self.keywords) == sidecar.keywords


Memory = Mapping[str, Remembered]  # by `Source.ending`


def of_source(source: Source) -> Remembered:
    said = (source.lists, source.keywords, source.stated, source.values)
    return Remembered(*said, source.digest, source.modified if source.is_sidecar else 0, namespaces=_namespaces(source))


def without_echoes(reading: Reading, before: Memory) -> Reading:
    """A time that darktable took from the photo's file stays no fact once the file has another."""

    def is_echo(source: Source) -> bool:
        old = before.get(source.ending) if "taken" in source.values and precedence.is_darktables(source) else None
        if old is None or "taken" in old.values or "taken" in source.stated["xmp"]:
            return False
        return (old.stated or {}).get("other xmp", {}).get("taken") == source.values["taken"]

    if not any(map(is_echo, reading.sources)):
        return reading
    return precedence.as_read(
        reading, [precedence.untimed(each) if is_echo(each) else each for each in reading.sources]
    )


def after(reading: Reading, before: Memory) -> Memory:
    """A file that cannot be read just now is still taken to hold what it did."""
    found = {s.ending: of_source(s) if s.readable else before.get(s.ending) for s in reading.sources}
    found |= {s.ending: Remembered(digest=s.digest, modified=s.modified, is_stray=True) for s in reading.disowned}
    return {ending: remembered for ending, remembered in found.items() if remembered}


def dumps(memory: Memory) -> str:
    plain = vars(Remembered())
    kept = {key: {name: v for name, v in vars(each).items() if v != plain[name]} for key, each in memory.items()}
    return json.dumps(kept, separators=(",", ":"))


def loads(stored: str) -> Memory:
    return {ending: Remembered(**values) for ending, values in json.loads(stored).items()}
