"""TIFF structures of any shape, made and read without tagbrowser's own code."""

import io
import struct

from PIL import Image

DETAILS, GPS = 0x8769, 0x8825
PIXELS = bytes(range(1, 49))
_WIDTHS = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 7: 1}


def text(value):
    return 2, (value if isinstance(value, bytes) else value.encode()) + b"\0"


def page(**more):
    """The tags of a grey picture of 8 by 6."""
    shorts = {256: 8, 257: 6, 258: 8, 259: 1, 262: 1, 277: 1, 278: 6, 279: len(PIXELS)}
    return {tag: (3, [value]) for tag, value in shorts.items()} | {273: PIXELS} | more


def build(*pages, order="<", big=False):
    """A tag's value is a type with bytes or numbers, a dict for a directory, or bytes for data that it points to.

    Equal values are stored once.
    """
    link, room = ("Q", 8) if big else ("I", 4)
    data = bytearray((b"II" if order == "<" else b"MM") + struct.pack(order + "H", 43 if big else 42))
    data += (struct.pack(order + "HH", 8, 0) if big else b"") + bytes(room)
    stored = {}

    def put(block):
        if block not in stored:
            stored[block] = len(data)
            data.extend(block + bytes(len(block) % 2))
        return stored[block]

    def directory(tags, following=0):
        rows = b""
        for tag, value in sorted(tags.items()):
            kind, held = (
                value if isinstance(value, tuple) else (4, [(directory if isinstance(value, dict) else put)(value)])
            )
            held = (
                held
                if isinstance(held, bytes)
                else struct.pack(f"{order}{len(held)}{'H' if kind == 3 else 'I'}", *held)
            )
            rows += struct.pack(f"{order}HH{link}", tag, kind, len(held) // _WIDTHS[kind])
            rows += held.ljust(room, b"\0") if len(held) <= room else struct.pack(order + link, put(held))
        return put(struct.pack(order + ("Q" if big else "H"), len(tags)) + rows + struct.pack(order + link, following))

    first = 0
    for tags in reversed(pages):
        first = directory(tags, first)
    data[room : 2 * room] = struct.pack(order + link, first)
    return bytes(data)


def tags_in(block):
    """Those of the first directory and its details together, and those of GPS, as Pillow reads them."""
    found = Image.Exif()
    if block[2:4] in (b"+\0", b"\0+"):
        found.bigtiff, found.endian = True, "<" if block.startswith(b"II") else ">"
        found.load_from_fp(io.BytesIO(block), struct.unpack_from(found.endian + "Q", block, 8)[0])
    else:
        found.load(block)
    return {**found, **found.get_ifd(DETAILS)}, dict(found.get_ifd(GPS))
