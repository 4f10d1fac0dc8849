"""Which place a keyword names, if any."""

from collections.abc import Set
from typing import NamedTuple

from tagbrowser.core.gazetteer import places_named
from tagbrowser.core.keywords import leaf
from tagbrowser.core.plurals import singular
from tagbrowser.suggesting.words.spelling import word_key
from tagbrowser.suggesting.words.vocabulary import english_words

# With no other clue, a name means a place of so many people, if that has so many times those of all its namesakes.
_WELL_KNOWN, _DOMINANT = 300_000, 4
_TOWN = 50_000  # people, without which an everyday word is no place


class NamedPlace(NamedTuple):
    names: tuple[str, ...]  # from the country down
    is_sure: bool  # it is a country, or its region or country is in its company


def place_of(keyword: str, company: Set[str]) -> NamedPlace | None:
    """Look a keyword up in the gazetteer. `company` are the `word_key`s of the words and places that go with it."""
    name = leaf(keyword)
    ranked = (found := places_named(word_key(name), word_key)).most_common()
    if singular(name.casefold()) in english_words():  # there are villages called Wall and Beach
        ranked = [(names, people) for names, people in ranked if people >= _TOWN and name[0].isupper()]
    for depth in (2, 1):
        for names, _ in ranked:
            if len(names) > depth and word_key(names[depth - 1]) in company:
                return NamedPlace(names, True)
    if country := next((names for names, _ in ranked if len(names) == 1), None):
        return NamedPlace(country, True)
    if ranked and ranked[0][1] >= max(_WELL_KNOWN, _DOMINANT * (found.total() - ranked[0][1])):
        return NamedPlace(ranked[0][0], False)
    return None
