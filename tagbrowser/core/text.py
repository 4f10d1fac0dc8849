"""The one way to compare words whatever their case and accents."""

import re
import unicodedata
from functools import cache

from anyascii import anyascii

_ACCENTS = re.compile("(?<![\u0400-\u052f])[\u0300-\u036f]+|(?<=\u0435)\u0308")  # й is a letter of its own, unlike ё
_LATIN_LETTER = re.compile("[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u1e00-\u1eff]")
_plain = cache(lambda letter: anyascii(letter).lower())


def fold(text: str) -> str:
    """Without case or accents, and with ł, ø, ı or æ as plain letters. Other scripts are not transliterated."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return _LATIN_LETTER.sub(lambda match: _plain(match[0]), bare)


def caseless(name: str) -> str:
    """The same for names that differ only in letter case and spacing."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())
