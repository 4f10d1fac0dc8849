"""Titles and captions drafted from facts."""

import pytest

from tagbrowser.core.precedence import with_values
from tagbrowser.errors import InputError
from tagbrowser.records import Facts
from tagbrowser.suggesting.drafts import DEFAULT_PATTERNS, drafted
from tests import pictures


def draft(words, people=(), pictured=(), **values):
    return tuple(drafted(DEFAULT_PATTERNS, words, people, pictured, with_values(Facts(), values)).values())


def test_a_draft_names_the_subject_the_place_and_the_date():
    words = ["animal", "cow", "cattle", "sunset", "fence", "nikon", "scotland", "oban", "archive"]
    assert draft(words, taken="2015-05-20T10:00:00") == (
        "Cow in Oban, Scotland",
        "Cow and fence in Oban, Scotland, 20 May 2015.",
    )


def test_what_is_not_known_is_left_out():
    assert draft(["People|Anna"], ["People|Anna"], taken="1987") == ("Anna", "Anna, 1987.")
    assert draft(["Anna", "Hund"], ["Anna"], ["Hund"], city="Köln") == ("Anna, Hund in Köln", "Anna, Hund in Köln.")
    assert draft(["sunset"], position="55.95,-3.19")[0] == "Sunset in Edinburgh, United Kingdom"
    assert draft(["archive", "nikon"], city="Oban") == ()


def test_an_everyday_word_or_a_person_is_no_town():
    assert draft(["beach", "coast", "Victoria"], ["Victoria"])[0] == "Victoria, beach"
    assert draft(["cliff", "walls", "Wall", "england", "eastbourne"])[0] == "Cliff in Eastbourne, England"


def test_drafts_fill_only_empty_fields_by_the_owners_pattern_and_skip_private_words(library, folder):
    for name in "ab":
        pictures.photo(folder / f"{name}.jpg", ["dog", "gull"], seed=name)
    library.scan(folder)
    first, second = library.ids()
    library.set_fields([first], {"title": "Mine"}), library.set_private("dog")
    library.keywording.set_patterns({"title": "{subjects}![ {place}]"})
    assert library.keywording.drafts([first, second], ["title"]) == {second: {"title": "Gull!"}}
    assert library.keywording.accept_drafts([first, second]).label == "Accept the drafted title and caption"
    assert [(each.facts.title, each.facts.caption) for each in library.photos([first, second])] == [
        ("Mine", "Gull."),
        ("Gull!", "Gull."),
    ]
    with pytest.raises(InputError, match=r"no \{where\}"):
        library.keywording.set_patterns({"title": "{where}"})
