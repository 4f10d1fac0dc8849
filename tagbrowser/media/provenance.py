"""Reads the signs of how an image file was made: by a camera, an editor or our own delivery."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from tagbrowser.errors import MediaError
from tagbrowser.media import delivered_exif
from tagbrowser.media.files import opened
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.detect import read_container
from tagbrowser.media.formats.ifds import Tag
from tagbrowser.media.metadata import xmp

# Cameras and phones put their firmware into the same tag, and programs that only keyword a photo their own names.
_EDITOR = re.compile(
    r"photoshop|lightroom|camera raw|gimp|darktable|rawtherapee|capture (one|nx)|affinity|pixelmator|photomator|luminar"
    r"|snapseed|vsco|picsart|instagram|facetune|dxo|topaz|on1|paint|krita|canva|imagemagick|aperture|photos \d|editor",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Provenance:
    is_delivered: bool = False  # by us
    is_edited: bool = False  # it names an editor, or has another size than its EXIF records
    has_maker_note: bool = False  # which most programs drop
    is_resaved: bool = False  # EXIF's time of change is not the time taken


def of(path: str) -> Provenance:
    """Read a file's provenance. A file that cannot be read shows no signs."""
    with suppress(OSError, MediaError):
        status = os.stat(path)
        return _read(path, (status.st_ino, status.st_size, status.st_mtime_ns))
    return Provenance()


@lru_cache(maxsize=50_000)
def _read(path: str, version: tuple[int, ...]) -> Provenance:
    with opened(path) as file:
        container = read_container(file, path)
        main, details = container.exif.main, container.exif.details
        recorded = sorted(map(details.integer, (Tag.ExifImageWidth, Tag.ExifImageHeight)))
        is_resized = min(recorded) > 0 and recorded != sorted((container.width, container.height))
        changed, taken = main.text(Tag.DateTime), details.text(Tag.DateTimeOriginal)
        return Provenance(
            is_delivered=delivered_exif.is_ours(container.exif),
            is_edited=is_resized or bool(_EDITOR.search(f"{main.text(Tag.Software)} {_creator_tool(container)}")),
            has_maker_note=Tag.MakerNote in details.entries,
            is_resaved=bool(changed and taken and changed > taken),
        )


def _creator_tool(container: Container) -> str | None:
    with suppress(MediaError):
        return xmp.properties_of(container.xmp.read() if container.xmp else b"").text("xmp:CreatorTool")
    return None
