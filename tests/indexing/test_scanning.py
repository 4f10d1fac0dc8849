import os
import sys
from datetime import datetime

import pytest

from tagbrowser.errors import Busy, Cancelled, InputError
from tagbrowser.indexing import scanning
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import IndexReport, Scope
from tests import pictures
from tests.toys import contents, keywords_by_name, photo_at, retag


@pytest.fixture
def reads(monkeypatch):
    """The image files whose metadata a scan has read."""
    names, read_group = [], scanning.read_group
    monkeypatch.setattr(scanning, "read_group", lambda group: names.extend(group.images) or read_group(group))
    return names


def test_a_folder_is_read_with_its_facts_and_left_as_it_was(library, folder):
    taken = datetime(2015, 5, 19, 14, 8, 42)
    pictures.photo(folder / "sub" / "a.JPG", ["Places|Mull", "loch"], taken=taken, iso=100, orientation=6)
    before = contents(folder)
    assert library.index(folder) == IndexReport(photos=1, added=1, analysed=1)
    photo = photo_at(library, folder / "sub" / "a.JPG")
    assert photo.keywords == {"loch": "file", "Places|Mull": "file"}
    assert (photo.facts.width, photo.facts.height, photo.facts.taken, photo.facts.exposure.iso) == (48, 64, taken, 100)
    assert not photo.unsaved
    assert contents(folder) == before


def test_a_second_run_reads_nothing_and_changes_nothing(library, shoots, encoder, reads):
    revision = library.catalog.revision()
    assert library.index(shoots) == IndexReport(photos=18)
    assert (reads, len(encoder.pictures), library.catalog.revision()) == ([], 18, revision)


def test_a_second_run_touches_only_what_changed(library, shoots, reads):
    pictures.photo(shoots / "red" / "new.jpg")
    pictures.sidecar(shoots / "blue" / "blue5.jpg.xmp", ["harbour"])
    (shoots / "green" / "green0.jpg").unlink()
    assert library.index(shoots) == IndexReport(photos=18, added=1, changed=1, gone=1, analysed=1)
    assert sorted(reads) == ["blue5.jpg", "new.jpg"]


def test_a_cancelled_scan_keeps_what_it_read_and_hides_nothing(library, shoots, reads):
    for name in "abcd":
        pictures.photo(shoots / "blue" / f"{name}.jpg")
    with pytest.raises(Cancelled):
        library.scan(shoots, Job(cancelled=lambda: len(reads) >= 2))
    assert library.count() == 20
    assert library.index(shoots) == IndexReport(photos=22, added=2, analysed=4)
    assert reads == ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]


def test_a_missing_folder_or_a_file_is_refused(library, folder):
    with pytest.raises(InputError, match="There is no folder"):
        library.index(folder / "nowhere")
    with pytest.raises(InputError, match="is not a folder"):
        library.index(pictures.photo(folder / "a.jpg"))
    with pytest.raises(InputError, match="path is empty"):
        library.index("")
    assert library.folders() == []


def test_bad_files_are_named_and_can_still_be_keyworded(library, folder):
    whole = pictures.photo(folder / "whole.jpg", size=(400, 300)).read_bytes()
    (folder / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (folder / "text.jpg").write_text("not a picture")
    for _ in range(2):
        problems = library.index(folder).problems
        assert [os.path.basename(problem.path) for problem in problems] == ["cut.jpg", "text.jpg"]
    assert library.count(Scope(view="problems")) == 2
    library.add(library.ids(), ["kept"])
    assert library.save().photos == 3
    assert library.count(Scope(view="unsaved")) == 0


def test_a_file_that_was_still_being_copied_is_analysed_once_it_is_whole(library, folder):
    path = pictures.photo(folder / "a.jpg", ["loch"], size=(400, 300))
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    library.index(folder)
    library.add(library.ids(), ["mine"])
    path.write_bytes(whole)
    library.scan(folder)
    assert library.analyse() == 1
    assert library.problems() == []
    assert keywords_by_name(library) == {"a.jpg": {"loch", "mine"}}


def test_only_one_process_indexes_at_a_time(library, shoots):
    with Library() as second, library.indexing.lock():
        with pytest.raises(Busy, match="already indexing"):
            second.index(shoots)
        assert second.add(second.ids()[:1], ["still editable"])


def test_a_save_during_a_scan_does_not_look_unsaved(library, folder, monkeypatch):
    pictures.photo(folder / "a.jpg")
    library.index(folder)
    library.add(library.ids(), ["loch"])
    pictures.photo(folder / "b.jpg")
    walk = scanning.walk

    def save_after_listing(*arguments):
        for listing in walk(*arguments):
            library.save()
            yield listing

    monkeypatch.setattr(scanning, "walk", save_after_listing)
    library.scan(folder)
    assert library.count(Scope(view="unsaved")) == 0


def test_a_folder_is_one_folder_however_it_is_named(library, shoots, tmp_path, monkeypatch):
    monkeypatch.chdir(shoots / "red")
    for name in ("..", f"{shoots}{os.sep}", ".", shoots / "blue" / ".." / "green"):
        assert library.index(name).added == 0
    assert [folder.path for folder in library.folders() if folder.is_root] == [str(shoots)]


def test_a_folder_with_a_longer_name_is_not_inside(library, tmp_path):
    for name in ("2015", "2015 Mull", "2015_", "20150"):
        library.index(pictures.photo(tmp_path / name / f"{name}.jpg").parent)
    assert library.count(library.scope(tmp_path / "2015")) == 1
    assert library.count(library.scope(tmp_path)) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not allow such names")
def test_names_that_are_not_unicode(library, folder):
    odd = folder / os.fsdecode(b"f\xf6hr")
    path = pictures.photo(odd / os.fsdecode(b"\xe4.jpg"), ["loch"])
    (odd / os.fsdecode(b"\xfc.mov")).touch()
    assert library.index(odd).analysed == 1
    library.add(library.ids(library.scope(path)), ["new"])
    assert library.save().photos == 1
    assert photo_at(library, path).path == str(path)
    assert len(library.search("loch", library.scope(odd)).ids) == 1
    library.export_csv(folder / "out.csv")
    library.export_features(folder / "out.npz")
    retag(path.with_name(f"{path.name}.xmp"), ["loch"])
    assert library.index(folder).changed == 1
