"""Replacing the metadata segments of a JPEG, and no other byte but the index that moves."""

from itertools import takewhile

from tagbrowser.errors import MediaError
from tagbrowser.media.files import SIGNED, TRUNCATED, TWO_PACKETS, Span
from tagbrowser.media.formats import jpeg, mpf
from tagbrowser.media.formats.container import Blocks
from tagbrowser.media.formats.directories import Exif, with_values
from tagbrowser.media.formats.splices import Splice


def splices(data: bytes, old: Blocks, new: Blocks) -> list[Splice]:
    file = Span.of(data)
    found = jpeg.segments(file)
    index = mpf.read_index(file, found)
    _check_trailer(data, found[-1].stop, index)
    if any(segment.marker == jpeg.APP11 and b"c2pa" in segment.body(file).read(0, 100) for segment in found):
        raise MediaError(SIGNED)
    changes = [_xmp(found, new.xmp)]
    changes += _resources(found, new.photoshop) if new.photoshop != old.photoshop else []
    changes += [_exif(file, found, new)] if new.exif else []
    if index:
        grown, grown_after = sum(s.growth for s in changes), sum(s.growth for s in changes if s.start > index.origin)
        changes += [Splice(at, at + len(entry), entry) for at, entry in index.corrections(grown, grown_after)]
    return changes


def _check_trailer(data: bytes, scan: int, index: mpf.Index | None) -> None:
    """Only padding and indexed pictures may follow. An offset that points at anything else would go stale."""
    at = data.find(jpeg.END, scan) + 2
    if at < scan:
        raise MediaError(TRUNCATED)
    gaps = []
    # Editors often drop the further pictures and leave their index.
    for start, stop in index.further_pictures() if index and at < len(data) else ():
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


def _exif(file: Span, found: list[jpeg.Segment], new: Blocks) -> Splice:
    """The new values go at the end of the block, so that no offset inside the maker's notes moves."""
    segment = next(segment for segment in found if segment.is_a(jpeg.EXIF))
    block = bytearray(segment.body(file, len(jpeg.EXIF[1]) + 1).read())
    left = dict(new.exif)
    for which in ("details", "gps", "main"):
        directory = getattr(Exif.parse(bytes(block)), which)
        entries, tail = with_values(directory, {tag: left.pop(tag) for tag in list(left) if tag in directory.entries})
        for tag, entry in entries.items():
            for span, content in ((directory.span(tag), b""), (directory.entry(tag), entry)):
                if span:
                    block[span.start : span.start + span.size] = content.ljust(span.size, b"\0")
        block += tail if entries else b""
    return Splice(segment.start, segment.stop, jpeg.build(jpeg.EXIF, b"\0" + block))
