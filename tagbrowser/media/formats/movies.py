"""Reads the boxes of MOV, MP4 and 3GP files. The headers of other videos are left to FFmpeg."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import charset
from tagbrowser.media.formats.boxes import XMP, by_type, children
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Exif

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
_EPOCH = datetime(1904, 1, 1)
_ORIENTATIONS = (1, 6, 3, 8)  # by quarter turns to the right
# The names that FFmpeg gives to these tags, so that all containers have the same.
_TAGS = {
    b"\xa9xyz": "location", b"\xa9day": "date", b"date": "date", b"\xa9mak": "make", b"\xa9mod": "model",
    b"\xa9nam": "title", b"\xa9des": "description", b"desc": "description", b"keyw": "keywords",
    b"\xa9ART": "artist", b"\xa9cpy": "copyright", b"cprt": "copyright", b"\xa9too": "encoder", b"\xa9swr": "encoder",
    b"\xa9mdl": "model", b"FIRM": "firmware",
}  # fmt: skip
_WITH_EXIF = (b"CNTH", b"PANA")  # Canon's and Panasonic's boxes, which hold a JPEG with the camera's EXIF
_NIKON = {1: "make", 2: "model", 0x11: "date"}
_SONY = {
    "date": rb'<CreationDate value="([^"]+)',
    "make": rb'<Device manufacturer="([^"]+)',
    "model": rb'modelName="([^"]+)',
}
_MOST_BYTES = 262_144


def read(file: Span) -> Container:
    """Locate a video's parts. Its size stays 0 unless the boxes tell all that is needed."""
    boxes = list(children(file)) if file.read(4, 4) in _FIRST_BOXES else []
    top, container = dict(reversed(boxes)), Container(turn=1)
    container.picture = [body for name, body in boxes if name == b"mdat"] or [file]
    if b"moov" in top:
        parts = by_type(top[b"moov"])
        extra = by_type(parts.get(b"udta"))
        container.xmp = extra.get(b"XMP_") or top.get(XMP)
        with suppress(MediaError, LookupError, OverflowError):
            container.tags = dict(_tags(top, parts, extra))
            container.exif = _exif(extra)
            _read_header(container, parts[b"mvhd"])
            _read_track(container, top[b"moov"])
    return container


def _read_header(container: Container, mvhd: Span) -> None:
    created, _, scale, length = mvhd.unpack(">QQIQ" if mvhd.read(0, 1) == b"\1" else ">IIII", 4)
    container.duration = length / scale if scale and 0 < length < 2**32 - 1 else None
    if created:  # some programs count from 1970
        container.tags["creation_time"] = (
            _EPOCH + timedelta(seconds=created + 2082844800 * (created < 2082844800))
        ).isoformat()


def _read_track(container: Container, moov: Span) -> None:
    for track in (by_type(body) for name, body in children(moov) if name == b"trak"):
        if by_type(track[b"mdia"])[b"hdlr"].read(8, 4) == b"vide" and container.duration:
            header = track[b"tkhd"]
            cosine, sine, *_, width, height = header.unpack(">9i2I", header.size - 44)
            container.turn = _ORIENTATIONS[round(math.atan2(sine, cosine) / math.pi * 2) % 4]
            container.width, container.height = round(width / 65536), round(height / 65536)
            return


def _text(span: Span, start: int = 0, size: int = 65_536) -> str:
    return charset.decoded(span.read(start, size).partition(b"\0")[0]).strip()


def _tags(top: dict[bytes, Span], parts: dict[bytes, Span], extra: dict[bytes, Span]) -> Iterator[tuple[str, str]]:
    for name, box in extra.items():
        if name in _TAGS:  # QuickTime's text has its length and language first, and ISO's its flags and language
            is_counted = name[0] == 0xA9 and box.size >= 4 and box.unpack(">H")[0] <= box.size - 4
            yield _TAGS[name], _text(box, 4, box.unpack(">H")[0]) if is_counted else _text(box, 6 * (name == b"cprt"))
    if place := extra.get(b"loci"):
        longitude, latitude = place.unpack(">ii", place.read(6, 1024).find(b"\0") + 8)
        yield "location", f"{latitude / 65536:+.5f}{longitude / 65536:+.5f}"
    if b"NCDT" in extra:
        yield from _nikon(by_type(extra[b"NCDT"]).get(b"NCTG"))
    for meta in filter(None, (extra.get(b"meta"), parts.get(b"meta"), top.get(b"meta"))):
        yield from _listed(by_type(meta, 4 * (meta.read(4, 4) != b"hdlr")))


def _listed(meta: dict[bytes, Span]) -> Iterator[tuple[str, str]]:
    """Yield the texts of an item list, which phones name through a table of keys, and those of Sony's XML."""
    keys = [_text(body) for _, body in children(meta[b"keys"].part(8))] if b"keys" in meta else []
    for name, item in children(meta[b"ilst"]) if b"ilst" in meta else ():
        key = keys[number - 1] if 0 < (number := int.from_bytes(name, "big")) <= len(keys) else _TAGS.get(name)
        if key and (data := by_type(item).get(b"data")) and data.read(0, 4) == b"\0\0\0\1":
            yield key, _text(data, 8)
    xml = meta[b"xml "].read(0, _MOST_BYTES) if b"xml " in meta else b""
    yield from (
        (key, charset.decoded(found[1])) for key, pattern in _SONY.items() if (found := re.search(pattern, xml))
    )


def _nikon(tags: Span | None) -> Iterator[tuple[str, str]]:
    """Yield the texts at the start of Nikon's list, in which each has a number, a type and a length."""
    at = 0
    while tags and at + 8 <= min(tags.size, 1024) and (entry := tags.unpack(">IHH", at))[1] == 2:
        yield from [(_NIKON[entry[0]], _text(tags, at + 8, entry[2]))] if entry[0] in _NIKON else ()
        at += 8 + entry[2]


def _exif(extra: dict[bytes, Span]) -> Exif:
    data = b"".join(extra[name].read(0, _MOST_BYTES) for name in _WITH_EXIF if name in extra)
    return Exif.parse(data.partition(b"Exif\0\0")[2])
