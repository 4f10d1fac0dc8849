import pytest

from tagbrowser.errors import InputError
from tagbrowser.records import Keyword, Scope
from tests.toys import as_a_stranger, keywords_by_name, photo_at


def counts(library):
    return {entry.path: count for entry, count in library.keywords().items()}


START = {"sunset": 4, "Places|Mull": 4, "forest": 4, "sea": 4, "boat": 4}


@pytest.mark.parametrize(
    ("old", "new", "verb", "gone", "now"),
    [
        ("sea", "Sea", "Rename", "sea", {"Sea": 4}),
        ("sea", "Nature|sea", "Rename", "sea", {"Nature|sea": 4}),
        ("Places", "Travel|UK", "Rename", "Places|Mull", {"Travel|UK|Mull": 4}),
        ("Places", "Places|UK", "Rename", "Places|Mull", {"Places|UK|Mull": 4}),
        ("Places|Mull", "Mull", "Rename", "Places|Mull", {"Mull": 4}),
        ("forest", "sea", "Merge", "forest", {"sea": 8}),
        ("boat", "sea", "Merge", "boat", {}),
    ],
)
def test_renaming_reaches_photos_and_files_and_can_be_undone(library, shoots, old, new, verb, gone, now):
    before = keywords_by_name(library)
    assert library.rename_keyword(old, new).label.startswith(verb)
    assert counts(library) == {path: count for path, count in START.items() if path != gone} | now
    library.save()
    assert as_a_stranger(shoots) == keywords_by_name(library)
    library.undo()
    assert keywords_by_name(library) == before


def test_rejections_and_details_follow_a_rename(library, shoots):
    path = shoots / "blue" / "blue5.jpg"
    library.reject([photo_at(library, path).id], ["sea"])
    library.describe_keyword(Keyword("sea", ("ocean", " ocean "), never_suggest=True))
    assert library.rename_keyword("sea", "Water|sea").photos == 4
    assert photo_at(library, path).rejected == ("Water|sea",)
    assert library.keywords()[Keyword("Water|sea", ("ocean",), never_suggest=True)] == 4
    library.undo(), library.undo()
    assert library.keywords()[Keyword("sea")] == 4


def test_a_rename_reaches_a_photo_that_is_away_just_now(library, shoots, tmp_path):
    (shoots / "blue").rename(tmp_path / "away")
    library.scan(shoots)
    library.rename_keyword("sea", "ocean")
    (tmp_path / "away").rename(shoots / "blue")
    library.scan(shoots)
    assert keywords_by_name(library)["blue0.jpg"] == {"ocean", "boat"}


@pytest.mark.parametrize(
    ("old", "new"), [("absent", "x"), ("sea", " "), ("Places", "darktable"), ("Places", "x" * 999)]
)
def test_a_bad_rename_changes_nothing(library, shoots, old, new):
    with pytest.raises(InputError):
        library.rename_keyword(old, new)
    assert counts(library) == START


def test_deleting_takes_a_branch_and_nothing_that_only_starts_like_it(library, shoots):
    library.add(library.ids()[:1], ["Places of worship", "seal"])
    library.save()
    assert library.delete_keywords(["Places", "sea"]).photos == library.count(Scope(view="unsaved")) == 8
    assert counts(library) == {"sunset": 4, "forest": 4, "boat": 4, "Places of worship": 1, "seal": 1}
    library.undo()
    assert library.count(Scope(view="unsaved")) == 0


def test_never_suggest(library, shoots):
    library.describe_keyword(Keyword("sea", never_suggest=True))
    suggested = {each.keyword for ranked in library.suggest(library.ids()).values() for each in ranked}
    assert "boat" in suggested and "sea" not in suggested
