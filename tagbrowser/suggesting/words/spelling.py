"""When two keywords are one word, and which keywords describe the camera instead of the picture."""

import re
from functools import cache, lru_cache

from tagbrowser.core.keywords import leaf, levels
from tagbrowser.core.plurals import singular
from tagbrowser.core.text import fold
from tagbrowser.suggesting.words.vocabulary import starters

# A mark between digits stays: 1-2 is not 12.
_JOINER = re.compile(r"(?<!\d)[\s_\-‐–.'’]+|[\s_\-‐–.'’]+(?!\d)")
_REMEMBERED = 200_000  # words. A list that is longer would find none of its words here.
_DEAD_KEYS = "^`´¨"
_MAKERS = (
    "canon|nikon|nikkor|sony|fujifilm|fujinon|olympus|zuiko|panasonic|lumix|pentax|leica|hasselblad|ricoh|minolta|"
    "konica|kodak|mamiya|yashica|rolleiflex|tamron|tokina|zeiss|samyang|gopro|dji|iphone|eos|powershot|coolpix|"
    "finepix|cybershot|ixus"
)
_TECHNICAL = re.compile(
    # A maker, alone or with a model; but not Kodak Theatre or Olympus Mons.
    rf"(?:{_MAKERS})(?:[ \-]?(?:{_MAKERS}|digital|rebel|alpha|lens))*"
    rf"(?:[ \-]?[a-z]{{0,3}}(?:-[a-z]{{1,2}})?[ \-]?\d[\w ./\-]*)?"
    r"|(?:sigma|fuji|pixel|galaxy|ef-?s?|rf|af-?s|dmc|dsc)[ \-]?[a-z]{0,2}-?\d[\w ./\-]*"  # also words, when alone
    r"|\d{1,4}(?:[.,\-]\d{1,4})? ?mm(?: ?f/?[\d.\-]+\w*)?|f/\d[\d.]*|f\d\.\d|iso ?\d{2,6}|1/\d+ ?s(?:ec)?"
    r"|d\d{2,4}[sxe]|d\d{2,3}0|\d{1,3}0d|[1567]d ?(?:mark|mk) ?\w+"  # bodies
    r"|[a-z]\w*:[a-z]\w*=.+"  # machine tags: geo:lat=51.5
    r"|(?:img|dscf?|dscn|pxl)[_\-]?\d{3,}\w*|.+\.(?:jpe?g|png|tiff?|heic|nef|cr[23]|arw|dng)"
    r"|dslr|geotagged|lightroom|photoshop(?:ped)?|photomatix|jpe?g"
)


def folded(word: str) -> str:
    """Return the word without case, Latin accents, spaces or hyphens."""
    plain = fold(word.strip(_DEAD_KEYS) or word)
    return _JOINER.sub("", plain) or plain


@lru_cache(_REMEMBERED)
def word_key(word: str) -> str:
    """Return a key that is the same for `Sea Birds`, `sea-bird` and `seabird`. Plurals are English ones."""
    key = folded(word)
    one = singular(key)
    # Andreas is not several Andreas: a capitalised word is plural only if we know its singular.
    return one if one == key or not word[0].isupper() or one in _known_singulars() else key


def path_key(keyword: str) -> tuple[str, ...]:
    return tuple(map(word_key, levels(keyword)))


@lru_cache(_REMEMBERED)
def is_technical(keyword: str) -> bool:
    """Tell whether a keyword is a camera, lens, setting, file name or machine tag."""
    word = leaf(keyword).casefold().strip(_DEAD_KEYS)
    return len(word) <= 100 and _TECHNICAL.fullmatch(word) is not None


@cache
def _known_singulars() -> frozenset[str]:
    return frozenset(
        singular(folded(word)) for starter in starters() for word in (leaf(starter.path), *starter.synonyms)
    )
