"""Reads a JPEG's multi-picture (MPF) index, which locates the gain maps and previews that follow the picture."""

import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import jpeg
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import first_ifd

_ENTRIES, _ENTRY_BYTES = 0xB002, 16
_MAX_PICTURES = 16
_DAMAGED = "The multi-picture index is damaged."


@dataclass(frozen=True)
class Index:
    order: str
    origin: int  # the place in the file that offsets count from
    table: int  # the place in the file of the first entry
    entries: Sequence[tuple[int, int]]  # size and offset. The first picture's offset is 0.

    def secondary_images(self) -> list[tuple[int, int]]:
        """List where each secondary image starts and stops in the file."""
        return sorted((self.origin + offset, self.origin + offset + size) for size, offset in self.entries if offset)

    def corrections(self, grown: int, grown_after_index: int) -> list[tuple[int, bytes]]:
        """Return the file offset and the new bytes of each entry, for when the first picture has grown."""
        found = []
        for n, (size, offset) in enumerate(self.entries):
            entry = (size + grown if size and n == 0 else size, offset + grown_after_index if offset else 0)
            if not 0 <= min(entry) <= max(entry) < 2**32:
                raise MediaError(_DAMAGED)
            found.append((self.table + n * _ENTRY_BYTES + 4, struct.pack(self.order + "II", *entry)))
        return found


def read_jpeg(file: Span) -> Container:
    """Read a JPEG, and locate the metadata segments of its secondary images."""
    found = jpeg.segments(file)
    container = jpeg.container_of(file, found)
    container.is_described_by_bytes = True
    with suppress(MediaError):
        index = read_index(file, found)
        for start, stop in index.secondary_images()[:_MAX_PICTURES] if index else ():
            picture = file.part(start, stop - start)
            described = (each for each in jpeg.segments(picture) if any(map(each.is_a, jpeg.DESCRIPTIVE)))
            container.inner_metadata += [(picture.start + each.start, picture.start + each.stop) for each in described]
    return container


def read_index(file: Span, found: list[jpeg.Segment]) -> Index | None:
    bodies = jpeg.bodies(file, found, jpeg.MPF)
    if not bodies:
        return None
    ifd = first_ifd(bodies[0])
    table = ifd.span(_ENTRIES)
    if len(bodies) > 1 or (table and table.size % _ENTRY_BYTES):
        raise MediaError(_DAMAGED)
    if not table:
        return None
    entries = list(struct.iter_unpack(ifd.order + "4xII4x", table.read()))
    return Index(ifd.order, bodies[0].start, table.start, entries)
