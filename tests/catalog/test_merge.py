"""Other programs' edits, merged three ways against what was last read."""

import pytest

from tagbrowser.records import Scope
from tests import pictures
from tests.toys import as_a_stranger, photo_at, retag


class Case:
    """One JPEG that starts with the keywords a and b."""

    def __init__(self, library, folder):
        self.library, self.folder = library, folder
        self.jpeg, self.sidecar = pictures.photo(folder / "x.jpg", ["a", "b"]), folder / "x.jpg.xmp"
        library.index(folder)
        self.ids = library.ids()

    def refreshed(self):
        """Its keywords as one string, and whether it is unsaved."""
        self.library.index(self.folder)
        photo = photo_at(self.library, self.jpeg)
        return "".join(photo.keywords), photo.unsaved

    def saved(self):
        """What a fresh catalogue reads after a save."""
        assert self.library.save().problems == ()
        assert self.library.count(Scope(view="unsaved")) == 0
        return "".join(sorted(as_a_stranger(self.folder)["x.jpg"]))


@pytest.fixture
def case(library, folder):
    return Case(library, folder)


def test_retagging_needs_no_new_analysis(case, encoder):
    retag(case.jpeg, ["b", "c"])
    assert case.refreshed() == ("bc", False)
    assert len(encoder.pictures) == 1


@pytest.mark.parametrize("refresh_first", [True, False])
def test_edits_on_both_sides_are_both_kept(case, library, refresh_first):
    library.add(case.ids, ["m"])
    library.remove(case.ids, ["a"])
    retag(case.jpeg, ["a", "t"])
    if refresh_first:
        assert case.refreshed() == ("mt", True)
    assert case.saved() == "mt"


def test_the_same_edit_on_both_sides_leaves_nothing_to_save(case, library):
    library.add(case.ids, ["c"])
    retag(case.jpeg, ["a", "b", "c"])
    assert case.refreshed() == ("abc", False)


@pytest.mark.parametrize(("left", "expected"), [(["a", "b"], "ab"), ([], "")])
def test_a_keyword_removed_by_another_program_stays_removed(case, library, left, expected):
    library.add(case.ids, ["c"])
    library.save()
    retag(case.sidecar, left)
    assert case.refreshed() == (expected, False)
    library.add(case.ids, ["d"])
    assert case.saved() == expected + "d"


def test_a_field_that_vanished_is_an_accident_and_one_that_was_emptied_an_edit(case):
    retag(case.jpeg, None, rating=3)
    assert case.refreshed() == ("ab", True)
    assert case.saved() == "ab"
    retag(case.sidecar, [], rating=3)
    assert case.refreshed() == ("", False)


@pytest.mark.parametrize(("removed", "expected"), [(["a"], "b"), (["a", "b"], "")])
def test_a_keyword_removed_here_stays_removed_while_the_jpeg_embeds_it(case, library, removed, expected):
    library.remove(case.ids, removed)
    assert case.saved() == expected
    retag(case.jpeg, ["a", "b"], iso=100)
    assert case.refreshed() == (expected, False)


def test_an_old_sidecar_does_not_hide_a_newer_edit_in_the_jpeg(case, library):
    library.add(case.ids, ["c"])
    library.save()
    retag(case.jpeg, ["b", "t"])
    assert case.refreshed() == ("bct", True)
    assert case.saved() == "bct"


def test_another_programs_first_sidecar_decides(case, library):
    library.add(case.ids, ["m"])
    retag(case.sidecar, ["b", "t"])
    assert case.refreshed() == ("bmt", True)


def test_a_sidecar_without_a_keyword_field_decides_nothing(case):
    retag(case.sidecar, None, rating=4)
    assert case.refreshed() == ("ab", False)


@pytest.mark.parametrize(
    "mishap", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")], ids=["lost", "empty"]
)
def test_a_lost_sidecar_takes_no_keyword_with_it(case, library, mishap):
    library.add(case.ids, ["c"])
    library.save()
    mishap(case.sidecar)
    assert case.refreshed() == ("abc", True)
    assert case.saved() == "abc"


def test_an_editor_that_strips_metadata_takes_no_keyword_with_it(case):
    retag(case.jpeg, None, seed="retouched")
    assert case.refreshed() == ("ab", True)
    assert case.saved() == "ab"


def test_a_broken_sidecar_is_reported_and_never_overwritten(case, library):
    library.add(case.ids, ["c"])
    library.save()
    sound = case.sidecar.read_bytes()
    case.sidecar.write_bytes(sound[:200])
    assert case.refreshed() == ("abc", False)
    assert [problem.path for problem in library.problems()] == [str(case.sidecar)]
    library.add(case.ids, ["d"])
    assert "cannot be read" in library.save().problems[0].reason
    assert case.sidecar.read_bytes() == sound[:200]
    case.sidecar.write_bytes(sound)
    assert case.saved() == "abcd"


def test_a_keyword_nested_by_another_program_replaces_the_flat_one(case):
    retag(case.jpeg, ["p|a", "b"])
    assert case.refreshed() == ("bp|a", False)


def test_another_programs_edit_is_a_step_that_can_be_undone(case, library):
    retag(case.jpeg, ["b", "t"], caption="Theirs")
    assert case.refreshed() == ("bt", False)
    assert library.undo().label == "Another program changed caption, “a”, “t” in x.jpg"
    assert case.refreshed() == ("ab", True) and photo_at(library, case.jpeg).facts.caption is None
    library.redo()
    assert case.refreshed() == ("bt", False) and len(library.history()) == 1


def test_undo_cannot_leave_a_photo_that_no_save_would_settle(case, library):
    library.remove(case.ids, ["a"])
    retag(case.jpeg, ["p|a", "b"])
    case.refreshed()
    library.undo(), library.undo()
    assert case.saved() == "ab"


def test_iptc_keywords_beside_broken_xmp_are_read_and_saved(library, folder):
    path = pictures.photo(folder / "x.jpg", packet=pictures.xmp(["lost"])[:200])
    path.write_bytes(pictures.with_segments(path.read_bytes(), pictures.iptc(["sea", "boat"])))
    library.index(folder)
    assert not photo_at(library, path).unsaved
    library.remove(library.ids(), ["sea"])
    library.index(folder)
    library.add(library.ids(), ["new"])
    library.save()
    library.index(folder)
    assert library.count(Scope(view="unsaved")) == 0
    assert set(photo_at(library, path).keywords) == as_a_stranger(folder)["x.jpg"] == {"boat", "new"}
