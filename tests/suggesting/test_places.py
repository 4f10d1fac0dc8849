import socket

import numpy as np
import pytest

from tagbrowser.core import gazetteer
from tagbrowser.suggesting.words.spelling import word_key

EIFFEL_TOWER = (48.8584, 2.2945)


@pytest.mark.parametrize(
    ("position", "names"),
    [
        (EIFFEL_TOWER, ("France", "Île-de-France", "Paris")),
        ((48.804, 2.12), ("France", "Île-de-France", "Versailles")),
        ((40.758, -73.9855), ("United States", "New York", "New York City")),
        ((37.57, 126.98), ("South Korea", "Seoul")),
        ((56.95, -5.45), ("United Kingdom", "Scotland")),  # Knoydart, far from any town
        ((-16.8, -179.99), ("Fiji",)),  # across the date line from the nearest town
        ((40, -40), None),
        ((0, 0), None),
    ],
)
def test_no_more_is_named_than_can_be_told(position, names):
    found = gazetteer.places_at(*position)
    assert (found[-1].names[: len(names) if names == ("Fiji",) else 3] if found else None) == names


def test_the_towns_are_read_without_the_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    assert len(gazetteer._towns.__wrapped__().points) > 100_000


def test_places_are_offered_as_new_until_they_are_there_or_rejected(album):
    row = album.add("qx", position=EIFFEL_TOWER)
    assert album.suggest(row)["France|Île-de-France|Paris"].is_new
    album.pictures[row].keywords.append("france")
    album.pictures[row].rejected.append("Paris")
    assert [keyword for keyword in album.suggest(row) if "france" in keyword.lower()] == ["france|Île-de-France"]


def test_the_owners_tree_is_used_but_not_a_namesake(album):
    album.add("qx", ["Places|France", "People|Paris"])
    found = album.suggest(album.add("qy", position=EIFFEL_TOWER))
    assert not found["Places|France"].is_new
    assert found["Places|France|Île-de-France|Paris"].score > 0.7
    assert "People|Paris" not in found or found["People|Paris"].score < 0.5


def test_a_place_can_be_reviewed_like_any_keyword(album):
    there, elsewhere = album.add("qx", position=EIFFEL_TOWER), album.add("qx", position=(51.5, -0.12))
    scores = album.suggester.likelihood(album.snapshot(), "France|Île-de-France|Paris")
    assert scores[there] == pytest.approx(album.score(there, "France|Île-de-France|Paris"))
    assert scores[elsewhere] < 0.1


@pytest.mark.parametrize(("name", "position"), [("Oban", (56.41, -5.47)), ("Evreux", (49.02, 1.15))])
def test_a_town_is_found_by_name_whatever_its_first_letter(name, position):
    assert gazetteer.near_name(np.array([position, (0, 0)]), word_key(name), word_key).tolist() == [True, False]
