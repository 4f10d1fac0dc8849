"""Work that goes to another computer: in the files, in a catalogue, and in a backup on the photos' drive."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tagbrowser.errors import CatalogError, InputError
from tagbrowser.library import Library
from tagbrowser.records import Keyword, Omission
from tagbrowser.settings import SaveOptions
from tests import pictures, toy_faces, toys
from tests.catalogues import take_over


@pytest.fixture
def laptop(tmp_path, encoder):
    with Library(tmp_path / "laptop" / "catalog.sqlite", encoder=encoder) as opened:
        yield opened


def test_all_that_was_decided_follows_the_drive(people, laptop, folder, tmp_path):
    a, b = toy_faces.album(people, folder, ("red blue", "boat,sea"), ("lime", "boat"))
    people.add([a], ["unsaved"]), people.remove([a], ["sea"]), people.reject([b], ["cat"])
    people.set_fields([b], {"caption": "Mine", "done": "yes"}), people.add_to_collection("Best", [a])
    people.save_search("Boats", "keyword:boat"), people.describe_keyword(Keyword("boat", ("ship",), is_private=True))
    people.ignore_faces(people.faces([a])[1:]), people.name_faces(people.faces([b]), "Anna")
    people.catalog.set_backup_folder(folder)
    people.catalog.back_up()
    assert people.imports.backups_near(folder) == [] and people.scan(folder).added == 0

    drive = folder.rename(tmp_path / "Another name")
    laptop.install_faces(), laptop.index(drive)
    (backup,) = laptop.imports.backups_near(drive)
    assert take_over(laptop, backup).omissions == []
    first, second = laptop.photos(sorted(laptop.ids()))
    assert (set(first.keywords), first.collections, first.unsaved) == ({"boat", "unsaved"}, ("Best",), True)
    assert (second.rejected, second.is_done, second.facts.fields["caption"]) == (("cat",), True, "Mine")
    assert [(face.name, face.is_ignored) for face in laptop.faces([first.id, second.id])] == [
        (None, False), (None, True), ("Anna", False),
    ]  # fmt: skip
    assert [(each.synonyms, each.is_private) for each in laptop.keywords() if each.path == "boat"] == [
        (("ship",), True)
    ]
    assert len(laptop.search("collection:Boats").ids) == 2
    assert laptop.imports.backups_near(drive) == []


def test_a_backup_in_a_folder_has_no_vector_and_no_picture(people, folder):
    toy_faces.album(people, folder, ("red blue",))
    people.ignore_faces(people.faces(people.ids()))
    people.catalog.set_backup_folder(folder)
    with closing(sqlite3.connect(people.catalog.back_up_decisions())) as backup:
        dump = "".join(backup.iterdump())
    assert 'INSERT INTO "ignored_boxes"' in dump
    assert not re.search("X'[0-9A-F]{500}|X'FFD8FF", dump)  # paths are the only bytes


def test_an_unplugged_backup_drive_is_not_filled(library, shoots, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    library.catalog.set_backup_folder(drive)
    shutil.rmtree(drive), drive.mkdir()
    library.catalog.back_up()
    with pytest.raises(CatalogError, match="Connect its drive"):
        library.catalog.back_up_decisions()
    assert not any(drive.iterdir()) and library.catalog.is_backup_behind()


def test_renamed_files_are_matched_by_fingerprint_and_a_copys_rejection_stays_behind(library, laptop, folder, tmp_path):
    original = pictures.photo(folder / "a.jpg")
    shutil.copy(original, copy := folder / "a copy.jpg"), shutil.copy(pictures.photo(folder / "b.jpg"), tmp_path)
    library.index(folder)
    library.set_fields(
        [toys.photo_at(library, copy).id, toys.photo_at(library, folder / "b.jpg").id], {"flag": "reject"}
    )
    library.add([toys.photo_at(library, original).id], ["boat"])
    (elsewhere := tmp_path / "elsewhere").mkdir()
    original.rename(elsewhere / "one.jpg"), (tmp_path / "b.jpg").rename(elsewhere / "two.jpg"), shutil.rmtree(folder)
    laptop.index(elsewhere)
    report = take_over(laptop, library.locations.catalog)
    assert toys.keywords_by_name(laptop) == {"one.jpg": {"boat"}, "two.jpg": set()}
    assert Omission("rejection", (folder / "b.jpg").as_posix()) in report.omissions
    assert not [photo for photo in laptop.photos(laptop.ids()) if "rating" in photo.facts.fields]


def test_an_old_backup_does_not_undo_what_was_saved_since(library, laptop, folder):
    pictures.photo(folder / "a.jpg"), library.index(folder)
    library.add(library.ids(), ["wrong"]), library.set_fields(library.ids(), {"caption": "Old"}), library.save()
    library.catalog.set_backup_folder(folder)
    backup = shutil.copy(library.catalog.back_up_decisions(), folder.parent)
    library.remove(library.ids(), ["wrong"]), library.set_fields(library.ids(), {"caption": "New"}), library.save()
    (sidecar,) = folder.glob("*.xmp")
    os.utime(sidecar, (later := sidecar.stat().st_mtime + 60, later))
    take_over(laptop, backup)
    (photo,) = laptop.photos(laptop.ids())
    assert (photo.keywords, photo.facts.fields["caption"], photo.unsaved) == ({}, "New", False)


@pytest.mark.parametrize("inside", [False, True])
def test_a_private_mark_goes_with_the_saved_files(library, laptop, folder, tmp_path, inside):
    pictures.photo(folder / "a.jpg"), library.index(folder)
    library.add(library.ids(), ["Clients|Smith", "boat"]), library.save(options=SaveOptions(embed_all=inside))
    library.set_private("Clients", True)
    assert library.save(options=SaveOptions(embed_all=inside)).photos == 1
    laptop.index(folder)
    assert [each.path for each in laptop.keywords() if each.is_private] == ["Clients"]
    assert not laptop.photos(laptop.ids())[0].unsaved
    laptop.deliver(laptop.ids(), tmp_path / "out")
    data = (tmp_path / "out" / "a.jpg").read_bytes()
    assert b"boat" in data and b"Smith" not in data and b"Clients" not in data


def test_a_catalogue_is_not_imported_into_itself(library):
    with pytest.raises(InputError, match="is open"):
        library.imports.read(library.locations.catalog)


@pytest.mark.parametrize("catalog_format", [1, 5])
def test_a_released_catalogue_is_imported_and_left_as_it_is(library, folder, tmp_path, released, catalog_format):
    pictures.photo(folder / "a.jpg", ["boat"])
    script = (
        "import sys; from tagbrowser.library import Library\n"
        "with Library(sys.argv[1]) as old: old.index(sys.argv[2]); old.add(old.ids(), ['unsaved'])"
    )
    source, old = released(catalog_format), tmp_path / "old" / "catalog.sqlite"
    environment = {**os.environ, "PYTHONPATH": str(source)}
    subprocess.run([sys.executable, "-c", script, old, folder], cwd=source, env=environment, check=True)
    before = toys.contents(old.parent)
    take_over(library, old)
    assert toys.keywords_by_name(library) == {"a.jpg": {"boat", "unsaved"}} and toys.contents(old.parent) == before
