"""Reads a position as a map gives it, as a link to one, or as the name of a town."""

import re
import unicodedata
from urllib.parse import unquote

from tagbrowser.core import gazetteer, other_names
from tagbrowser.core.keywords import SEPARATOR, leaf
from tagbrowser.core.towns import towns
from tagbrowser.errors import InputError

_LONGEST = 2000  # characters
_DOMINANT = 4  # times the people of its namesakes, at which a town needs no region
_DECIMAL = r"(-?\d+(?:\.\d+)?)"
# In the order of trust: a pin comes before the middle of the view.
_IN_A_LINK = (
    rf"!3d{_DECIMAL}!4d{_DECIMAL}",
    rf"mlat={_DECIMAL}&mlon={_DECIMAL}",
    rf"(?:^geo:|[?&](?:q|query|ll|coordinate|cp|center)=(?:loc:)?|/(?:place|search)/){_DECIMAL}[,~][+ ]*{_DECIMAL}",
    rf"(?:@|map=[\d.]+/){_DECIMAL}[,/]{_DECIMAL}",
)
_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = rf"({_NUMBER})\s*(?:°|deg|d)?(?:[\s:]*({_NUMBER})(?![\d.,]*\s*°)\s*'?(?:[\s:]*({_NUMBER})\s*(?:\"|'')?)?)?"
_MARKED = rf"({_NUMBER})\s*°?(?:\s*({_NUMBER})\s*'(?:\s*({_NUMBER})\s*(?:\"|''))?)?"  # with no letter to end it
_APART = r"(?:\s*[,;/]\s*|\s+)"
_FORMS = (  # each half has a sign or a letter, three numbers, and a letter
    (rf"()(?:{_ANGLE})\s*([nsew])", r"[\s,;/]*"),
    (rf"([nsew])\s*(?:{_ANGLE})()", r"[\s,;/]*"),
    (rf"([-+]?)\s*(?:{_MARKED})()", _APART),
)
_SIGNS = str.maketrans(
    {"º": "°", "˚": "°", "′": "'", "’": "'", "″": '"', "”": '"', "−": "-", "–": "-"} | dict.fromkeys("()[]", " ")
)
_LABELS = re.compile(r"\b(?:lat(?:itude)?|lo?ng?|longitude)\b\s*[:=]?")


def _angle(sign: str | None, *rest: str | None) -> tuple[float, str]:
    """Return the degrees, and the letter for the hemisphere if there is one."""
    degrees, minutes, seconds = (float((each or "0").replace(",", ".")) for each in rest[:3])
    letter = (sign or "") + (rest[3] or "")
    size = degrees + minutes / 60 + seconds / 3600 if max(minutes, seconds) < 60 else float("nan")
    return round(-size if letter in ("-", "s", "w") else size, 8), letter


def _coordinates(text: str) -> tuple[float, float] | None:
    if re.match(r"https?://|geo:", text):
        found = next(filter(None, (re.search(form, unquote(text)) for form in _IN_A_LINK)), None)
        if found is None:
            raise InputError("That link does not hold its position. Copy the coordinates from the map instead.")
        return float(found[1]), float(found[2])
    text = _LABELS.sub("", text).strip()
    for half, between in _FORMS:
        if match := re.fullmatch(half + between + half, text):
            (first, one), (second, other) = _angle(*match.groups()[:5]), _angle(*match.groups()[5:])
            if one.isalpha() and (one in "ns") == (other in "ns"):
                return None
            return (second, first) if one in ("e", "w") else (first, second)
    return None


def _town(text: str) -> tuple[float, float] | None:
    """Look up "Oban" or "Perth, Scotland". Raises InputError if that could as well be another town."""
    name, *above = (part.strip() for part in re.split("[,|]", text))
    listed, key = towns(), other_names.key
    found = set(gazetteer.towns_named(key(name), key))
    for path in other_names.known_as(name):
        found.update(
            each for each in gazetteer.towns_named(key(leaf(path)), key) if SEPARATOR.join(listed.levels(each)) == path
        )
    for part in filter(None, above):
        is_in = other_names.within(part)
        found = {
            each
            for each in found
            if key(part) in map(key, listed.above(each)) or is_in(SEPARATOR.join(listed.above(each)))
        }
    ranked = sorted(found, key=lambda each: -listed.people[each])
    if (
        ranked
        and not above
        and (countries := [each for each in gazetteer.places_named(key(name), key) if len(each) == 1])
    ):
        ranked = [each for each in ranked if listed.above(each)[:1] in countries]  # Georgia is no town in Vermont
    rivals = [each for each in ranked[1:] if listed.levels(each) != listed.levels(ranked[0])]
    if rivals and listed.people[ranked[0]] < _DOMINANT * listed.people[rivals].sum():
        choices = " or ".join(f"“{', '.join(listed.levels(each)[::-1])}”" for each in [ranked[0], *rivals[:3]])
        raise InputError(f"There are several towns called {name}. Give one, such as {choices}.")
    return next(((round(a, 4), round(b, 4)) for a, b in listed.position[ranked[:1]].tolist()), None)


def parsed(text: str) -> tuple[float, float] | None:
    """Return the latitude and the longitude, which may be out of range. A town gives its middle."""
    plain = unicodedata.normalize("NFKC", text[:_LONGEST].translate(_SIGNS)).strip().lower()
    return _coordinates(plain) or (
        _town(text.strip()) if len(text) < _LONGEST and re.search(r"[^\W\d_]{2}", text) else None
    )
