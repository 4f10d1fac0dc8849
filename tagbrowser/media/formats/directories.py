"""TIFF directories, the structure of EXIF and of most RAW files.

Values are read only when asked for. Pillow loads every tag of a directory, which in a layered TIFF or a DNG with its
original inside is most of the file.
"""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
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


@dataclass(frozen=True)
class Directory:
    """A damaged or absent directory is an empty one, and a damaged value an absent one."""

    data: Span = field(default_factory=lambda: Span.of(b""))
    order: str = "<"
    big: bool = False
    entries: Mapping[int, tuple[int, int, int, int]] = field(default_factory=dict)  # type, count, value, position
    following: int = 0

    def span(self, tag: int) -> Span | None:
        kind, count, value, position = self.entries.get(tag, (0, 0, 0, 0))
        if kind not in _TYPES:
            return None
        code, repeat = _TYPES[kind]
        size = struct.calcsize("<" + code) * repeat * count
        return self.data.part(position if size <= (8 if self.big else 4) else value, size)

    def entry(self, tag: int) -> Span:
        """The tag's own twelve or twenty bytes."""
        before, size = (12, 20) if self.big else (8, 12)
        return self.data.part(self.entries[tag][3] - before, size)

    def text_bytes(self, tag: int) -> bytes:
        span = self.span(tag)
        return span.read(0, _MAX_TEXT) if span else b""

    def text(self, tag: int) -> str | None:
        return self.text_bytes(tag).partition(b"\0")[0].decode("utf-8", "replace").strip() or None

    def numbers(self, tag: int, most: int = MAX_PARTS) -> list[float]:
        if not (span := self.span(tag)):
            return []
        code, repeat = _TYPES[self.entries[tag][0]]
        width = struct.calcsize("<" + code) * repeat
        values = span.unpack(f"{self.order}{min(span.size // width, most) * repeat}{code}")
        if repeat == 1:
            return list(values)
        return [top / bottom if bottom else 0.0 for top, bottom in zip(values[::2], values[1::2], strict=True)]

    def integers(self, tag: int, most: int = MAX_PARTS) -> list[int]:
        return [int(value) for value in self.numbers(tag, most) if abs(value) < 2**64]

    def number(self, tag: int) -> float | None:
        return next(iter(self.numbers(tag, 1)), None)

    def integer(self, tag: int) -> int:
        return next(iter(self.integers(tag, 1)), 0)

    def child(self, tag: int) -> "Directory":
        return self.at(self.integer(tag))

    def at(self, offset: int) -> "Directory":
        """Another directory of the same file."""
        count_code, pointer, size = ("Q", "Q", 20) if self.big else ("H", "I", 12)
        first = offset + (8 if self.big else 2)
        if offset <= 0 or first > self.data.size:
            return Directory()
        (count,) = self.data.unpack(self.order + count_code, offset)
        table = self.data.read(first, count * size + 8)[: _MAX_ENTRIES * size] if count <= _MAX_ENTRIES else b""
        rows = struct.iter_unpack(f"{self.order}HH{pointer}{pointer}", table[: len(table) - len(table) % size])
        inline = first + (12 if self.big else 8)
        entries = {row[0]: (row[1], row[2], row[3], inline + n * size) for n, row in enumerate(islice(rows, count))}
        link = table[count * size :][: 8 if self.big else 4]
        following = int.from_bytes(link, "little" if self.order == "<" else "big")
        return Directory(self.data, self.order, self.big, entries, following)


def first_directory(data: Span) -> Directory:
    """The number after the byte order is not checked: Olympus and Panasonic have their own."""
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
    main: Directory = field(default_factory=Directory)
    details: Directory = field(default_factory=Directory)
    gps: Directory = field(default_factory=Directory)

    @classmethod
    def under(cls, main: Directory) -> "Exif":
        return cls(main, main.child(0x8769), main.child(0x8825))

    @classmethod
    def parse(cls, block: bytes) -> "Exif":
        return cls.under(first_directory(Span.of(block.removeprefix(b"Exif\0\0"))))

    @property
    def orientation(self) -> int:
        value = self.main.integer(0x112)
        return value if 1 <= value <= 8 else 1


def with_values(directory: Directory, values: Mapping[int, bytes]) -> tuple[dict[int, bytes], bytes]:
    """The entries that give tags new values, and the bytes to append to the directory's data for them."""
    pointer, room = ("Q", 8) if directory.big else ("I", 4)
    entries, tail = {}, bytearray(directory.data.size % 2)
    for tag, value in values.items():
        kind = directory.entries[tag][0] if tag in directory.entries and directory.entries[tag][0] in _TYPES else 1
        width = struct.calcsize("<" + _TYPES[kind][0]) * _TYPES[kind][1]
        value += bytes(-len(value) % width)
        if directory.data.size + len(tail) + len(value) >= 1 << 8 * room:
            raise MediaError("The file would outgrow its format.")
        place = struct.pack(directory.order + pointer, directory.data.size + len(tail))
        entries[tag] = struct.pack(f"{directory.order}HH{pointer}", tag, kind, len(value) // width)
        entries[tag] += place if len(value) > room else value.ljust(room, b"\0")
        tail += value + bytes(len(value) % 2) if len(value) > room else b""
    return entries, bytes(tail)
