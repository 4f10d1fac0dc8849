"""Reads TIFF and DNG files, and replaces their metadata."""

from collections.abc import Iterable
from functools import partial

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, Span
from tagbrowser.media.formats import directory_edit, directory_map, further
from tagbrowser.media.formats.container import Blocks, Container, Copies
from tagbrowser.media.formats.directories import Directory, Edits, Exif, Part, Value, first_directory, value_size
from tagbrowser.media.formats.directory_map import PICTURE_TAGS, Table
from tagbrowser.media.formats.splices import Splice

_XMP, _IPTC, _PHOTOSHOP, _DNG_VERSION, _CREDENTIALS = 700, 33723, 34377, 50706, 0xCD41
_PLAIN_OR_PACKBITS = (0, 1, 32773)


def read(file: Span) -> Container:
    main = first_directory(file)
    container = container_of(main)
    container.is_uncompressed = main.integer(259) in _PLAIN_OR_PACKBITS
    return container


def container_of(main: Directory, pixels: Directory | None = None) -> Container:
    """Describe a file from its IFD0. `pixels` is the IFD of its picture, if that is another one."""
    if not main.entries:
        raise MediaError(TRUNCATED)
    pixels = pixels or main
    resources = main.span(_PHOTOSHOP)
    return Container(
        pixels.integer(256),
        pixels.integer(257),
        exif=Exif.under(main),
        xmp=main.span(_XMP),
        iptc=main.span(_IPTC),
        photoshop=[resources] if resources else [],
        picture=picture(pixels),
    )


def picture(directory: Directory) -> list[Span]:
    for offsets, lengths in PICTURE_TAGS:
        if offsets in directory.entries:
            pairs = zip(directory.integers(offsets), directory.integers(lengths), strict=False)
            return [directory.data.part(offset, length) for offset, length in pairs]
    return []


def splices(data: bytes, old: Blocks, new: Blocks, copies: Copies) -> list[Splice]:
    tables = directory_map.tables(data)
    if not (first := next(iter(tables.values()), None)):
        raise MediaError(TRUNCATED)
    main = first.directory
    is_preview = main.integer(254) & 1 and _DNG_VERSION not in main.entries
    if data[2:4] not in (b"*\0", b"\0*", b"+\0", b"\0+") or data[8:10] in (b"CR", b"II", b"MM") or is_preview:
        raise MediaError("It is a camera's own RAW format.")
    if _CREDENTIALS in main.entries:
        raise MediaError(SIGNED)
    # What is appended to a file that was cut short would be mistaken for the part that is missing.
    ends = [stop for table in tables.values() for _, stop in table.picture()]
    if not first.is_whole or len(first.rows) != len(main.entries) or max(ends, default=0) > len(data):
        raise MediaError(TRUNCATED)

    def edits_for(table: Table) -> Edits:
        if table is not first:
            return _secondary_edits(table.directory, copies.on_page if table.role == "page" else copies.in_preview)
        resources = further.in_resources(new.photoshop, copies)
        blocks = ((_XMP, old.xmp, new.xmp), (_IPTC, old.iptc, new.iptc), (_PHOTOSHOP, old.photoshop, resources))
        return {**_block_edits(main, blocks), **new.exif}

    orphans = directory_map.former_tables(data, tables)
    return directory_edit.splices(data, tables, edits_for, orphans) + further.in_previews(data, tables, copies)


def _secondary_edits(directory: Directory, copies: Copies) -> Edits:
    handlers = ((_XMP, copies.xmp), (_IPTC, copies.iptc), (_PHOTOSHOP, partial(further.resources, copies=copies)))
    present = ((tag, span.read(), revised) for tag, revised in handlers if (span := directory.span(tag)))
    blocks = ((tag, was, revised(was)) for tag, was, revised in present)
    return {**_block_edits(directory, blocks), **copies.exif(Exif.under(directory))}


def _block_edits(directory: Directory, blocks: Iterable[tuple[int, bytes, bytes]]) -> Edits:
    """Make edits from each block's tag, old bytes and new bytes. A tag keeps its type: IPTC is usually of longs."""
    found: dict[tuple[Part, int], Value | None] = {}
    for tag, was, now in blocks:
        if now != was:
            kind = directory.entries[tag][0] if directory.span(tag) else 1
            found["main", tag] = Value(kind, now + bytes(-len(now) % value_size(kind))) if now else None
    return found
