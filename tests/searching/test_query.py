import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagbrowser.errors import InputError
from tagbrowser.searching.query import AllOf, AnyOf, Filter, Not, Phrase, parse, quote_filter


def words(*pieces):
    return Phrase(pieces)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (" \t", AllOf(())),
        ("red  car", words("red", "car")),
        ('"red car" beach', words("red car", "beach")),
        ("“red car”", words("red car")),
        ("\ufeffdog\u00a0beach\n", words("dog", "beach")),
        ("black-and-white or sepia", words("black-and-white", "or", "sepia")),
        ("dog, beach", AllOf((words("dog"), words("beach")))),
        ("dog AND beach", AllOf((words("dog"), words("beach")))),
        ("dog -cat beach", AllOf((words("dog"), Not(words("cat")), words("beach")))),
        ("red car OR blue boat", AnyOf((words("red", "car"), words("blue", "boat")))),
        ("a OR b Tag: c", AllOf((AnyOf((words("a"), words("b"))), Filter("keyword", "c")))),
        ("NOT (a OR b)", Not(AnyOf((words("a"), words("b"))))),
        (r'folder:"C:\Photos\"', Filter("folder", "C:\\Photos\\")),
        ("keyword:Places|Mull", Filter("keyword", "Places|Mull")),
        ("12:30", words("12:30")),
    ],
)
def test_structure(query, expected):
    assert parse(query) == expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('"red car', "quote .* not closed"),
        ('keyword:"red', "quote .* not closed"),
        ("dog OR", "OR needs"),
        ("OR dog", "OR needs"),
        ("dog NOT", "minus needs"),
        ("(dog", "bracket is not closed"),
        ("dog)", "no opening"),
        ("()", "nothing between"),
        ("iso:", "needs a value"),
        ("iso:high", "“high” is not a value for iso"),
        ("rating:6", "not a value for rating"),
        ("shutter:1/0", "not a value for shutter"),
        ("date:2015-13", "not a value for date"),
        ("date:01/02/2015", "two ways: write 2015-02-01 or 2015-01-02"),
        ("camra:nikon", "Did you mean camera"),
        ("x" * 10_001, "longer than"),
        ("(" * 5000, "more than 100"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_query_names_the_cause(query, cause):
    with pytest.raises(InputError, match=cause):
        parse(query)


@given(st.text(min_size=1).filter(str.strip))
def test_any_value_survives_quoting(value):
    assert parse(quote_filter("keyword", value)) == Filter("keyword", value)


@given(st.lists(st.sampled_from([*'"“”()-,:<>=./ 019a²\x00', "OR", "iso:", "date:", "f/", "keyword:", "2015", "mm"])))
def test_any_text_parses_or_is_refused_with_a_message(pieces):
    with contextlib.suppress(InputError):
        assert parse("".join(pieces)) is not None
