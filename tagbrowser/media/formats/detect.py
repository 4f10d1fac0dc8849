"""Detects a file's format from its content, since phones and browsers put any format under `.jpg`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from tagbrowser.errors import MediaError
from tagbrowser.media import names
from tagbrowser.media.files import Span
from tagbrowser.media.formats import (
    bitmaps,
    boxes,
    jpeg,
    jpeg_embed,
    jxl,
    movies,
    mpf,
    png,
    png_embed,
    psd,
    raw,
    tiff,
    webp,
)
from tagbrowser.media.formats.container import Blocks, Container, Reviser
from tagbrowser.media.formats.splices import Splice


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Span], Container]
    # Computes the splices that replace a file's old blocks with new ones, or raises MediaError if they could harm it.
    splices: Callable[[bytes, Blocks, Blocks, Reviser], list[Splice]] | None = None


# The offset of the signature, the possible signatures, and their format.
_SIGNATURES: tuple[tuple[int, tuple[bytes, ...], Format], ...] = (
    (0, (jpeg.START,), Format("JPEG", mpf.read_jpeg, jpeg_embed.splices)),
    (0, (png.START,), Format("PNG", png.read, png_embed.splices)),
    (8, (b"WEBP",), Format("WebP", webp.read, webp.splices)),
    (4, (b"ftypcrx ",), Format("RAW", boxes.read_cr3)),
    (4, (b"ftyp",), Format("HEIF", boxes.read_heif)),
    (0, (b"GIF87a", b"GIF89a"), Format("GIF", bitmaps.read_gif)),
    (0, (b"8BPS",), Format("PSD", psd.read)),
    (0, boxes.JPEG_2000, Format("JPEG 2000", boxes.read_jpeg_2000)),
    (0, jxl.SIGNATURES, Format("JPEG XL", jxl.read)),
    (0, (b"BM",), Format("BMP", bitmaps.read_bmp)),
)


def read_container(file: BinaryIO | bytes, name: str) -> Container:
    """Detect the format of a file with this name or path, and locate its parts."""
    span = Span.of(file)
    return format_of(span, name).read(span)


def format_of(file: Span, name: str) -> Format:
    """Detect the format. Only the file's name tells a RAW from a TIFF, and a video from a picture."""
    if not (head := file.read(0, 16)):
        raise MediaError("The file is empty.")
    if names.is_video(name):
        return Format("video", movies.read)
    if found := next((kind for at, signatures, kind in _SIGNATURES if head.startswith(signatures, at)), None):
        return found
    if names.is_raw(name):
        return Format("RAW", raw.read, tiff.splices if head.startswith((b"II", b"MM")) else None)
    if head.startswith((b"II", b"MM")):
        return Format("TIFF", tiff.read, tiff.splices)
    raise MediaError("This is not a picture in a format that tagbrowser reads.")
