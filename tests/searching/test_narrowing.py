from datetime import datetime
from pathlib import Path

import pytest
from PIL import ImageDraw, ImageOps

from tagbrowser.errors import InputError
from tagbrowser.records import Scope
from tagbrowser.searching import facets, narrowing
from tests import pictures
from tests.toys import photo_at

PARIS, ATLANTA, TBILISI = (48.8566, 2.3522), (33.749, -84.388), (41.7151, 44.8271)


@pytest.fixture
def varied(library, folder):
    def add(name, day, size=(64, 48), **details):
        return pictures.photo(folder / f"{name}.jpg", size=size, taken=datetime.fromisoformat(day), **details)

    add("wide", "2015-05-01T10:00", (120, 40), camera="EOS 5D", gps=PARIS, rating=5, keywords=["People|Anna"])
    add("between", "2015-05-01T10:05", camera="EOS 5D Mark II", keywords=["town square"])
    add("tall", "2015-06-01T10:00", (48, 64), colour="blue", gps=ATLANTA, rating=3)
    add("turned", "2016-06-01T10:00", colour="red", orientation=6, gps=TBILISI)
    add("sub/square", "2016-06-02T10:00", (50, 51), colour="blue")
    grey = ImageOps.grayscale(pictures.scene(1))
    pictures.written(folder / "2014 scans" / "grey.png", grey)
    rose = grey.convert("RGB")
    ImageDraw.Draw(rose).ellipse((100, 100, 150, 150), "red")
    pictures.written(folder / "rose.jpg", rose)
    pictures.raw(folder / "rose.dng", preview=rose)
    library.index(folder)
    library.set_fields([photo_at(library, folder / "sub/square.jpg").id], {"country": "Scotland", "city": "Oban"})
    return library


def found(library, query, scope=Scope()):  # noqa: B008
    return {Path(photo.path).stem for photo in library.photos(library.search(query, scope).ids)}


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("orientation:vertical", {"tall", "turned"}),
        ("orientation:portrait", {"tall", "turned"}),
        ("panorama", {"wide"}),
        ("square photos", {"square"}),
        ("town square", {"between"}),
        ("Vertical pictures of blue", {"tall"}),
        ("blue -vertical", {"square"}),
        ("black and white", {"grey"}),
        ("type:png", {"grey"}),
        ("type:raw type:jpg", {"rose"}),
        ("place:France", {"wide", "between"}),
        ("place:Georgia", {"turned"}),
        ("place:United States rating:3", {"tall"}),
        ("place:oban", {"square"}),
        ("camera:5d", {"wide", "between"}),
    ],
)
def test_queries(varied, query, names):
    assert found(varied, query) == names


@pytest.mark.parametrize("query", ["", "blue", "rating:3+ date:2015", "vertical"])
def test_every_count_is_what_its_choice_finds(varied, query):
    counted = 0
    for name in set(facets.NAMES) - {"person"}:
        for facet in varied.facets(name, query):
            assert len(varied.search(varied.narrowed(query, name, facet.term)).ids) == facet.photos, facet
            counted += facet.photos
    assert counted


def test_the_timeline_and_the_people(varied):
    assert [(each.path, each.photos) for each in varied.facets("date")][:6] == [
        (("No date",), 2),
        (("2016",), 2), (("2016", "June"), 2), (("2015",), 3), (("2015", "May"), 2), (("2015", "June"), 1),
    ]  # fmt: skip
    assert "person:Anna" in [each.term for each in varied.facets("person")]


def test_an_empty_library_has_no_choices(library):
    assert [each for name in facets.NAMES for each in library.facets(name) if each.photos] == []


def test_matches_outside_the_folder_are_counted(varied, folder):
    assert varied.search("date:2016", varied.scope(folder / "sub")).elsewhere == 1
    assert varied.search("date:2016").elsewhere == 0


@pytest.mark.parametrize(
    ("query", "name", "choice", "new"),
    [
        ("sea rating:2 boat", "rating", "rating:5", "sea, boat rating:5"),
        ("label:red OR label:blue sea", "label", "", "sea"),
        ("label:red OR sea", "label", "label:blue", "label:red OR sea label:blue"),
        ("vertical pictures of water", "orientation", "orientation:square", "water orientation:square"),
        ("vertical black and white", "orientation", "", "tone:bw"),
        ("vertical pictures of water", "flag", "flag:pick", "vertical pictures of water flag:pick"),
        ('2015 "old town" -car', "date", "", '"old town" -car'),
    ],
)
def test_a_choice_takes_the_place_of_the_last(query, name, choice, new):
    assert narrowing.with_choice(query, name, choice) == new


def test_similar_to_several_and_to_a_file_outside(library, shoots, tmp_path):
    red, blue = (photo_at(library, shoots / colour / f"{colour}0.jpg").id for colour in ("red", "blue"))
    assert {name[:-1] for name in found(library, f"similar:{red}+{blue}")} == {"red", "blue"}
    outside = pictures.photo(tmp_path / "from a client.png", colour="green")
    assert found(library, f'similar:"{outside}"') == {f"green{number}" for number in range(6)}
    outside.write_text("no picture")
    with pytest.raises(InputError, match="Cannot look for photos like"):
        library.search(f'similar:"{outside}"')


@pytest.mark.parametrize("query", ["orientation:diagonal", "type:doc", "tone:warm", "collection:none"])
def test_an_unknown_value_is_refused(library, shoots, query):
    with pytest.raises(InputError):
        library.search(query)
