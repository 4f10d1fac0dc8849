import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagbrowser.core import keywords
from tagbrowser.errors import InputError


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("sea, boat ,, sea", ["sea", "boat"]),
        ("Places > Scotland|Mull", ["Places|Scotland|Mull"]),
        ('People > "Surname, Firstname", dog', ["People|Surname, Firstname", "dog"]),
        ("“a > b”", ["a > b"]),
        ('12" record, 7" single', ['12" record', '7" single']),
        ('"Old" Town', ['"Old" Town']),
        ("東京、夜", ["東京", "夜"]),
        ("fo\u0308hr\u00a0 beach", ["föhr beach"]),
        (" , ", []),
    ],
)
def test_typed_text_becomes_keywords(typed, expected):
    assert keywords.parse_typed(typed) == expected


def test_an_unclosed_quote_is_named():
    with pytest.raises(InputError, match="not closed"):
        keywords.parse_typed('"Surname, Firstname')


@pytest.mark.parametrize("text", ["", " | ", "x" * 1001, "a|" * 33])
def test_keywords_past_the_limits_are_refused(text):
    with pytest.raises(InputError):
        keywords.checked(text)


def test_a_path_and_its_parts_are_one_keyword():
    assert keywords.collapse(["föhr", "trips|föhr", "trips|föhr|2024", "sea", "sea"]) == ("trips|föhr|2024", "sea")


@given(st.text())
def test_cleaning_twice_changes_nothing(text):
    assert keywords.clean(keywords.clean(text)) == keywords.clean(text)
