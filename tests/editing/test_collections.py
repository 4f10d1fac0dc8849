import shutil

import pytest

from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.library.catalog import Catalog
from tests.toys import contents, photo_at


def listed(library):
    return {each.name: each.photos for each in library.collections()}


def test_each_edit_is_one_undo_step_and_no_file_changes(library, shoots):
    ids, before, states = library.ids(), contents(shoots), [{}]
    for edit, state in (
        (lambda: library.add_to_collection("For  Anna", ids[:3]), {"For Anna": 3}),
        (lambda: library.add_to_collection("for anna", ids[2:5]), {"For Anna": 5}),
        (lambda: library.remove_from_collection("For Anna", ids[4:]), {"For Anna": 4}),
        (lambda: library.rename_collection("For Anna", 'The "best"; 100%'), {'The "best"; 100%': 4}),
        (lambda: library.delete_collection('The "best"; 100%'), {}),
    ):
        assert edit() and listed(library) == state
        states.append(state)
    assert library.save().photos == 0 and contents(shoots) == before
    for state in reversed(states[:-1]):
        assert library.undo() and listed(library) == state
    assert library.redo() and library.search("collection:For Anna").ids.tolist() == ids[:3]
    assert library.add_to_collection("For Anna", ids[:3]) is None


@pytest.mark.parametrize("copied_first", [False, True])
def test_it_follows_a_moved_photo_and_is_in_the_backup(library, shoots, copied_first, tmp_path):
    old, new = shoots / "red" / "red0.jpg", shoots / "green" / "renamed.jpg"
    library.add_to_collection("Best", [photo_at(library, old).id])
    shutil.copy(old, new)
    if copied_first:
        library.index(shoots)
    old.unlink()
    library.index(shoots)
    assert photo_at(library, new).collections == ("Best",) and listed(library) == {"Best": 1}
    library.catalog.back_up()
    (backup,) = (path for path in library.locations.catalog.parent.glob("*backups*/*"))
    Catalog.restore(tmp_path / "restored.sqlite", backup)
    with Library(tmp_path / "restored.sqlite") as restored:
        assert listed(restored) == {"Best": 1}


def test_a_saved_search_stays_current(library, shoots):
    library.save_search("Good", "rating:4+")
    library.save_search("Good sunsets", "collection:Good keyword:sunset")
    assert not len(library.search("collection:Good").ids)
    library.set_fields(library.ids(), {"rating": "4"})
    assert len(library.search("collection:Good sunsets").ids) == 4
    library.save_search("good", 'collection:"Good sunsets"')
    with pytest.raises(InputError, match="refers to itself"):
        library.search("collection:Good")


def test_refusals(library, shoots):
    library.add_to_collection("Set")
    library.save_search("Search", "sea")
    for edit in (
        lambda: library.add_to_collection(" "),
        lambda: library.add_to_collection("Search", library.ids()),
        lambda: library.save_search("Set", "sea"),
        lambda: library.save_search("Broken", "(sea"),
        lambda: library.rename_collection("Set", "search"),
        lambda: library.delete_collection("Other"),
    ):
        with pytest.raises(InputError):
            edit()
    assert listed(library) == {"Search": None, "Set": 0}
