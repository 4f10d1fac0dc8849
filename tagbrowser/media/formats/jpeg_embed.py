"""Replaces the metadata segments of a JPEG. No other byte changes, except offsets in the multi-picture index."""

import hashlib
import struct
from itertools import groupby, takewhile

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, TWO_PACKETS, Span
from tagbrowser.media.formats import charset, jpeg, mpf, nested
from tagbrowser.media.formats.container import Blocks, Reviser
from tagbrowser.media.formats.ifds import Edits, Tag, Value
from tagbrowser.media.formats.splices import Splice


def splices(data: bytes, old: Blocks, new: Blocks, reviser: Reviser) -> list[Splice]:
    """Compute the splices that turn the `old` blocks into the `new`, and that revise comments and secondary images."""
    file = Span.of(data)
    found = jpeg.segments(file)
    index = mpf.read_index(file, found)
    _check_trailer(data, found[-1].stop, index)
    if any(segment.marker == jpeg.APP11 and b"c2pa" in segment.body(file).read(0, 100) for segment in found):
        raise MediaError(SIGNED)
    packet, changes = _extended_xmp(file, found, new.xmp, reviser)
    resources = nested.in_resources(new.photoshop, reviser)
    changes += [_xmp(found, packet), *_exif(file, found, new.exif, reviser), *_comments(file, found, reviser)]
    changes += _resources(found, resources) if resources != old.photoshop else []
    if index:
        grown, grown_after = sum(s.growth for s in changes), sum(s.growth for s in changes if s.start > index.origin)
        changes += [Splice(at, at + len(entry), entry) for at, entry in index.corrections(grown, grown_after)]
        changes += [each for extent in index.secondary_images() for each in nested.in_jpeg(data, extent, reviser)]
    return changes


def _check_trailer(data: bytes, scan: int, index: mpf.Index | None) -> None:
    """Refuse anything after the picture but padding and indexed pictures: an offset to it would go stale."""
    at = data.find(jpeg.END, scan) + 2
    if at < scan:
        raise MediaError(TRUNCATED)
    gaps = []
    # Editors often drop the secondary images and leave their index.
    for start, stop in index.secondary_images() if index and at < len(data) else ():
        if start < at or not data.startswith(jpeg.START, start):
            raise MediaError("The multi-picture index does not match the file.")
        gaps.append(data[at:start])
        at = stop
    if any(gap.strip(b"\0\xff") for gap in (*gaps, data[at:])):
        raise MediaError("Unknown data follows the picture.")


def _xmp(found: list[jpeg.Segment], packet: bytes) -> Splice:
    present, new = [segment for segment in found if segment.is_a(jpeg.XMP)], jpeg.build(jpeg.XMP, packet)
    if len(present) > 1:
        raise MediaError(TWO_PACKETS)
    if present:
        return Splice(present[0].start, present[0].stop, new)
    # JFIF and EXIF must stay at the front.
    leading = takewhile(lambda s: s.marker in (jpeg.APP0, jpeg.APP1) and not s.is_a(jpeg.EXTENDED_XMP), found)
    at = max((segment.stop for segment in leading), default=len(jpeg.START))
    return Splice(at, at, new)


def _resources(found: list[jpeg.Segment], block: bytes) -> list[Splice]:
    room = jpeg.MAX_PAYLOAD - len(jpeg.PHOTOSHOP[1])
    new = b"".join(jpeg.build(jpeg.PHOTOSHOP, block[at : at + room]) for at in range(0, len(block), room))
    first, *others = (segment for segment in found if segment.is_a(jpeg.PHOTOSHOP))
    return [Splice(first.start, first.stop, new), *(Splice(other.start, other.stop, b"") for other in others)]


def _exif(file: Span, found: list[jpeg.Segment], edits: Edits, reviser: Reviser) -> list[Splice]:
    """Edit each EXIF segment. Some programs add a second block, and some continue one block in a second segment."""
    blocks = [(each, each.body(file, len(jpeg.EXIF[1])).read()) for each in found if each.is_a(jpeg.EXIF)]
    if not blocks and (turn := edits.get(("main", Tag.Orientation))):  # which viewers look for nowhere else
        at = max((each.stop for each in takewhile(lambda s: s.marker == jpeg.APP0, found)), default=len(jpeg.START))
        return [Splice(at, at, jpeg.build(jpeg.EXIF, _only_orientation(turn)))]
    is_continued = any(block[1:3] not in (b"II", b"MM") for _, block in blocks[1:])
    changes = []
    for n, (segment, block) in enumerate(blocks):
        new = block[:1] + nested.exif(block[1:], reviser, None if n else edits)
        if is_continued and new != block:
            raise MediaError("Its EXIF is spread over several segments.")
        changes += [Splice(segment.start, segment.stop, jpeg.build(jpeg.EXIF, new))] if new != block else []
    return changes


def _only_orientation(turn: Value) -> bytes:
    """Make an EXIF block of one tag, after its byte of padding. A file without EXIF is edited as little-endian."""
    return b"\0II*\0" + struct.pack("<IHHHI4sI", 8, 1, Tag.Orientation, turn.kind, 1, turn.data, 0)


def _comments(file: Span, found: list[jpeg.Segment], reviser: Reviser) -> list[Splice]:
    """Revise the comment segments, in which digiKam and others repeat the caption."""
    changes = []
    for segment in (each for each in found if each.is_a(jpeg.COMMENT)):
        text = charset.decoded(segment.body(file).read().rstrip(b"\0"))
        if (new := reviser.text("Comment", text)) != text:
            changes.append(Splice(segment.start, segment.stop, jpeg.build(jpeg.COMMENT, new.encode()) if new else b""))
    return changes


def _extended_xmp(file: Span, found: list[jpeg.Segment], packet: bytes, reviser: Reviser) -> tuple[bytes, list[Splice]]:
    """Revise the extended XMP. Also return the main packet, which refers to its extension by a digest."""
    label, changes = len(jpeg.EXTENDED_XMP[1]), []
    pieces = sorted(
        (each.body(file, label).read(), each.start, each.stop) for each in found if each.is_a(jpeg.EXTENDED_XMP)
    )
    for name, group in groupby(pieces, key=lambda piece: piece[0][:32]):
        parts = list(group)
        old = b"".join(body[40:] for body, _, _ in parts)
        if (new := reviser.xmp(old)) != old:
            digest = hashlib.md5(new, usedforsecurity=False).hexdigest().upper().encode()
            packet, room = packet.replace(name, digest), jpeg.MAX_PAYLOAD - label - 40
            starts = range(0, len(new), room)
            bodies = (digest + struct.pack(">II", len(new), at) + new[at : at + room] for at in starts)
            changes.append(Splice(*parts[0][1:], b"".join(jpeg.build(jpeg.EXTENDED_XMP, body) for body in bodies)))
            changes += [Splice(start, stop, b"") for _, start, stop in parts[1:]]
    return packet, changes
