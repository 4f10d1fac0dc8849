"""The one way to compare words whatever their case and accents."""

import re
import unicodedata
from functools import cache

from anyascii import anyascii

_ACCENTS = re.compile("(?<![\u0400-\u052f])[\u0300-\u036f]+|(?<=\u0435)\u0308")  # й is a letter of its own, unlike ё
# Marks that writers may leave out. Those of Indic scripts, Thai and Japanese make another letter, and stay.
_OPTIONAL = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u08d3-\u08ff"  # Arabic vowels and hamza
    "\u0640\u0711\u0730-\u074a"  # tatweel, and Syriac points
    "\u00ad\u061c\u200e\u200f\ufe00-\ufe0f]+"  # soft hyphens, and marks of direction or of a glyph's variant
    "|(?<=[аеиоуыэюяіє])\u0301|(?<=і\u0308)\u0301"  # Cyrillic stress
)
# Alef wasla, alef maksura, teh marbuta, and the Persian forms of yeh and kaf, as the letters that people type for them.
_ARABIC_FORMS = {"\u0671": "\u0627", "\u0649": "\u064a", "\u0629": "\u0647", "\u06cc": "\u064a", "\u06a9": "\u0643"}
_ARABIC_FORM = re.compile(f"[{''.join(_ARABIC_FORMS)}]")
_LATIN_LETTER = re.compile("[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u1e00-\u1eff]")
_PUNCTUATION = re.compile(
    r"[\x01-/:-@\[-`{-\xbf\u05be\u05c3\u060c\u061b\u061f\u06d4\u0964\u0965\u2000-\u206f\u3000-\u3003\u3008-\u3011]+"
)
# A letter of a script that puts no spaces between words.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_plain = cache(lambda letter: anyascii(letter).lower())


def fold(text: str) -> str:
    """Remove case, accents and optional marks, and turn ł, ø, ı or æ into plain letters. Nothing is transliterated."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold()))
    bare = _ARABIC_FORM.sub(lambda match: _ARABIC_FORMS[match[0]], unicodedata.normalize("NFC", bare))
    return _LATIN_LETTER.sub(lambda match: _plain(match[0]), bare)


def fold_words(text: str) -> str:
    """Fold a text, and turn its punctuation into spaces."""
    return _PUNCTUATION.sub(" ", fold(text))


def caseless(name: str) -> str:
    """Return a key that is the same for names that differ only in letter case and spacing."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())
