"""JPEG 2000 and JPEG XL. Each is a bare codestream, or one in boxes beside its metadata."""

from tagbrowser.errors import MediaError
from tagbrowser.media.files import TRUNCATED, Span
from tagbrowser.media.formats import boxes, jxl_header
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.directories import Exif
from tagbrowser.media.limits import MAX_METADATA_BYTES

JPEG_2000 = (b"\xff\x4f\xff\x51", b"\0\0\0\x0cjP  ")
JPEG_XL = (b"\xff\x0a", b"\0\0\0\x0cJXL ")

_EXIF, _IPTC = b"JpgTiffExif->JP2", bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38")
_HEADER_BYTES = 4096


def read_jpeg_2000(file: Span) -> Container:
    top = {b"jp2c": file} if file.read(0, 4) == JPEG_2000[0] else boxes.inside(file)
    if b"jp2c" not in top:
        raise MediaError(TRUNCATED)
    right, bottom, left, upper = top[b"jp2c"].unpack(">4I", 8)
    exif = Exif.parse(top[_EXIF].read()) if _EXIF in top else Exif()
    return Container(
        right - left, bottom - upper, exif=exif, xmp=top.get(boxes.XMP), iptc=top.get(_IPTC), picture=[top[b"jp2c"]]
    )


def read_jpeg_xl(file: Span) -> Container:
    container = Container()
    for name, box in [(b"jxlc", file)] if file.read(0, 2) == JPEG_XL[0] else boxes.each(file):
        if name == b"brob" and box.read(0, 4) in (b"Exif", b"xml "):
            name, box = box.read(0, 4), Span.of(_inflated(box.read(4)))
        if name in (b"jxlc", b"jxlp"):
            container.picture.append(box.part(4 if name == b"jxlp" else 0))
        elif name == b"Exif":
            container.exif = Exif.parse(box.read(4 + box.unpack(">I")[0]))
        elif name == b"xml ":
            container.xmp = box
    header = header_of(container)
    container.width, container.height, container.turn = header.width, header.height, header.turn
    return container


def header_of(jpeg_xl: Container) -> jxl_header.Header:
    return jxl_header.parsed(b"".join(part.read(0, _HEADER_BYTES) for part in jpeg_xl.picture[:4]))


def _inflated(data: bytes) -> bytes:
    from imagecodecs import BrotliError, brotli_decode

    try:
        return bytes(brotli_decode(data, out=MAX_METADATA_BYTES))
    except BrotliError:
        raise MediaError("The metadata is damaged.") from None
