"""Importing from Lightroom: made-up catalogues, and real ones with rows added."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.records import Difference, Omission
from tests import catalogues, pictures, toy_faces, toys, videos
from tests.catalogues import take_over
from tests.life import world

TIME = datetime(2019, 7, 14, 20, 50)


@pytest.fixture
def there(tmp_path, folder):
    for name in "abc":
        pictures.photo(folder / f"{name}.jpg")
    with catalogues.lightroom(tmp_path / "Lightroom" / "My.lrcat", folder) as catalogue:
        yield catalogue


def fields(library, path):
    return toys.photo_at(library, path).facts.fields


def members(library):
    return {each.name: each.photos for each in library.collections()}


def test_the_work_arrives_in_one_step_and_no_file_changes(library, folder, there):
    pictures.photo(folder / "d.jpg", taken=TIME)
    a = there.photo("a.jpg", ["Places|Mull"], "Tobermory", "A <b>harbour</b>", (56.6, -6.1), rating=4, pick=1)
    b = there.photo("b.jpg", rating=2, pick=-1, colorLabels="Red")
    there.photo("d.jpg", captureTime="2019-07-14T22:50:00", originalCaptureTime="2019-07-14T20:50:00")
    there.keyword("Places|Mull", "Muile")
    there.collection("Trips|2019", a, b)
    before = toys.contents(folder.parent)
    report = take_over(library, there.path)
    assert toys.contents(folder.parent) == before
    assert (report.matched, report.changed, report.omissions) == (3, 3, [])
    assert [each.what for each in report.differences] == ["taken"]
    assert toys.photo_at(library, folder / "a.jpg").keywords == {"Places|Mull": "imported"}
    said = {"title": "Tobermory", "caption": "A <b>harbour</b>", "rating": "4", "flag": "pick"}
    assert fields(library, folder / "a.jpg").items() >= said.items()
    assert fields(library, folder / "b.jpg").items() >= {"rating": "-1", "stars_before": "2", "label": "Red"}.items()
    assert fields(library, folder / "d.jpg")["taken"] == "2019-07-14T22:50:00"
    assert members(library) == {"Trips / 2019": 2} and len(library.search("collection:Trips").ids) == 2
    assert len(library.search("keyword:Muile").ids) == 1
    assert library.undo() and not library.undo()
    assert not library.keywords() and not library.collections()
    assert not any(photo.unsaved for photo in library.photos(library.ids()))
    assert take_over(library, there.path).changed == 3


def test_a_save_then_gives_other_programs_the_same(library, folder, there):
    there.photo("a.jpg", ["Places|Mull", "boat"], rating=3)
    take_over(library, there.path)
    library.save()
    assert toys.as_a_stranger(folder)["a.jpg"] == {"Places|Mull", "boat"}
    assert take_over(library, there.path).step is None


def test_importing_again_takes_what_changed_there_and_keeps_the_work_here(library, folder, there):
    a = there.photo("a.jpg", ["boat", "sea", "gul"], caption="Old", rating=1)
    b = there.photo("b.jpg", ["gul"], caption="Old")
    there.collection("Best", a, b)
    take_over(library, there.path)
    ids = [toys.photo_at(library, folder / name).id for name in ("a.jpg", "b.jpg")]
    library.remove(ids[:1], ["sea"]), library.add(ids[:1], ["mine"]), library.rename_keyword("gul", "gull")
    library.set_fields(ids[:1], {"caption": "Mine"}), library.remove_from_collection("Best", ids[:1])
    library.save()
    there.untag(a, "boat"), there.tag(a, "new"), there.set(a, "Theirs", rating=5), there.set(b, "Theirs")
    there.photo("c.jpg", ["gul"])
    report = take_over(library, there.path)
    assert toys.keywords_by_name(library) == {"a.jpg": {"gull", "mine", "new"}, "b.jpg": {"gull"}, "c.jpg": {"gull"}}
    assert [fields(library, folder / name)["caption"] for name in ("a.jpg", "b.jpg")] == ["Mine", "Theirs"]
    assert fields(library, folder / "a.jpg")["rating"] == "5" and members(library) == {"Best": 1}
    assert Difference(str(folder / "a.jpg"), "caption", "Mine", "Theirs", "kept") in report.differences
    assert take_over(library, there.path).step is None


@pytest.mark.parametrize("keep_files", [False, True])
def test_what_differs_from_the_files_is_named(library, folder, there, keep_files):
    path = pictures.photo(folder / "a.jpg", ["only here", "Anna"], caption="In the file")
    there.photo("a.jpg", ["People|Anna"], caption="There")
    report = take_over(library, there.path, keep_files=keep_files)
    assert set(report.differences) == {
        Difference(str(path), "caption", "In the file", "There", "kept" if keep_files else "replaced"),
        Difference(str(path), "keyword", "only here", "", "kept"),
    }
    assert fields(library, path)["caption"] == ("In the file" if keep_files else "There")
    assert toys.keywords_by_name(library)["a.jpg"] == {"only here", "People|Anna"}


def test_a_preview_changes_nothing(library, there):
    there.photo("a.jpg", ["boat"])
    assert library.imports.preview(library.imports.read(there.path)).changed == 1
    assert not library.ids() and not library.folders() and not library.history()


def test_a_keyword_that_is_not_exported_stays_out_of_copies(library, folder, there, tmp_path):
    there.photo("a.jpg", ["WHO|Anna", "unpaid"])
    there.keyword("WHO", includeOnExport=0), there.keyword("unpaid", includeOnExport=0)
    take_over(library, there.path)
    library.deliver([toys.photo_at(library, folder / "a.jpg").id], tmp_path / "client")
    data = (tmp_path / "client" / "a.jpg").read_bytes()
    assert b"Anna" in data and b"unpaid" not in data and b">WHO<" not in data


@pytest.mark.parametrize(
    ("turn", "code", "corners"), [(1, "AB", (0.05, 0.1, 0.25, 0.5)), (3, "CD", (0.05, 0.1, 0.25, 0.5))]
)
def test_only_confirmed_faces_arrive(people, folder, there, turn, code, corners):
    path = toy_faces.photo(folder / "a.jpg", "red blue", orientation=turn)
    image = there.photo("a.jpg", orientation=code)
    there.face(image, "Anna", corners, orientation=code)
    there.face(image, "Bert", (0.35, 0.1, 0.55, 0.5), is_confirmed=False, orientation=code)
    take_over(people, there.path), people.index(folder)
    faces = people.faces([toys.photo_at(people, path).id])
    assert [(round(face.box[0], 2), face.name) for face in faces] == [(0.05, "Anna"), (0.35, None)]
    assert [each.path for each in people.keywords() if each.is_person] == ["Anna", "Bert"]


def test_what_cannot_be_taken_over_is_named(library, folder, there):
    master, other = there.photo("a.jpg", rating=3), there.photo("b.jpg")
    copy = there.photo("a.jpg", ["mono"], masterImage=master, copyName="Copy 1", pick=-1)
    there.photo("gone.jpg"), there.collection("Prints", copy)
    there.collection("Edited", rules='{{criteria = "hasAdjustments", operation = "isTrue"}}')
    for position, image in enumerate((other, master), 1):
        there.insert("AgLibraryFolderStackImage", stack=1, image=image, position=position)
    assert set(take_over(library, there.path).omissions) == {
        Omission("virtual_copy", f"{folder.as_posix()}/a.jpg (Copy 1)"),
        Omission("file", f"{folder.as_posix()}/gone.jpg"),
        Omission("stack", f"{folder.as_posix()}/b.jpg"),
        Omission("search", "Edited"),
    }
    photo = toys.photo_at(library, folder / "a.jpg")
    assert (photo.facts.fields["rating"], photo.keywords, photo.collections) == ("3", {}, ("Prints",))


def test_a_video_gets_its_work_and_keeps_its_own_time(library, folder, there):
    videos.clip(folder / "clip.mov", tags={"com.apple.quicktime.creationdate": "2019-02-12T15:27:12+0800"})
    there.photo("clip.mov", ["cake"], fileFormat="VIDEO", captureTime="2024-02-02T08:09:57")
    take_over(library, there.path)
    photo = toys.photo_at(library, folder / "clip.mov")
    assert (set(photo.keywords), photo.facts.taken.year) == ({"cake"}, 2019)


def test_a_rejected_jpeg_does_not_reject_its_raw(library, folder, there):
    pictures.photo(folder / "pair.jpg", taken=TIME, camera="Test camera"), pictures.raw(folder / "pair.dng", taken=TIME)
    there.photo("pair.dng", ["boat"], rating=4), there.photo("pair.jpg", ["sea"], pick=-1)
    take_over(library, there.path)
    photo = toys.photo_at(library, folder / "pair.dng")
    assert (photo.facts.fields["rating"], set(photo.keywords)) == ("4", {"boat", "sea"})


def test_another_photo_under_the_same_name_gets_nothing(library, folder, there):
    for name, year in (("a.jpg", 2019), ("b.jpg", 2023)):
        pictures.photo(folder / name, taken=TIME.replace(year=year))
        there.photo(name, ["boat"], captureTime=TIME.isoformat())
    assert take_over(library, there.path).omissions == [Omission("other_photo", f"{folder.as_posix()}/b.jpg")]
    assert toys.keywords_by_name(library)["b.jpg"] == set()


def rule(criteria, operation, value, more=""):
    return f'{{criteria = "{criteria}", operation = "{operation}", value = {value}, {more}}}'


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (rule("rating", ">=", 4), "a"),
        (rule("rating", "in", 1, "value2 = 3"), "b"),
        (rule("rating", "==", 0), "c"),
        (rule("pick", "==", 1) + "," + rule("labelColor", "==", 1) + ', combine = "union"', "ab"),
        (rule("pick", "==", 1) + "," + rule("labelColor", "==", 1) + ', combine = "exclude"', "c"),
        (rule("pick", "!=", 1) + "," + rule("keywords", "notEmpty", '""'), "b"),
        (rule("keywords", "empty", '""'), "c"),
        (rule("keywords", "any", '"mul, sea"'), "ab"),
        (rule("keywords", "noneOf", '"places"'), "bc"),
        (rule("collection", "any", '"best"'), "a"),
        (rule("filename", "any", '"b.j"'), "b"),
        (rule("captureTime", "inLast", 1, 'value_units = "months"'), "a"),
        (rule("captureTime", "notInLast", 2, 'value_units = "weeks"'), "bc"),
        (rule("captureTime", "thisYear", '""'), "a"),
        (rule("captureTime", "in", '"2019-07-01"', 'value2 = "2019-07-14"'), "b"),
    ],
)
def test_a_smart_collection_finds_the_same_photos(library, folder, there, rules, expected):
    for name, taken in zip("abc", (datetime.now(), TIME, TIME.replace(year=2001)), strict=True):
        pictures.photo(folder / f"{name}.jpg", taken=taken)
    there.collection("Best", there.photo("a.jpg", ["Places|Mull"], rating=5, pick=1))
    there.photo("b.jpg", ["sea"], rating=2, colorLabels="Red"), there.photo("c.jpg")
    there.collection("Smart", rules=f"{{{rules}}}")
    assert take_over(library, there.path).omissions == []
    found = library.photos(library.search("collection:Smart").ids)
    assert "".join(sorted(os.path.basename(photo.path)[0] for photo in found)) == expected


@pytest.mark.parametrize("root", ["D:/Fotos/Archiv", "/Volumes/Extern/Archiv"])
def test_a_folder_from_another_system_is_asked_for_once(library, folder, tmp_path, root):
    pictures.photo(folder / "Caf\u00e9" / "A.JPG")
    with catalogues.lightroom(tmp_path / "My.lrcat", root) as there:
        image = there.photo("Cafe\u0301/a.jpg", ["boat"])
        assert take_over(library, there.path).omissions == [Omission("folder", root)]
        with pytest.raises(InputError, match="has no folder E:/Else"):
            take_over(library, there.path, {"E:\\Else": folder})
        assert take_over(library, there.path, {root.replace("/", "\\") if ":" in root else root: folder}).changed == 1
        there.tag(image, "sea")
        take_over(library, there.path)
    assert toys.keywords_by_name(library) == {"A.JPG": {"boat", "sea"}}


def test_a_folder_is_found_by_its_path_from_the_catalogue(library, folder, tmp_path):
    pictures.photo(folder / "a.jpg")
    with catalogues.lightroom(tmp_path / "cat" / "My.lrcat", "D:/Else", relative="../photos/") as there:
        there.photo("a.jpg", ["boat"])
    assert take_over(library, there.path).changed == 1


def test_a_catalogue_that_is_open_and_locked_is_read_with_its_log(library, there):
    there.run("PRAGMA locking_mode = EXCLUSIVE"), there.run("PRAGMA journal_mode = WAL")
    there.photo("a.jpg", ["boat"])
    there.run("BEGIN"), there.photo("b.jpg", ["half done"])
    before = toys.contents(there.path.parent)
    take_over(library, there.path)
    assert toys.keywords_by_name(library) == {"a.jpg": {"boat"}, "b.jpg": set(), "c.jpg": set()}
    assert toys.contents(there.path.parent) == before
    there.run("COMMIT")


def test_what_is_no_known_catalogue_is_refused_by_name(library, folder, tmp_path, there):
    with catalogues.lightroom(tmp_path / "new.lrcat", folder, version="1600000"):
        pass
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE things (a)")
    (tmp_path / "cut.lrcat").write_bytes(there.path.read_bytes()[:9000])
    (tmp_path / "empty.lrcat").touch(), (tmp_path / "backup.zip").write_bytes(b"PK\3\4")
    reasons = {
        "new.lrcat": "unknown version .1600000", "other.db": "not a catalogue", "cut.lrcat": "damaged",
        "empty.lrcat": "not a catalogue", "backup.zip": "unpack", "photos": "not a catalogue", "none": "No such file",
    }  # fmt: skip
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=f"{name}.*{reason}"):
            library.imports.read(tmp_path / name)


@pytest.fixture
def real(shared_data, tmp_path):
    top = shutil.copytree(shared_data / "catalogues" / "lightroom-9", tmp_path / "real", copy_function=shutil.copyfile)
    return [next(top.glob(f"*/test_catalog_{stage}/*.lrcat")) for stage in ("01", "03")]


def test_two_states_of_a_real_catalogue_end_as_the_later_alone(people, library, real, tmp_path):
    assert take_over(library, real[0]).matched == 5 and take_over(library, real[1]).changed > 0
    with Library(tmp_path / "other" / "catalog.sqlite") as other:
        take_over(other, real[1])
        assert world.everything(library) == world.everything(other)
    assert sum(face.is_confirmed for face in library.faces(library.ids())) == 6


def test_a_real_catalogue_with_a_synonym_a_pick_and_a_stack(library, real):
    with closing(sqlite3.connect(real[1])) as there, there:
        tag, image = there.execute("SELECT tag, image FROM AgLibraryKeywordImage").fetchone()
        there.execute("INSERT INTO AgLibraryKeywordSynonym VALUES (90001, ?, 'zzz', 'Zzz')", (tag,))
        there.execute("UPDATE Adobe_images SET pick = (id_local = ?)", (image,))
        there.execute("INSERT INTO AgLibraryFolderStackImage VALUES (90002, 0, ?, 1, 90003)", (image,))
    assert "stack" in {each.kind for each in take_over(library, real[1]).omissions}
    assert len(library.search("keyword:Zzz flag:pick").ids) == 1


def test_lightroom_5_is_read(library, shared_data):
    report = library.imports.summary(library.imports.read(shared_data / "catalogues/lightroom-5/test_catalog_1.lrcat"))
    assert report.program == "Lightroom" and report.found["photos"] == sum(each.photos for each in report.folders) > 0
