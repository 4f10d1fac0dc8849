"""Reads the chunks of a WebP, and replaces those that hold metadata."""

import struct
from collections.abc import Iterator

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, TWO_PACKETS, Span
from tagbrowser.media.formats import nested
from tagbrowser.media.formats.container import Blocks, Container, Reviser
from tagbrowser.media.formats.ifds import Exif
from tagbrowser.media.formats.splices import Splice
from tagbrowser.media.limits import limited_steps

_XMP = (b"XMP ", b"XMP\0")
_SIZED = (b"VP8X", b"VP8 ", b"VP8L")
_HAS_XMP, _HAS_ALPHA = 0x04, 0x10


def _chunks(file: Span) -> Iterator[tuple[bytes, Span]]:
    at = 12
    for _ in limited_steps():
        if at + 8 > file.size:
            return
        name, size = file.unpack("<4sI", at)
        yield name, file.part(at + 8, size)
        at += 8 + size + size % 2


def read(file: Span) -> Container:
    container = Container()
    for name, body in _chunks(file):
        if name in _SIZED and not container.width:
            container.width, container.height = _size(name, body)
        if name in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            container.picture.append(body)
        elif name == b"EXIF" and not container.exif.main.entries:
            container.exif = Exif.parse(body.read())
        elif name in _XMP:
            container.xmp = body
    return container


def _size(name: bytes, body: Span) -> tuple[int, int]:
    if name == b"VP8X":
        width, height = (int.from_bytes(side, "little") + 1 for side in body.unpack("3s3s", 4))
        return width, height
    if name == b"VP8L":
        (bits,) = body.unpack("<I", 1)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = body.unpack("<HH", 6)
    return width & 0x3FFF, height & 0x3FFF


def splices(data: bytes, old: Blocks, new: Blocks, reviser: Reviser) -> list[Splice]:
    """Compute the splices that write the `new` XMP and EXIF, and that correct the length in the header."""
    file = Span.of(data)
    chunks = list(_chunks(file))
    if not chunks or chunks[0][0] not in _SIZED or file.unpack("<I", 4)[0] + 8 != len(data) or len(data) % 2:
        raise MediaError(TRUNCATED)
    if any(name == b"C2PA" for name, _ in chunks):
        raise MediaError(SIGNED)
    present = [body for name, body in chunks if name in _XMP]
    if len(present) > 1:
        raise MediaError(TWO_PACKETS)
    start, stop = (present[0].start - 8, present[0].start + present[0].size) if present else (len(data), len(data))
    found = [_set_xmp_flag(*chunks[0]), Splice(start, stop + stop % 2, _chunk(b"XMP ", new.xmp))]
    first = read(file).exif.main.data.read()
    for body in (body for name, body in chunks if name == b"EXIF"):
        block, stop = body.read(), body.start + body.size
        if (edited := nested.exif(block, reviser, new.exif if first and block.endswith(first) else None)) != block:
            found.append(Splice(body.start - 8, stop + stop % 2, _chunk(b"EXIF", edited)))
    return [Splice(4, 8, struct.pack("<I", len(data) - 8 + sum(splice.growth for splice in found))), *found]


def _set_xmp_flag(name: bytes, first: Span) -> Splice:
    """Set the XMP flag in the VP8X chunk. A file in the simple format gains that chunk."""
    if name == b"VP8X":
        return Splice(first.start, first.start + 1, bytes([first.unpack("B")[0] | _HAS_XMP]))
    has_alpha = name == b"VP8L" and first.unpack("<I", 1)[0] >> 28 & 1
    sides = b"".join(max(side - 1, 0).to_bytes(3, "little") for side in _size(name, first))
    return Splice(12, 12, _chunk(b"VP8X", struct.pack("<I", _HAS_XMP | _HAS_ALPHA * has_alpha) + sides))


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)
