"""Revises the metadata that is nested inside other metadata, or inside an embedded preview."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import charset, ifd_edit, ifd_layout, jpeg, splices
from tagbrowser.media.formats import resources as image_resources
from tagbrowser.media.formats.container import Reviser
from tagbrowser.media.formats.ifd_layout import IfdTable
from tagbrowser.media.formats.ifds import Edits, Exif, Tag
from tagbrowser.media.formats.ranges import Range, Ranges
from tagbrowser.media.formats.splices import Splice

_EXIF_HEADER = b"Exif\0\0"
_IPTC, _EXIF, _XMP = 0x404, (0x422, 0x423), 0x424  # IDs of image resources
_JPEG_WITH_METADATA = re.compile(rb"\xff\xd8\xff[\xe0-\xef\xfe]")


def exif(block: bytes, reviser: Reviser, edits: Edits | None = None, with_previews: bool = True) -> bytes:
    """Return the EXIF block with `edits` applied or, without those, the reviser's."""
    data = block.removeprefix(_EXIF_HEADER)
    tables = ifd_layout.tables(data)

    def edits_for(table: IfdTable) -> Edits:
        if table.role != "first":
            return reviser.in_preview.exif(Exif.under(table.ifd))
        return reviser.exif(Exif.under(table.ifd)) if edits is None else edits

    changes = ifd_edit.splices(data, tables, edits_for)
    changes += in_previews(data, tables, reviser) if with_previews else []
    return block[: len(block) - len(data)] + splices.apply(data, sorted(changes))


def resources(block: bytes, reviser: Reviser) -> bytes:
    """Revise image resources other than those of the file's `Blocks`, IPTC record included."""
    return _revised(in_resources(block, reviser), {_IPTC: reviser.iptc})


def in_resources(block: bytes, reviser: Reviser) -> bytes:
    """Revise the EXIF and the XMP that Photoshop repeats among its image resources."""
    revise_exif = partial(exif, reviser=reviser, with_previews=False)
    return _revised(block, {_XMP: reviser.xmp, **dict.fromkeys(_EXIF, revise_exif)})


def _revised(block: bytes, handlers: Mapping[int, Callable[[bytes], bytes]]) -> bytes:
    found = image_resources.parse(block)
    pieces = [
        image_resources.encode(item.number, new)
        if item.number and item.number in handlers and (new := handlers[item.number](item.data)) != item.data
        else item.encoded
        for item in found
    ]
    return block if pieces == [item.encoded for item in found] else b"".join(pieces)


def in_previews(data: bytes, tables: Mapping[int, IfdTable], reviser: Reviser) -> list[Splice]:
    """Revise the JPEGs in thumbnails, previews and maker notes."""
    extents: list[Range] = []
    for table in tables.values():
        if table.role == "preview" or (table.role == "first" and table.ifd.integer(Tag.NewSubfileType) & 1):
            extents += table.picture()[:1]
        extents += table.value_extents({Tag.MakerNote})
    found: list[Splice] = []
    for start, stop in Ranges(extents).parts:
        while match := _JPEG_WITH_METADATA.search(data, start, stop):
            found += (changes := in_jpeg(data, (match.start(), stop), reviser))
            start = max([match.end(), *(each.stop for each in changes)])
    return found


def in_jpeg(data: bytes, extent: Range, reviser: Reviser) -> list[Splice]:
    """Revise a JPEG embedded in the file. Each segment keeps its length, since unknown offsets may point past it."""
    file, reviser = Span.of(data).part(extent[0], extent[1] - extent[0]), reviser.in_preview
    try:
        segments = jpeg.segments(file)
    except MediaError:
        return []
    handlers: dict[jpeg.Kind, tuple[Callable[[bytes], bytes], bytes]] = {
        jpeg.EXIF: (lambda old: old[:1] + exif(old[1:], reviser, with_previews=False), b"\0"),
        jpeg.XMP: (reviser.xmp, b" "),
        jpeg.PHOTOSHOP: (partial(resources, reviser=reviser), b"\0"),
        jpeg.COMMENT: (lambda old: old if reviser.text("Comment", charset.decoded(old.rstrip(b"\0"))) else b"", b"\0"),
    }
    found = []
    for kind, (revised, padding) in handlers.items():
        for body in jpeg.bodies(file, segments, kind):
            old = body.read()
            if len(new := revised(old).ljust(body.size, padding)) > body.size:
                raise MediaError("A preview inside it has metadata of its own, which cannot be changed safely.")
            found += [Splice(body.start, body.start + body.size, new)] if new != old else []
    return found
