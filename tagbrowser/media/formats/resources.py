"""Reads and encodes Photoshop's image resources, which carry IPTC in JPEG, TIFF and PSD files."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass

from tagbrowser.errors import MediaError
from tagbrowser.media.limits import check_parts

_SIGNATURES = (b"8BIM", b"PHUT", b"AgHg", b"DCSR", b"MeSa")
_DAMAGED = "Photoshop's metadata is damaged."


@dataclass(frozen=True)
class Resource:
    number: int | None  # the resource ID; None under another signature than 8BIM, where IDs mean other things
    data: bytes
    encoded: bytes


def parse(block: bytes) -> list[Resource]:
    found: list[Resource] = []
    at, end = 0, len(block.rstrip(b"\0"))
    while at < end:
        if block[at : at + 4] not in _SIGNATURES or at + 12 > len(block):
            raise MediaError(_DAMAGED)
        start = at + 6 + (block[at + 6] + 2) // 2 * 2 + 4  # past a name of even length, and the size
        stop = start + int.from_bytes(block[start - 4 : start], "big")
        if stop > len(block):
            raise MediaError(_DAMAGED)
        number = int.from_bytes(block[at + 4 : at + 6], "big") if block.startswith(b"8BIM", at) else None
        padding = (stop - start) % 2
        found.append(Resource(number, block[start:stop], block[at:stop] + b"\0" * padding))
        # Some programs leave the padding out.
        at = stop if block[stop : stop + 4] in _SIGNATURES else stop + padding
        check_parts(len(found))
    return found


def find(found: Iterable[Resource], number: int) -> bytes | None:
    return next((item.data for item in found if item.number == number), None)


def encode(number: int, data: bytes) -> bytes:
    return b"8BIM" + struct.pack(">HHI", number, 0, len(data)) + data + b"\0" * (len(data) % 2)
