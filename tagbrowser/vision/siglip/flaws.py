"""Recognising an installation of version 0.1.0, whose 8-bit products overflow on processors without VNNI."""

import struct
from contextlib import suppress
from pathlib import Path

from tagbrowser.vision.siglip import layout

# Its manifest is like any other. Its graphs spread the keys over the whole of a byte, and so hold this constant: an
# ONNX tensor's raw data (field 9), of four bytes.
_FULL_RANGE_STEP = b"\x4a\x04" + struct.pack("<f", 1 / 127)


def is_flawed(folder: Path) -> bool:
    """Look for the flaw in the graphs, without running them. That version's uint8 fallback cannot overflow."""
    manifest = layout.read_manifest(folder)
    for name in (layout.IMAGE_GRAPH, layout.TEXT_GRAPH):
        if manifest and name in manifest.sha256 and manifest.precision.get(name) == "int8":
            with suppress(OSError):  # damage is named when the model is used
                if _FULL_RANGE_STEP in (folder / manifest.subfolder / name).read_bytes():
                    return True
    return False


def was_mended(folder: Path) -> bool:
    """Return whether this installation replaced a flawed one, whose vectors catalogues may still hold."""
    manifest = layout.read_manifest(folder)
    return bool(manifest and manifest.follows_flawed)
