from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagbrowser.errors import InputError
from tagbrowser.searching.phrasing import understood
from tagbrowser.searching.phrasing_rules import Owner
from tagbrowser.searching.query import parse
from tests.searching.scenes import found, library, search

TODAY = date(2027, 1, 4)  # a Monday


def read(query, **owner):
    return understood(query, Owner(today=TODAY, **owner))[0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("May 2015", "date:2015-05"),
        ("photos from may of 2015", "date:2015-05"),
        ("beach in Sept. 2015", "beach date:2015-09"),
        ("19th May 2015", "date:2015-05-19"),
        ("May 5, 2015", "date:2015-05-05"),
        ("19.05.2015", "date:2015-05-19"),
        ("APRİL 2015", "date:2015-04"),
        ("taken in 2015", "date:2015"),
        ("May to June 2015", "date:2015-05..2015-06"),
        ("between 2012 and 2014", "date:2012..2014"),
        ("before 2015", "date:<2015"),
        ("after summer 2015", "date:>2015-08"),
        ("since last year", "date:>=2026"),
        ("winter 2015", "date:2015-12..2016-02"),
        ("the 90s", "date:1990..1999"),
        ("cars in the 1980s", "cars date:1980..1989"),
        ("the eighties", "date:1980..1989"),
        ("last summer", "date:2026-06..2026-08"),
        ("last winter", "date:2025-12..2026-02"),
        ("this winter", "date:2026-12..2027-02"),
        ("last May", "date:2026-05"),
        ("June last year", "date:2026-06"),
        ("last month", "date:2026-12"),
        ("last week", "date:2026-12-28..2027-01-03"),
        ("last weekend", "date:2027-01-02..2027-01-03"),
        ("yesterday", "date:2027-01-03"),
        ("past 3 days", "date:2027-01-01..2027-01-04"),
        ("three years ago", "date:2024"),
        ("early 2016", "date:2016-01..2016-04"),
        ("last Christmas", "date:2026-12-24..2026-12-26"),
        ("older than 2016", "date:<2016"),
        ("from November to February", "month:11-2"),
        ("rated 4 or more", "rating:>=4"),
        ("my picks from 2015", "flag:pick date:2015"),
        ("may", "month:5"),
        ("Anna in March on the beach", "Anna on the beach month:3"),
        ("snow in winter", 'snow (month:12-2 OR "winter")'),
        ("dog in June OR cat", "(dog month:6) OR cat"),
        ("-June", "-(month:6)"),
        ("5 stars", "rating:5"),
        ("five-star dogs", "dogs rating:5"),
        ("★★★", "rating:3"),
        ("4+ stars", "rating:>=4"),
        ("sea with 3 stars or more", "sea rating:>=3"),
        ("at least two stars", "rating:>=2"),
        ("fewer than 3 stars", "rating:<3"),
        ("3-5 stars", "rating:3-5"),
        ("no stars", "rating:0"),
        ("street no cars", "street -cars"),
        ("street with no red cars", "street -(red cars)"),
        ("beach without Anna or Ben in 2015", "beach -Anna -Ben date:2015"),
        ("no people on the beach", "on the beach -people"),
        ("beach with nobody in it", "beach -people"),
        ("cats or dogs", "cats OR dogs"),
        ("show me photos of dogs", "dogs"),
        ("vertical pictures of water", "water orientation:vertical"),
        ("vertical black and white", "orientation:vertical tone:bw"),
        ("a bed, a lamp and a rug in a room", "a bed a lamp and a rug in a room"),
    ],
)
def test_ordinary_phrasing(typed, meant):
    assert read(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        "black and white cat", "Times Square", '"vertical"', "portrait", "squares", "winter coat", "protest march",
        "water fall", "stars", "12 stars", '"May 2015"', "2015", "no parking sign", "01/02/2015", "two people",
        "dog, beach", "picture frame", "keyword:May", "a man in a red hat waits by a long train with no doors",
        "guitar picks",
    ],
)  # fmt: skip
def test_words_about_things_are_left_alone(typed):
    assert read(typed) == typed


def test_what_depends_on_the_owner():
    assert read("last summer", is_southern=lambda: True) == "date:2025-12..2026-02"
    assert read("two people on a beach", counts_faces=True) == "on a beach faces:2"


_WORDS = (
    "no", "May", "2015", ",", "(", ")", "OR", "or", "-", "last", "5", "stars", '"a"', "dog", "in", "to", "summer",
    "999", "years", "ago",
)  # fmt: skip


@given(st.lists(st.sampled_from(_WORDS)))
def test_a_query_that_can_be_parsed_still_can_be_and_so_can_its_ways_back(words):
    try:
        parse(query := " ".join(words).replace("- ", "-"))
    except InputError:
        return
    plain, readings = understood(query, Owner())
    assert all(parse(each) for each in (plain, *(reading.literal for reading in readings)))


OWNED = library(
    [
        {"keywords": ["People|May"], "taken": "2015-07-01", "shows": "dog"},
        {"keywords": ["No Entry"], "taken": "2015-05-02", "shows": "car"},
        {"keywords": ["Edinburgh", "panorama"], "taken": "2016-05-03", "shows": "beach"},
        {"place": "France|Marseille", "taken": "2016-12-24", "aspect": 3, "shows": "rose"},
    ]
)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("May", [1]),
        ("May in 2015", [1]),
        ("in May", [2, 3]),
        ("May 2015", [2]),
        ("no entry", [2]),
        ("No Entry sign OR May", [1]),
        ("panorama", [3, 4]),
        ("month:dec-may", [2, 3, 4]),
        ("edinbrugh", [3]),
        ("Marsielle", [4]),
        ("without edinbrugh", [1, 2, 4]),
    ],
)
def test_the_owners_words_win_and_slips_in_them_are_put_right(query, ids):
    assert found(OWNED, query) == ids


def test_a_reading_says_how_to_take_it_back():
    slip, year = search(OWNED, "edinbrugh after 2015").understood
    assert (slip.label, year.label) == ("Edinburgh, for “edinbrugh”", "After 2015")
    assert slip.literal == '"edinbrugh" after 2015' and found(OWNED, slip.literal) == []
