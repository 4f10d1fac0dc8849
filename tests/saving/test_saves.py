import errno
import os
import shutil
from datetime import datetime

import pytest

from tagbrowser.errors import Busy, Cancelled
from tagbrowser.library import Library
from tagbrowser.media import atomic, write
from tagbrowser.progress import Job
from tagbrowser.records import SaveReport, Scope
from tagbrowser.saving import runs
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.media.helpers import said_by
from tests.toys import as_a_stranger, contents, keywords_by_name, photo_at, retag

EMBED, UNSAVED, NOON = SaveOptions(embed=True), Scope(view="unsaved"), datetime(2020, 5, 1, 12)


class Killed(BaseException):
    pass


@pytest.fixture
def jpeg(library, folder):
    """It holds "old", and has "new" unsaved."""
    path = pictures.photo(folder / "a.jpg", ["old"], taken=NOON)
    library.index(folder)
    library.add(library.ids(), ["new"])
    return path


def embedded(path):
    return set(said_by(path.read_bytes()).keywords)


def failing_replace(monkeypatch, code, ending):
    replace = os.replace

    def fail(source, target):
        if str(target).endswith(ending):
            raise OSError(code, os.strerror(code))
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail)


def test_by_default_only_sidecars_of_edited_photos_are_written(library, shoots):
    before = contents(shoots)
    library.add(library.ids(library.scope(shoots / "red" / "red5.jpg")), ["People|Surname, Firstname"])
    library.reject(library.ids(), ["rejected"])
    library.search("sea"), library.estimates(library.ids())
    assert contents(shoots) == before
    assert library.save() == SaveReport(1, 0, ())
    after = contents(shoots)
    assert after.pop("red/red5.jpg.xmp") and after == before
    assert as_a_stranger(shoots) == keywords_by_name(library)
    assert library.save() == SaveReport(0, 0, ())
    assert library.index(shoots).changed == 0


def test_only_the_scope_is_saved(library, shoots):
    library.add(library.ids(), ["new"])
    assert library.save(library.scope(shoots / "red")).photos == 6
    assert library.count(UNSAVED) == 12


def test_the_chosen_sidecar_name_is_remembered_but_embedding_is_never_assumed(library, jpeg):
    library.preferences.set_save_options(SaveOptions(embed=True, sidecar_name="stem"))
    library.save()
    assert sorted(contents(jpeg.parent)) == ["a.jpg", "a.xmp"]
    assert embedded(jpeg) == {"old"}


@pytest.mark.parametrize("options", [SaveOptions(), EMBED])
def test_undo_after_a_save_makes_the_photo_unsaved(library, jpeg, options):
    library.save(options=options)
    library.undo()
    library.index(jpeg.parent)
    assert photo_at(library, jpeg).unsaved
    library.save(options=options)
    assert as_a_stranger(jpeg.parent) == {"a.jpg": {"old"}}


def test_saving_again_embeds_what_went_to_sidecars(library, jpeg):
    untouched = pictures.photo(jpeg.with_name("b.jpg"), ["theirs"])
    before = untouched.read_bytes()
    library.index(jpeg.parent)
    library.save()
    assert library.save(options=EMBED, again=True) == SaveReport(1, 1, ())
    assert (embedded(jpeg), untouched.read_bytes()) == ({"old", "new"}, before)
    assert library.save(options=EMBED, again=True) == SaveReport(0, 0, ())


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "read-only")])
@pytest.mark.parametrize("options", [SaveOptions(), EMBED])
def test_a_failed_save_keeps_the_edit_and_can_be_retried(library, jpeg, monkeypatch, code, cause, options):
    before = contents(jpeg.parent)
    with monkeypatch.context() as patch:
        failing_replace(patch, code, (".xmp", ".jpg"))
        assert cause in library.save(options=options).problems[0].reason
    assert contents(jpeg.parent) == before
    library.index(jpeg.parent)
    photo = photo_at(library, jpeg)
    assert photo.unsaved and cause in photo.save_error
    assert library.save(options=options).photos == 1
    assert library.problems() == []
    assert as_a_stranger(jpeg.parent) == {"a.jpg": {"old", "new"}}


def test_a_save_that_reached_only_the_sidecar_stays_unsaved(library, jpeg, monkeypatch):
    retag(jpeg.with_name("a.jpg.xmp"), ["old"])
    with monkeypatch.context() as patch:
        failing_replace(patch, errno.ENOSPC, ".jpg")
        assert library.save(options=EMBED).problems
    assert "disk is full" in library.index(jpeg.parent).problems[0].reason
    assert photo_at(library, jpeg).unsaved
    assert library.save(options=EMBED) == SaveReport(1, 1, ())
    assert (embedded(jpeg), library.count(UNSAVED), library.problems()) == ({"old", "new"}, 0, [])


@pytest.mark.parametrize("files_written", [0, 1, 2])
def test_a_killed_save_is_cleared_up_at_the_next_start(library, jpeg, monkeypatch, files_written):
    retag(jpeg.with_name("a.jpg.xmp"), ["old"])
    commit, written = write.commit, []

    def die(*_):
        raise Killed

    def commit_or_die(file, writer):
        if len(written) == files_written:
            shutil.copy(jpeg, atomic.temporary_for(file.path, writer))
            die()
        written.append(commit(file, writer))

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(write, "commit", commit_or_die)
        patch.setattr(runs, "_record_outcome", die)
        library.save(options=EMBED)
    library.undo()  # our own write must not pass for another program adding the keyword
    with Library() as restarted:
        assert sorted(contents(jpeg.parent)) == ["a.jpg", "a.jpg.xmp"]
        assert keywords_by_name(restarted) == {"a.jpg": {"old"}}
        assert restarted.count(UNSAVED) == (files_written > 0)
        restarted.save(options=EMBED)
    assert as_a_stranger(jpeg.parent)["a.jpg"] == embedded(jpeg) == {"old"}


def test_an_edit_made_while_its_photo_is_being_written_is_kept(library, jpeg, monkeypatch):
    commit = write.commit
    monkeypatch.setattr(write, "commit", lambda *file: library.remove(library.ids(), ["new"]) and commit(*file))
    library.save()
    photo = photo_at(library, jpeg)
    assert (list(photo.keywords), photo.unsaved) == (["old"], True)


def test_a_cancelled_save_leaves_the_rest_unsaved(library, shoots):
    library.add(library.ids(), ["new"])
    progress = []
    with pytest.raises(Cancelled):
        library.save(job=Job(progress.append, lambda: progress[-1].done == 5))
    assert library.count(UNSAVED) == 13


def test_only_one_process_saves_at_a_time(library, jpeg):
    with Library() as second, pytest.raises(Busy, match="already saving"):
        library.save(job=Job(lambda progress: second.save()))


def test_a_picture_that_was_edited_before_the_save_is_saved_and_analysed_again(library, jpeg):
    retag(jpeg, ["old", "theirs"], seed="retouched", taken=NOON)
    assert library.save(options=EMBED) == SaveReport(1, 1, ())
    assert embedded(jpeg) == {"old", "new", "theirs"}
    assert library.analyse() == 1


@pytest.mark.parametrize("taken", [None, datetime(2024, 1, 1)])
def test_keywords_are_not_written_to_another_photo_that_took_the_name(library, jpeg, taken):
    retag(jpeg, None, seed="another", taken=taken)
    before = contents(jpeg.parent)
    assert "Refresh its folder" in library.save(options=EMBED).problems[0].reason
    assert contents(jpeg.parent) == before


def test_keywords_are_not_written_to_a_renumbered_photo_of_the_same_second(library, jpeg):
    other = pictures.photo(jpeg.with_name("b.jpg"), taken=NOON)
    library.index(jpeg.parent)
    jpeg.rename(jpeg.with_name("c.jpg"))
    other.rename(jpeg)
    assert library.save().problems
    library.index(jpeg.parent)
    library.save()
    assert as_a_stranger(jpeg.parent) == {"a.jpg": set(), "c.jpg": {"old", "new"}}


def test_revert_gives_the_original_bytes_back_after_several_saves_and_a_move(library, jpeg):
    original = jpeg.read_bytes()
    library.save(options=EMBED)
    library.remove(library.ids(), ["old"])
    library.save(options=EMBED)
    moved = jpeg.rename(jpeg.with_name("moved.jpg"))
    library.index(moved.parent)
    assert library.revert(Scope()).photos == 1
    assert contents(moved.parent) == {"moved.jpg": original}
    library.index(moved.parent)
    photo = photo_at(library, moved)
    assert (list(photo.keywords), photo.unsaved) == (["new"], True)
    assert library.revert(Scope()).photos == 0


def test_revert_does_not_write_over_another_programs_edit(library, jpeg):
    library.save(options=EMBED)
    retag(jpeg, ["old", "new"], taken=NOON, rating=5)
    theirs = jpeg.read_bytes()
    assert "cannot be reverted" in library.revert(Scope()).problems[0].reason
    assert jpeg.read_bytes() == theirs
