"""What every kind of image file is reduced to."""

import hashlib
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Protocol

from tagbrowser.media.files import Span
from tagbrowser.media.formats.directories import Edits, Exif
from tagbrowser.media.formats.ranges import Range, Ranges
from tagbrowser.media.limits import MEGABYTE

_SAMPLES = 8
_SAMPLE_BYTES = 4096


@dataclass(frozen=True)
class Blocks:
    """The metadata of one image, as bytes."""

    xmp: bytes = b""
    extended_xmp: bytes = b""  # only if it holds fields of ours. Mostly it is a depth map, not worth parsing.
    photoshop: bytes = b""  # image resources
    iptc: bytes = b""  # where the record is not among those
    exif: Edits = field(default_factory=dict)  # to the tags of `Container.exif`


class Copies(Protocol):
    """Brings into step what a file holds beside its `Blocks`. What needs no change comes back as it was."""

    @property
    def in_preview(self) -> "Copies":
        """For a picture inside the file. It has no room to grow, so what has changed is only taken out."""

    @property
    def on_page(self) -> "Copies":
        """For a later page, which may have a caption or a time of its own."""

    def exif(self, tags: Exif) -> Edits: ...

    def xmp(self, packet: bytes) -> bytes: ...

    def iptc(self, record: bytes) -> bytes: ...

    def text(self, key: str, text: str) -> str:
        """A text chunk of a PNG, or a JPEG's comment. One that comes back empty is to go."""


@dataclass
class Container:
    """Where the parts of one open file are. Each format's reader fills in what it finds."""

    width: int = 0  # as stored
    height: int = 0
    turn: int | None = (
        None  # an EXIF orientation, where the format has its own way to say it, which no sidecar overrides
    )
    is_turn_from_exif: bool = False  # in a HEIC, whose decoder then does not apply it
    exif: Exif = field(default_factory=Exif)
    xmp: Span | None = None
    extended_xmp: list[Span] = field(default_factory=list)
    iptc: Span | None = None
    photoshop: list[Span] = field(default_factory=list)  # image resources, which hold IPTC and its digest
    picture: list[Span] = field(default_factory=list)  # the coded pixels, and no metadata
    inner_metadata: list[Range] = field(default_factory=list)  # of further pictures in `picture`; a save changes it
    tables: bytes = b""  # whatever else decides the pixels, such as a palette
    is_uncompressed: bool = False  # so that retouching changes neither its length nor the bytes around the spot
    colour_codes: tuple[int, int] | None = None  # primaries and transfer function, as H.273 numbers them

    @property
    def orientation(self) -> int:
        return self.turn or self.exif.orientation

    @property
    def upright_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.orientation > 4 else (self.width, self.height)

    def fingerprints(self) -> tuple[str, ...]:
        """As `Reading` has them: digests of the picture's length and of samples spread over it."""
        ends = list(accumulate(span.size for span in self.picture))
        if not ends or not (total := ends[-1]):
            return ()
        starts = [n * (total - _SAMPLE_BYTES) // (_SAMPLES - 1) for n in range(_SAMPLES)]
        stretches = [(at, at + _SAMPLE_BYTES) for at in starts] if total > _SAMPLES * _SAMPLE_BYTES else [(0, total)]
        samples = [_read_across(self.picture, ends, *stretch) for stretch in stretches]
        sampled = self.tables + b"".join(samples)
        versions = [sampled]
        if self.inner_metadata:
            inner, origin = Ranges(self.inner_metadata), self.picture[0].start
            coded = b"".join(
                sample[start - origin - at : stop - origin - at]
                for sample, (at, until) in zip(samples, stretches, strict=True)
                for start, stop in inner.outside((origin + at, origin + until))
            )
            versions = list(dict.fromkeys([self.tables + coded, sampled]))  # older catalogues know it by the second
        if self.is_uncompressed and len(stretches) > 1:
            checksum = 0
            for at in range(0, total, MEGABYTE):
                checksum = zlib.crc32(_read_across(self.picture, ends, at, min(at + MEGABYTE, total)), checksum)
            versions.insert(0, sampled + b"%d" % checksum)  # a catalogue of format 1 knows it by the samples alone
        turns = dict.fromkeys((self.turn or 1, *range(1, 9)))
        return tuple(hashlib.sha256(b"%d %d " % (n, total) + each).hexdigest()[:32] for each in versions for n in turns)


def _read_across(spans: Sequence[Span], ends: Sequence[int], start: int, stop: int) -> bytes:
    """As if the spans were one: a program that re-tags a file may divide its picture differently."""
    pieces = []
    while start < stop:
        n = bisect_right(ends, start)
        pieces.append(spans[n].read(start - (ends[n] - spans[n].size), stop - start))
        start = ends[n]
    return b"".join(pieces)
