"""One probability that a photo shows a word, whoever asks and whatever else is in the library."""

import numpy as np
import pytest

from tagbrowser.suggesting.signals.zero_shot import chance
from tests.suggesting.conftest import SCENES, Album


def pictured(album, word):
    return chance(album.suggester.pictured(album.snapshot(), word))


@pytest.mark.parametrize("has_answers", [False, True])
def test_a_search_reads_the_probability_that_the_panel_shows(album, has_answers):
    rows = [album.fill().add(f"dog osprey {other}") for other in ("", "hill", "boat harbour", "pizza")]
    before = pictured(album, "osprey")
    if has_answers:
        album.add("osprey hill", rejected=["osprey"])
    listed = [(row, each) for row in rows for each in album.suggest(row, top=12).values() if each.in_picture]
    assert {"dog", "osprey"} <= {each.keyword for _, each in listed}
    for row, each in listed:
        assert pictured(album, each.keyword)[row] == pytest.approx(each.in_picture, abs=1e-3), each
    assert (pictured(album, "osprey")[rows[1]] < before[rows[1]] - 1e-3) == has_answers


def test_it_depends_on_no_other_photo():
    alone, among_dogs = Album(), Album()
    for album in (alone, among_dogs):
        album.add("dog hill boat")
    for _ in range(50):
        among_dogs.add("dog", ["dog"])
    for word in ("dog", "animal", "dog on a hill"):
        assert pictured(among_dogs, word)[0] == pytest.approx(pictured(alone, word)[0], abs=0.01)


def test_a_changed_picture_is_measured_again(album):
    row, other = album.add("dog"), album.add("boat harbour castle hill")
    assert pictured(album, "dog")[row] > 0.5
    album.pictures[row].vector = album.pictures[other].vector
    assert pictured(album, "boat")[row] == pytest.approx(pictured(album, "boat")[other])


@pytest.mark.parametrize("are_alike", [False, True])
def test_a_name_on_assorted_photos_says_nothing_about_the_rest(album, are_alike):
    album.fill(120)
    hers = range(0, 300, len(SCENES)) if are_alike else range(0, 600, 11)
    for row in hers:
        album.pictures[row].typed.append("Zelda")
    likely = np.flatnonzero(album.suggester.likelihood(album.snapshot(), "Zelda") >= 0.5)
    offered = [row for row in range(301, 321) if row not in hers and album.score(row, "Zelda") >= 0.5]
    if are_alike:
        assert len(likely) > 40 and not (likely % len(SCENES)).any()
    else:
        assert not len(likely) and not offered
