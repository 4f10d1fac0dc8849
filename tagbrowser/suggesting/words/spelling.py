"""When two keywords are one word, and which keywords describe the camera instead of the picture."""

import re
from functools import cache, lru_cache

from tagbrowser.core.keywords import leaf, levels
from tagbrowser.core.text import fold
from tagbrowser.suggesting.words.vocabulary import starters

# A mark between digits stays: 1-2 is not 12.
_JOINER = re.compile(r"(?<!\d)[\s_\-‐–.'’]+|[\s_\-‐–.'’]+(?!\d)")
_DEAD_KEYS = "^`´¨"
_IRREGULAR = {
    **{"children": "child", "men": "man", "women": "woman", "geese": "goose", "mice": "mouse", "feet": "foot"},
    **{"teeth": "tooth", "leaves": "leaf", "wolves": "wolf", "calves": "calf", "knives": "knife", "cacti": "cactus"},
    **{"shelves": "shelf", "fungi": "fungus", "buses": "bus", "potatoes": "potato", "tomatoes": "tomato"},
    **{"volcanoes": "volcano", "irises": "iris", "lenses": "lens"},
}
_NOT_PLURAL = {
    *("glasses", "woods", "news", "mars", "shorts", "arms", "customs", "goods", "greens", "blues", "lens", "canvas"),
    *("atlas", "athletics", "physics", "checkers", "draughts", "jeans", "sweets", "spectacles", "alps", "wales"),
}
_ENDING_IN_IE = {"cookie", "selfie", "movie", "brownie", "smoothie", "magpie", "collie", "budgie", "prairie", "zombie"}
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
    """Without case, Latin accents, spaces or hyphens."""
    plain = fold(word.strip(_DEAD_KEYS) or word)
    return _JOINER.sub("", plain) or plain


@lru_cache(maxsize=50_000)
def word_key(word: str) -> str:
    """The same for `Sea Birds`, `sea-bird` and `seabird`. Plurals are English ones."""
    key = folded(word)
    singular = _singular(key)
    # Andreas is not several Andreas: a capitalised word is plural only if we know its singular.
    return singular if singular == key or not word[0].isupper() or singular in _known_singulars() else key


def path_key(keyword: str) -> tuple[str, ...]:
    return tuple(map(word_key, levels(keyword)))


@lru_cache(maxsize=50_000)
def is_technical(keyword: str) -> bool:
    """A camera, lens, setting, file name or machine tag."""
    word = leaf(keyword).casefold().strip(_DEAD_KEYS)
    return len(word) <= 100 and _TECHNICAL.fullmatch(word) is not None


def _singular(key: str) -> str:
    if key in _IRREGULAR:
        return _IRREGULAR[key]
    if len(key) < 4 or key in _NOT_PLURAL or not key.isalpha() or not key.isascii():
        return key
    if key.endswith("ies") and key[:-1] not in _ENDING_IN_IE and len(key) > 4:
        return key[:-3] + "y"
    if key.endswith(("sses", "xes", "ches", "shes")):
        return key[:-2]
    return key[:-1] if key.endswith("s") and not key.endswith(("ss", "us", "is")) else key


@cache
def _known_singulars() -> frozenset[str]:
    return frozenset(
        _singular(folded(word)) for starter in starters() for word in (leaf(starter.path), *starter.synonyms)
    )
