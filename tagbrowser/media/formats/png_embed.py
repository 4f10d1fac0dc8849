"""Replaces the chunks of a PNG that hold metadata."""

import struct
import zlib
from functools import partial

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, TWO_PACKETS, Span
from tagbrowser.media.formats import charset, nested, png
from tagbrowser.media.formats.container import Blocks, Reviser
from tagbrowser.media.formats.splices import Splice


def splices(data: bytes, old: Blocks, new: Blocks, reviser: Reviser) -> list[Splice]:
    """Compute the splices that turn the `old` blocks into the `new`, and that revise the text chunks."""
    file = Span.of(data)
    chunks = list(png.chunks(file))
    names = [name for name, _ in chunks]
    if names[:1] != [b"IHDR"] or names[-1] != b"IEND":
        raise MediaError(TRUNCATED)
    if b"caBX" in names:
        raise MediaError(SIGNED)
    keyed = [(png.key_of(body) if name in png.TEXTS else b"", name, body) for name, body in chunks]
    packets = [(key, body) for key, _, body in keyed if key in (png.XMP, png.XMP_PROFILE)]
    if len(packets) > 1:
        raise MediaError(TWO_PACKETS)
    changes = [_xmp(packets, chunks[0][1], new.xmp)]
    revised = partial(_revised, old, new, png.read(file).exif.main.data.read(), reviser)
    for key, name, body in keyed:
        if name in (b"eXIf", b"exIf") and (block := revised(b"exif", body.read())) != body.read():
            changes.append(_replace_chunk(body, _chunk(name, block)))
        elif key and key not in (png.XMP, png.XMP_PROFILE) and (text := _text(name, body.part(len(key) + 1))):
            if key not in png.PROFILES:
                was = charset.decoded(text)
                if (now := reviser.text(charset.decoded(key), was)) != was:
                    changes.append(_replace_chunk(body, _text_chunk(key, now.encode()) if now else b""))
            elif (before := _profile_block(text)) and (block := revised(key.split()[-1], before)) != before:
                changes.append(_replace_chunk(body, _profile_chunk(key, block) if block else b""))
    _check_index(chunks, changes)
    return changes


def _xmp(packets: list[tuple[bytes, Span]], header: Span, packet: bytes) -> Splice:
    if not packets:
        after = _replace_chunk(header, b"").stop
        return Splice(after, after, _text_chunk(png.XMP, packet))
    key, body = packets[0]
    return _replace_chunk(body, _text_chunk(key, packet) if key == png.XMP else _profile_chunk(key, packet))


def _revised(old: Blocks, new: Blocks, first_exif: bytes, reviser: Reviser, kind: bytes, block: bytes) -> bytes:
    """Return the new form of an EXIF or IPTC block, whether it is the primary one or a further copy."""
    if block.startswith(b"8BIM"):
        is_first = block == old.photoshop
        return nested.in_resources(new.photoshop, reviser) if is_first else nested.resources(block, reviser)
    if kind == b"iptc":
        return new.iptc if block == old.iptc else reviser.iptc(block)
    return nested.exif(block, reviser, new.exif if first_exif and block.endswith(first_exif) else None)


def _check_index(chunks: list[tuple[bytes, Span]], changes: list[Splice]) -> None:
    """Refuse changes that would shift the picture data, which Apple's iDOT chunk locates relative to itself."""
    index = next((body.start for name, body in chunks if name == b"iDOT"), None)
    last = max((body.start for name, body in chunks if name == b"IDAT"), default=0)
    if index and any(index < each.start < last and each.growth for each in changes):
        raise MediaError("Apple's index of the picture would no longer match.")


def _text(name: bytes, body: Span) -> bytes:
    """Return a chunk's text, or nothing if it is too damaged for any program to read."""
    try:
        return png.text_of(name, body)
    except MediaError:
        return b""


def _profile_block(text: bytes) -> bytes:
    try:
        return png.profile_in(text)
    except ValueError:
        return b""


def _replace_chunk(body: Span, new: bytes) -> Splice:
    return Splice(body.start - 8, body.start + body.size + 4, new)


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def _text_chunk(key: bytes, text: bytes) -> bytes:
    if key != png.XMP and text.isascii():
        return _chunk(b"tEXt", key + b"\0" + text)
    return _chunk(b"iTXt", key + bytes(5) + text)


def _profile_chunk(key: bytes, block: bytes) -> bytes:
    text = b"\n%b\n%8d\n%b\n" % (key.split()[-1], len(block), block.hex("\n", -36).encode())
    return _chunk(b"zTXt", key + bytes(2) + zlib.compress(text))
