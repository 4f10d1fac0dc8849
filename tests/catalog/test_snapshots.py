import tempfile
from datetime import datetime
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tagbrowser.library import Library
from tagbrowser.records import Keyword
from tests import pictures
from tests.toys import ToyEncoder, retag

WORDS = st.sampled_from(["a", "b", "a|b", "c|b", "d"])
FILES = st.integers(0, 4)
ACTIONS = st.one_of(
    st.tuples(st.sampled_from(["add", "remove", "reject"]), st.sets(st.integers(1, 6), min_size=1), WORDS),
    st.tuples(st.sampled_from(["rename", "delete", "describe"]), WORDS, WORDS),
    st.tuples(st.sampled_from(["undo", "redo", "analyse", "save"]), st.none(), st.none()),
    st.tuples(st.sampled_from(["write", "redraw"]), FILES, st.lists(WORDS, max_size=2)),
    st.tuples(st.sampled_from(["move", "unlink"]), FILES, FILES),
)


def act(library, folder, verb, first, second):
    def path(number):
        return folder / str(number % 2) / f"{number}.jpg"

    if verb in ("add", "reject") or (verb == "remove" and "b" not in second):
        getattr(library, verb)(first, [second])
    elif verb == "rename" and any(entry.path == first for entry in library.keywords()):
        library.rename_keyword(first, second)
    elif verb == "delete":
        library.delete_keywords([first])
    elif verb == "describe":
        library.describe_keyword(Keyword(first, (second,)))
    elif first is None:
        getattr(library, verb)()
    elif verb in ("write", "redraw"):
        details = {"title": " ".join(second) or None, "camera": verb, "taken": datetime(2020, 1, 1 + first)}
        retag(path(first), second, seed=f"{verb}{first}", **details)
    elif verb == "move" and path(first).exists():
        path(first).replace(path(second))
    elif verb == "unlink":
        path(first).unlink(missing_ok=True)
    library.scan(folder)


def plain(snapshot):
    """Everything in a snapshot, as values that compare."""
    table, words, features = snapshot.photos, snapshot.keywords, snapshot.features
    labels = [[each.names[code] for code in each.codes] for each in (table.folder, table.camera, table.lens)]
    arrays = [table.ids, table.taken, table.exposure, table.position, table.rating, features.present]
    arrays += [features.vectors[features.present], words.assigned.toarray(), words.rejected.toarray()]
    arrays += [words.typed.toarray(), words.accepted.toarray(), words.edited]
    return labels, list(table.names), table.texts, words.entries, [(each.shape, each.tobytes()) for each in arrays]


@settings(max_examples=15)
@given(st.lists(ACTIONS, min_size=6, max_size=14))
def test_a_snapshot_kept_up_to_date_equals_a_fresh_one(actions):
    with tempfile.TemporaryDirectory() as scratch:
        catalog, folder = Path(scratch, "catalog.sqlite"), Path(scratch, "photos")
        for number in range(3):
            pictures.photo(folder / str(number % 2) / f"{number}.jpg", ["a"][:number], seed=f"write{number}")
        with Library(catalog, encoder=ToyEncoder()) as editor, Library(catalog, encoder=ToyEncoder()) as watcher:
            editor.index(folder)
            for action in actions:
                watcher.snapshot()
                act(editor, folder, *action)
                kept = watcher.snapshot()
                with Library(catalog, encoder=ToyEncoder()) as fresh:
                    assert plain(kept) == plain(fresh.snapshot())
                for row, photo in enumerate(editor.photos(kept.photos.ids)):
                    assert {kept.keywords.entries[column].path for column in kept.keywords.on(row)} == set(
                        photo.keywords
                    )


def test_what_did_not_change_is_the_same_object_and_an_old_snapshot_stays_as_it_was(library, shoots):
    before = library.snapshot()
    assigned = before.keywords.assigned.toarray()
    library.add(library.ids(), ["sea"])
    after = library.snapshot()
    assert after.revision > before.revision
    assert after.photos is before.photos and np.shares_memory(after.features.vectors, before.features.vectors)
    assert after.keywords.rejected is before.keywords.rejected and after.keywords.entries is before.keywords.entries
    assert np.array_equal(before.keywords.assigned.toarray(), assigned)


def test_keywords_given_here_are_told_from_those_in_files(library, shoots):
    first, second = library.ids()[:2]
    assert not library.snapshot().keywords.given_here.nnz
    library.decide({"accepted": [first, second]})
    library.add([first], ["typed"])
    table, rows = library.catalog.keyword_table(), library.snapshot().photos.rows([first, second])
    assert (table.typed[rows].sum(axis=1).tolist(), table.accepted[rows].sum(axis=1).tolist()) == ([1, 0], [1, 1])
    assert table.edited[rows[0]] > table.edited[rows[1]]
    library.undo()
    assert library.catalog.keyword_table().given_here.nnz == 2
