"""Titles and captions, drafted by a pattern from what is recorded about a photo. No model writes a word of them."""

import calendar
import re
from collections.abc import Collection, Mapping, Sequence

from tagbrowser.core import formatting, gazetteer, keywords, patterns, precedence
from tagbrowser.records import Facts
from tagbrowser.suggesting.words.lexicon import starters_for
from tagbrowser.suggesting.words.place_names import place_of
from tagbrowser.suggesting.words.spelling import is_technical, word_key
from tagbrowser.suggesting.words.vocabulary import CIRCUMSTANCES, starters

PLACEHOLDERS = ("people", "subject", "subjects", "place", "date", "month", "year")
DEFAULT_PATTERNS = {
    "title": "[{people}, ]{subject}[ in {place}]",
    "caption": "[{people}, ]{subjects}[ in {place}][, {date}].",
}
_MOST_SUBJECTS = 3


def drafted(
    templates: Mapping[str, str], words: Sequence[str], people: Collection[str], pictured: Collection[str], facts: Facts
) -> dict[str, str]:
    """Fill each field's pattern. A photo with neither a subject nor a person gets no draft.

    `words` are its public keywords in order. `people` are those that are names, and `pictured` those that it shows.
    """
    places = _places_among([word for word in words if not is_technical(word)], people)
    others = [word for word in words if word not in places and not is_technical(word)]
    subjects = _subjects([word for word in others if word not in people], pictured)
    named = [keywords.leaf(word) for word in others if word in people]
    if not (subjects or named):
        return {}
    values = {"people": _joined(named), "subject": _joined(subjects[:1]), "subjects": _joined(subjects)}
    values |= {"place": _place(facts, list(places.values()))} | _dates(facts)
    texts = {name: _tidied(patterns.filled(pattern, values)) for name, pattern in templates.items()}
    return {name: text for name, text in texts.items() if text}


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _tidied(text: str) -> str:
    """Remove the punctuation that an empty placeholder has left hanging, and begin with a capital."""
    text = re.sub(r"[,:;] (?=[ ,.]|$)", "", text).lstrip(" ,.:;").strip()
    return text[:1].upper() + text[1:]


def _subjects(words: Sequence[str], pictured: Collection[str]) -> list[str]:
    """Choose the first few words for things, less synonyms and parents. Weather and light count only if alone."""
    things, circumstances, said = list[str](), list[str](), set[int]()
    for word in words:
        if not (meanings := starters_for(word, ())):
            things += [word] * (word in pictured)
        elif not (starter := starters()[meanings[0]]).is_generic and meanings[0] not in said:
            said |= {meanings[0], *starter.ancestors}
            (circumstances if starter.section in CIRCUMSTANCES else things).append(word)
    return list(map(keywords.leaf, (things or circumstances[:1])[:_MOST_SUBJECTS]))


def _places_among(words: Sequence[str], people: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Return the keywords that are places. One that reads like a name must be flat and beside its region."""
    company = set(map(word_key, keywords.all_levels(words)))
    found = ((word, place_of(word, company)) for word in words)
    return {
        word: place.names
        for word, place in found
        if place and (word not in people or (place.is_sure and keywords.SEPARATOR not in word))
    }


def _place(facts: Facts, named: Sequence[tuple[str, ...]]) -> str:
    """Name the place as the owner typed it, or else by the keywords, or else by the position."""
    spot, city, state, country = (facts.fields.get(name) for name in ("sublocation", "city", "state", "country"))
    if not (names := [name for name in (spot, city or state, country or (city and state)) if name]):
        names = [each[-1] for each in sorted(named, key=len, reverse=True) if each == max(named, key=len)[: len(each)]]
    if not names and facts.latitude is not None and facts.longitude is not None:
        levels = keywords.levels(gazetteer.path_at(facts.latitude, facts.longitude))
        names = [each for each in (levels[-1], levels[0]) if each] if levels else []
    return ", ".join(dict.fromkeys(names))


def _dates(facts: Facts) -> dict[str, str]:
    if "/" in (period := precedence.iso_time(facts) or ""):
        years = "/".join(dict.fromkeys(each[:4] for each in period.split("/")))
        return {"year": formatting.period(years), "month": "", "date": formatting.period(period)}
    year, month, day = [*(precedence.iso_time(facts) or "").partition("T")[0].split("-"), "", ""][:3]
    month = calendar.month_name[int(month or 0)]
    return {"year": year, "month": month, "date": " ".join(filter(None, (day.lstrip("0"), month, year)))}
