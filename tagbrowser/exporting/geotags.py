"""Recognises keywords that give a position, as Flickr's tools write them: geo:lat=56.41, geo:lon=-5.47, geotagged."""

import re
from collections.abc import Iterable

from tagbrowser.core.fields import number
from tagbrowser.records import Facts

_TAG = re.compile(
    r"\b\w+:(?:gps)?(?:(?P<lat>lat|latitude)|(?P<lon>lon|long|lng|longitude)|alt|altitude)\s*=\s*(?P<value>\S*)"
    r"|\bgeo:(?:-?\d|(?:geo)?hash|lat|lon|point|pos|coord|dir)|^geo-?tagged$",
    re.IGNORECASE,
)
_METRE = 1e-5  # in degrees


def is_geotag(word: str) -> bool:
    return bool(_TAG.search(word))


def match_position(words: Iterable[str], facts: Facts) -> bool:
    """Return whether the geotags reveal no more than the photo's position does, which may since have changed."""
    tags = [tag for word in words for tag in _TAG.finditer(word) if not tag[0].lower().endswith("tagged")]
    if facts.latitude is None or facts.longitude is None:
        return False
    coordinates = (tag for tag in tags if tag["lat"] or tag["lon"])
    given = [(tag["value"], facts.latitude if tag["lat"] else facts.longitude) for tag in coordinates]
    return all(_is_rounded(*pair) for pair in given) if given else not tags


def _is_rounded(written: str, degrees: float) -> bool:
    value = number(written := written.replace(",", "."))
    return value is not None and abs(value - degrees) <= max(10.0 ** -len(written.partition(".")[2]), _METRE)
