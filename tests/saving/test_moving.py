"""`library.files.move`, and through it the announcing and undoing of work on files."""

import ctypes
import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from tagbrowser.catalog import locks
from tagbrowser.errors import Busy, Cancelled, InputError
from tagbrowser.library import Library
from tagbrowser.media import copies, disk
from tagbrowser.progress import Job
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.mortal import is_killed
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


def test_refusals(library, folder, ids):
    pictures.photo(folder / "removed" / "c.jpg"), library.scan(folder), library.forget(folder / "removed")
    before = contents(folder)
    for target in (folder / ".hidden", folder / "removed" / "below"):
        with pytest.raises(InputError, match="not part of the library"):
            library.files.move(ids, target)
    with locks.exclusive(library.locations.catalog, "saving"), pytest.raises(Busy):
        library.files.move(ids, folder / "new")
    with pytest.raises(Cancelled):
        library.files.move(ids, folder / "new", Job(cancelled=(folder / "new" / "a.jpg").exists))
    assert contents(folder) == before and not library.history()
    pictures.photo(folder / "old" / "b.jpg", seed=99)
    with pytest.raises(InputError, match="Refresh"):
        library.files.move(ids[1:], folder / "new")


def test_neither_a_scan_nor_a_save_starts_during_a_move(library, folder, ids):
    def meanwhile(progress):
        if progress.stage == "Moving files":
            with pytest.raises(Busy):
                library.save()
            with pytest.raises(Busy), locks.exclusive(library.locations.catalog, "scanning"):
                pass
            Library().close()  # must not take the announced move for a killed one

    with library.indexing.lock():  # an analysis may go on
        assert library.files.move(ids, folder / "new", Job(meanwhile)).photos == 2 and not names(folder / "old")


def test_a_folder_outside_is_opened_and_subfolders_are_kept(library, folder, ids, tmp_path):
    plan = library.files.plan_move(ids, tmp_path / "archive", below=str(folder))
    assert plan.opens == str(tmp_path / "archive") and not (tmp_path / "archive").exists()
    assert library.files.apply(plan).photos == 2 and names(tmp_path / "archive" / "old") == [*OF_A, "b.jpg"]
    assert str(tmp_path / "archive") in [each.path for each in library.folders() if each.is_root]
    assert_in_step(library, tmp_path / "archive")


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """A folder that counts as another drive."""
    (path := tmp_path / "drive").mkdir()
    monkeypatch.setattr(disk, "mount_point", lambda folder: str(path) if disk.is_inside(folder, str(path)) else "/")
    return path


def test_a_move_to_another_drive_and_back(library, folder, ids, drive):
    library.add(ids, ["unsaved"])
    files, before, time = contents(folder / "old"), library.photos(ids), (folder / "old" / "a.dng").stat().st_mtime_ns
    plan = library.files.plan_move(ids, drive / "new")
    assert plan.size == sum(map(len, files.values())) and not library.files.apply(plan).problems
    assert contents(drive / "new") == files and not contents(folder)
    assert (drive / "new" / "a.dng").stat().st_mtime_ns == time
    assert_in_step(library, drive / "new"), assert_in_step(library, folder)
    assert library.undo() and contents(folder / "old") == files and not contents(drive)
    assert library.photos(ids) == before


def test_a_copy_that_reads_back_wrong_leaves_the_photo_where_it_is(library, folder, ids, drive, monkeypatch):
    before = contents(folder)
    monkeypatch.setattr(
        copies, "checksum", lambda path, real=copies.checksum: real(path) * (os.path.getsize(path) < 9e3)
    )
    step = library.files.move(ids, drive)
    assert "read back differs" in step.problems[0].reason and names(drive) == ["b.jpg"]
    assert contents(folder) == {name: data for name, data in before.items() if name != "old/b.jpg"}


def test_a_source_that_changes_during_the_copy_is_kept(library, folder, ids, drive):
    def meanwhile(progress):
        if (drive / "b.jpg").exists() or (drive / "a.jpg.json").exists():
            pictures.sidecar(folder / "old" / "a.xmp", ["sea", "edited meanwhile"])

    step = library.files.move(ids, drive, Job(meanwhile))
    assert names(folder / "old") == ["a.xmp"] and "also still here" in step.problems[0].reason


def test_a_drive_without_room_is_refused(library, ids, drive, monkeypatch):
    monkeypatch.setattr(copies, "free_space", lambda folder: 1000)
    with pytest.raises(InputError, match="has 1 kB free"):
        library.files.move(ids, drive)


@pytest.mark.parametrize("is_far", [False, True])
def test_a_folder_moves_with_every_file_in_it(library, folder, ids, drive, is_far):
    (folder / "old" / "notes.txt").write_text("mine"), (folder / "old" / "empty").mkdir()
    (
        pictures.photo(folder / "old" / "removed" / "c.jpg"),
        library.scan(folder),
        library.forget(folder / "old" / "removed"),
    )
    library.save_search("There", f'folder:"{folder / "old"}"'), library.add(ids, ["unsaved"])
    files, before, new = contents(folder / "old"), library.photos(ids), (drive if is_far else folder) / "2019" / "Mull"
    step = library.files.apply(library.files.plan_folder_move(folder / "old", new))
    assert not step.problems and contents(new) == files and (new / "empty").is_dir() and not (folder / "old").exists()
    assert sorted(library.search("collection:There").ids) == ids
    assert_in_step(library, new), assert_in_step(library, folder)
    assert library.undo() and contents(folder / "old") == files and library.photos(ids) == before and not new.exists()
    assert sorted(library.search("collection:There").ids) == ids
    assert [each.path for each in library.folders() if each.is_root] == [str(folder)]
    assert_in_step(library, folder)


def test_an_opened_folder_can_be_renamed(library, folder, ids):
    library.files.apply(library.files.plan_folder_move(folder, there := folder.with_name("Pictures")))
    assert [(each.path, each.offline) for each in library.folders() if each.is_root] == [(str(there), False)]
    assert_in_step(library, there)
    assert library.undo() and names(folder / "old") == [*OF_A, "b.jpg"]


@pytest.mark.parametrize(
    ("new", "reason"), [("old/in", "into itself"), ("there", "exists"), ("a:b", "every system"), (".x", "hide")]
)
def test_a_folder_that_cannot_move(library, folder, ids, new, reason):
    (folder / "there").mkdir()
    with pytest.raises(InputError, match=reason):
        library.files.apply(library.files.plan_folder_move(folder / "old", f"{folder}/{new}"))  # a: is no drive here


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


@pytest.mark.parametrize("operation", ["far", "far folder", "folder", "root", "swap", "trash"])
def test_a_kill_leaves_any_operation_whole_or_not_begun(library, folder, ids, drive, tmp_path, operation):
    library.set_fields(ids[:1], {"title": "b"}), library.set_fields(ids[1:], {"title": "a"})
    library.set_fields(ids, {"flag": "reject"})
    home_trash = Path(os.environ["XDG_DATA_HOME"], "Trash")
    plan = {
        "far": lambda: library.files.plan_move(ids, drive),
        "far folder": lambda: library.files.plan_folder_move(folder / "old", drive / "new"),
        "folder": lambda: library.files.plan_folder_move(folder / "old", folder / "new"),
        "root": lambda: library.files.plan_folder_move(folder, tmp_path / "new"),
        "swap": lambda: library.files.plan_rename(ids, "{title}"),
        "trash": lambda: library.files.plan_trash(ids),
    }[operation]()

    def state():
        paths = [photo.files for photo in library.photos(ids)]
        return contents(tmp_path), len(contents(home_trash)), paths, [(s.label, s.undone) for s in library.history()]

    for work in (lambda: library.files.apply(plan), library.undo, library.redo):
        before = state()
        for after in count():
            was_killed = is_killed(work, after)
            assert any(not is_killed(lambda: Library().close(), 2 + attempt) for attempt in range(40))
            if not was_killed or state()[3] != before[3]:
                break
            assert state() == before
        files, in_trash, paths, _ = state()
        assert after >= 3 and all(os.path.exists(path) for own in paths for path in own)
        assert len(files) + in_trash // 2 == 6 and (files != before[0])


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
