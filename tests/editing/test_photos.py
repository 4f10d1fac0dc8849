from concurrent.futures import ThreadPoolExecutor

import pytest

from tagbrowser.catalog import journal
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.records import Finding, Scope
from tests.toys import keywords_by_name, photo_at


@pytest.fixture
def bare(library, shoots):
    """The id of a red photo with no keywords, in a list."""
    return [photo_at(library, shoots / "red" / "red5.jpg").id]


def state(library, ids):
    (photo,) = library.photos(ids)
    return dict(photo.keywords), photo.rejected, photo.unsaved


def test_each_keyword_remembers_where_it_came_from(library, bare):
    library.add(bare, ["  Fo\u0308hr  "])
    library.decide({"sunset": bare}, {"boat": bare})
    assert state(library, bare) == ({"Föhr": "typed", "sunset": "accepted"}, ("boat",), True)


def test_an_edit_that_changes_nothing_is_no_step(library, shoots):
    tagged = [photo_at(library, shoots / "red" / "red0.jpg").id]
    assert library.add(tagged, ["sunset", "Places", "Mull"]) is None
    assert library.reject(tagged, ["sunset"]) is None
    assert library.remove(tagged, ["absent"]) is None
    assert library.add([9999], ["nobody"]) is None
    assert (library.history(), library.undo(), library.redo()) == ([], None, None)


def test_a_last_level_means_the_owners_path_if_there_is_only_one(library, bare):
    library.add(bare, ["Mull"])
    assert list(state(library, bare)[0]) == ["Places|Mull"]
    library.add(bare, ["Whisky|Mull"])
    with pytest.raises(InputError, match="could mean"):
        library.remove(bare, ["mull"])
    library.remove(bare, ["Whisky|Mull"])
    library.remove(bare, ["mull"])
    assert state(library, bare)[0] == {}


def test_a_parent_and_a_flat_word_outlast_a_path_that_holds_them(library, bare):
    library.add(bare, ["bird", "Animals"])
    library.add(bare, ["Animals|bird"])
    library.save()
    library.remove(bare, ["Animals|bird"])
    assert list(state(library, bare)[0]) == ["Animals", "bird"]


@pytest.mark.parametrize("keyword", ["", " | ", "x" * 1001, "darktable|format", "a|" * 40])
def test_one_bad_keyword_refuses_the_whole_edit(library, bare, keyword):
    with pytest.raises(InputError):
        library.add(bare, ["fine", keyword])
    assert state(library, bare) == ({}, (), False)


def test_a_rejected_or_removed_keyword_is_not_suggested_again(library, bare):
    def suggested():
        return {suggestion.keyword for suggestion in library.suggest(bare)[bare[0]]}

    assert {"sunset", "Places|Mull"} <= suggested()
    library.reject(bare, ["sunset"])
    library.add(bare, ["Places|Mull"])
    library.remove(bare, ["Places|Mull"])
    assert not {"sunset", "Places|Mull"} & suggested()
    assert not state(library, bare)[2]
    library.add(bare, ["sunset"])
    assert state(library, bare) == ({"sunset": "typed"}, ("Places|Mull",), True)


def test_undo_and_redo_survive_a_restart(library, shoots):
    states = [keywords_by_name(library)]
    for edit, keyword in [(library.add, "sea"), (library.remove, "boat"), (library.remove, "sea")]:
        edit(library.ids(), [keyword])
        states.append(keywords_by_name(library))
    library.close()
    for expected in reversed(states[:-1]):
        with Library() as restarted:
            assert restarted.undo()
            assert keywords_by_name(restarted) == expected
    assert library.count(Scope(view="unsaved")) == 0
    for expected in states[1:]:
        with Library() as restarted:
            assert restarted.redo()
            assert keywords_by_name(restarted) == expected


def test_a_new_edit_ends_redo_and_old_steps_fall_off(library, bare, monkeypatch):
    monkeypatch.setattr(journal, "STEPS_KEPT", 3)
    for word in "abcd":
        library.add(bare, [word])
    library.undo()
    assert [step.undone for step in library.history()] == [True, False, False]
    library.add(bare, ["e"])
    assert library.redo() is None
    assert [step.label for step in library.history()] == ["Add “e”", "Add “c”", "Add “b”"]


def test_an_audits_proposals_are_one_step(library, shoots):
    before, photo = keywords_by_name(library), photo_at(library, shoots / "blue" / "blue0.jpg").id
    findings = [("boat", "variant", "boats"), ("sea", "doubtful"), ("wave", "missing")]
    library.fix([Finding(photo, *finding) for finding in findings])
    assert state(library, [photo]) == ({"boats": "typed", "wave": "accepted"}, ("sea",), True)
    library.undo()
    assert keywords_by_name(library) == before


def test_two_instances_and_many_threads_lose_no_edit(library, bare):
    with Library() as second, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (library, second)[n % 2].add(bare, [f"word {n}"]), range(16)))
    assert len(state(library, bare)[0]) == len(library.history()) == 16


def test_a_parent_is_known_by_its_last_levels_too(library, bare):
    library.add(bare, ["Travel|Scotland|Skye", "Birds|sea"])
    typed = ["Scotland", "Scotland|Skye", "Travel", "sea", "land"]
    meant = ["Travel|Scotland", "Travel|Scotland|Skye", "Travel", "sea", "land"]
    assert list(map(library.catalog.resolve_keyword, typed)) == meant
