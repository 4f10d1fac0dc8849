"""PNG and WebP: files made of named chunks."""

import zlib
from contextlib import suppress
from itertools import count

from tagbrowser.errors import MediaError
from tagbrowser.media.container import Container
from tagbrowser.media.exif import Exif
from tagbrowser.media.files import Span
from tagbrowser.media.limits import MAX_METADATA_BYTES, check_metadata_size, check_parts

PNG_START = b"\x89PNG\r\n\x1a\n"

_PNG_XMP = b"XML:com.adobe.xmp"
# ImageMagick and exiv2 keep metadata in text chunks, as hexadecimal.
_PROFILES = {b"Raw profile type " + kind for kind in (b"exif", b"APP1", b"xmp", b"iptc", b"8bim")}


def read_png(file: Span) -> Container:
    container = Container()
    container.width, container.height = file.unpack(">II", 16)
    texts: dict[bytes, tuple[bytes, Span]] = {}
    at = len(PNG_START)
    for step in count():
        check_parts(step)
        if at + 8 > file.size:
            break
        size, name = file.unpack(">I4s", at)
        body = file.part(at + 8, size)
        if name == b"IDAT":
            container.picture.append(body)
        elif name == b"PLTE":
            container.tables = body.read(0, 768)
        elif name == b"eXIf" and not container.exif.main.entries:
            container.exif = Exif.parse(body.read())
        elif name in (b"tEXt", b"zTXt", b"iTXt"):
            key = body.read(0, 80).partition(b"\0")[0]
            texts.setdefault(key, (name, body.part(len(key) + 1)))
        elif name == b"IEND":
            break
        at += size + 12
    for key in sorted(_PROFILES & texts.keys()):
        with suppress(ValueError):
            _add_profile(container, key.split()[-1], _png_text(*texts[key]))
    if _PNG_XMP in texts:
        container.xmp = Span.of(_png_text(*texts[_PNG_XMP]))
    return container


def _png_text(name: bytes, body: Span) -> bytes:
    data = body.read()
    if name == b"tEXt":
        return data
    text = data[1:] if name == b"zTXt" else data[2:].split(b"\0", 2)[-1]
    if name == b"iTXt" and data[:1] == b"\0":
        return text
    try:
        text = zlib.decompressobj().decompress(text, MAX_METADATA_BYTES + 1)
    except zlib.error:
        raise MediaError("The metadata is damaged.") from None
    check_metadata_size(len(text))
    return text


def _add_profile(container: Container, kind: bytes, text: bytes) -> None:
    _name, length, digits = text.lstrip().split(b"\n", 2)
    block = bytes.fromhex(digits.translate(None, b" \r\n")[: 2 * int(length)].decode("ascii"))
    if kind == b"xmp":
        container.xmp = Span.of(block)
    elif block.startswith(b"8BIM"):
        container.photoshop = [Span.of(block)]
    elif kind == b"iptc":
        container.iptc = Span.of(block)
    elif not container.exif.main.entries:
        container.exif = Exif.parse(block)


def read_webp(file: Span) -> Container:
    container = Container()
    at = 12
    for step in count():
        check_parts(step)
        if at + 8 > file.size:
            break
        name, size = file.unpack("<4sI", at)
        body = file.part(at + 8, size)
        if name in (b"VP8X", b"VP8 ", b"VP8L") and not container.width:
            container.width, container.height = _webp_size(name, body)
        if name in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            container.picture.append(body)
        elif name == b"EXIF" and not container.exif.main.entries:
            container.exif = Exif.parse(body.read())
        elif name in (b"XMP ", b"XMP\0"):
            container.xmp = body
        at += 8 + size + size % 2
    return container


def _webp_size(name: bytes, body: Span) -> tuple[int, int]:
    if name == b"VP8X":
        width, height = (int.from_bytes(side, "little") + 1 for side in body.unpack("3s3s", 4))
        return width, height
    if name == b"VP8L":
        (bits,) = body.unpack("<I", 1)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = body.unpack("<HH", 6)
    return width & 0x3FFF, height & 0x3FFF
