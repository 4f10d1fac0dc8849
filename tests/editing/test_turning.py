"""`Library.turn`."""

import subprocess

import numpy as np
import pytest
from PIL import Image, ImageOps

from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import pictures, toy_faces, videos
from tests.toys import contents


def shown(library):
    (photo,) = library.photos(library.ids())
    picture = library.picture(photo)
    assert picture.size == (photo.facts.width, photo.facts.height)
    return np.asarray(picture)


@pytest.mark.parametrize("stored", [None, *range(2, 9)])
@pytest.mark.parametrize("embed", [False, True])
def test_a_turn_is_shown_saved_and_undone(library, folder, tmp_path, stored, embed):
    path = pictures.photo(folder / "a.jpg", **({"orientation": stored} if stored else {}))
    library.index(folder)
    before, files = shown(library), contents(folder)
    assert library.turn(library.ids(), 90).label == "Turn right" and contents(folder) == files
    assert np.array_equal(shown(library), turned := np.rot90(before, -1)) and library.analyse() == 1
    library.scan(folder)
    assert library.save(options=SaveOptions(embed=embed)).embedded == embed and len(library.history()) == 1
    assert not library.count(Scope(view="unsaved"))
    with Library(tmp_path / "new.sqlite") as stranger:
        stranger.scan(folder)
        assert np.array_equal(shown(stranger), turned)
    assert np.array_equal(ImageOps.exif_transpose(Image.open(path)), turned if embed else before)
    library.undo()
    assert np.array_equal(shown(library), before) and library.save(options=SaveOptions(embed=embed)).photos == 1
    library.scan(folder)
    assert np.array_equal(shown(library), before) and not library.count(Scope(view="unsaved"))


def test_names_turn_with_their_faces(people, folder):
    toy_faces.photo(folder / "a.jpg", "red blue"), people.index(folder)
    ids = people.ids()
    people.name_faces(people.faces(ids)[:1], "Anna"), people.turn(ids, 90), people.analyse()
    (face,) = (each for each in people.faces(ids) if each.name == "Anna" and each.is_confirmed)
    assert face.box == pytest.approx(toy_faces.box(0).turned(6), abs=0.02) and len(people.faces(ids)) == 2
    assert people.undo().action.kind == "turn" and people.analyse() == 1
    assert people.faces(ids)[0].name == "Anna"


@pytest.mark.parametrize(("raw", "expected"), [(1, 3), (6, 8)])
@pytest.mark.parametrize("embed", [False, True])
def test_both_files_of_a_pair_turn_alike(library, folder, exiftool, raw, expected, embed):
    pictures.photo(folder / "a.jpg"), pictures.raw(folder / "a.nef", orientation=raw), library.scan(folder)
    for _ in range(2):
        library.turn(library.ids(), 90), library.save(options=SaveOptions(embed=embed))
    call = [
        exiftool,
        "-n",
        "-s3",
        "-q",
        "-Orientation",
        folder / ("a.jpg" if embed else "a.jpg.xmp"),
        folder / "a.nef.xmp",
    ]
    assert subprocess.check_output(call, text=True).split() == ["3", str(expected)]
    assert not library.count(Scope(view="unsaved"))


def test_what_cannot_be_turned_is_named(library, folder):
    videos.clip(folder / "a.mp4"), pictures.photo(folder / "b.jpg"), library.scan(folder)
    step = library.turn(library.ids(), 270)
    assert step.photos == 1 and "video" in step.problems[0].reason
    with pytest.raises(InputError, match="90, 180 or 270"):
        library.turn(library.ids(), 45)


def test_an_unsaved_turn_travels_with_the_catalogue(library, folder, tmp_path):
    pictures.photo(folder / "scan.jpg"), library.scan(folder)
    library.turn(library.ids(), 90), library.add(library.ids(), ["Gran"])
    with Library(tmp_path / "other.sqlite") as other:
        other.imports.scan(source := other.imports.read(library.locations.catalog))
        assert not other.imports.apply(source).omissions
        assert np.array_equal(shown(other), shown(library)) and list(other.photos(other.ids())[0].keywords) == ["Gran"]
