"""The description of an image file that is common to all formats, and the fingerprints of its picture."""

import hashlib
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Protocol

from tagbrowser.media.files import Span
from tagbrowser.media.formats.ifds import Edits, Exif
from tagbrowser.media.formats.ranges import Range, Ranges
from tagbrowser.media.limits import MEGABYTE

_SAMPLES = 8
_SAMPLE_BYTES = 4096


@dataclass(frozen=True)
class Blocks:
    """The primary metadata blocks of one image, as bytes."""

    xmp: bytes = b""
    extended_xmp: bytes = b""  # only if it has a field that we read; usually it is a depth map, not worth parsing
    photoshop: bytes = b""  # image resources
    iptc: bytes = b""  # the IPTC record, if it is stored outside the image resources
    exif: Edits = field(default_factory=dict)  # changes to the tags of `Container.exif`


class Reviser(Protocol):
    """Applies a save to the metadata that a file repeats outside its `Blocks`. Unaffected data is returned as is."""

    @property
    def in_preview(self) -> "Reviser":
        """The reviser for an embedded preview. That has no room to grow, so changed values are only removed."""

    @property
    def on_page(self) -> "Reviser":
        """The reviser for a later page, which may have a caption or a time of its own."""

    def exif(self, tags: Exif) -> Edits: ...

    def xmp(self, packet: bytes) -> bytes: ...

    def iptc(self, record: bytes) -> bytes: ...

    def text(self, key: str, text: str) -> str:
        """Revise a PNG's text chunk or a JPEG's comment. An empty result means that it is to be removed."""


@dataclass
class Container:
    """The locations of the parts of one open file. Each format's reader fills in what it finds."""

    width: int = 0  # as stored
    height: int = 0
    turn: int | None = None  # the format's own rotation, as an EXIF orientation; no sidecar overrides it
    is_turn_from_exif: bool = False  # in a HEIC, whose decoder then does not apply it
    exif: Exif = field(default_factory=Exif)
    xmp: Span | None = None
    extended_xmp: list[Span] = field(default_factory=list)
    iptc: Span | None = None
    photoshop: list[Span] = field(default_factory=list)  # image resources, which hold IPTC and its digest
    picture: list[Span] = field(default_factory=list)  # the coded pixels, and no metadata
    inner_metadata: list[Range] = field(default_factory=list)  # of secondary images in `picture`; a save changes it
    tables: bytes = b""  # whatever else decides the pixels, such as a palette
    is_uncompressed: bool = False  # if so, retouching leaves its length and most of its bytes unchanged
    colour_codes: tuple[int, int] | None = None  # primaries and transfer function, as H.273 numbers them
    duration: float | None = None  # of a video, in seconds
    is_described_by_bytes: bool = False  # its `Blocks`, its size and the few bytes of `exif` say all that is read of it
    tags: dict[str, str] = field(default_factory=dict)  # a video's, as FFmpeg names them

    @property
    def orientation(self) -> int:
        return self.turn or self.exif.orientation

    @property
    def upright_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.orientation > 4 else (self.width, self.height)

    def fingerprints(self) -> tuple[str, ...]:
        """Hash the picture's length and samples spread over it, once for each orientation, as `Reading` has them."""
        ends = list(accumulate(span.size for span in self.picture))
        if not ends or not (total := ends[-1]):
            return ()
        starts = [n * (total - _SAMPLE_BYTES) // (_SAMPLES - 1) for n in range(_SAMPLES)]
        ranges = [(at, at + _SAMPLE_BYTES) for at in starts] if total > _SAMPLES * _SAMPLE_BYTES else [(0, total)]
        samples = [_read_across(self.picture, ends, *stretch) for stretch in ranges]
        sampled = self.tables + b"".join(samples)
        versions = [sampled]
        if self.inner_metadata:
            inner, origin = Ranges(self.inner_metadata), self.picture[0].start
            coded = b"".join(
                sample[start - origin - at : stop - origin - at]
                for sample, (at, until) in zip(samples, ranges, strict=True)
                for start, stop in inner.outside((origin + at, origin + until))
            )
            versions = list(dict.fromkeys([self.tables + coded, sampled]))  # older catalogues hold the second
        if self.is_uncompressed and len(ranges) > 1:
            checksum = 0
            for at in range(0, total, MEGABYTE):
                checksum = zlib.crc32(_read_across(self.picture, ends, at, min(at + MEGABYTE, total)), checksum)
            versions.insert(0, sampled + b"%d" % checksum)  # a catalogue of format 1 holds the one without checksum
        turns = dict.fromkeys((self.turn or 1, *range(1, 9)))
        return tuple(hashlib.sha256(b"%d %d " % (n, total) + each).hexdigest()[:32] for each in versions for n in turns)


def _read_across(spans: Sequence[Span], ends: Sequence[int], start: int, stop: int) -> bytes:
    """Read as if the spans were joined, since a program that re-tags a file may divide its picture differently."""
    pieces = []
    while start < stop:
        n = bisect_right(ends, start)
        pieces.append(spans[n].read(start - (ends[n] - spans[n].size), stop - start))
        start = ends[n]
    return b"".join(pieces)
