"""Reads and builds the segments of a JPEG."""

import re
from dataclasses import dataclass

from tagbrowser.errors import MediaError
from tagbrowser.media.files import TRUNCATED, Span
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Exif
from tagbrowser.media.limits import MEGABYTE, limited_steps

START, END = b"\xff\xd8", b"\xff\xd9"
APP0, APP1, APP2, APP11, APP13 = 0xE0, 0xE1, 0xE2, 0xEB, 0xED
MAX_PAYLOAD = 65533

# A kind of segment is its marker and the label that its payload starts with.
Kind = tuple[int, bytes]
EXIF: Kind = (APP1, b"Exif\0")
XMP: Kind = (APP1, b"http://ns.adobe.com/xap/1.0/\0")
EXTENDED_XMP: Kind = (APP1, b"http://ns.adobe.com/xmp/extension/\0")
COMMENT: Kind = (0xFE, b"")
MPF: Kind = (APP2, b"MPF\0")
PHOTOSHOP: Kind = (APP13, b"Photoshop 3.0\0")
DESCRIPTIVE = (EXIF, XMP, PHOTOSHOP, COMMENT)

SCAN, _QUANTISATION = 0xDA, 0xDB
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_STANDALONE = frozenset({0x01, *range(0xD0, 0xD9)})  # markers with no length
_LABEL_BYTES = 36
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # a marker, which cannot occur inside coded data


@dataclass(frozen=True, slots=True)
class Segment:
    marker: int
    start: int  # of the marker
    stop: int
    label: bytes  # the first bytes of the payload

    def is_a(self, kind: Kind) -> bool:
        return self.marker == kind[0] and self.label.startswith(kind[1])

    def body(self, file: Span, skip: int = 0) -> Span:
        return file.part(self.start + 4 + skip, self.stop - self.start - 4 - skip)


def segments(file: Span) -> list[Segment]:
    """List the segments before the coded picture data. The last is the header of the first scan."""
    if file.read(0, 2) != START:
        raise MediaError("This is not a JPEG.")
    found: list[Segment] = []
    at = 2
    for _ in limited_steps():
        if len(head := file.read(at, 4 + _LABEL_BYTES)) < 4:
            break
        if head[0] != 0xFF or head[1] in (0, 0xFF) or head[1] in _STANDALONE:
            # Decoders step over fill bytes and stray bytes between segments.
            following = head.find(b"\xff", 1)
            at += following if following > 0 else len(head)
            continue
        length = int.from_bytes(head[2:4], "big")
        if length < 2 or at + 2 + length > file.size or head[:2] == END:
            break
        found.append(Segment(head[1], at, at + 2 + length, head[4 : 2 + length]))
        if head[1] == SCAN:
            return found
        at += 2 + length
    raise MediaError(TRUNCATED)


def picture_end(file: Span, scan: int) -> int | None:
    """Find the offset just past the first end marker, which coded data cannot contain, or None if it is missing."""
    for at in range(scan, file.size, MEGABYTE):
        if (found := file.read(at, MEGABYTE + 1).find(END)) >= 0:
            return at + found + 2
    return None


def bodies(file: Span, found: list[Segment], kind: Kind) -> list[Span]:
    return [segment.body(file, len(kind[1])) for segment in found if segment.is_a(kind)]


def extended_xmp(file: Span, found: list[Segment]) -> list[Span]:
    """List the pieces of extended XMP in order. Each has a header: a 32-byte GUID, the total length and its offset."""
    pieces = sorted(bodies(file, found, EXTENDED_XMP), key=lambda piece: piece.read(0, 40))
    return [piece.part(40) for piece in pieces if piece.read(0, 32) == pieces[0].read(0, 32)]


def build(kind: Kind, body: bytes) -> bytes:
    marker, label = kind
    if len(label) + len(body) > MAX_PAYLOAD:
        raise MediaError("The metadata does not fit into one JPEG segment.")
    return bytes([0xFF, marker]) + (len(label) + len(body) + 2).to_bytes(2, "big") + label + body


def read(file: Span) -> Container:
    return container_of(file, segments(file))


def container_of(file: Span, found: list[Segment]) -> Container:
    container = Container(photoshop=bodies(file, found, PHOTOSHOP), extended_xmp=extended_xmp(file, found))
    container.xmp = next(iter(bodies(file, found, XMP)), None)
    if blocks := bodies(file, found, EXIF):
        container.exif = Exif.parse(blocks[0].read(1))
    if frame := next((segment for segment in found if segment.marker in _FRAMES), None):
        container.height, container.width = frame.body(file).unpack(">xHH")
    container.tables = b"".join([s.body(file).read() for s in found if s.marker == _QUANTISATION][:4])
    container.picture = [file.part(found[-1].stop)]
    return container


def without_trailer(scan: Span) -> Span:
    """Cut off what follows the end marker, where some programs keep tags. Only a file with a trailer is searched."""
    return scan if scan.read(scan.size - 2) == END else scan.part(0, picture_end(scan, 0))


def with_end_marker(data: bytes) -> bytes | None:
    """End a picture that runs straight into other data, as Samsung's panoramas do. Otherwise return None."""
    marker = MARKER.search(data, segments(Span.of(data))[-1].stop)
    return data[: marker.start()] + END if marker and marker[0] != END else None
