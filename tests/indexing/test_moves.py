import shutil
from datetime import datetime, timedelta

import pytest

from tagbrowser.records import IndexReport, Scope
from tests import pictures
from tests.toys import as_a_stranger, keywords_by_name, photo_at, retag

NOON = datetime(2020, 5, 1, 12)


@pytest.fixture
def burst(library, folder):
    """1.jpg to 3.jpg, of one second, each with an unsaved keyword and a rejection of its own."""
    for number in (1, 2, 3):
        pictures.photo(folder / f"{number}.jpg", seed=number, taken=NOON)
    library.index(folder)
    for number in (1, 2, 3):
        ids = [photo_at(library, folder / f"{number}.jpg").id]
        library.add(ids, [f"was {number}"])
        library.reject(ids, [f"not {number}"])
    return folder


def decided(library, path):
    photo = photo_at(library, path)
    return [*photo.keywords, *photo.rejected]


@pytest.mark.parametrize("target", ["renamed.jpg", "1.JPEG", "a/1.jpg", "z/deep/other.jpg"])
def test_decisions_and_features_follow_a_move(library, burst, target):
    (burst / target).parent.mkdir(parents=True, exist_ok=True)
    (burst / "1.jpg").rename(burst / target)
    assert library.index(burst) == IndexReport(photos=3, moved=1)
    assert decided(library, burst / target) == ["was 1", "not 1"]


def test_a_move_into_another_opened_folder_is_seen_from_either_side(library, burst, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (burst / "1.jpg").rename(other / "1.jpg")
    assert library.index(other) == IndexReport(photos=1, moved=1)
    (burst / "2.jpg").rename(other / "2.jpg")
    report = library.index(burst)
    assert report.gone == 1
    assert "unsaved keywords are kept" in report.problems[0].reason
    assert library.index(other) == IndexReport(photos=2, moved=1)
    assert decided(library, other / "2.jpg") == ["was 2", "not 2"]
    assert library.problems() == []


def test_a_file_that_is_moved_and_retagged_at_once(library, burst):
    (burst / "1.jpg").unlink()
    pictures.photo(burst / "moved.jpg", ["theirs"], seed=1, taken=NOON)
    assert library.index(burst) == IndexReport(photos=3, moved=1)
    assert decided(library, burst / "moved.jpg") == ["theirs", "was 1", "not 1"]


@pytest.mark.parametrize(
    "renames",
    [[(1, 9), (2, 1), (9, 2)], [(3, 4), (2, 3), (1, 2)], [(1, 0), (2, 1), (3, 2)], [(1, 9), (2, 1), (3, 2), (9, 3)]],
    ids=["swap", "up", "down", "rotate"],
)
def test_renumbering(library, burst, renames):
    origin = {number: number for number in (1, 2, 3)}
    for old, new in renames:
        (burst / f"{old}.jpg").rename(burst / f"{new}.jpg")
        origin[new] = origin.pop(old)
    report = library.index(burst)
    assert (report.added, report.gone, report.analysed) == (0, 0, 0)
    assert keywords_by_name(library) == {f"{now}.jpg": {f"was {was}"} for now, was in origin.items()}


def test_a_photo_renamed_over_another_does_not_take_its_keywords(library, burst):
    (burst / "2.jpg").replace(burst / "1.jpg")
    library.index(burst)
    assert keywords_by_name(library) == {"1.jpg": {"was 2"}, "3.jpg": {"was 3"}}


def test_a_copy_is_a_photo_of_its_own_that_needs_no_analysis(library, burst):
    shutil.copy2(burst / "1.jpg", burst / "0 copy.jpg")
    assert library.index(burst) == IndexReport(photos=4, added=1)
    assert decided(library, burst / "0 copy.jpg") == []
    assert decided(library, burst / "1.jpg") == ["was 1", "not 1"]
    assert library.snapshot().features.present.all()


def test_identical_copies_that_both_move_keep_their_own_keywords(library, burst):
    shutil.copy2(burst / "1.jpg", burst / "twin.jpg")
    library.index(burst)
    library.add([photo_at(library, burst / "twin.jpg").id], ["twin"])
    (burst / "1.jpg").rename(burst / "z.jpg")
    (burst / "twin.jpg").rename(burst / "a.jpg")
    assert library.index(burst) == IndexReport(photos=4, moved=2)
    assert (decided(library, burst / "a.jpg"), decided(library, burst / "z.jpg")) == (["twin"], ["was 1", "not 1"])


def test_a_photo_back_from_the_bin_has_its_decisions(library, burst, tmp_path):
    (burst / "1.jpg").rename(tmp_path / "bin")
    assert library.index(burst).photos == 2
    (tmp_path / "bin").rename(burst / "1.jpg")
    assert library.index(burst) == IndexReport(photos=3, added=1)
    assert decided(library, burst / "1.jpg") == ["was 1", "not 1"]


def test_an_edited_picture_keeps_its_decisions_and_is_analysed_again(library, burst):
    retag(burst / "1.jpg", None, seed=77, taken=NOON)
    assert library.index(burst) == IndexReport(photos=3, changed=1, analysed=1)
    assert decided(library, burst / "1.jpg") == ["was 1", "not 1"]


def test_an_edit_beside_a_copy_of_the_original(library, burst):
    shutil.copy2(burst / "1.jpg", burst / "0 original.jpg")
    retag(burst / "1.jpg", None, seed=77, taken=NOON)
    library.index(burst)
    assert decided(library, burst / "1.jpg") == ["was 1", "not 1"]


def test_another_photo_under_a_reused_name_starts_clean(library, burst):
    retag(burst / "1.jpg", None, seed=77, taken=NOON + timedelta(days=400))
    (burst / "2.jpg").unlink()
    library.index(burst)
    pictures.photo(burst / "2.jpg", seed=78)
    library.index(burst)
    assert decided(library, burst / "1.jpg") == decided(library, burst / "2.jpg") == []


def test_a_photo_that_moves_without_its_sidecar_becomes_unsaved(library, burst):
    library.save()
    (burst / "1.jpg").rename(burst / "alone.jpg")
    library.index(burst)
    assert library.ids(Scope(view="unsaved")) == [photo_at(library, burst / "alone.jpg").id]
    library.save()
    assert as_a_stranger(burst)["alone.jpg"] == {"was 1"}


def test_a_renamed_root_leaves_no_offline_ghost(library, burst):
    renamed = burst.rename(burst.with_name("renamed"))
    assert library.index(renamed) == IndexReport(photos=3, moved=3)
    assert [folder.path for folder in library.folders()] == [str(renamed)]


def test_a_root_that_was_copied_away_and_deleted_has_moved(library, burst):
    copy = shutil.copytree(burst, burst.with_name("new disk"))
    shutil.rmtree(burst)
    assert library.index(copy) == IndexReport(photos=3, moved=3)
    assert decided(library, copy / "1.jpg") == ["was 1", "not 1"]


@pytest.mark.parametrize("steps", [["1t 21 t2"], ["23 12"], ["23", "12"]])
def test_a_sidecar_that_stayed_behind_says_nothing_of_the_photo_that_takes_its_name(library, folder, steps):
    for name in "12":
        pictures.photo(folder / f"{name}.jpg")
    library.index(folder)
    ids = {name: photo_at(library, folder / f"{name}.jpg").id for name in "12"}
    for name, id_ in ids.items():
        library.add([id_], [f"picture {name}"])
    library.save()
    for step in steps:
        for old, new in step.split():
            (folder / f"{old}.jpg").rename(folder / f"{new}.jpg")
        library.index(folder)
    assert [(list(p.keywords), p.unsaved) for p in library.photos(ids.values())] == [
        ([f"picture {n}"], True) for n in ids
    ]
    library.save()
    assert [list(photo.keywords) for photo in library.photos(ids.values())] == [["picture 1"], ["picture 2"]]
