"""Reads image file directories (IFDs): the tables of tags that TIFF files, EXIF and most RAW files are made of.

Values are read only when asked for. Pillow loads every tag of an IFD, which in a layered TIFF or a DNG with its
original inside is most of the file.
"""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import charset
from tagbrowser.media.limits import MAX_PARTS

# By TIFF type: the struct code, and how many of it make one value.
_TYPES = {
    **{kind: (code, 1) for kind, code in {1: "B", 2: "B", 3: "H", 4: "I", 6: "b", 7: "B", 8: "h", 9: "i"}.items()},
    **{kind: (code, 1) for kind, code in {11: "f", 12: "d", 13: "I", 16: "Q", 17: "q", 18: "Q", 129: "B"}.items()},
    5: ("I", 2),
    10: ("i", 2),
}
_MAX_ENTRIES = 4096
_MAX_TEXT = 65536
DETAILS, GPS = 0x8769, 0x8825  # the tags that point to the Exif IFD and the GPS IFD


@dataclass(frozen=True)
class Value:
    kind: int  # the TIFF type
    data: bytes  # in the byte order of its IFD


Part = Literal["main", "details", "gps"]
Edits = Mapping[tuple[Part, int], Value | None]  # None removes the tag, and any IFD that it points to


def value_size(kind: int) -> int:
    """Return the size in bytes of one value of a TIFF type, or 0 if the type is unknown."""
    code, repeat = _TYPES.get(kind, ("B", 0))
    return struct.calcsize("<" + code) * repeat


@dataclass(frozen=True)
class Directory:
    """One IFD. A damaged or absent IFD reads as empty, and a damaged value as absent."""

    data: Span = field(default_factory=lambda: Span.of(b""))
    order: str = "<"
    big: bool = False
    entries: Mapping[int, tuple[int, int, int, int]] = field(default_factory=dict)  # type, count, value, position
    following: int = 0
    offset: int = 0

    @cached_property
    def layouts(self) -> tuple[struct.Struct, struct.Struct, struct.Struct]:
        """The binary layouts of the entry count, of an entry, and of an offset."""
        count, entry, link = ("Q", "HHQ8s", "Q") if self.big else ("H", "HHI4s", "I")
        return struct.Struct(self.order + count), struct.Struct(self.order + entry), struct.Struct(self.order + link)

    def span(self, tag: int) -> Span | None:
        """Locate the bytes of a tag's value, which are in its entry if they fit."""
        kind, count, value, position = self.entries.get(tag, (0, 0, 0, 0))
        if kind not in _TYPES:
            return None
        size = value_size(kind) * count
        return self.data.part(position if size <= (8 if self.big else 4) else value, size)

    def text_bytes(self, tag: int) -> bytes:
        span = self.span(tag)
        return span.read(0, _MAX_TEXT) if span else b""

    def text(self, tag: int) -> str | None:
        return charset.decoded(self.text_bytes(tag).partition(b"\0")[0]).strip() or None

    def numbers(self, tag: int, limit: int = MAX_PARTS) -> list[float]:
        if not (span := self.span(tag)):
            return []
        code, repeat = _TYPES[self.entries[tag][0]]
        width = struct.calcsize("<" + code) * repeat
        values = span.unpack(f"{self.order}{min(span.size // width, limit) * repeat}{code}")
        if repeat == 1:
            return list(values)
        return [
            numerator / denominator if denominator else 0.0
            for numerator, denominator in zip(values[::2], values[1::2], strict=True)
        ]

    def integers(self, tag: int, limit: int = MAX_PARTS) -> list[int]:
        return [int(value) for value in self.numbers(tag, limit) if abs(value) < 2**64]

    def number(self, tag: int) -> float | None:
        return next(iter(self.numbers(tag, 1)), None)

    def integer(self, tag: int) -> int:
        return next(iter(self.integers(tag, 1)), 0)

    def child(self, tag: int) -> "Directory":
        return self.at(self.integer(tag))

    def at(self, offset: int) -> "Directory":
        """Read the IFD at this offset of the same file."""
        count_code, pointer, size = ("Q", "Q", 20) if self.big else ("H", "I", 12)
        first = offset + (8 if self.big else 2)
        if offset <= 0 or first > self.data.size:
            return Directory()
        (count,) = self.data.unpack(self.order + count_code, offset)
        if count > _MAX_ENTRIES:
            return Directory()
        table = self.data.read(first, count * size + 8)[: _MAX_ENTRIES * size]
        stored = struct.iter_unpack(f"{self.order}HH{pointer}{pointer}", table[: len(table) - len(table) % size])
        inline = first + (12 if self.big else 8)
        entries = {
            entry[0]: (entry[1], entry[2], entry[3], inline + n * size) for n, entry in enumerate(islice(stored, count))
        }
        link = table[count * size :][: 8 if self.big else 4]
        following = int.from_bytes(link, "little" if self.order == "<" else "big")
        return Directory(self.data, self.order, self.big, entries, following, offset)


def first_directory(data: Span) -> Directory:
    """Read IFD0. The magic number after the byte order is not checked: Olympus and Panasonic have their own."""
    order = {b"II": "<", b"MM": ">"}.get(data.read(0, 2))
    if not order:
        return Directory()
    try:
        version, offset = data.unpack(order + "HI", 2)
        if version == 43:
            (offset,) = data.unpack(order + "Q", 8)
        return Directory(data, order, version == 43).at(offset)
    except MediaError:
        return Directory()


@dataclass(frozen=True)
class Exif:
    main: Directory = field(default_factory=Directory)  # IFD0
    details: Directory = field(default_factory=Directory)  # the Exif IFD
    gps: Directory = field(default_factory=Directory)

    @classmethod
    def under(cls, main: Directory) -> "Exif":
        return cls(main, main.child(DETAILS), main.child(GPS))

    @classmethod
    def parse(cls, block: bytes) -> "Exif":
        return cls.under(first_directory(Span.of(block.removeprefix(b"Exif\0\0"))))

    @property
    def orientation(self) -> int:
        value = self.main.integer(0x112)
        return value if 1 <= value <= 8 else 1
