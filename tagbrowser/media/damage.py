"""Detects the damage that a failing disk or a broken copy leaves in a picture, and that decoders do not report."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span, opened
from tagbrowser.media.formats import jpeg, png
from tagbrowser.media.formats.detect import format_of
from tagbrowser.media.limits import MEGABYTE

_SECTOR = bytes(512)
_END_BYTES = 65_536
_HUFFMAN, _SEQUENTIAL, _PROGRESSIVE = 0xC4, (0xC0, 0xC1), 0xC2  # JPEG markers
_BETWEEN_SCANS = frozenset({_HUFFMAN, 0xCC, jpeg.SCAN, 0xDB, 0xDC, 0xDD, 0xFE, *range(0xE0, 0xF0)})


@dataclass(frozen=True)
class Condition:
    """What a check found. Zeroed sectors may be a black sky; they are damage if a file of equal `coding` has fewer."""

    is_broken: bool = False
    coding: tuple[int, int] | None = None  # the picture's length, and a checksum of its start
    zeroed: int = 0  # the number of sectors that hold only zeros


def condition(path: str, is_thorough: bool) -> Condition:
    """Check the whole picture if `is_thorough`, and otherwise its end, which is where most damage is."""
    try:
        with opened(path) as file:
            span = Span.of(file)
            kind = format_of(span, path)
            if not (picture := kind.read(span).picture):
                return Condition(is_broken=True)
            coding = sum(part.size for part in picture), zlib.crc32(picture[0].read(0, 4096))
            parts = picture if is_thorough else [picture[-1].part(picture[-1].size - _END_BYTES)]
            zeroed = sum(block.count(_SECTOR) for part in parts for block in blocks(part))
            if kind.name == "JPEG":
                return Condition(_is_broken_jpeg(span, is_thorough), coding, zeroed)
            return Condition(kind.name == "PNG" and _is_broken_png(span, is_thorough), coding, zeroed)
    except MediaError:
        return Condition(is_broken=True)


def blocks(span: Span) -> Iterator[bytes]:
    return (span.read(at, MEGABYTE) for at in range(0, span.size, MEGABYTE))


def checksum(span: Span, value: int = 0) -> int:
    for block in blocks(span):
        value = zlib.crc32(block, value)
    return value


def _is_broken_png(file: Span, is_thorough: bool) -> bool:
    chunks = list(png.chunks(file))
    pixels = [body for name, body in chunks if name == b"IDAT"]
    return chunks[-1][0] != b"IEND" or any(
        checksum(body, zlib.crc32(b"IDAT")) != file.unpack(">I", body.start + body.size)[0]
        for body in (pixels if is_thorough else pixels[-1:])
    )


def _is_broken_jpeg(file: Span, is_thorough: bool) -> bool:
    """Tell whether the coded data stops short, has an invalid marker, or has a blank sector that cannot be picture."""
    header = jpeg.segments(file)
    markers, start = {each.marker for each in header}, header[-1].start
    tables = [each.body(file).read() for each in header if each.marker == _HUFFMAN]
    has_no_zeros = not markers.isdisjoint(_SEQUENTIAL) and any(map(_zeros_mean_detail, tables))
    if not is_thorough:
        end = file.read(max(start, file.size - _END_BYTES))
        # Zeros further back may be in a trailer, such as a video.
        return has_no_zeros and end.endswith(_SECTOR + jpeg.END)
    data, at = b"".join(blocks(file.part(start))), 0
    while data[at : at + 2] != jpeg.END:
        marker, stop = data[at + 1], at + 2 + int.from_bytes(data[at + 2 : at + 4], "big")
        if marker not in _BETWEEN_SCANS or not (following := jpeg.MARKER.search(data, stop)):
            return not data.endswith(b"SEFT")  # Samsung's panoramas run straight into their trailer
        if marker == jpeg.SCAN:
            # A progressive AC scan codes a flat area as one run length, whereas a DC scan spends a zero on each block.
            is_dense = has_no_zeros or (_PROGRESSIVE in markers and data[stop - 3] > 0)
            for blank in (_SECTOR, b"\xff" * len(_SECTOR)) if is_dense else ():
                if data.find(blank, stop, following.start()) >= 0:
                    return True
        at = following.start()
    return False


def _zeros_mean_detail(tables: bytes) -> bool:
    """Tell whether zero bits mean detail in these Huffman tables. In a plain picture's own, they mean a flat area."""
    while len(tables) > 17:
        if tables[0] >> 4 and tables[17]:
            return True
        tables = tables[17 + sum(tables[1:17]) :]
    return False
