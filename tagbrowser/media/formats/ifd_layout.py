"""Finds which bytes of a TIFF file or an EXIF block belong to which IFD."""

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tagbrowser.media.files import Span
from tagbrowser.media.formats.ifds import DETAILS, GPS, INTEROPERABILITY, Ifd, Tag, first_ifd, value_size
from tagbrowser.media.formats.ranges import Range, Ranges
from tagbrowser.media.limits import check_parts

PICTURE_TAGS = ((273, 279), (324, 325), (513, 514))  # offsets and lengths of strips, tiles, or a JPEG
Role = Literal["first", "page", "preview", "details", "gps", "other"]

_CHILDREN: dict[int, Role] = {DETAILS: "details", GPS: "gps", Tag.SubIFDs: "preview", INTEROPERABILITY: "other"}


class Entry(NamedTuple):
    tag: int
    kind: int
    length: int  # in values
    field: bytes  # the value if it fits, or else its offset


@dataclass(frozen=True)
class IfdTable:
    """An IFD as it is stored, including any entries that repeat a tag."""

    ifd: Ifd
    role: Role
    entries: tuple[Entry, ...]
    is_whole: bool  # False if the data ends before its last entry

    @classmethod
    def of(cls, ifd: Ifd, role: Role) -> "IfdTable":
        count, entry, _ = ifd.layouts
        (stated,) = ifd.data.unpack(count.format, ifd.offset)
        stored = ifd.data.read(ifd.offset + count.size, stated * entry.size)
        entries = tuple(Entry(*each) for each in entry.iter_unpack(stored[: len(stored) - len(stored) % entry.size]))
        return cls(ifd, role, entries, len(entries) == stated)

    @property
    def is_picture(self) -> bool:
        return self.role in ("first", "page", "preview")

    @property
    def stop(self) -> int:
        """The offset just past the next-IFD link, whether or not the IFD has one."""
        count, entry, link = self.ifd.layouts
        return self.ifd.offset + count.size + len(self.entries) * entry.size + link.size

    @property
    def extent(self) -> Range:
        """The IFD's own bytes, with the next-IFD link if present. Some programs omit it where no IFD can follow."""
        link = self.ifd.layouts[2]
        stop = self.stop - link.size
        stored = self.ifd.data.read(stop, link.size)
        return self.ifd.offset, stop + (len(stored) if self.is_picture or not any(stored) else 0)

    def extent_of(self, entry: Entry) -> Range | None:
        """Locate an entry's value. Return None if it is in the entry itself, or lies beyond the end of the data."""
        (start,), size = self.ifd.layouts[2].unpack(entry.field), value_size(entry.kind) * entry.length
        return (start, start + size) if len(entry.field) < size <= self.ifd.data.size - start else None

    def value_extents(self, tags: Collection[int]) -> list[Range]:
        return [extent for entry in self.entries if entry.tag in tags and (extent := self.extent_of(entry))]

    def picture(self) -> list[Range]:
        """Locate the strips, tiles or JPEG of the image that this IFD describes."""
        pairs = (zip(*map(self.ifd.integers, tags), strict=False) for tags in PICTURE_TAGS if self.is_picture)
        return [(start, start + size) for each in pairs for start, size in each]

    def extents(self) -> list[Range]:
        return [self.extent, *filter(None, map(self.extent_of, self.entries)), *self.picture()]

    def children(self) -> Iterator[tuple[int, int, Role]]:
        """Yield the tag that points to each child IFD (0 for the next-IFD link), its offset and its role."""
        for tag, role in _CHILDREN.items() if self.role not in ("gps", "other") else ():
            offsets = self.ifd.integers(tag) if tag == Tag.SubIFDs else [self.ifd.integer(tag)]
            yield from ((tag, offset, role) for offset in offsets)
        if self.is_picture:
            yield 0, self.ifd.next_offset, "page"


def tables(data: bytes) -> dict[int, IfdTable]:
    """Find every reachable IFD, by offset. IFD0 comes first."""
    first = first_ifd(Span.of(data))
    found: dict[int, IfdTable] = {}
    pending: deque[tuple[int, Role]] = deque([(first.offset, "first")])
    parts = 0
    while pending:
        offset, role = pending.popleft()
        if offset not in found and (ifd := first.at(offset)).offset and _exists(ifd):
            is_reduced = role == "page" and (ifd.integer(Tag.NewSubfileType) & 1 or Tag.ImageWidth not in ifd.entries)
            found[offset] = table = IfdTable.of(ifd, "preview" if is_reduced else role)
            pending += (child[1:] for child in table.children())
            check_parts((parts := parts + len(table.entries)) + len(pending))
    return found


def _exists(ifd: Ifd) -> bool:
    """Tell whether an IFD is really stored here. Some programs leave one with no entries."""
    return bool(ifd.entries) or not any(ifd.data.read(ifd.offset, ifd.layouts[0].size))


def orphaned_tables(data: bytes, live: dict[int, IfdTable]) -> list[IfdTable]:
    """Find the old copies of IFD0 that a save left behind when it appended a new one.

    Such a copy lies where nothing points, starts with the same entry, and locates the picture with the same entries.
    """
    first = next(iter(live.values()))
    count, entry, _ = first.ifd.layouts
    locating = {each for each in first.entries if any(each.tag in tags for tags in PICTURE_TAGS)}
    first_entry, found = entry.pack(*min(first.entries)), []
    used = Ranges(extent for table in live.values() for extent in table.extents())
    for start, stop in used.outside((0, len(data))) if locating else ():
        at = start + count.size - 1
        while (at := data.find(first_entry, at + 1, stop)) >= 0:
            if (ifd := first.ifd.at(at - count.size)).entries:
                table = IfdTable.of(ifd, "first")
                found += [table] if table.extent[1] <= stop and locating <= set(table.entries) else []
                check_parts(len(found) * len(first.entries))
    return found
