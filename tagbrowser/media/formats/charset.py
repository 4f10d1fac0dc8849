"""Decodes text whose encoding is not stated, as in EXIF and IPTC."""

import codecs
from contextlib import suppress

# Windows reads the five bytes that cp1252 leaves out as control characters.
_CP1252 = {n: bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(0x80, 0xA0)}


def decoded(value: bytes, may_be_cut: bool = False) -> str:
    """Decode as UTF-8 if valid, and otherwise as cp1252. With `may_be_cut`, a truncated last character is dropped."""
    with suppress(UnicodeDecodeError):
        text, length = codecs.utf_8_decode(value, "strict", not may_be_cut)
        if length == len(value) or not text.isascii():
            return text
    return value.decode("latin-1").translate(_CP1252)
