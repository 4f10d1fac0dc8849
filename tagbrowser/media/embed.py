"""Putting keywords into a JPEG by replacing its XMP and IPTC segments, and no other byte but the index that moves."""

from collections.abc import Sequence
from itertools import takewhile

from tagbrowser.errors import MediaError
from tagbrowser.media import fields, iptc, jpeg, metadata, mpf, xmp_edit
from tagbrowser.media.files import TRUNCATED, Span
from tagbrowser.media.splices import Splice, apply


def splices_for(data: bytes, wanted: Sequence[str]) -> list[Splice]:
    """Raises MediaError wherever embedding could harm the file, or would not be read back as meant."""
    file = Span.of(data)
    found = jpeg.segments(file)
    index = mpf.read_index(file, found)
    _check_trailer(data, found[-1].stop, index)
    if any(segment.marker == jpeg.APP11 and b"c2pa" in segment.body(file).read(0, 100) for segment in found):
        raise MediaError("Any change would invalidate the Content Credentials.")
    if metadata.keywords_in_extension(jpeg.read(file)):
        raise MediaError("The keywords are in extended XMP.")
    splices = [_xmp(file, found, wanted), *_iptc(file, found, wanted)]
    if index:
        grown, grown_after = sum(s.growth for s in splices), sum(s.growth for s in splices if s.start > index.origin)
        splices += [Splice(at, at + len(new), new) for at, new in index.corrections(grown, grown_after)]
    splices = sorted(splice for splice in splices if data[splice.start : splice.stop] != splice.new)
    if keywords_of(apply(data, splices)) != tuple(wanted):
        raise MediaError("The keywords would not be read back as they were written.")
    return splices


def keywords_of(data: bytes) -> tuple[str, ...] | None:
    return metadata.embedded(jpeg.read(Span.of(data)))[0].keywords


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


def _xmp(file: Span, found: list[jpeg.Segment], wanted: Sequence[str]) -> Splice:
    present = [segment for segment in found if segment.is_a(jpeg.XMP)]
    if len(present) > 1:
        raise MediaError("The file has more than one XMP packet.")
    packet = present[0].body(file, len(jpeg.XMP[1])).read() if present else b""
    new = jpeg.build(jpeg.XMP, xmp_edit.with_keywords(packet, wanted))
    if present:
        return Splice(present[0].start, present[0].stop, new)
    # JFIF and EXIF must stay at the front.
    leading = takewhile(lambda s: s.marker in (jpeg.APP0, jpeg.APP1) and not s.is_a(jpeg.EXTENDED_XMP), found)
    at = max((segment.stop for segment in leading), default=len(jpeg.START))
    return Splice(at, at, new)


def _iptc(file: Span, found: list[jpeg.Segment], wanted: Sequence[str]) -> list[Splice]:
    before = b"".join(body.read() for body in jpeg.bodies(file, found, jpeg.PHOTOSHOP))
    after = iptc.with_keywords(before, fields.levels(wanted))
    if after == before:
        return []
    room = jpeg.MAX_PAYLOAD - len(jpeg.PHOTOSHOP[1])
    new = b"".join(jpeg.build(jpeg.PHOTOSHOP, after[at : at + room]) for at in range(0, len(after), room))
    first, *others = (segment for segment in found if segment.is_a(jpeg.PHOTOSHOP))
    return [Splice(first.start, first.stop, new), *(Splice(other.start, other.stop, b"") for other in others)]
