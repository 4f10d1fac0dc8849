"""`library.files.rename`."""

from datetime import datetime, timedelta

import pytest

from tagbrowser.core import patterns
from tagbrowser.errors import InputError
from tests import pictures, videos
from tests.saving.test_moving import OF_A, assert_in_step, ids, names, takeout  # noqa: F401
from tests.toys import as_a_stranger, contents, keywords_by_name

NOON = datetime(2024, 5, 1, 12)


def series(library, folder, *stems):
    for at, stem in enumerate(stems):
        pictures.photo(folder / f"{stem}.JPG", [f"was {stem}"], taken=NOON + timedelta(minutes=at))
        pictures.sidecar(folder / f"{stem}.xmp", [f"was {stem}"])
    library.scan(folder)
    return library.ids()


def test_every_file_follows_and_an_undo_gives_the_old_names(library, folder, ids):  # noqa: F811
    library.remove(ids, ["sea"])
    files, before = contents(folder), library.photos(ids)
    assert library.files.rename(ids[:1], "Mull {name}").label == "Rename the files as “Mull {name}”"
    assert names(folder / "old") == [*(f"Mull {name}" for name in OF_A), "b.jpg"]
    assert_in_step(library, folder)
    assert not library.photos(ids)[0].keywords
    assert library.undo() and contents(folder) == files and library.photos(ids) == before


def test_a_series_is_numbered_anew_through_its_own_names(library, folder):
    chosen = series(library, folder, "003", "001", "002")
    assert library.files.rename(chosen, "{n}").photos == 3
    expected = {"001.JPG": {"was 003"}, "002.JPG": {"was 001"}, "003.JPG": {"was 002"}}
    assert keywords_by_name(library) == as_a_stranger(folder) == expected and len(names(folder)) == 6
    assert_in_step(library, folder)
    assert library.files.rename(chosen, "{n}") is None
    assert library.undo() and as_a_stranger(folder)["001.JPG"] == {"was 001"}


def test_a_name_that_is_taken_gets_a_number(library, folder):
    chosen = series(library, folder, "a", "b")
    (folder / "2024-05-01.nef.xmp").write_text("a stranger's")
    library.files.rename(chosen, "{date}")
    assert sorted(keywords_by_name(library)) == ["2024-05-01-2.JPG", "2024-05-01-3.JPG"]
    assert library.files.rename(chosen, "{date}") is None


def test_only_the_case_changes(library, folder):
    library.files.rename(series(library, folder, "img"), "IMG")
    assert names(folder) == ["IMG.JPG", "IMG.xmp"]


@pytest.mark.parametrize("title", ["../../up", "/etc/passwd", "C:\\x", "CON", ".hidden", "a?b*c. ", "é" * 300, "..."])
def test_a_title_gives_a_valid_name_in_the_same_folder(library, folder, title):
    library.set_fields(chosen := series(library, folder, "a"), {"title": title})
    library.files.rename(chosen, "{title}")
    assert len(names(folder)) == 2 and all(patterns.is_valid_name(name) and name[0] != "." for name in names(folder))
    assert_in_step(library, folder)


def test_pairs_whose_names_differ_stay_pairs(library, folder):
    pictures.photo(folder / "PXL_20240501_120000123.RAW-01.COVER.jpg", ["old"], taken=NOON)
    pictures.raw(folder / "PXL_20240501_120000123.RAW-02.ORIGINAL.dng", taken=NOON)
    (
        videos.live_still(folder / "IMG_1.jpg", "ONE-1234", taken=NOON + timedelta(1)),
        videos.live_movie(folder / "x.mov", "ONE-1234"),
    )
    takeout(folder / "IMG_1.jpg.supplemental-metadata.json"), library.scan(folder)
    library.remove(chosen := library.ids(), ["old"])
    before = names(folder)
    library.files.rename(chosen, "{n}")
    assert names(folder) == ["001.dng", "001.jpg", "002.jpg", "002.jpg.supplemental-metadata.json", "002.mov"]
    assert_in_step(library, folder)
    assert keywords_by_name(library)["001.jpg"] == set()
    library.save(), library.undo()
    assert [name for name in names(folder) if not name.endswith(".xmp")] == before
    assert_in_step(library, folder)
    assert set().union(*as_a_stranger(folder).values()) == set()


def test_refusals(library, folder, ids):  # noqa: F811
    pictures.photo(folder / "old" / "a-edited.jpg"), library.scan(folder)
    before = contents(folder)
    for pattern, reason in (("{nme}", "no {nme}"), (" ", "Give a pattern"), ("{n}", "shares a JSON")):
        with pytest.raises(InputError, match=reason):
            library.files.rename(set(library.ids()) - {ids[1]}, pattern)
    assert contents(folder) == before
