"""PNG."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, TWO_PACKETS, Span
from tagbrowser.media.formats.container import Blocks, Container
from tagbrowser.media.formats.directories import Exif
from tagbrowser.media.formats.splices import Splice
from tagbrowser.media.limits import MAX_METADATA_BYTES, check_metadata_size, check_parts

START = b"\x89PNG\r\n\x1a\n"

_XMP, _XMP_PROFILE = b"XML:com.adobe.xmp", b"Raw profile type xmp"
_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
# ImageMagick and exiv2 keep metadata in text chunks, as hexadecimal.
_PROFILES = {b"Raw profile type " + kind for kind in (b"exif", b"APP1", b"xmp", b"iptc", b"8bim")}


def _chunks(file: Span) -> Iterator[tuple[bytes, Span]]:
    at = len(START)
    for step in count():
        check_parts(step)
        if at + 8 > file.size:
            return
        size, name = file.unpack(">I4s", at)
        yield name, file.part(at + 8, size)
        if name == b"IEND":
            return
        at += size + 12


def _key(text: Span) -> bytes:
    return text.read(0, 80).partition(b"\0")[0]


def read(file: Span) -> Container:
    container = Container()
    container.width, container.height = file.unpack(">II", 16)
    texts: dict[bytes, tuple[bytes, Span]] = {}
    for name, body in _chunks(file):
        if name == b"IDAT":
            container.picture.append(body)
        elif name == b"PLTE":
            container.tables = body.read(0, 768)
        elif name == b"cICP":
            container.colour_codes = body.unpack("BB")
        elif name == b"eXIf" and not container.exif.main.entries:
            container.exif = Exif.parse(body.read())
        elif name in _TEXTS:
            texts.setdefault(_key(body), (name, body.part(len(_key(body)) + 1)))
    for key in sorted(_PROFILES & texts.keys()):
        with suppress(ValueError):
            _add_profile(container, key.split()[-1], _text(*texts[key]))
    if _XMP in texts:
        container.xmp = Span.of(_text(*texts[_XMP]))
    return container


def _text(name: bytes, body: Span) -> bytes:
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


def splices(data: bytes, old: Blocks, new: Blocks) -> list[Splice]:
    """Only the XMP is written. IPTC has no place of its own in a PNG."""
    chunks = list(_chunks(Span.of(data)))
    names = [name for name, _ in chunks]
    if names[:1] != [b"IHDR"] or names[-1] != b"IEND":
        raise MediaError(TRUNCATED)
    if b"caBX" in names:
        raise MediaError(SIGNED)
    keys = [_key(body) if name in _TEXTS else b"" for name, body in chunks]
    held = [at for at, key in enumerate(keys) if key in (_XMP, _XMP_PROFILE)]
    if len(held) > 1:
        raise MediaError(TWO_PACKETS)
    if held and b"iDOT" in names[: held[0]] and b"IDAT" in names[held[0] :]:
        raise MediaError("Apple's index of the picture would no longer match.")
    if _XMP_PROFILE in keys:
        digits = new.xmp.hex("\n", -36).encode()
        chunk = b"zTXt" + _XMP_PROFILE + bytes(2) + zlib.compress(b"\nxmp\n%8d\n%b\n" % (len(new.xmp), digits))
    else:
        chunk = b"iTXt" + _XMP + bytes(5) + new.xmp
    body = chunks[held[0] if held else 0][1]
    stop = body.start + body.size + 4
    encoded = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return [Splice(body.start - 8 if held else stop, stop, encoded)]
