"""The order of a photo's keywords, from the pin to the file, the copy and a new catalogue."""

from pathlib import Path

import pytest

from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.media.helpers import subjects
from tests.toys import photo_at, retag

WORDS = ["apple", "boat", "cliff", "Places|Mull", "nikon"]


def order(library, path):
    return list(library.keywording.in_order([photo_at(library, path)])[0].keywords)


@pytest.fixture
def path(library, folder):
    path = pictures.photo(folder / "a.jpg", sorted(WORDS, key=str.casefold))
    library.index(folder)
    return path


def pin(library, *words):
    return library.set_fields(library.ids(), {}, first=words)


def test_what_the_picture_shows_leads_and_the_camera_comes_last(library, shoots):
    path = shoots / "red" / "red5.jpg"
    library.add([photo_at(library, path).id], ["50mm", "archive", "red"])
    assert order(library, path) == ["red", "archive", "50mm"]


@pytest.mark.parametrize("embed", [False, True])
def test_pins_come_first_in_the_file_the_copy_and_a_new_catalogue(library, path, folder, tmp_path, embed):
    pin(library, "Mull"), pin(library, "NIKON", "cliff")
    shown = order(library, path)
    assert shown[:3] == ["nikon", "cliff", "Places|Mull"]
    library.save(options=SaveOptions(embed=embed))
    flat = [word.rpartition("|")[2] for word in shown] + ["Places"]
    (copy,) = library.deliver(library.ids(), tmp_path / "out").files
    assert subjects(path) == subjects(Path(copy)) == flat
    assert library.count(Scope(view="unsaved")) == 0
    with Library(tmp_path / "new.sqlite") as new:  # which has no model, and so other ideas of relevance
        new.scan(folder)
        assert order(new, path) == shown


def test_a_new_catalogue_keeps_the_saved_order_of_relevance(library, shoots, tmp_path):
    path = shoots / "red" / "red5.jpg"
    library.add([photo_at(library, path).id], ["archive", "red", "zoo"])
    library.save()
    with Library(tmp_path / "new.sqlite") as new:
        new.scan(shoots)
        assert order(new, path) == order(library, path) and order(new, path)[0] == "red"


def test_a_pin_follows_a_rename_and_a_nesting_and_leaves_with_its_keyword(library, path):
    pin(library, "nikon", "boat")
    library.rename_keyword("nikon", "zeiss"), library.rename_keyword("boat", "Things|boat")
    assert order(library, path)[:2] == ["zeiss", "Things|boat"]
    library.remove(library.ids(), ["zeiss"]), library.add(library.ids(), ["zeiss"])
    assert order(library, path)[0] == "Things|boat" and order(library, path)[-1] == "zeiss"
    library.undo(), library.undo()
    assert order(library, path)[0] == "zeiss"
    library.keywording.unpin(library.ids(), ["zeiss"])
    assert order(library, path)[-1] == "zeiss"


def test_pins_outlive_a_program_that_sorts_the_keywords_and_name_none(library, path, folder):
    library.add(library.ids(), ["secret"]), pin(library, "secret", "nikon"), library.set_private("secret")
    library.save()
    sidecar = folder / "a.jpg.xmp"
    assert sidecar.read_text().count("secret") == 2  # in the hierarchy and its mark, which no program exports
    swapped = sidecar.read_text().replace(">nikon<", ">?<").replace(">apple<", ">nikon<").replace(">?<", ">apple<")
    sidecar.write_text(swapped + "\n")
    library.scan(folder)
    assert order(library, path)[:2] == ["secret", "nikon"]


def test_a_save_keeps_an_order_from_another_program_until_one_is_chosen_here(library, path, folder):
    retag(path, by_hand := ["nikon", "cliff", "apple", "boat"])
    library.scan(folder), library.add(library.ids(), ["job"])
    library.save(options=SaveOptions(embed=True))
    assert subjects(path) == [*by_hand, "job"] != order(library, path)
    library.keywording.pin_as_in_files(library.ids())
    assert order(library, path) == [*by_hand, "job"]
    pin(library, "job"), library.save(options=SaveOptions(embed=True))
    assert subjects(path) == ["job", *by_hand]


def test_a_keyword_that_no_photo_has_cannot_be_first(library, path):
    with pytest.raises(InputError, match="No photo there has “yacht”"):
        pin(library, "boat", "yacht")
    assert not library.history()
