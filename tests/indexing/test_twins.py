"""A copy is a photo of its own. Work follows it only where the photo has in effect moved."""

import shutil
import sys
import time
from datetime import datetime

import pytest

from tagbrowser.core import culling
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.toys import photo_at, retag

NOON = datetime(2020, 5, 1, 12)


@pytest.fixture
def twins(folder):
    original = pictures.photo(folder / "kept" / "a.jpg", taken=NOON)
    (folder / "spare").mkdir()
    return original, folder / "spare" / "a.jpg"


def verdicts(library):
    return [
        (dict(each.keywords), culling.flag(each.facts.fields), each.facts.rating)
        for each in library.photos(library.ids())
    ]


@pytest.mark.parametrize("values", [{"flag": "reject"}, {"rating": "1"}])
@pytest.mark.parametrize("deleted", [0, 1])
@pytest.mark.parametrize("arrives_later", [False, True])
def test_deleting_one_of_two_leaves_the_other_alone(library, folder, twins, arrives_later, deleted, values):
    if arrives_later:
        library.scan(folder)
    shutil.copy2(*twins)
    library.scan(folder)
    library.set_fields([photo_at(library, twins[deleted]).id], values)
    twins[deleted].unlink()
    library.scan(folder)
    assert verdicts(library) == [({}, "", None)]
    assert bool(library.missing()) == ("rating" in values)  # deleting a photo has carried its rejection out


@pytest.mark.parametrize("refresh_between", [False, True])
@pytest.mark.parametrize("how", ["move elsewhere", "move over it", "copy over it and delete"])
def test_the_kept_one_is_not_taken_for_the_deleted_reject(library, folder, twins, how, refresh_between, request):
    if sys.platform == "win32" and how != "move elsewhere" and not refresh_between:
        request.applymarker(pytest.mark.xfail(reason="a listing there has no change times to show the replacement"))
    kept, spare = twins
    shutil.copy2(kept, spare)
    library.scan(folder)
    library.add([photo_at(library, kept).id], "mine")
    library.set_fields([photo_at(library, spare).id], {"flag": "reject"})
    spare.rename(folder.parent / "in the bin")
    if refresh_between:
        library.scan(folder)
    target = folder / "a.jpg" if how == "move elsewhere" else spare
    kept.rename(target) if how.startswith("move") else (shutil.copy2(kept, target), kept.unlink())
    library.scan(folder)
    assert verdicts(library) == [({"mine": "typed"}, "", None)]


def test_a_copy_with_a_life_of_its_own_inherits_nothing(library, folder, twins):
    library.scan(folder)
    library.set_fields(library.ids(), {"caption": "older"})
    retag(twins[1], None, caption="newer", taken=NOON)
    library.scan(folder)
    twins[0].unlink()
    library.scan(folder)
    assert photo_at(library, twins[1]).facts.caption == "newer" and len(library.missing()) == 1


def test_a_copy_gets_its_original_bytes_back_once_the_original_is_gone(library, folder, twins):
    before = twins[0].read_bytes()
    library.scan(folder)
    library.add(library.ids(), "sea"), library.save(options=SaveOptions(embed=True))
    shutil.copy(*twins)
    library.scan(folder)
    library.add([photo_at(library, twins[1]).id], "boat"), library.save(options=SaveOptions(embed=True))
    twins[0].unlink()
    library.scan(folder)
    assert library.revert(Scope()).photos == 1 and twins[1].read_bytes() == before


def test_each_of_many_identical_files_hands_its_work_to_its_namesake(library, folder):
    for number in range(20):
        pictures.photo(folder / "old" / f"{number}.jpg", seed=0)
    library.scan(folder)
    for photo in library.photos(library.ids()):
        library.set_fields([photo.id], {"title": photo.path.rpartition("old")[2][1:]})
    shutil.copytree(folder / "old", folder / "new")
    library.scan(folder)
    shutil.rmtree(folder / "old")
    library.scan(folder)
    assert all(photo.path.endswith(photo.facts.title) for photo in library.photos(library.ids()))


def test_a_copy_gives_the_work_back_when_its_original_turns_up(library, folder, twins, tmp_path):
    library.scan(folder)
    library.add(library.ids(), "mine"), library.add_to_collection("Best", library.ids())
    shutil.copy(*twins)
    library.scan(folder)
    (other := tmp_path / "other").mkdir()
    moved = twins[0].rename(other / "a.jpg")
    library.scan(folder), library.scan(other)
    original, copy = photo_at(library, moved), photo_at(library, twins[1])
    assert (list(original.keywords), original.collections) == (["mine"], ("Best",))
    assert (list(copy.keywords), copy.collections, copy.unsaved) == ([], (), False)


def test_a_links_rejection_is_not_written_into_its_target(library, folder, twins, link):
    link(twins[1], twins[0])
    library.scan(folder)
    library.set_fields([each.id for each in library.photos(library.ids()) if "spare" in each.path], {"flag": "reject"})
    assert "link" in library.save(options=SaveOptions(embed=True)).fallbacks[0].reason
    library.scan(folder)
    assert [flag for _, flag, _ in verdicts(library)] == ["", "reject"]


@pytest.mark.parametrize("keeper_goes", [False, True])
def test_a_later_copy_of_the_kept_one_is_not_the_deleted_reject(library, folder, twins, keeper_goes):
    kept, spare = twins
    shutil.copy2(kept, spare)
    library.scan(folder)
    library.set_fields([photo_at(library, spare).id], {"flag": "reject"})
    spare.unlink()  # which frees its inode for the next new file
    library.scan(folder)
    time.sleep(0.02)  # file times are coarse
    shutil.copy2(kept, folder / "a.jpg")
    library.scan(folder)
    if keeper_goes:
        kept.unlink()
        library.scan(folder)
    assert {flag for _, flag, _ in verdicts(library)} == {""}


def test_a_folder_that_was_taken_for_deleted_comes_back(library, tmp_path):
    path = pictures.photo(tmp_path / "drive" / "card" / "a.jpg")
    library.scan(path.parent), library.add(library.ids(), "mine")
    library.scan(backup := shutil.copytree(path.parent, tmp_path / "backup"))
    (tmp_path / "drive").rename(tmp_path / "away")
    library.scan(backup)
    (tmp_path / "away").rename(tmp_path / "drive")
    assert library.scan(path.parent).photos == 1 and list(photo_at(library, path).keywords) == ["mine"]
    assert not photo_at(library, backup / "a.jpg").keywords


def test_an_archive_that_is_opened_later_does_not_take_a_deleted_photos_rejection(library, twins):
    shutil.copy2(*twins)
    library.scan(twins[0].parent), library.set_fields(library.ids(), {"flag": "reject"})
    twins[0].unlink()
    library.scan(twins[0].parent), library.scan(twins[1].parent)
    assert verdicts(library) == [({}, "", None)]


def test_a_later_backup_does_not_take_the_work_from_a_photo_that_has_moved(library, folder, twins):
    library.scan(folder), library.add(library.ids(), "mine")
    shutil.copy2(*twins)
    library.scan(folder)
    twins[0].unlink()
    library.scan(folder)
    time.sleep(0.02)  # file times are coarse
    shutil.copy2(twins[1], folder / "backup.jpg")
    library.scan(folder)
    assert [list(photo_at(library, path).keywords) for path in (twins[1], folder / "backup.jpg")] == [["mine"], []]
