"""Whatever a photo's files record can be found, with or without the model."""

from pathlib import Path

import pytest

from tagbrowser.library import Library
from tests import pictures
from tests.pictures import bag, xmp
from tests.saving.test_sidecars import FACE


@pytest.fixture
def found(folder):
    fields = {
        "face": FACE.format("Granny"),
        "person": bag("Iptc4xmpExt:PersonInImage", ["Uncle", "Aunt"]),
        "city": "<photoshop:City>Ghent</photoshop:City><photoshop:Headline>Flood</photoshop:Headline>",
        "scan": "<photoshop:DateCreated>1987</photoshop:DateCreated>",
        "letters": bag("dc:subject", ["Wrocław", "Tromsø", "Föhr", "Diyarbakır", "Ærø"]),
    }
    for name, body in fields.items():
        pictures.photo(folder / f"{name}.jpg", packet=xmp(body=body))
    pictures.photo(folder / "west.jpg", gps=(33.77, -118.19))
    pictures.photo(folder / "IMG-20190714-WA0003.jpg")
    with Library() as library:
        library.index(folder)

        def found(query):
            results = library.search(query)
            library.estimates(results.ids)
            photos = zip(library.photos(results.ids), results.by_estimate, strict=True)
            return ["≈" * bool(is_guess) + Path(photo.path).stem for photo, is_guess in photos]

        yield found


def test_names_and_places(found):
    queries = {"granny": "face", "aunt": "person", "ghent": "city", "caption:flood": "city"}
    queries |= dict.fromkeys(["California", "united states", "Long Beach"], "west")
    queries |= dict.fromkeys(["wroclaw", "tromso", "keyword:fohr", "DIYARBAKIR", "keyword:aero"], "letters")
    assert {query: found(query) for query in queries} == {query: [name] for query, name in queries.items()}
    assert found("beach") == found("caption:ghent") == found("Face normalized") == []


def test_a_date_that_is_not_recorded_as_exactly_as_it_is_asked_for_is_an_estimate(found):
    assert [found(f"date:{date}") for date in ("1987", "1987-01", "1987-06", "1988")] == [
        ["scan"],
        ["≈scan"],
        ["≈scan"],
        [],
    ]
    assert found("date:2019-07") == ["≈IMG-20190714-WA0003"]


def test_a_place_is_suggested_in_a_library_with_no_keywords(folder):
    pictures.photo(folder / "a.jpg", gps=(38.72, -9.14))
    with Library() as library:
        library.index(folder)
        assert "Portugal" in str(library.suggest(library.ids())) and library.estimates(library.ids())
