"""Reads TIFF and DNG files, and replaces their metadata."""

from collections.abc import Iterable
from functools import partial

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, Span
from tagbrowser.media.formats import ifd_edit, ifd_layout, nested
from tagbrowser.media.formats.container import Blocks, Container, Reviser
from tagbrowser.media.formats.ifd_layout import PICTURE_TAGS, IfdTable
from tagbrowser.media.formats.ifds import Edits, Exif, Ifd, Part, Tag, Value, first_ifd, value_size
from tagbrowser.media.formats.splices import Splice

_XMP, _IPTC, _PHOTOSHOP, _CREDENTIALS = 700, 33723, 34377, 0xCD41  # tags
_PLAIN_OR_PACKBITS = (0, 1, 32773)


def read(file: Span) -> Container:
    main = first_ifd(file)
    container = container_of(main)
    container.is_uncompressed = main.integer(Tag.Compression) in _PLAIN_OR_PACKBITS
    return container


def container_of(main: Ifd, pixels: Ifd | None = None) -> Container:
    """Describe a file from its IFD0. `pixels` is the IFD of its picture, if that is another one."""
    if not main.entries:
        raise MediaError(TRUNCATED)
    pixels = pixels or main
    resources = main.span(_PHOTOSHOP)
    return Container(
        pixels.integer(Tag.ImageWidth),
        pixels.integer(Tag.ImageLength),
        exif=Exif.under(main),
        xmp=main.span(_XMP),
        iptc=main.span(_IPTC),
        photoshop=[resources] if resources else [],
        picture=picture(pixels),
    )


def picture(ifd: Ifd) -> list[Span]:
    for offsets, lengths in PICTURE_TAGS:
        if offsets in ifd.entries:
            pairs = zip(ifd.integers(offsets), ifd.integers(lengths), strict=False)
            return [ifd.data.part(offset, length) for offset, length in pairs]
    return []


def splices(data: bytes, old: Blocks, new: Blocks, reviser: Reviser) -> list[Splice]:
    """Compute the splices that turn the `old` blocks into the `new`, and that revise later pages and previews."""
    tables = ifd_layout.tables(data)
    if not (first := next(iter(tables.values()), None)):
        raise MediaError(TRUNCATED)
    main = first.ifd
    is_preview = main.integer(Tag.NewSubfileType) & 1 and Tag.DNGVersion not in main.entries
    if data[2:4] not in (b"*\0", b"\0*", b"+\0", b"\0+") or data[8:10] in (b"CR", b"II", b"MM") or is_preview:
        raise MediaError("It is a camera's own RAW format.")
    if _CREDENTIALS in main.entries:
        raise MediaError(SIGNED)
    # What is appended to a file that was cut short would be mistaken for the part that is missing.
    ends = [stop for table in tables.values() for _, stop in table.picture()]
    if not first.is_whole or len(first.entries) != len(main.entries) or max(ends, default=0) > len(data):
        raise MediaError(TRUNCATED)

    def edits_for(table: IfdTable) -> Edits:
        if table is not first:
            return _secondary_edits(table.ifd, reviser.on_page if table.role == "page" else reviser.in_preview)
        resources = nested.in_resources(new.photoshop, reviser)
        blocks = ((_XMP, old.xmp, new.xmp), (_IPTC, old.iptc, new.iptc), (_PHOTOSHOP, old.photoshop, resources))
        return {**_block_edits(main, blocks), **new.exif}

    orphans = ifd_layout.orphaned_tables(data, tables)
    return ifd_edit.splices(data, tables, edits_for, orphans) + nested.in_previews(data, tables, reviser)


def _secondary_edits(ifd: Ifd, reviser: Reviser) -> Edits:
    handlers = ((_XMP, reviser.xmp), (_IPTC, reviser.iptc), (_PHOTOSHOP, partial(nested.resources, reviser=reviser)))
    present = ((tag, span.read(), revised) for tag, revised in handlers if (span := ifd.span(tag)))
    blocks = ((tag, was, revised(was)) for tag, was, revised in present)
    return {**_block_edits(ifd, blocks), **reviser.exif(Exif.under(ifd))}


def _block_edits(ifd: Ifd, blocks: Iterable[tuple[int, bytes, bytes]]) -> Edits:
    """Make edits from each block's tag, old bytes and new bytes. A tag keeps its type: IPTC is usually of longs."""
    found: dict[tuple[Part, int], Value | None] = {}
    for tag, was, now in blocks:
        if now != was:
            kind = ifd.entries[tag][0] if ifd.span(tag) else 1
            found["main", tag] = Value(kind, now + bytes(-len(now) % value_size(kind))) if now else None
    return found
