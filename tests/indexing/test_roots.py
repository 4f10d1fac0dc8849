import os
import shutil

import pytest

from tagbrowser.errors import InputError
from tagbrowser.media import disk
from tagbrowser.records import IndexReport, Scope
from tests import pictures
from tests.toys import contents, keywords_by_name, photo_at


@pytest.fixture
def edited(library, shoots):
    library.add(library.ids(), ["mine"])
    return shoots


def offline(library):
    return sum(photo.offline for photo in library.photos(library.ids()))


def unplug(mount_point, tmp_path):
    """Leave an empty folder, as a drive does. Returns where the contents went."""
    away = mount_point.rename(tmp_path / "unplugged")
    mount_point.mkdir()
    return away


def plug_in(away, mount_point):
    mount_point.rmdir()
    away.rename(mount_point)


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unplugged_drive_is_offline_and_loses_nothing(library, edited, tmp_path, leaves_mount_point):
    before = keywords_by_name(library)
    away = unplug(edited, tmp_path)
    if not leaves_mount_point:
        edited.rmdir()
    with pytest.raises(InputError, match="Its 18 photos"):
        library.index(edited)
    assert offline(library) == 18
    assert len(library.search("keyword:sea").ids) == 4
    assert len(library.save().problems) == 18
    edited.mkdir(exist_ok=True)
    plug_in(away, edited)
    assert library.index(edited).added == offline(library) == 0
    assert keywords_by_name(library) == before
    assert library.save().photos == 18
    assert library.problems() == []


def test_a_drive_mounted_inside_an_opened_folder(library, edited, tmp_path, monkeypatch):
    drive = edited / "drive"
    pictures.photo(drive / "a.jpg")
    pictures.photo(drive / "below" / "b.jpg")
    monkeypatch.setattr(os.path, "ismount", lambda path: path == str(drive) and bool(os.listdir(path)))
    library.index(edited)
    away = unplug(drive, tmp_path)
    assert library.index(edited) == IndexReport(photos=20)
    assert offline(library) == 2
    plug_in(away, drive)
    assert library.index(edited) == IndexReport(photos=20)
    assert offline(library) == 0


def test_the_backup_of_an_unplugged_drive_is_not_taken_for_it(library, edited, tmp_path):
    backup = shutil.copytree(edited, tmp_path / "backup")
    unplug(edited, tmp_path)
    assert library.index(backup) == IndexReport(photos=18, added=18)
    assert library.count(Scope(str(edited), "unsaved")) == 18
    assert library.count(Scope(str(backup), "unsaved")) == 0


def test_a_folder_has_left_its_drive_only_if_that_drive_is_here(tmp_path):
    device = tmp_path.stat().st_dev
    assert disk.is_gone_from_drive(str(tmp_path / "gone" / "photos"), f"{device}:5")
    assert not disk.is_gone_from_drive(str(tmp_path / "gone" / "photos"), f"{device + 1}:5")
    assert not disk.is_gone_from_drive(str(tmp_path), f"{device}:5")


def test_a_subfolder_that_cannot_be_listed_is_offline(library, edited, monkeypatch):
    scandir = os.scandir

    def refuse(path):
        if path == str(edited / "red"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        report = library.index(edited)
    assert (report.photos, len(report.problems), offline(library)) == (18, 1, 6)
    assert library.index(edited) == IndexReport(photos=18)
    assert offline(library) == 0


def test_a_deleted_subfolder_is_gone(library, shoots):
    shutil.rmtree(shoots / "red")
    assert library.index(shoots) == IndexReport(photos=12, gone=6)
    assert len(library.folders()) == 3


def test_a_cloud_placeholder_is_offline(library, edited, tmp_path):
    path, stub = edited / "red" / "red0.jpg", edited / "red" / ".red0.jpg.icloud"
    path.rename(tmp_path / "in the cloud")
    stub.touch()
    for _ in range(2):
        report = library.index(edited)
        assert (report.photos, report.gone, offline(library)) == (18, 0, 1)
    assert "cloud" in library.save().problems[0].reason
    stub.unlink()
    (tmp_path / "in the cloud").rename(path)
    assert library.index(edited).analysed == offline(library) == 0
    assert library.save().photos == 1


@pytest.mark.parametrize("opened_already", [False, True])
def test_relocating_keeps_edits_and_their_undo(library, edited, tmp_path, opened_already):
    before = keywords_by_name(library)
    copy = shutil.copytree(edited, tmp_path / "new disk")
    if opened_already:
        library.index(copy)
        library.add([photo_at(library, copy / "red" / "red5.jpg").id], ["on the copy"])
        before["red5.jpg"].add("on the copy")
    report = library.relocate(edited, copy)
    assert (report.photos, report.added, library.count(), library.analyse()) == (18, 0, 18, 0)
    assert keywords_by_name(library) == before
    assert [folder.path for folder in library.folders() if folder.is_root] == [str(copy)]
    while library.undo():
        pass
    assert library.count(Scope(view="unsaved")) == 0


def test_relocating_to_the_wrong_place_changes_nothing(library, edited, tmp_path):
    other = pictures.photo(tmp_path / "other" / "x.jpg").parent
    for old, new, cause in [
        (edited, other, "None of the photos"),
        (edited, tmp_path / "nowhere", "no folder"),
        (edited, edited / "red", "inside the other"),
        (other, edited, "not in the catalogue"),
    ]:
        with pytest.raises(InputError, match=cause):
            library.relocate(old, new)
    assert library.count(Scope(str(edited))) == 18


def test_forgetting_asks_about_unsaved_keywords_and_leaves_the_files(library, edited):
    before = contents(edited)
    assert library.indexing.count_unsaved(edited / "red") == 6
    with pytest.raises(InputError, match="unsaved keywords on 6"):
        library.forget(edited / "red")
    assert library.forget(edited / "red", discard_unsaved=True) == 6
    assert len(library.snapshot().photos) == 12
    library.undo()
    assert library.forget(edited) == 12
    assert (library.folders(), library.keywords(), contents(edited)) == ([], {}, before)


def test_a_removed_subfolder_stays_out_until_it_is_opened(library, shoots, tmp_path):
    library.forget(shoots / "red")
    assert library.scan(shoots).photos == 12
    assert library.relocate(shoots, moved := shoots.rename(tmp_path / "moved")).photos == 12
    assert library.scan(moved / "red").photos == 6 and library.scan(moved).photos == 18
