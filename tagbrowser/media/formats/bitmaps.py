"""Reads the size, the pixel data and any XMP of GIF and BMP files."""

from tagbrowser.errors import MediaError
from tagbrowser.media.files import TRUNCATED, Span
from tagbrowser.media.formats.container import Container
from tagbrowser.media.limits import MAX_METADATA_BYTES, check_parts

_EXTENSION, _IMAGE = 0x21, 0x2C
_XMP = b"\xff\x0bXMP DataXMP"
_AFTER_XMP = b"\x01\xff\xfe"  # starts the trailer that lets any GIF decoder skip the packet


def read_gif(file: Span) -> Container:
    width, height, flags = file.unpack("<HHB", 6)
    at = 13 + (3 << (flags & 7) + 1 if flags & 0x80 else 0)
    container, steps = Container(width, height, tables=file.read(13, at - 13)), 0
    while file.unpack("B", at)[0] == _EXTENSION:
        if file.read(at + 1, len(_XMP)) == _XMP:
            container.xmp = Span.of(file.read(at + 1 + len(_XMP), MAX_METADATA_BYTES).partition(_AFTER_XMP)[0])
        at += 2
        while size := file.unpack("B", at)[0]:
            at, steps = at + 1 + size, steps + 1
            check_parts(steps)
        at += 1
    if file.unpack("B", at)[0] != _IMAGE:
        raise MediaError(TRUNCATED)
    container.picture = [file.part(at)]
    return container


def read_bmp(file: Span) -> Container:
    start, header = file.unpack("<II", 10)
    width, height = file.unpack("<HH" if header == 12 else "<ii", 18)
    palette = file.read(14 + header, min(start - 14 - header, 1024))
    return Container(width, abs(height), picture=[file.part(start)], tables=palette, is_uncompressed=True)
