"""Finds which bytes of a TIFF file or an EXIF block belong to which IFD."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tagbrowser.media.files import Span
from tagbrowser.media.formats.directories import DETAILS, GPS, Directory, first_directory, value_size
from tagbrowser.media.formats.ranges import Range, Ranges
from tagbrowser.media.limits import check_parts

PICTURE_TAGS = ((273, 279), (324, 325), (513, 514))  # offsets and lengths of strips, tiles, or a JPEG
MAKER_NOTE = 0x927C
Role = Literal["first", "page", "preview", "details", "gps", "other"]

_SUB_IFDS = 330
_CHILDREN: dict[int, Role] = {DETAILS: "details", GPS: "gps", _SUB_IFDS: "preview", 0xA005: "other"}


class Row(NamedTuple):
    tag: int
    kind: int
    length: int  # in values
    field: bytes  # the value if it fits, or else its offset


@dataclass(frozen=True)
class Table:
    """An IFD as it is stored, including any entries that repeat a tag."""

    directory: Directory
    role: Role
    rows: tuple[Row, ...]
    is_whole: bool  # False if the data ends before its last entry

    @classmethod
    def of(cls, directory: Directory, role: Role) -> "Table":
        count, row, _ = directory.layouts
        (stated,) = directory.data.unpack(count.format, directory.offset)
        stored = directory.data.read(directory.offset + count.size, stated * row.size)
        rows = tuple(Row(*each) for each in row.iter_unpack(stored[: len(stored) - len(stored) % row.size]))
        return cls(directory, role, rows, len(rows) == stated)

    @property
    def is_picture(self) -> bool:
        return self.role in ("first", "page", "preview")

    @property
    def stop(self) -> int:
        """The offset just past the next-IFD link, whether or not the IFD has one."""
        count, row, link = self.directory.layouts
        return self.directory.offset + count.size + len(self.rows) * row.size + link.size

    @property
    def place(self) -> Range:
        """The IFD's own bytes, with the next-IFD link if present. Some programs omit it where no IFD can follow."""
        link = self.directory.layouts[2]
        stop = self.stop - link.size
        stored = self.directory.data.read(stop, link.size)
        return self.directory.offset, stop + (len(stored) if self.is_picture or not any(stored) else 0)

    def place_of(self, row: Row) -> Range | None:
        """Locate an entry's value. Return None if it is in the entry itself, or lies beyond the end of the data."""
        (start,), size = self.directory.layouts[2].unpack(row.field), value_size(row.kind) * row.length
        return (start, start + size) if len(row.field) < size <= self.directory.data.size - start else None

    def picture(self) -> list[Range]:
        """Locate the strips, tiles or JPEG of the image that this IFD describes."""
        pairs = (zip(*map(self.directory.integers, tags), strict=False) for tags in PICTURE_TAGS if self.is_picture)
        return [(start, start + size) for each in pairs for start, size in each]

    def places(self) -> list[Range]:
        return [self.place, *filter(None, map(self.place_of, self.rows)), *self.picture()]

    def children(self) -> Iterator[tuple[int, int, Role]]:
        """Yield the tag that points to each child IFD (0 for the next-IFD link), its offset and its role."""
        for tag, role in _CHILDREN.items() if self.role not in ("gps", "other") else ():
            offsets = self.directory.integers(tag) if tag == _SUB_IFDS else [self.directory.integer(tag)]
            yield from ((tag, offset, role) for offset in offsets)
        if self.is_picture:
            yield 0, self.directory.following, "page"


def tables(data: bytes) -> dict[int, Table]:
    """Find every reachable IFD, by offset. IFD0 comes first."""
    first = first_directory(Span.of(data))
    found: dict[int, Table] = {}
    pending: deque[tuple[int, Role]] = deque([(first.offset, "first")])
    parts = 0
    while pending:
        offset, role = pending.popleft()
        if offset not in found and (directory := first.at(offset)).offset and _exists(directory):
            is_reduced = role == "page" and (directory.integer(254) & 1 or 256 not in directory.entries)
            found[offset] = table = Table.of(directory, "preview" if is_reduced else role)
            pending += (child[1:] for child in table.children())
            check_parts((parts := parts + len(table.rows)) + len(pending))
    return found


def _exists(directory: Directory) -> bool:
    """Tell whether an IFD is really stored here. Some programs leave one with no entries."""
    return bool(directory.entries) or not any(directory.data.read(directory.offset, directory.layouts[0].size))


def former_tables(data: bytes, live: dict[int, Table]) -> list[Table]:
    """Find the old copies of IFD0 that a save left behind when it appended a new one.

    Such a copy lies where nothing points, starts with the same entry, and locates the picture with the same entries.
    """
    first = next(iter(live.values()))
    count, row, _ = first.directory.layouts
    locating = {each for each in first.rows if any(each.tag in tags for tags in PICTURE_TAGS)}
    first_entry, found = row.pack(*min(first.rows)), []
    used = Ranges(place for table in live.values() for place in table.places())
    for start, stop in used.outside((0, len(data))) if locating else ():
        at = start + count.size - 1
        while (at := data.find(first_entry, at + 1, stop)) >= 0:
            if (directory := first.directory.at(at - count.size)).entries:
                table = Table.of(directory, "first")
                found += [table] if table.place[1] <= stop and locating <= set(table.rows) else []
                check_parts(len(found) * len(first.rows))
    return found
