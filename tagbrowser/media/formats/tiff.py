"""TIFF and DNG."""

import struct

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, Span
from tagbrowser.media.formats.container import Blocks, Container
from tagbrowser.media.formats.directories import Directory, Exif, first_directory, with_values
from tagbrowser.media.formats.splices import Splice

_PICTURE_TAGS = ((273, 279), (324, 325), (513, 514))  # offsets and lengths of strips, tiles, or a JPEG
_XMP, _IPTC, _PHOTOSHOP, _DNG_VERSION, _CREDENTIALS = 700, 33723, 34377, 50706, 0xCD41
_PLAIN_OR_PACKBITS = (0, 1, 32773)


def read(file: Span) -> Container:
    main = first_directory(file)
    container = container_of(main)
    container.is_uncompressed = main.integer(259) in _PLAIN_OR_PACKBITS
    return container


def container_of(main: Directory, pixels: Directory | None = None) -> Container:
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
    for offsets, lengths in _PICTURE_TAGS:
        if offsets in directory.entries:
            pairs = zip(directory.integers(offsets), directory.integers(lengths), strict=False)
            return [directory.data.part(offset, length) for offset, length in pairs]
    return []


def splices(data: bytes, old: Blocks, new: Blocks) -> list[Splice]:
    """The new blocks and a new first directory are appended, and the header points there. No old offset moves."""
    main = first_directory(Span.of(data))
    pointer, number, link = ("Q", "Q", 8) if main.big else ("I", "H", 4)
    (count,) = main.data.unpack(main.order + number, main.data.unpack(main.order + pointer, link)[0])
    is_preview = main.integer(254) & 1 and _DNG_VERSION not in main.entries
    if data[2:4] not in (b"*\0", b"\0*", b"+\0", b"\0+") or data[8:10] in (b"CR", b"II", b"MM") or is_preview:
        raise MediaError("It is a camera's own RAW format.")
    if _CREDENTIALS in main.entries:
        raise MediaError(SIGNED)
    # What is appended to a file that was cut short would pass for the part that is missing.
    offsets = next((tags for tags in _PICTURE_TAGS if tags[0] in main.entries), (0, 0))
    ends = [sum(pair) for pair in zip(*map(main.integers, offsets), strict=False)]
    if count != len(main.entries) or max(ends, default=0) > len(data):
        raise MediaError(TRUNCATED)
    blocks = ((_XMP, old.xmp, new.xmp), (_IPTC, old.iptc, new.iptc), (_PHOTOSHOP, old.photoshop, new.photoshop))
    entries, tail = with_values(main, {tag: now for tag, was, now in blocks if now != was} | dict(new.exif))
    if not entries:
        return []
    rows = (entries.get(tag) or main.entry(tag).read() for tag in sorted({*main.entries, *entries}))
    directory = struct.pack(main.order + number, len({*main.entries, *entries})) + b"".join(rows)
    directory += struct.pack(main.order + pointer, main.following)
    header = struct.pack(main.order + pointer, len(data) + len(tail))
    return [Splice(link, link + len(header), header), Splice(len(data), len(data), tail + directory)]
