"""What passes between tagbrowser and its helper process for videos."""

from collections.abc import Mapping
from dataclasses import dataclass

HELPER = "--decode-videos"  # the argument that makes this program the helper


@dataclass(frozen=True)
class Frame:
    """An upright sRGB picture of a video."""

    at: float  # seconds from the start
    size: tuple[int, int]
    rgb: bytes


@dataclass(frozen=True)
class Probe:
    """What FFmpeg finds in a file's header."""

    size: tuple[int, int]  # as stored, but with square pixels
    turn: int  # as an EXIF orientation
    duration: float | None
    tags: Mapping[str, str]
    first_packet: bytes  # the start of the coded video, where AVCHD cameras keep their metadata
