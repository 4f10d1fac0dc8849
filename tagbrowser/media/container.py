"""What every kind of image file is reduced to."""

import hashlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from tagbrowser.media.exif import Exif
from tagbrowser.media.files import Span

_SAMPLES = 8
_SAMPLE_BYTES = 4096


@dataclass
class Container:
    """Where the parts of one open file are. Each format's reader fills in what it finds."""

    width: int = 0  # as stored
    height: int = 0
    turn: int | None = None  # an EXIF orientation, where the format has its own way to say it
    exif: Exif = field(default_factory=Exif)
    xmp: Span | None = None
    extended_xmp: list[Span] = field(default_factory=list)
    iptc: Span | None = None
    photoshop: list[Span] = field(default_factory=list)  # image resources, which hold IPTC and its digest
    picture: list[Span] = field(default_factory=list)  # the coded pixels, and no metadata
    tables: bytes = b""  # whatever else decides the pixels, such as a palette

    @property
    def orientation(self) -> int:
        return self.turn or self.exif.orientation

    @property
    def upright_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.orientation > 4 else (self.width, self.height)

    def fingerprint(self) -> str:
        """A digest of the picture's length and of samples spread over it. Empty if there is no picture."""
        ends = list(accumulate(span.size for span in self.picture))
        if not ends or not ends[-1]:
            return ""
        total = ends[-1]
        digest = hashlib.sha256(f"{self.orientation} {total} ".encode() + self.tables)
        if total <= _SAMPLES * _SAMPLE_BYTES:
            digest.update(_read_across(self.picture, ends, 0, total))
        else:
            for n in range(_SAMPLES):
                start = n * (total - _SAMPLE_BYTES) // (_SAMPLES - 1)
                digest.update(_read_across(self.picture, ends, start, start + _SAMPLE_BYTES))
        return digest.hexdigest()[:32]


def _read_across(spans: Sequence[Span], ends: Sequence[int], start: int, stop: int) -> bytes:
    """As if the spans were one: a program that re-tags a file may divide its picture differently."""
    pieces = []
    while start < stop:
        n = bisect_right(ends, start)
        pieces.append(spans[n].read(start - (ends[n] - spans[n].size), stop - start))
        start = ends[n]
    return b"".join(pieces)
