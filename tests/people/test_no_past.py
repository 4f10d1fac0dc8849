"""People, copies and stacks in a running process are those of a new process on the same catalogue."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagbrowser.library import Library
from tagbrowser.people import names
from tagbrowser.suggesting.words.vocabulary import everyday_words
from tests import toy_faces, toys
from tests.toy_faces import COLOURS, album


def answers(library):
    people = library._people()
    return (
        library.faces(library.ids()),
        library.face_groups(),
        {
            photo: [(m.face, m.keyword, round(m.probability, 4)) for m in some]
            for photo, some in people.all_matches.items()
        },
        library.duplicates(),
        library.stacked(library.catalog.browse()).stacks,
    )


def assert_no_past(library, encoder):
    with Library(encoder=encoder) as new:  # so small a library has no cache of faces or vectors
        assert answers(library) == answers(new)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits(people, folder, encoder, seed):
    toys.burst(folder / "burst")
    album(people, folder, ("red blue", "Anna,Ben"), ("red", "Anna"), ("blue lime",), ("lime red",))
    chance = random.Random(seed)

    def a_name():
        return chance.choice(["Anna", "Ben", "Carl"])

    def some(items):
        return chance.sample(list(items), min(len(items), 2))

    def a_file():
        return chance.choice(sorted(folder.glob("*.jpg")))

    def found_faces():
        return [face for face in people.faces(people.ids()) if face.id]

    moves = [
        lambda: people.add(some(people.ids()), [a_name()]),
        lambda: people.reject(some(people.ids()), [a_name()]),
        lambda: people.name_faces(some(found_faces())[:1], a_name()),
        lambda: people.group_faces(some(found_faces())),
        lambda: people.ignore_faces(some(found_faces())[:1]),
        lambda: people.set_fields(some(people.ids()), {"flag": "pick", "taken": "2020-06-01T12:00:03"}),
        people.undo,
        lambda: toy_faces.photo(a_file(), " ".join(some(COLOURS))),
        lambda: shutil.copy(a_file(), folder / f"copy {chance.random()}.jpg"),
        lambda: a_file().unlink(),
    ]
    for move in chance.sample(moves, len(moves)):
        move()
        people.scan(folder)
        answers(people)  # asked before the background work has settled
        people.index(folder)
        people.compare()
        assert_no_past(people, encoder)


def test_when_a_keywords_text_vector_comes_late(people, folder, encoder, monkeypatch):
    monkeypatch.setattr("tagbrowser.vision.siglip.starter_vectors.load", lambda model: {})  # the word is among them
    place = next(word.title() for word in names.examples()[1] if word.split()[-1] not in everyday_words())
    encoder.has_text_tower = False
    first, _ = album(people, folder, ("red", place), ("red", place))
    assert people.faces([first])[0].name == place  # by its capital letter
    encoder.has_text_tower = True
    with Library(encoder=encoder) as other:
        assert other.faces([first])[0].name is None
    assert_no_past(people, encoder)


def test_when_another_process_erases_the_faces_and_turns_them_on_again(people, folder, encoder):
    album(people, folder, ("red", "Anna"), ("red",))
    assert people.face_groups()
    with Library(encoder=encoder) as other:
        other.uninstall_faces()
        other.install_faces()
    assert not people.face_groups()


def test_when_another_process_turns_faces_on(people, folder, encoder):
    people.uninstall_faces()
    with Library(encoder=encoder) as other:
        other.install_faces()
    album(people, folder, ("red",))
    assert_no_past(people, encoder)


def test_threads_that_ask_at_once_share_one_answer(people, folder):
    album(people, folder, ("red", "Anna"), ("red", "Anna"), ("red",))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: people._people(), range(8)))
    assert all(each is found[0] for each in found) and found[0].is_person("Anna")
