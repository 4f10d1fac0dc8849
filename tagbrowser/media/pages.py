"""Checksums a document's later pages and an animation's later frames, since only the first is shown and compared."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from PIL import GifImagePlugin

from tagbrowser.errors import MediaError
from tagbrowser.media import names
from tagbrowser.media.damage import checksum
from tagbrowser.media.files import Span, opened
from tagbrowser.media.formats import jxl, png, tiff
from tagbrowser.media.formats.detect import format_of
from tagbrowser.media.formats.ifds import Ifd, Tag, first_ifd

_SINGLE_PICTURE = names.JPEG | names.RAW | names.VIDEOS | {"bmp", "psd", "psb"}
_PREVIEW_OR_MASK = 0b101  # bits of NewSubfileType


def digest(path: str) -> int | None:
    """Checksum the pictures after the first. Return None for a single picture, or a file that cannot be read."""
    if names.extension(path) not in _SINGLE_PICTURE:
        with suppress(OSError, MediaError):
            status = os.stat(path)
            return _digest(path, (status.st_ino, status.st_size, status.st_mtime_ns))
    return None


@lru_cache(maxsize=200_000)
def _digest(path: str, version: tuple[int, ...]) -> int | None:
    with opened(path) as file:
        value = None
        for part in _later_pictures(Span.of(file)):
            value = checksum(part, value or 0)
        return value


def _later_pictures(file: Span) -> list[Span]:
    kind = format_of(file, "")
    if kind.name == "TIFF":
        later = (ifd for ifd in _later_ifds(first_ifd(file)) if not ifd.integer(Tag.NewSubfileType) & _PREVIEW_OR_MASK)
        return [part for page in later for part in tiff.picture(page)]
    if kind.name == "PNG":
        return [body for name, body in png.chunks(file) if name == b"fdAT"]
    if kind.name == "JPEG XL":
        container = kind.read(file)
        return container.picture if jxl.header_of(container).is_animated else []
    if kind.name == "HEIF":
        brands = file.read(8, min(file.unpack(">I")[0], 256) - 8)
        return [file] if b"avis" in brands or b"msf1" in brands else []
    is_animated = (kind.name == "GIF" and _is_animated_gif(file)) or (
        kind.name == "WebP" and file.read(12, 4) == b"VP8X" and file.unpack("B", 20)[0] & 2
    )
    return kind.read(file).picture if is_animated else []


def _later_ifds(ifd: Ifd) -> Iterator[Ifd]:
    seen = {ifd.offset}
    while (ifd := ifd.at(ifd.next_offset)).entries and ifd.offset not in seen:
        seen.add(ifd.offset)
        yield ifd


def _is_animated_gif(file: Span) -> bool:
    file.file.seek(0)
    try:
        return bool(GifImagePlugin.GifImageFile(file.file).is_animated)
    except Exception:  # Pillow has many ways to fail on a damaged file, which may have had more frames
        return True
