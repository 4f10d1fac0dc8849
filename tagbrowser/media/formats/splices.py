"""Replaces byte ranges of a file, and makes and applies the records that undo such a change."""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from tagbrowser.errors import MediaError

_DIGESTS = struct.Struct(">32s32s")  # of the file before and after
_PLACE = struct.Struct(">QQI")  # start, stop, length of the bytes that follow


class Splice(NamedTuple):
    start: int
    stop: int
    new: bytes

    @property
    def growth(self) -> int:
        return len(self.new) - (self.stop - self.start)


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def apply(data: bytes, splices: Sequence[Splice]) -> bytes:
    """Return `data` with the splices applied. They must be in order and must not overlap."""
    view, at = memoryview(data), 0
    pieces: list[bytes | memoryview] = []
    for splice in splices:
        pieces += (view[at : splice.start], splice.new)
        at = splice.stop
    return b"".join([*pieces, view[at:]])


def restore_record(before: bytes, digests: tuple[bytes, bytes], splices: Sequence[Splice]) -> bytes:
    """Encode what undoes the splices, given the file's digests before and after them.

    Catalogues keep these for good, so the layout must not change.
    """
    pieces, shift = [_DIGESTS.pack(*digests)], 0
    for splice in splices:
        old, start = before[splice.start : splice.stop], splice.start + shift
        pieces += (_PLACE.pack(start, start + len(splice.new), len(old)), old)
        shift += splice.growth
    return zlib.compress(b"".join(pieces), 1)


def restored(data: bytes, records: Sequence[bytes]) -> bytes:
    """Undo `records`, which are oldest first. A record whose write never happened is skipped."""
    current, original = digest(data), None
    for record in reversed(records):
        original, after, splices = _unpack(record)
        if current == after:
            data = apply(data, splices)
            current = digest(data)
    if original not in (None, current):
        raise MediaError("Another program has changed the file since it was saved, so it cannot be reverted.")
    return data


def _unpack(record: bytes) -> tuple[bytes, bytes, list[Splice]]:
    try:
        plain = zlib.decompress(record)
    except zlib.error:
        raise MediaError("The record of the original bytes is damaged.") from None
    before, after = _DIGESTS.unpack_from(plain)
    splices, at = [], _DIGESTS.size
    while at < len(plain):
        start, stop, size = _PLACE.unpack_from(plain, at)
        at += _PLACE.size + size
        splices.append(Splice(start, stop, plain[at - size : at]))
    return before, after, splices
