"""`library.files.watch`."""

import shutil
import sys
import time
from contextlib import closing

import pytest

from tagbrowser.library import watching as following
from tagbrowser.media import watching
from tagbrowser.progress import UNWATCHED
from tests import pictures
from tests.toys import keywords_by_name, photo_at


@pytest.fixture
def until(library, folder, monkeypatch):
    """Lets the watcher work until something holds. It returns the reports of the scans."""
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(following, "_DRIVE_SECONDS", 0.02)
    pictures.photo(folder / "a" / "old.jpg", ["sea"]), pictures.photo(folder / "gone" / "x.jpg")
    library.scan(folder), library.forget(folder / "gone")

    def until(holds):
        reports, deadline = [], time.monotonic() + 20
        while not holds():
            assert time.monotonic() < deadline
            reports += watcher.catch_up(UNWATCHED).reports if watcher.is_due() else ()
            time.sleep(0.01)
        return reports

    with closing(library.files.watch()) as watcher:
        watcher.catch_up(UNWATCHED)
        yield until


def test_new_changed_moved_and_removed_files_are_noticed(library, folder, until, tmp_path):
    for hidden in (".cache", "gone"):
        pictures.photo(folder / hidden / "unwanted.jpg")
    pictures.photo(tmp_path / "trip" / "day" / "new.jpg"), (tmp_path / "trip").rename(folder / "trip")
    until(lambda: set(keywords_by_name(library)) == {"old.jpg", "new.jpg"})
    pictures.sidecar(folder / "trip" / "day" / "new.jpg.xmp", ["boat"])
    until(lambda: keywords_by_name(library)["new.jpg"] == {"boat"})
    library.add([old := photo_at(library, folder / "a" / "old.jpg").id], ["unsaved"])
    (folder / "a" / "old.jpg").rename(folder / "trip" / "old.jpg")
    until(lambda: [photo.path for photo in library.photos([old])] == [str(folder / "trip" / "old.jpg")])
    shutil.rmtree(folder / "trip" / "day")
    until(lambda: keywords_by_name(library) == {"old.jpg": {"sea", "unsaved"}})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports when a file is closed")
def test_a_copy_that_stalls_is_not_read_until_it_is_closed(library, folder, until, tmp_path):
    data = pictures.photo(tmp_path / "whole.jpg", size=(640, 480)).read_bytes()
    with open(folder / "a" / "slow.jpg", "wb", buffering=0) as file:
        file.write(data[: len(data) // 2]), time.sleep(0.2), pictures.photo(folder / "a" / "quick.jpg")
        until(lambda: "quick.jpg" in keywords_by_name(library))
        assert "slow.jpg" not in keywords_by_name(library) and not library.problems()
        file.write(data[len(data) // 2 :])
    until(lambda: "slow.jpg" in keywords_by_name(library))


def test_a_drive_that_comes_back_is_online_and_watched(library, folder, until, tmp_path):
    folder.rename(tmp_path / "shelf")
    until(lambda: library.photos(library.ids())[0].offline)
    pictures.photo(tmp_path / "shelf" / "meanwhile.jpg"), (tmp_path / "shelf").rename(folder)
    until(lambda: [photo.offline for photo in library.photos(library.ids())] == [False, False])
    pictures.photo(folder / "later.jpg")
    until(lambda: len(library.ids()) == 3)


def test_reading_the_photos_causes_no_scan(library, until):
    library.analyse()
    end = time.monotonic() + 0.3
    assert until(lambda: time.monotonic() > end) == []
