"""`library.files.move`, and through it the announcing and undoing of work on files."""

import ctypes
import json
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from tagbrowser.catalog import locks
from tagbrowser.catalog.database import Database
from tagbrowser.errors import Busy, Cancelled, InputError
from tagbrowser.library import Library
from tagbrowser.media import atomic, disk
from tagbrowser.progress import Job
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.toys import contents, keywords_by_name, photo_at

OF_A = ["a.dng", "a.jpg", "a.jpg.json", "a.jpg.xmp", "a.xmp"]


def takeout(path):
    path.write_text(json.dumps({"photoTakenTime": {"timestamp": "1563137400"}}))


@pytest.fixture
def ids(library, folder):
    """In old/: a.jpg with every kind of companion, and b.jpg alone."""
    old = folder / "old"
    pictures.photo(old / "a.jpg"), pictures.raw(old / "a.dng"), pictures.photo(old / "b.jpg")
    pictures.sidecar(old / "a.jpg.xmp", ["sea"]), pictures.sidecar(old / "a.xmp", ["sea"]), takeout(old / "a.jpg.json")
    library.scan(folder)
    return [photo_at(library, old / name).id for name in ("a.jpg", "b.jpg")]


def names(folder):
    return sorted(os.listdir(folder)) if folder.exists() else []


def assert_in_step(library, folder):
    """The catalogue is right without a refresh, and a refresh finds nothing new."""
    photos, steps = library.photos(library.ids()), library.history()
    assert all(os.path.exists(path) for photo in photos for path in photo.files)
    report = library.scan(folder)
    assert (report.added, report.moved, report.gone) == (0, 0, 0)
    assert (library.photos(library.ids()), library.history()) == (photos, steps)


def test_a_photo_moves_with_all_that_it_has(library, folder, ids):
    original = (folder / "old" / "b.jpg").read_bytes()
    library.analyse()
    library.add(ids, ["saved"]), library.save(options=SaveOptions(embed=True))
    library.add(ids, ["unsaved"]), library.add_to_collection("Best", ids)
    files, before = contents(folder / "old"), library.photos(ids)
    step = library.files.move(ids, folder / "2019" / "new")
    assert (step.label, step.photos, step.problems) == ("Move to the folder “new”", 2, ())
    assert contents(folder / "2019" / "new") == files and not names(folder / "old")
    for then, now in zip(before, library.photos(ids), strict=True):
        assert (now.keywords, now.collections, now.unsaved) == (then.keywords, ("Best",), True)
    assert sorted(library.search(scope=library.scope(folder / "2019" / "new")).ids) == ids
    assert_in_step(library, folder)
    assert library.analyse() == 0 and library.files.move(ids, folder / "2019" / "new") is None

    (folder / "old").rmdir()
    assert library.undo().id == step.id and library.photos(ids) == before and contents(folder / "old") == files
    assert library.redo().id == step.id and library.revert(Scope()).photos == 2
    assert (folder / "2019" / "new" / "b.jpg").read_bytes() == original


def test_undo_takes_along_a_sidecar_that_was_saved_since(library, folder, ids):
    library.add(ids, ["boat"]), library.files.move(ids[1:], folder / "new"), library.save()
    library.undo()
    assert not names(folder / "new") and b"boat" in (folder / "old" / "b.jpg.xmp").read_bytes()
    assert_in_step(library, folder)


@pytest.mark.parametrize("stranger", ["a.jpg", "A.JPG", "a.png", "a.cr2", "a.dng.xmp", "a.json"])
def test_a_photo_never_replaces_or_joins_a_strangers_file(library, folder, ids, stranger):
    (folder / "new").mkdir(), (folder / "new" / stranger).write_text("theirs")
    step = library.files.move(ids, folder / "new")
    assert step.photos == 1 and [stranger.lower() in each.reason for each in step.problems] == [True]
    assert names(folder / "old") == OF_A and (folder / "new" / stranger).read_text() == "theirs"
    with pytest.raises(InputError, match="name is taken"):
        library.files.move(ids[:1], folder / "new")


@pytest.mark.parametrize("has_exclusive_rename", [True, False])
def test_a_name_that_is_taken_at_the_last_moment(library, folder, ids, monkeypatch, has_exclusive_rename):
    if not has_exclusive_rename:
        monkeypatch.setattr(ctypes, "CDLL", lambda *_, **__: object())
    (folder / "new").mkdir()
    job = Job(lambda progress: progress.stage == "Moving files" and (folder / "new" / "a.xmp").write_text("theirs"))
    assert library.files.move(ids, folder / "new", job).photos == 1
    assert names(folder / "old") == OF_A and names(folder / "new") == ["a.xmp", "b.jpg"]
    assert (folder / "new" / "a.xmp").read_text() == "theirs"


def test_photos_that_share_a_file_move_only_together(library, folder, ids):
    pictures.photo(folder / "old" / "a-edited.jpg"), library.scan(folder)
    edited = photo_at(library, folder / "old" / "a-edited.jpg").id
    for alone in (edited, ids[0]):
        with pytest.raises(InputError, match="Move them together"):
            library.files.move([alone], folder / "new")
    assert library.files.move([edited, ids[0]], folder / "new").photos == 2 and names(folder / "old") == ["b.jpg"]
    assert library.undo() and not names(folder / "new")


def test_undo_returns_a_photo_to_its_namesake(library, folder, ids):
    pictures.photo(folder / "old" / "b.png"), pictures.sidecar(folder / "old" / "b.png.xmp", ["png"])
    library.scan(folder), library.files.move(ids[1:], folder / "new"), library.undo()
    assert not names(folder / "new") and keywords_by_name(library)["b.jpg"] == set()


def test_refusals(library, folder, ids, tmp_path, monkeypatch):
    pictures.photo(folder / "removed" / "c.jpg"), library.scan(folder), library.forget(folder / "removed")
    before = contents(folder)
    for target in (tmp_path / "elsewhere", folder / ".hidden", folder / "removed" / "below"):
        with pytest.raises(InputError, match="not part of the library"):
            library.files.move(ids, target)
    for activity in ("indexing", "scanning", "saving"):
        with locks.exclusive(library.locations.catalog, activity), pytest.raises(Busy):
            library.files.move(ids, folder / "new")
    with pytest.raises(Cancelled):
        library.files.move(ids, folder / "new", Job(cancelled=(folder / "new" / "a.jpg").exists))
    with monkeypatch.context() as patched, pytest.raises(InputError, match="another drive"):
        patched.setattr(disk, "mount_point", os.path.basename)
        library.files.move(ids, folder / "new")
    assert contents(folder) == before and not library.history()
    pictures.photo(folder / "old" / "b.jpg", seed=99)
    with pytest.raises(InputError, match="Refresh"):
        library.files.move(ids[1:], folder / "new")


def test_neither_a_scan_nor_a_save_starts_during_a_move(library, folder, ids):
    def meanwhile(progress):
        with pytest.raises(Busy):
            library.save()
        with pytest.raises(Busy):
            library.index(folder)
        Library().close()  # must not take the announced move for a killed one

    assert library.files.move(ids, folder / "new", Job(meanwhile)).photos == 2 and not names(folder / "old")
    with pytest.raises(Busy):
        library.scan(folder, Job(cancelled=library.undo))


@pytest.mark.parametrize("obstacle", ["b.jpg", "b.jpg.xmp", "gone", "unplugged", "edit"])
def test_an_undo_that_cannot_be_done_changes_nothing(library, folder, ids, tmp_path, obstacle):
    step, job = library.files.move(ids, folder / "new"), Job()
    if obstacle == "unplugged":
        folder.rename(tmp_path / "shelf"), folder.mkdir()
    elif obstacle == "gone":
        (folder / "new" / "b.jpg").unlink()
    elif obstacle == "edit":
        job = Job(lambda progress: library.add(ids, ["meanwhile"]))
    else:
        (folder / "old" / obstacle).write_text("theirs")
    before, paths = contents(tmp_path), [photo.files for photo in library.photos(ids)]
    reason = {"gone": "no longer there", "unplugged": "offline", "edit": "Another edit"}.get(obstacle, "name is taken")
    with pytest.raises((InputError, Busy), match=reason):
        library.undo(job)
    assert contents(tmp_path) == before and [photo.files for photo in library.photos(ids)] == paths
    assert library.history()[-1] == step


def test_a_photo_that_has_left_does_not_block_the_history(library, folder, ids):
    library.files.move(ids, folder / "new"), (folder / "new" / "b.jpg").unlink(), library.scan(folder)
    step = library.undo()
    assert step.photos == 1 and [Path(each.path).name for each in step.problems] == ["b.jpg"]
    assert names(folder / "old") == OF_A


def test_an_emptied_folder_that_is_unplugged_stays_for_the_undo(library, folder, ids, tmp_path):
    (other := tmp_path / "other").mkdir(), library.scan(other), library.files.move(ids, other)
    folder.rename(tmp_path / "shelf"), library.scan(other)
    with pytest.raises(InputError, match="offline"):
        library.undo()
    (tmp_path / "shelf").rename(folder)
    assert library.undo().photos == 2 and not names(other)


def test_undo_follows_a_relocated_folder_and_forgetting_erases_the_paths(library, folder, ids, tmp_path):
    library.files.move(ids, folder / "new")
    library.relocate(folder, there := folder.rename(tmp_path / "thère"))
    assert library.undo().photos == 2 and names(there / "old") == [*OF_A, "b.jpg"]
    library.forget(there)
    with library._database.read() as connection:
        assert not connection.execute("SELECT * FROM step_files").fetchall()


class Killed(BaseException):
    pass


def is_killed(work, after):
    """Run `work` in a process that can change nothing more after that many renames and transactions."""
    effects = count()

    def mortal(effect):
        def run(*arguments, **options):
            if next(effects) >= after:
                raise Killed
            return effect(*arguments, **options)

        return run

    with pytest.MonkeyPatch.context() as patched, suppress(Killed):
        patched.setattr(Database, "write", mortal(Database.write))
        patched.setattr(atomic, "_rename_exclusively", mortal(atomic._rename_exclusively))
        work()
        return False
    return True


@pytest.mark.parametrize("notice", ["open", "scan", "save"])
def test_a_kill_between_any_two_steps_leaves_it_not_begun(library, folder, ids, notice):
    recover = {"open": lambda: Library().close(), "scan": lambda: library.scan(folder), "save": library.save}[notice]
    for work in (lambda: library.files.move(ids, folder / "new"), library.undo, library.redo):
        before, steps = contents(folder), library.history()
        for after in count():
            if not is_killed(work, after):
                break
            assert any(not is_killed(recover, 2 + attempt) for attempt in range(9))  # recovery is killed too
            assert (contents(folder), library.history()) == (before, steps)
            assert_in_step(library, folder)
        assert after >= 8 and contents(folder) != before
        assert_in_step(library, folder)


def test_recovery_waits_for_an_unplugged_drive(library, folder, ids, tmp_path):
    assert is_killed(lambda: library.files.move(ids, folder / "new"), after=3) and names(folder / "new")
    folder.rename(tmp_path / "shelf"), Library().close()
    library.relocate(folder, tmp_path / "shelf")
    assert names(tmp_path / "shelf" / "old") == [*OF_A, "b.jpg"] and sorted(library.ids()) == ids


def test_recovery_keeps_the_files_together_when_their_old_name_is_taken(library, folder, ids):
    assert is_killed(lambda: library.files.move(ids, folder / "new"), after=3)
    shutil.copy(pictures.photo(folder.parent / "other.jpg", seed=99), folder / "old" / "a.jpg")
    library.scan(folder)
    assert names(folder / "new") == OF_A and photo_at(library, folder / "new" / "a.jpg").id == ids[0]
