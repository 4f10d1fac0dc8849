"""Reads the ICC profile of a JPEG XL through libjxl. It is stored compressed, and imagecodecs does not expose it."""

import ctypes
from functools import cache
from importlib import import_module

from tagbrowser.media.limits import MAX_METADATA_BYTES

_COLOUR_ENCODING, _TARGET_DATA = 0x100, 1
_MIN_VERSION = 9000  # 0.9 changed the arguments


@cache
def _libjxl() -> ctypes.CDLL | None:
    """Return the libjxl that imagecodecs has loaded, or None if it is too old or its symbols are not exported."""
    try:
        library = ctypes.CDLL(import_module("imagecodecs._jpegxl").__file__)
        library.JxlDecoderCreate.restype = ctypes.c_void_p
        return library if library.JxlDecoderVersion() >= _MIN_VERSION else None
    except (ImportError, OSError, AttributeError):
        return None


def of(data: bytes) -> bytes | None:
    if not (library := _libjxl()) or not (decoder := ctypes.c_void_p(library.JxlDecoderCreate(None))):
        return None
    try:
        size = ctypes.c_size_t()
        library.JxlDecoderSubscribeEvents(decoder, _COLOUR_ENCODING)
        library.JxlDecoderSetInput(decoder, data, ctypes.c_size_t(len(data)))
        if (
            library.JxlDecoderProcessInput(decoder) != _COLOUR_ENCODING
            or library.JxlDecoderGetICCProfileSize(decoder, _TARGET_DATA, ctypes.byref(size))
            or size.value > MAX_METADATA_BYTES
        ):
            return None
        profile = ctypes.create_string_buffer(size.value)
        return None if library.JxlDecoderGetColorAsICCProfile(decoder, _TARGET_DATA, profile, size) else profile.raw
    finally:
        library.JxlDecoderDestroy(decoder)
