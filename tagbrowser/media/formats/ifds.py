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

from PIL import ExifTags

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import charset
from tagbrowser.media.limits import MAX_PARTS

# The struct format of one value of each TIFF type. A rational is two numbers.
_TYPES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d", 13: "I"}
_TYPES |= {16: "Q", 17: "q", 18: "Q", 129: "B"}  # BigTIFF's, and EXIF 3's UTF-8
BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7  # the TIFF types that we write
Tag = ExifTags.Base
_MAX_ENTRIES = 4096
_MAX_TEXT = 65536
DETAILS, GPS, INTEROPERABILITY = 0x8769, 0x8825, 0xA005  # the tags that point to the Exif, GPS and Interop IFDs


@dataclass(frozen=True)
class Value:
    kind: int  # the TIFF type
    data: bytes  # in the byte order of its IFD


Part = Literal["main", "details", "gps"]
Edits = Mapping[tuple[Part, int], Value | None]  # None removes the tag, and any IFD that it points to


def value_size(kind: int) -> int:
    """Return the size in bytes of one value of a TIFF type, or 0 if the type is unknown."""
    return struct.calcsize("<" + _TYPES.get(kind, ""))


@dataclass(frozen=True)
class Ifd:
    """One IFD. A damaged or absent IFD reads as empty, and a damaged value as absent."""

    data: Span = field(default_factory=lambda: Span.of(b""))
    order: str = "<"
    big: bool = False
    entries: Mapping[int, tuple[int, int, int, int]] = field(default_factory=dict)  # type, count, value, position
    next_offset: int = 0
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
        codes = _TYPES[kind := self.entries[tag][0]]
        values = span.unpack(f"{self.order}{min(span.size // value_size(kind), limit) * len(codes)}{codes[0]}")
        if len(codes) == 1:
            return list(values)
        return [top / bottom if bottom else 0.0 for top, bottom in zip(values[::2], values[1::2], strict=True)]

    def integers(self, tag: int, limit: int = MAX_PARTS) -> list[int]:
        return [int(value) for value in self.numbers(tag, limit) if abs(value) < 2**64]

    def number(self, tag: int) -> float | None:
        return next(iter(self.numbers(tag, 1)), None)

    def integer(self, tag: int) -> int:
        return next(iter(self.integers(tag, 1)), 0)

    def child(self, tag: int) -> "Ifd":
        return self.at(self.integer(tag))

    def at(self, offset: int) -> "Ifd":
        """Read the IFD at this offset of the same file."""
        count_code, pointer, size = ("Q", "Q", 20) if self.big else ("H", "I", 12)
        first = offset + (8 if self.big else 2)
        if offset <= 0 or first > self.data.size:
            return Ifd()
        (count,) = self.data.unpack(self.order + count_code, offset)
        if count > _MAX_ENTRIES:
            return Ifd()
        table = self.data.read(first, count * size + 8)[: _MAX_ENTRIES * size]
        stored = struct.iter_unpack(f"{self.order}HH{pointer}{pointer}", table[: len(table) - len(table) % size])
        inline = first + (12 if self.big else 8)
        entries = {row[0]: (row[1], row[2], row[3], inline + n * size) for n, row in enumerate(islice(stored, count))}
        link = table[count * size :][: 8 if self.big else 4]
        next_offset = int.from_bytes(link, "little" if self.order == "<" else "big")
        return Ifd(self.data, self.order, self.big, entries, next_offset, offset)


def first_ifd(data: Span) -> Ifd:
    """Read IFD0. The magic number after the byte order is not checked: Olympus and Panasonic have their own."""
    order = {b"II": "<", b"MM": ">"}.get(data.read(0, 2))
    if not order:
        return Ifd()
    try:
        version, offset = data.unpack(order + "HI", 2)
        if version == 43:
            (offset,) = data.unpack(order + "Q", 8)
        return Ifd(data, order, version == 43).at(offset)
    except MediaError:
        return Ifd()


@dataclass(frozen=True)
class Exif:
    main: Ifd = field(default_factory=Ifd)  # IFD0
    details: Ifd = field(default_factory=Ifd)  # the Exif IFD
    gps: Ifd = field(default_factory=Ifd)

    @classmethod
    def under(cls, main: Ifd) -> "Exif":
        return cls(main, main.child(DETAILS), main.child(GPS))

    @classmethod
    def parse(cls, block: bytes) -> "Exif":
        return cls.under(first_ifd(Span.of(block.removeprefix(b"Exif\0\0"))))

    @property
    def orientation(self) -> int:
        value = self.main.integer(Tag.Orientation)
        return value if 1 <= value <= 8 else 1
