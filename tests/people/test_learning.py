"""Which keywords are people, and where their names are suggested."""

import pytest

from tagbrowser.errors import InputError
from tagbrowser.records import Keyword
from tagbrowser.suggesting.priors import CONFIDENT
from tests.toy_faces import album


@pytest.fixture(autouse=True)
def by_spelling(monkeypatch):
    """The toy text tower knows no names."""
    from tagbrowser.people.names import NameReader

    monkeypatch.setattr("tagbrowser.people.names.NameReader", lambda embed, words: NameReader(None, words))


def sure(library, photo):
    return {
        each.keyword
        for each in library.suggest([photo])[photo]
        if each.score >= 0.5 and each.in_picture and not each.is_new
    }


def names(library, photo):
    return [face.name for face in library.faces([photo])]


def test_names_find_their_faces_in_group_photos(people, folder):
    *known, both, stranger = album(
        people, folder,
        ("red blue", "Anna,Ben"), ("lime red", "Anna,Carl"), ("blue lime", "Ben,Carl"), ("cyan blue red",), ("cyan",),
    )  # fmt: skip
    assert [names(people, photo) for photo in known] == [["Anna", "Ben"], ["Carl", "Anna"], ["Ben", "Carl"]]
    assert (sure(people, both), sure(people, stranger)) == ({"Anna", "Ben"}, set())
    assert not any(face.is_confirmed for face in people.faces(known))
    assert people.waiting(CONFIDENT)["Anna"] == [both] == people.likely("Anna", floor=0.5)[0].tolist()
    assert set(people.backing(both, "Anna")) == set(known[:2])


def test_two_who_are_always_together_are_not_guessed_until_one_is_told(people, folder):
    *pairs, alone = album(people, folder, *[("red blue", "Anna,Ben")] * 3, ("blue",))
    assert sure(people, alone) == set()
    people.name_faces(people.faces(pairs[:1])[:1], "Anna")
    assert sure(people, alone) == {"Ben"}


@pytest.mark.parametrize("occasion", ["Wedding", "Places|Kilchoan", "Kilchoan", "Job 2020"])
def test_an_occasion_that_always_shows_the_bride_is_not_her_name(people, folder, occasion):
    others = [("red", "sea", f"0{month}:01") for month in range(1, 5)]
    *_, later = album(people, folder, *[("red", occasion, "06:06")] * 3, *others, ("red", "", "11:11"))
    assert occasion not in sure(people, later)
    assert not any(face.name for face in people.faces(people.ids()))


def test_her_name_wins_her_face_from_the_occasion(people, folder):
    *_, later = album(people, folder, *[("red", "Kilchoan,Anna")] * 3, ("red", "Anna"), ("red",))
    assert sure(people, later) == {"Anna"}


def test_a_child_has_several_looks_and_its_mother_is_not_one(people, folder):
    with_mother = [("red blue", "Tom"), ("red blue", "Tom"), ("lime blue", "Tom"), ("lime blue", "Tom")]
    *_, baby, boy, mother = album(
        people,
        folder,
        *with_mother,
        ("red", "Tom"),
        ("lime", "Tom"),
        *[("blue", "sea")] * 3,
        ("red",),
        ("lime",),
        ("blue",),
    )
    assert ["Tom" in sure(people, photo) for photo in (baby, boy, mother)] == [True, True, False]


def test_one_portrait_is_enough_to_suggest_and_a_rejection_lasts(people, folder):
    first, second = album(people, folder, ("red",), ("red",))
    people.add([first], ["Anna"])
    assert sure(people, second) == {"Anna"} and not people.photos([first])[0].facts.fields.get("regions")
    people.reject([second], ["Anna"])
    assert sure(people, second) == set()
    people.undo()
    people.describe_keyword(Keyword("Anna", never_suggest=True))
    assert sure(people, second) == set()


def test_a_name_goes_to_one_face_of_a_photo(people, folder):
    *_, twins = album(people, folder, ("red", "Anna"), ("red", "Anna"), ("red blue red",))
    assert sorted(face.guess or "" for face in people.faces([twins])) == ["", "", "Anna"]


def test_filters(people, folder):
    ids = album(people, folder, ("red", "Anna"), ("red", "Anna"), ("blue red",), ("blue lime cyan",), ("",))

    def found(query):
        results = people.search(query)
        return dict(zip(map(ids.index, results.ids), results.by_estimate.tolist(), strict=True))

    assert found("person:anna") == {0: False, 1: False, 2: True}
    assert [sorted(found(query)) for query in ("faces:0", "faces:>=2", "faces:2 Anna")] == [[4], [2, 3], [2]]
    people.uninstall_faces()
    with pytest.raises(InputError, match="model install faces"):
        people.search("faces:2")
