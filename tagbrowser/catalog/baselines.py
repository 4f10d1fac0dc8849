"""The base of the three-way merge: what each of a photo's files held when it was last read."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tagbrowser.catalog.database import IN_LIST, Connection, as_list
from tagbrowser.core import precedence
from tagbrowser.records import Reading, Source

_OURS = "tagbrowser"
_BLOCKS = {"iptc": "iptc", "exif": "exif", "windows": "exif"}  # by place or keyword field. All others are in XMP.


def _contents(lists: Mapping[str, object], stated: Mapping[str, Mapping[str, str]], place: str) -> set[str]:
    """Name the fields that are in the same metadata block (XMP, IPTC or EXIF) as `place`."""
    block = _BLOCKS.get(place)
    names = {name for where, values in stated.items() if _BLOCKS.get(where) == block for name in values}
    return (names | {f"{name} keywords" for name in lists if _BLOCKS.get(name) == block}) - {"orientation"}


def _namespaces(source: Source) -> tuple[str, ...]:
    return tuple(sorted({name.partition("}" if name[0] == "{" else ":")[0] for name in source.properties}))


@dataclass(frozen=True)
class FileBaseline:
    """The parts of a file's `Source` that its next reading is compared with."""

    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    keywords: Sequence[str] | None = None
    stated: Mapping[str, Mapping[str, str]] | None = None  # None if it has not been read for these yet
    values: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""
    modified: int = 0
    is_stray: bool = False
    namespaces: Sequence[str] = ()  # of its properties that belong to no field
    private: Sequence[str] = ()

    def is_edited_in(self, source: Source, place: str) -> bool:
        """Return whether the block that holds `place` is the one read before, and was not lost or replaced."""
        if place in _BLOCKS:
            return bool(_contents(self.lists, self.stated or {}, place) & _contents(source.lists, source.stated, place))
        kept = set(self.namespaces) & set(_namespaces(source))
        if _OURS in self.namespaces:
            return _OURS in kept
        if self.namespaces:
            return 2 * len(kept) >= len(self.namespaces)
        return bool(_contents(self.lists, self.stated or {}, "xmp") & _contents(source.lists, source.stated, "xmp"))

    def is_file(self, sidecar: Source) -> bool:
        """Return whether `sidecar` is this same file, unchanged. Catalogue format 1 stored only its keywords."""
        if self.digest:
            return (self.digest, self.modified) == (sidecar.digest, sidecar.modified)
        return self.keywords is not None and tuple(self.keywords) == sidecar.keywords


Baseline = Mapping[str, FileBaseline]  # by `Source.ending`


def of_source(source: Source) -> FileBaseline:
    said = (source.lists, source.keywords, source.stated, source.values)
    modified = source.modified if source.is_sidecar else 0
    return FileBaseline(*said, source.digest, modified, namespaces=_namespaces(source), private=source.private)


def without_echoes(reading: Reading, before: Baseline) -> Reading:
    """Keep ignoring a time that darktable took from the file's modification time, after that has changed."""

    def is_echo(source: Source) -> bool:
        old = before.get(source.ending) if "taken" in source.values and precedence.is_darktables(source) else None
        if old is None or "taken" in old.values or "taken" in source.stated["xmp"]:
            return False
        return (old.stated or {}).get("other xmp", {}).get("taken") == source.values["taken"]

    if not any(map(is_echo, reading.sources)):
        return reading
    sources = [precedence.without_time(each) if is_echo(each) else each for each in reading.sources]
    return precedence.with_sources(reading, sources)


def after(reading: Reading, before: Baseline) -> Baseline:
    """Return the new baseline. A file that cannot be read now is assumed to hold what it did before."""
    found = {s.ending: of_source(s) if s.readable else before.get(s.ending) for s in reading.sources}
    found |= {s.ending: FileBaseline(digest=s.digest, modified=s.modified, is_stray=True) for s in reading.disowned}
    return {ending: baseline for ending, baseline in found.items() if baseline}


def of_photos(connection: Connection, ids: Iterable[int]) -> Iterator[tuple[int, Baseline]]:
    rows = connection.execute(f"SELECT photo, sources FROM readings WHERE photo {IN_LIST}", (as_list(ids),))
    return ((photo, loads(stored)) for photo, stored in rows.fetchall())


def dumps(baseline: Baseline) -> str:
    plain = vars(FileBaseline())
    kept = {key: {name: v for name, v in vars(each).items() if v != plain[name]} for key, each in baseline.items()}
    return json.dumps(kept, separators=(",", ":"))


def loads(stored: str) -> Baseline:
    return {ending: FileBaseline(**values) for ending, values in json.loads(stored).items()}
