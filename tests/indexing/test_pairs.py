from datetime import datetime, timedelta

import pytest

from tagbrowser.records import Scope
from tests import pictures
from tests.toys import as_a_stranger, keywords_by_name, photo_at

NOON = datetime(2020, 5, 1, 12)
MINE = ["mine", "not this"]


def jpeg(folder, keywords=None):
    return pictures.photo(folder / "a.jpg", keywords, taken=NOON + timedelta(seconds=1), camera="Test camera")


def raw(folder):
    return pictures.raw(folder / "a.dng", taken=NOON, preview=pictures.picture(size=(640, 480)))


def decide(library, path):
    ids = [photo_at(library, path).id]
    library.add(ids, MINE[:1])
    library.reject(ids, MINE[1:])


def decided(library, path):
    photo = photo_at(library, path)
    return [*photo.keywords, *photo.rejected]


def test_a_pair_is_one_photo_by_either_name(library, folder):
    files = jpeg(folder), raw(folder)
    assert library.index(folder).photos == 1
    assert photo_at(library, files[1]).files == tuple(map(str, files))


@pytest.mark.parametrize(("first", "second"), [(raw, jpeg), (jpeg, raw)])
def test_a_file_that_is_joined_by_its_partner_keeps_its_decisions(library, folder, first, second):
    path = first(folder)
    library.index(folder)
    decide(library, path)
    second(folder)
    report = library.index(folder)
    assert (report.photos, report.problems) == (1, ())
    assert decided(library, path) == MINE


@pytest.mark.parametrize("mover", ["a.jpg", "a.dng"])
@pytest.mark.parametrize(("source", "target"), [("one", "two"), ("two", "one")])
def test_files_from_two_folders_join(library, folder, mover, source, target):
    homes = {name: folder / (source if name == mover else target) for name in ("a.jpg", "a.dng")}
    files = jpeg(homes["a.jpg"]), raw(homes["a.dng"])
    library.index(folder)
    for path in files:
        library.add([photo_at(library, path).id], [path.suffix])
    (folder / source / mover).rename(folder / target / mover)
    report = library.index(folder)
    assert (report.problems, keywords_by_name(library)) == ((), {"a.jpg": {".jpg", ".dng"}})
    library.undo()
    assert keywords_by_name(library) == {"a.jpg": {".jpg"}}


def test_joining_loses_neither_files_keywords(library, folder):
    jpeg(folder, ["in the JPEG"])
    library.index(folder)
    raw(folder)
    pictures.sidecar(folder / "a.xmp", ["beside the RAW"])
    library.index(folder)
    library.save()
    assert keywords_by_name(library) == as_a_stranger(folder) == {"a.jpg": {"in the JPEG", "beside the RAW"}}


@pytest.mark.parametrize(("deleted", "kept"), [("a.jpg", "a.dng"), ("a.dng", "a.jpg")])
def test_the_file_that_stays_keeps_the_decisions(library, folder, deleted, kept):
    jpeg(folder, ["embedded"]), raw(folder)
    library.index(folder)
    decide(library, folder / "a.jpg")
    (folder / deleted).unlink()
    assert library.index(folder).problems == ()
    assert decided(library, folder / kept) == ["embedded", *MINE]


@pytest.mark.parametrize("mover", ["a.jpg", "a.dng"])
@pytest.mark.parametrize(("source", "target"), [("one", "two"), ("two", "one")])
def test_both_files_of_a_parted_pair_keep_the_decisions(library, folder, mover, source, target):
    jpeg(folder / source), raw(folder / source)
    library.index(folder)
    decide(library, folder / source / "a.jpg")
    (folder / target).mkdir()
    (folder / source / mover).rename(folder / target / mover)
    library.index(folder)
    assert [decided(library, path) for path in folder.rglob("a.*")] == [MINE, MINE]
    assert library.count(Scope(view="unsaved")) == 2
