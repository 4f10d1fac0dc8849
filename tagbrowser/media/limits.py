"""The limits past which a file is refused. Those on one keyword are in `core/keywords.py`."""

from collections.abc import Iterator
from itertools import count

from tagbrowser.errors import MediaError

MEGABYTE = 1 << 20

# Stitched panoramas reach a few hundred megapixels. Decoding takes up to 4 bytes a pixel.
MAX_PIXELS = 600_000_000
# Twice the largest frames of cinema and 360° cameras.
MAX_VIDEO_PIXELS = 160_000_000
# Sidecars with years of brush strokes reach a few megabytes. The same limit holds for any other block of metadata.
MAX_METADATA_BYTES = 32 * MEGABYTE
# A parsed element or attribute takes some 200 bytes, however short it is in the file.
MAX_XMP_NODES = 500_000
# Properties in attribute form, which lxml lists in quadratic time. Lightroom writes a few hundred.
MAX_XMP_ATTRIBUTES = 5_000
# Face regions and mask groups nest about 15 deep.
MAX_XMP_DEPTH = 100
# A heavily keyworded stock photo has about 200.
MAX_KEYWORDS = 10_000
# Segments, chunks, boxes or strips of one file. A PNG of 2 GB, in the usual 8 KB chunks, has 262,144.
MAX_PARTS = 300_000
# A photo is rewritten in memory. A larger one gets a sidecar.
MAX_EMBED_BYTES = 256 * MEGABYTE


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise MediaError(
            f"The picture has too many pixels: {width:,} × {height:,} is over {MAX_PIXELS // 10**6} megapixels."
        )


def check_metadata_size(size: int) -> None:
    if size > MAX_METADATA_BYTES:
        raise MediaError(f"The metadata is larger than {MAX_METADATA_BYTES // MEGABYTE} MB.")


def limited_steps() -> Iterator[None]:
    """Drive a loop over a file's parts, and raise MediaError once it has taken too many steps."""
    return map(check_parts, count())


def check_parts(number: int) -> None:
    if number > MAX_PARTS:
        raise MediaError(f"The file is made of more than {MAX_PARTS:,} parts.")
