"""Reads the chunks of a PNG."""

import zlib
from collections.abc import Iterator
from contextlib import suppress

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Exif
from tagbrowser.media.limits import MAX_METADATA_BYTES, check_metadata_size, limited_steps

START = b"\x89PNG\r\n\x1a\n"

XMP, XMP_PROFILE = b"XML:com.adobe.xmp", b"Raw profile type xmp"
TEXTS = (b"tEXt", b"zTXt", b"iTXt")
# ImageMagick and exiv2 keep metadata in text chunks, as hexadecimal.
PROFILES = {b"Raw profile type " + kind for kind in (b"exif", b"APP1", b"xmp", b"iptc", b"8bim")}


def chunks(file: Span) -> Iterator[tuple[bytes, Span]]:
    at = len(START)
    for _ in limited_steps():
        if at + 8 > file.size:
            return
        size, name = file.unpack(">I4s", at)
        yield name, file.part(at + 8, size)
        if name == b"IEND":
            return
        at += size + 12


def key_of(text: Span) -> bytes:
    return text.read(0, 80).partition(b"\0")[0]


def read(file: Span) -> Container:
    container = Container()
    container.width, container.height = file.unpack(">II", 16)
    texts: dict[bytes, tuple[bytes, Span]] = {}
    for name, body in chunks(file):
        if name == b"IDAT":
            container.picture.append(body)
        elif name == b"PLTE":
            container.tables = body.read(0, 768)
        elif name == b"cICP":
            container.colour_codes = body.unpack("BB")
        elif name == b"eXIf" and not container.exif.main.entries:
            container.exif = Exif.parse(body.read())
        elif name in TEXTS:
            texts.setdefault(key_of(body), (name, body.part(len(key_of(body)) + 1)))
    for key in sorted(PROFILES & texts.keys()):
        with suppress(ValueError):
            _add_profile(container, key.split()[-1], profile_in(text_of(*texts[key])))
    if XMP in texts:
        container.xmp = Span.of(text_of(*texts[XMP]))
    return container


def text_of(name: bytes, body: Span) -> bytes:
    """Return the text of a tEXt, zTXt or iTXt chunk, decompressed. `body` starts after the key."""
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


def profile_in(text: bytes) -> bytes:
    """Decode the hexadecimal text of a "Raw profile" chunk. Raise ValueError if it is damaged."""
    _name, length, digits = text.lstrip().split(b"\n", 2)
    return bytes.fromhex(digits.translate(None, b" \r\n")[: 2 * int(length)].decode("ascii"))


def _add_profile(container: Container, kind: bytes, block: bytes) -> None:
    if kind == b"xmp":
        container.xmp = Span.of(block)
    elif block.startswith(b"8BIM"):
        container.photoshop = [Span.of(block)]
    elif kind == b"iptc":
        container.iptc = Span.of(block)
    elif not container.exif.main.entries:
        container.exif = Exif.parse(block)
