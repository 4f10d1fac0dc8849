"""Decisions follow their photo, and stay off any other."""

import shutil
import sys
from datetime import datetime

import pytest

from tagbrowser.library import Library
from tagbrowser.library.catalog import Catalog
from tagbrowser.records import Scope
from tests import pictures
from tests.toys import as_a_stranger, contents, keywords_by_name, photo_at, retag

NOON = datetime(2020, 5, 1, 12)


@pytest.fixture
def inbox(library, folder):
    path = pictures.photo(folder / "inbox" / "a.jpg", taken=NOON)
    (folder / "2020").mkdir()
    library.index(folder)
    library.add(library.ids(), ["heron"])
    library.set_fields(library.ids(), {"title": "Waiting"})
    return path


def decisions(library):
    return [(list(photo.keywords), photo.facts.title) for photo in library.photos(library.ids())]


@pytest.mark.parametrize(
    ("name", "details"), [("b.jpg", {"seed": "'a.jpg'", "orientation": 6}), ("a.jpg", {"seed": 1})]
)
def test_a_photo_that_is_turned_on_its_way_to_another_folder(library, folder, inbox, name, details):
    inbox.unlink()
    pictures.photo(folder / "2020" / name, taken=NOON, **details)
    report = library.index(folder)
    assert (report.moved, report.analysed, decisions(library)) == (1, 1, [(["heron"], "Waiting")])


def test_an_export_does_not_take_the_place_of_its_moved_original(library, folder, inbox):
    pictures.photo(folder / "1 export" / "a.jpg", seed=1, taken=NOON)
    moved = inbox.rename(folder / "2020" / "a.jpg")
    library.index(folder)
    assert list(photo_at(library, moved).keywords) == ["heron"]


def test_a_photo_that_is_copied_and_only_later_deleted(library, folder, inbox):
    shutil.copy(inbox, folder / "2020")
    library.index(folder)
    inbox.unlink()
    assert (library.index(folder).problems, decisions(library), library.missing()) == ((), [(["heron"], "Waiting")], [])
    library.undo(), library.undo()
    assert decisions(library) == [([], None)]


def test_an_opened_folder_that_is_copied_and_only_later_deleted(library, folder, inbox, tmp_path):
    library.index(copy := shutil.copytree(folder, tmp_path / "copy"))
    shutil.rmtree(folder)
    library.index(copy)
    assert decisions(library) == [(["heron"], "Waiting")]


def test_keywords_that_wait_for_a_missing_photo_can_be_moved_or_dropped(library, folder, inbox):
    inbox.unlink()
    other = pictures.photo(folder / "other.jpg")
    library.index(folder)
    (missing,) = library.missing()
    assert (missing.path, list(missing.keywords)) == (str(inbox), ["heron"])
    library.drop_waiting([missing.id])
    assert (library.missing(), library.problems()) == ([], [])
    library.undo()
    library.move_waiting(missing.id, photo_at(library, other).id)
    assert (library.missing(), decisions(library)) == ([], [(["heron"], "Waiting")])


@pytest.mark.parametrize("refresh_between", [False, True])
@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp"])
def test_a_new_photo_ignores_the_sidecar_of_a_deleted_one_and_a_save_spares_it(library, folder, name, refresh_between):
    path = pictures.photo(folder / "a.jpg", taken=NOON)
    theirs = pictures.sidecar(folder / name, ["funeral"], rating=5).read_bytes()
    library.index(folder)
    path.unlink()
    if refresh_between:
        library.index(folder)
    retag(path, None, seed=1, taken=datetime(2026, 7, 7))
    library.index(folder)
    photo = photo_at(library, path)
    assert (photo.keywords, photo.overruled, photo.facts.rating, photo.unsaved) == ({}, (), None, False)
    library.add([photo.id], ["wedding"])
    assert library.save().problems == ()
    assert as_a_stranger(folder) == keywords_by_name(library) == {"a.jpg": {"wedding"}}
    assert theirs in contents(folder).values()


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
@pytest.mark.parametrize("order", [("photos", "disk"), ("disk", "photos"), ("disk/2020", "photos", "disk")])
def test_one_folder_by_two_paths_is_catalogued_once(library, folder, order):
    path = pictures.photo(folder.parent / "disk" / "2020" / "a.jpg")
    (folder / "link").symlink_to(folder.parent / "disk")
    for name in order * 2:
        library.index(folder if name == "photos" else folder.parent / name)
    assert library.count() == 1
    assert photo_at(library, path) == photo_at(library, folder / "link" / "2020" / "a.jpg")


@pytest.mark.parametrize("kind", ["tif", "bmp"])
def test_a_retouched_uncompressed_picture_is_analysed_again(library, folder, kind):
    image = pictures.picture(size=(900, 600))
    image.save(folder / f"scan.{kind}")
    library.index(folder)
    image.putpixel((450, 33), (255, 0, 0))
    image.save(folder / f"scan.{kind}")
    assert library.index(folder).analysed == 1


@pytest.mark.parametrize("kind", ["jpg", "tif", "dng"])
def test_a_sidecar_turns_the_picture_until_the_photo_itself_is_turned(library, folder, kind):
    def write(orientation):
        path = folder / f"a.{kind}"
        return (
            pictures.raw(path, orientation=orientation)
            if kind == "dng"
            else pictures.photo(path, orientation=orientation)
        )

    def is_upright():
        library.index(folder)
        photo = photo_at(library, path)
        width, height = library.picture(photo).size
        assert (photo.facts.height > photo.facts.width) == (height > width)
        return height > width

    path = write(1)
    pictures.sidecar(folder / "a.xmp", body="<tiff:Orientation>6</tiff:Orientation>")
    assert is_upright()
    write(3)
    assert not is_upright()


def test_a_deleted_catalogue_points_to_its_backup(library, inbox):
    assert library.catalog.orphaned_backup() is None
    library.close()
    library.locations.catalog.unlink()
    with Library() as empty:
        backup = empty.catalog.orphaned_backup()
    Catalog.restore(None, backup)
    with Library() as restored:
        assert (restored.count(Scope(view="unsaved")), restored.catalog.orphaned_backup()) == (1, None)
