import pytest

from tagbrowser.errors import InputError
from tagbrowser.records import Keyword
from tagbrowser.searching.query import quote_filter
from tests.searching.scenes import ROOT, found, library, search

FACTS = library(
    [
        {"iso": 100, "time": 1 / 256, "f_number": 2.83, "focal_length": 24, "taken": "2015-05-31 23:59:59"}
        | {"rating": 5, "camera": "Canon EOS 5D Mark II", "lens": "EF24-70mm f/2.8L", "folder": "2015 Mull"},
        {"iso": 400, "time": 1 / 60, "f_number": 8, "focal_length": 70, "taken": "2015-06-01 00:00:00"}
        | {"rating": 3, "camera": "NIKON D300S", "folder": "2015 Mull/best", "text": "Ferry to Oban"},
        {"iso": 1600, "time": 2, "f_number": 11, "focal_length": 200, "taken": "2017-01-02 12:00:00"}
        | {"rating": -1, "folder": "2015 Mullion", "name": "DSC01234.NEF"},
        {"keywords": ["50mm"]},
    ]
)


@pytest.mark.parametrize(
    ("ids", "queries"),
    [
        ([1], ["iso:<400", "ISO: < 400", "iso<400", "iso:100", "ISO 100", "iso:..200"]),
        ([1, 2], ["iso:<=400", "iso:100-400", "iso:400..100", "iso:100 - 400", "iso:100 to 400", "iso:100–400"]),
        ([3], ["iso:>400", "iso:1,600", "iso:800+", "iso:800..", "shutter:>1s", 'shutter:2"', "rating:rejected"]),
        ([1], ["f/2.8", "f2.8", "aperture:f/2.8", "f:2,8", "aperture:<f/4", "aperture:f/2-f/4"]),
        ([1], ["1/250", "1/250 s", "shutter:1/250s", "shutter:0.004", "shutter:<1/60"]),
        ([1, 2], ["24-70mm", "focal:24-70 mm", "focal:24mm-70mm", "shutter:1/250-1/60"]),
        ([1], ["2015-05", "date:2015/5", "date:05/2015", 'date:"May 2015"', "date:<2015-06", "date:<=2015-05"]),
        ([1], ["date:2015-05-31", "date:31.05.2015", "date:5/31/2015", "date:2015:05:31", 'date:"31 May 2015"']),
        ([2, 3], ["date:>2015-05", "date:2015-06..2017", "date:2015-06-2017-01", "date:2015-06.."]),
        ([1, 2, 3], ["date:2015-2017"]),
        ([1, 2], ["rating:>=3", "rating:3+", "stars:3-5", "rating:>**"]),
        ([4], ["rating:0", "50mm", "-iso:>0"]),
        ([1], ["camera:canon", "camera:5dmarkii", 'camera:"canon 5d"', "camera:Canon EOS 5D", "lens:24-70mm"]),
        ([1, 2, 3], ["folder:mull"]),
        ([1, 2], [quote_filter("folder", str(ROOT / "2015 Mull"))]),
        ([], ["folder:anna", "camera:???"]),
        ([2], ["caption:oban", "camera:nikon OR iso:400 -rating:5"]),
        ([3], ["name:1234", "name:.nef"]),
    ],
)
def test_filters_as_people_type_them(ids, queries):
    assert {query: found(FACTS, query) for query in queries} == dict.fromkeys(queries, ids)


KEYWORDED = library(
    [
        {"keywords": ["Places|Scotland|Isle of Mull"], "shows": "dog"},
        {"keywords": ["Places|Scotland"], "shows": "car"},
        {"keywords": ["Scotland Yard", "100%_a>b"]},
        {"shows": "dog", "name": "Scotland.jpg"},
    ],
    [Keyword("Places|Scotland", synonyms=("Alba",))],
)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("keyword:scotland", [1, 2]),
        ("keyword:PLACES", [1, 2]),
        ("keyword:alba", [1, 2]),
        ("keyword:Places>Scotland", [1, 2]),
        ('keyword:"Places | Scotland|Isle of Mull"', [1]),
        ("keyword:isle of mull", [1]),
        ("keyword:Scotland Yard", [3]),
        ("keyword:Scotland dog", [1]),
        ("-keyword:Scotland Yard", [1, 2, 4]),
        ("keyword:100%_a>b", [3]),
        ("keyword:Mull", []),
        ("keyword:dog", []),
    ],
)
def test_keyword_is_exactly_the_photos_that_have_it_or_a_child(query, ids):
    assert found(KEYWORDED, query) == ids


def test_a_limit_never_loosens_a_filter():
    results = search(KEYWORDED, "keyword:scotland", limit=10)
    assert sorted(results.ids) == [1, 2]
    assert not results.by_estimate.any()


@pytest.mark.parametrize("photo", ["3", str(ROOT / "IMG_2.jpg"), "IMG_2.jpg"])
def test_find_similar_puts_the_photo_first_and_marks_the_rest(photo):
    snapshot = library([{"shows": "dog"}] * 4 + [{"shows": "car"}] * 20 + [{"shows": "beach"}] * 20)
    results = search(snapshot, quote_filter("similar", photo), grouping="none")
    assert results.ids[0] == 3
    assert sorted(results.ids) == [1, 2, 3, 4]
    assert results.by_estimate.tolist() == [False, True, True, True]


@pytest.mark.parametrize("photo", ["99", "/elsewhere/IMG_1.jpg", "9" * 40])
def test_similar_to_an_unknown_photo_is_refused(photo):
    with pytest.raises(InputError, match="is neither"):
        search(FACTS, quote_filter("similar", photo))
