"""`library.files.trash`, and bringing photos back."""

import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from tagbrowser.errors import InputError
from tagbrowser.media import disk, windows_user
from tagbrowser.media.trash import _candidates
from tests import pictures
from tests.saving.test_moving import OF_A, assert_in_step, ids, names  # noqa: F401
from tests.toys import contents, photo_at

REJECT = {"flag": "reject"}


@pytest.fixture
def bin_():
    return Path(os.environ["XDG_DATA_HOME"], "Trash")


def origins(bin_):
    """Where the file manager would put each file in the trash."""
    if sys.platform == "win32":
        return {bin_ / f"$R{i.name[2:]}": i.read_bytes()[28:-2].decode("utf-16-le") for i in bin_.glob("$I*")}
    return {bin_ / "files" / i.stem: unquote(i.read_text().splitlines()[1][5:]) for i in bin_.glob("info/*")}


@pytest.fixture
def rejected(library, ids):  # noqa: F811
    library.set_fields(ids[:1], REJECT)
    return ids[0]


def test_only_the_rejected_go_with_all_their_files_and_come_back(library, folder, rejected, bin_):
    library.analyse(), library.add([rejected], ["unsaved"])
    everyone, files = library.ids(), contents(folder)
    before, plan = library.photos(everyone), library.files.plan_trash(everyone)
    assert plan.size == sum(len(files[f"old/{name}"]) for name in OF_A) and contents(folder) == files
    assert library.files.apply(plan).photos == 1 and names(folder / "old") == ["b.jpg"]
    held = {origin: file.read_bytes() for file, origin in origins(bin_).items()}
    assert held == {str(folder / "old" / name): files[f"old/{name}"] for name in OF_A} and len(contents(bin_)) == 10
    assert len(library.ids()) == len(library.search().ids) == 1 and not library.missing() and not library.problems()
    assert_in_step(library, folder)
    assert library.undo() and contents(folder) == files and library.photos(everyone) == before and not contents(bin_)

    library.redo(), library.add(library.ids(), ["later"])
    assert library.files.apply(library.files.plan_bring_back(each.id for each in library.files.in_trash())).photos == 1
    assert contents(folder) == files and "unsaved" in library.photos([rejected])[0].keywords
    assert not library.files.in_trash() and library.analyse() == 0
    assert_in_step(library, folder)


def test_a_trashed_duplicate_leaves_the_original_alone(library, folder):
    original = pictures.photo(folder / "a" / "x.jpg", ["sea"])
    (folder / "b").mkdir(), shutil.copy2(original, folder / "b" / "x.jpg"), library.scan(folder)
    kept, copy = (photo_at(library, folder / name / "x.jpg") for name in "ab")
    library.set_fields([copy.id], {"rating": "4"}), library.set_fields([copy.id], REJECT), library.save()
    plan = library.files.plan_trash(library.ids())
    assert not plan.warnings and library.files.apply(plan).photos == 1
    library.scan(folder)
    original.rename(folder / "b" / "x.jpg"), library.scan(folder)  # even when it takes the copy's place
    (now,) = library.photos(library.ids())
    assert (now.id, now.facts, now.keywords) == (kept.id, kept.facts, kept.keywords)
    with pytest.raises(InputError, match="name is taken"):
        library.undo()


def test_the_last_copy_of_a_valued_picture_is_warned_of(library, ids):  # noqa: F811
    library.set_fields(ids[:1], {"rating": "3", "caption": "Gran"}), library.add_to_collection("Best", ids[:1])
    library.set_fields(ids, REJECT)
    (warning,) = library.files.plan_trash(ids).warnings
    assert warning.reason == "This is the last copy of a picture that has stars, a caption and a place in “Best”."


@pytest.mark.parametrize("where", ["here", "elsewhere"])
def test_a_photo_that_is_no_longer_rejected_when_the_plan_is_carried_out_stays(library, folder, ids, where):  # noqa: F811
    library.set_fields(ids[1:], REJECT), library.save()
    plan = library.files.plan_trash(ids)
    library.set_fields(ids[:1], REJECT)  # and one that was not shown does not go
    if where == "here":
        library.set_fields(ids[1:], {"flag": ""})
    else:
        sidecar = folder / "old" / "b.jpg.xmp"
        sidecar.write_text(sidecar.read_text().replace('"-1"', '"4"').replace(">-1<", ">4<"))
    with pytest.raises(InputError, match="no longer rejected"):
        library.files.apply(plan)
    assert len(library.ids()) == 2


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has a Recycle Bin")
def test_the_recycle_bin_is_the_users_own_and_is_never_created(tmp_path):
    own = tmp_path / "$Recycle.Bin" / windows_user.identifier()
    assert re.fullmatch(r"S-1(-\d+)+", own.name) and _candidates(str(tmp_path)) == [(str(own), False)]
    own.mkdir(parents=True)
    assert _candidates(str(tmp_path)) == [(str(own), True)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux makes a trash on a drive that has none")
def test_without_a_trash_nothing_goes(library, folder, rejected, monkeypatch, tmp_path):
    monkeypatch.setattr(disk, "mount_point", lambda path: str(folder) if disk.is_inside(path, str(folder)) else "/")
    (folder / f".Trash-{os.getuid()}").write_text("in the way")
    with pytest.raises(InputError, match="has no trash"):
        library.files.trash([rejected])
    (folder / f".Trash-{os.getuid()}").unlink()
    assert library.files.trash([rejected]).photos == 1
    assert all("Path=old/a." in each.read_text() for each in folder.glob(".Trash-*/info/*"))
    library.relocate(folder, folder := folder.rename(tmp_path / "mounted elsewhere"))
    assert library.undo().photos == 1 and names(folder / "old") == [*OF_A, "b.jpg"]


def test_an_emptied_trash_does_not_block_the_history(library, rejected, bin_):
    library.files.trash([rejected]), shutil.rmtree(bin_)
    assert not library.files.in_trash() and "no longer in the trash" in library.undo().problems[0].reason


def test_the_file_manager_brings_a_photo_back_with_its_edits(library, folder, rejected, bin_):
    library.add([rejected], ["unsaved"]), library.files.trash([rejected])
    for file, origin in origins(bin_).items():
        file.rename(origin)
    library.scan(folder)
    assert "unsaved" in library.photos([rejected])[0].keywords and not library.files.in_trash()
    assert not library.undo().problems and names(folder / "old") == [*OF_A, "b.jpg"]


def test_what_another_photo_needs_stays(library, folder, ids, link):  # noqa: F811
    pictures.photo(folder / "old" / "a-edited.jpg"), link(folder / "link.jpg", folder / "old" / "b.jpg")
    library.scan(folder), library.set_fields(ids, REJECT)
    step = library.files.trash(ids)
    assert (
        names(folder / "old") == ["a-edited.jpg", "a.jpg.json", "b.jpg"] and "a link to it" in step.problems[0].reason
    )
