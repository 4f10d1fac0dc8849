import numpy as np
import pytest

from tagbrowser.progress import UNWATCHED
from tagbrowser.records import Keyword
from tagbrowser.settings import SearchOptions
from tests.searching.scenes import found, library, search, searcher

WORDED = library(
    [
        {"keywords": ["Places|Zürich"]},
        {"keywords": ["cats", "東京タワー"]},
        {"text": "The old ferry, leaving Oban"},
        {"name": "vacation_ferry01.jpg"},
        {"folder": "Straße/butterflies", "name": "DSC01234.jpg"},
        {"keywords": ["old", "ferry"]},
    ],
    [Keyword("Places|Zürich", synonyms=("Zurigo",))],
)


@pytest.mark.parametrize("model", [True, False])
@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("ZURICH", [1]),
        ("Zu\u0308rich", [1]),
        ("zurigo", [1]),
        ("places", [1]),
        ("Places|Zürich", [1]),
        ("zür*", [1]),
        ("cat", [2]),
        ("東京", [2]),
        ("ferries", [3, 4, 6]),
        ("ferry old", [3, 6]),
        ('"old ferry"', [3]),
        ("ferry from Oban", [3]),
        ("ferry -oban", [4, 6]),
        ("oban OR cat", [2, 3]),
        ("strasse butterfly", [5]),
        ("1234", [5]),
        ("anna", []),
        ("?!", []),
    ],
)
def test_free_text_finds_what_is_recorded(query, ids, model):
    results = search(WORDED, query, model)
    assert sorted(results.ids[~results.by_estimate]) == ids


PICTURED = library(
    [
        {"shows": "dog", "keywords": ["dog"]},
        {"shows": "dog"},
        {"shows": "dog", "rejected": ["Animals|Dogs"]},
        {"shows": "dog beach"},
        {"shows": "beach"},
        {"shows": "car", "keywords": ["Anna"]},
        {"shows": "car"},
        {"shows": "car beach", "keywords": ["Anna"]},
        {"shows": None, "keywords": ["dog"]},
    ]
)


def test_pictures_are_found_and_marked_but_never_where_the_word_was_rejected():
    results = search(PICTURED, "dog")
    assert dict(zip(results.ids.tolist(), results.by_estimate, strict=True)) == {1: False, 2: True, 4: True, 9: False}
    assert 3 not in found(PICTURED, "dog", limit=100)
    assert "1 of 9 photos" in results.note


@pytest.mark.parametrize("query", ["Hund", "犬"])
def test_any_language_finds_by_picture(query):
    assert found(PICTURED, query) == [1, 2, 3, 4]


@pytest.mark.parametrize("query", ["giraffe", "xqzvbn", "flurb nax"])
def test_absent_things_and_nonsense_find_nothing_unless_a_limit_asks_for_the_best(query):
    results = search(PICTURED, query)
    assert not len(results.ids)
    assert results.note.startswith("No photo matches")
    assert search(PICTURED, query, limit=3).by_estimate.tolist() == [True] * 3


def test_a_library_of_dogs_finds_its_dogs():
    assert found(library([{"shows": "dog"}] * 40 + [{"shows": "car"}]), "dog") == list(range(1, 41))


def test_minus_leaves_out_what_a_picture_shows():
    assert found(PICTURED, "beach -dog") == [5, 8]


def test_a_name_is_learned_from_the_owner_and_those_who_have_it_come_first():
    results = search(PICTURED, "anna", grouping="none")
    assert results.ids.tolist() == [6, 8, 7]
    assert results.by_estimate.tolist() == [False, False, True]


def test_a_name_and_a_subject_must_both_hold():
    assert found(PICTURED, "Anna on the beach") == [8]


def test_a_place_in_lower_case_must_hold_but_an_adjective_may_be_seen():
    snapshot = library([{"shows": "beach", "keywords": ["oban"]}, {"shows": "beach dog"}, {"keywords": ["wet"]}])
    assert (found(snapshot, "beach in oban"), found(snapshot, "wet beach")) == ([1], [1, 2])


def test_a_dog_called_rose_is_found_beside_the_roses():
    snapshot = library([{"shows": "dog", "keywords": ["Rose"]}, {"shows": "dog"}, {"shows": "rose"}, {"shows": "car"}])
    assert found(snapshot, "rose") == [1, 2, 3]


def test_without_the_model_keywords_are_still_estimated_and_the_note_says_what_is_missing():
    results = search(PICTURED, "dog", model=False)
    assert sorted(results.ids) == [1, 2, 9]
    assert "Without the model" in results.note
    assert not search(PICTURED, "keyword:dog", model=False).note


def test_a_word_that_is_too_far_from_a_keyword_to_be_a_slip_gets_a_proposal():
    assert "Did you mean “Zürich”?" in search(WORDED, "Zürichia").note


def test_weaker_matches_are_counted_and_come_last_if_they_are_asked_for():
    snapshot = library([{"shows": "dog beach beach"}, {"shows": "dog"}, {"shows": "car"}])
    sure, all_ = search(snapshot, "dog"), search(snapshot, "dog", weaker=True)
    assert (sure.ids.tolist(), sure.weaker) == ([2], 1)
    assert (all_.ids.tolist(), all_.ranks.tolist(), all_.sections[-1].is_weaker) == ([2, 1], [1, 2], True)


def test_a_comma_does_not_part_a_sentence():
    assert found(PICTURED, "a dog, seen from the side, on a walk") == found(
        PICTURED, "a dog seen from the side on a walk"
    )


def test_a_name_is_estimated_afresh_when_the_library_changes():
    one = searcher()
    for shown, ids in (("dog", [1, 2]), ("car", [1, 3])):
        snapshot = library([{"shows": shown, "keywords": ["Anna"]}, {"shows": "dog"}, {"shows": "car"}])
        assert sorted(one.search(snapshot, np.arange(3), "Anna", SearchOptions(), UNWATCHED).ids) == ids
