from dataclasses import replace

import numpy as np
import pytest

from tagbrowser.errors import Cancelled, InputError
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Estimate
from tagbrowser.settings import SearchOptions
from tests.searching.scenes import estimator, library, search, searcher, sections

DATED = library(
    [
        {"name": "b10.jpg", "taken": "2015-05-20 08:00", "folder": "trip/9", "rating": 1},
        {"name": "B9.jpg", "folder": "trip/10", "rating": 5},
        {"name": "c.jpg", "taken": "2015-05-19 23:00", "folder": "trip/9"},
        {"name": "a.jpg", "taken": "2015-05-20 07:00", "folder": "trip/10", "rating": -1},
    ]
)
THREE_KINDS = [
    *[{"shows": "dog", "keywords": ["holiday", "Pets|Rex", "Canon", "50mm"], "camera": "Canon EOS", "iso": 800}] * 6,
    *[{"shows": "beach", "keywords": ["holiday", "Places|Mull"], "iso": 100}] * 5,
    *[{"shows": "car"}] * 4,
]


@pytest.mark.parametrize(
    ("order", "ids"),
    [("best", [3, 4, 1, 2]), ("newest", [1, 4, 3, 2]), ("name", [4, 2, 1, 3]), ("rating", [2, 1, 3, 4])],
)
def test_order(order, ids):
    assert search(DATED, grouping="none", order=order).ids.tolist() == ids
    assert search(DATED, grouping="none", order=order, limit=2).ids.tolist() == ids[:2]


def test_ranks_are_by_relevance_in_any_order():
    snapshot = library([{"shows": "dog beach", "name": "a.jpg"}, {"shows": "dog", "name": "b.jpg"}, {"shows": "car"}])
    results = search(snapshot, "dog", grouping="none", order="name")
    assert (results.ids.tolist(), results.ranks.tolist()) == ([1, 2], [2, 1])


def test_days_and_folders():
    days = [("Tuesday 19 May 2015", [3]), ("Wednesday 20 May 2015", [1, 4]), ("No date", [2])]
    assert list(sections(search(DATED, grouping="day")).items()) == days
    assert list(sections(search(DATED, grouping="day", order="newest")).items()) == [days[1], days[0], days[2]]
    assert list(sections(search(DATED, grouping="folder")).items()) == [("trip/9", [1, 3]), ("trip/10", [2, 4])]


def test_clusters_take_the_owners_words_and_mark_guessed_ones():
    results = search(library([*THREE_KINDS, {"shows": None}]))
    assert sections(results) == {
        "Rex": [1, 2, 3, 4, 5, 6],
        "Mull": [7, 8, 9, 10, 11],
        "car": [12, 13, 14, 15],
        "Not analysed": [16],
    }
    assert [section.label for section in results.sections if section.estimated] == ["car"]


def test_labels_differ_without_keywords_or_the_model():
    photos = [{"shows": "dog", "taken": "2015-05-19"}] * 4 + [{"shows": "car"}] * 4 + [{"shows": "rose"}] * 4
    found = sections(search(library(photos), model=False))
    assert found.pop("19 May 2015") == [1, 2, 3, 4]
    assert set(found) == {"Group 2", "Group 3"} and sorted(found.values()) == [[5, 6, 7, 8], [9, 10, 11, 12]]


def test_each_word_of_a_label_that_is_no_guess_is_true_of_most_of_its_photos():
    places = ["ecuador"] * 4 + ["peru", "chile", "cuba"] * 2
    photos = [{"shows": "dog", "keywords": ["website", "walk", place]} for place in places]
    photos += [{"shows": "car", "keywords": ["website", "rally"]}] * 10
    assert {(s.label, s.estimated) for s in search(library(photos)).sections} == {("walk", False), ("rally", False)}


@pytest.mark.parametrize("clustering", ["auto", "cagg", "agg", "maxmin"])
@pytest.mark.parametrize("count", [0, 1, 2, 5, 15])
def test_every_photo_is_in_one_section(clustering, count):
    results = search(library(THREE_KINDS[::-1][:count]), clustering=clustering)
    assert sorted(id for ids in sections(results).values() for id in ids) == list(range(1, count + 1))
    assert sorted(results.ranks) == list(range(1, count + 1))


def test_the_papers_estimates_come_with_its_results_and_respect_rejections():
    photos = [*THREE_KINDS[:11], {"shows": "beach", "rejected": ["mull"]}]
    estimate = search(library(photos), clustering="cagg").estimates[12]
    assert estimate.keywords == ("holiday",)
    assert set(estimate.keywords_from) <= {7, 8, 9, 10, 11}


@pytest.mark.parametrize("options", [{"limit": 0}, {"parameters": {"links": 5}}])
def test_options_that_cannot_apply_are_refused(options):
    with pytest.raises(InputError):
        search(DATED, **options)


def test_scope_changes_and_cancelling():
    one, options = searcher(), SearchOptions()
    before, after = library([{"name": "ferry.jpg"}] * 3), library([{"name": "pier.jpg"}] * 3)
    assert sorted(one.search(before, np.array([2, 0]), "ferry", options, UNWATCHED).ids) == [1, 3]
    assert not len(one.search(after, np.array([2, 0]), "ferry", options, UNWATCHED).ids)
    with pytest.raises(Cancelled):
        one.search(before, np.arange(3), "", options, Job(cancelled=lambda: True))


def test_estimates_fill_only_what_is_missing_and_name_their_sources():
    photos = [*THREE_KINDS, {"shows": "beach"}, {"shows": None}]
    complete, bare, unanalysed = estimator().estimates(library(photos), np.array([0, 15, 16]), UNWATCHED)
    assert complete == Estimate()
    assert unanalysed.exposure == {}
    assert set(bare.keywords) == {"holiday", "Places|Mull"}
    assert {name: found.value for name, found in bare.exposure.items()} == {"iso": 100}
    assert set(bare.exposure_from) == {7, 8, 9, 10, 11}


def test_no_exposure_is_estimated_from_a_few_photos():
    snapshot = library([{"shows": "dog", "iso": 100}] * 3 + [{"shows": "dog"}])
    assert estimator().estimates(snapshot, np.array([3]), UNWATCHED) == [Estimate()]


def test_a_look_alike_from_the_same_shoot_outweighs_the_library():
    usual = [{"shows": "dog", "iso": 100, "taken": f"2015-05-{day:02} 12:00"} for day in range(1, 25)]
    shoot = [{"shows": "dog", "iso": 3200, "taken": "2016-01-01 20:00"}, {"shows": "dog", "taken": "2016-01-01 20:01"}]
    others = [{"shows": "car", "iso": 100}] * 20
    snapshot = library([*usual, *shoot, {"shows": "dog", "taken": "2017-01-01 20:01"}, *others])
    one = estimator()
    assert [found.exposure["iso"].value for found in one.estimates(snapshot, np.array([25, 26]), UNWATCHED)] == [
        3200,
        100,
    ]
    doubled = replace(snapshot, photos=replace(snapshot.photos, exposure=snapshot.photos.exposure * 2))
    assert one.estimates(doubled, np.array([26]), UNWATCHED)[0].exposure["iso"].value == 200


def test_the_map_does_not_depend_on_the_order_of_the_rows():
    snapshot, rows = library([*THREE_KINDS, {"shows": None}]), np.arange(16)
    places = searcher().similarity_map(snapshot, rows)
    assert np.array_equal(places, searcher().similarity_map(snapshot, rows[::-1])[::-1])
    assert np.linalg.norm(places[0] - places[1]) < np.linalg.norm(places[0] - places[7]) / 3
