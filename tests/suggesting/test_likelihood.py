import numpy as np
import pytest

from tagbrowser.suggesting import likelihood


def test_it_agrees_with_suggest_and_is_zero_where_the_owner_has_decided(album):
    album.fill()
    rows = [album.add("dog grass"), album.add("dog harbour"), album.add("boat grass", ["boat"])]
    scores = album.suggester.likelihood(album.snapshot(), "dog")
    assert scores[rows] == pytest.approx([album.score(row, "dog") for row in rows], abs=1e-3)
    refused = album.add("dog grass", rejected=["Dogs"])
    assert album.suggester.likelihood(album.snapshot(), "dog")[[0, refused]].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("keyword", "shows"), [("zebra", "zebra"), ("animal|bird", "osprey bird"), ("Zorblax", "zorblax")]
)
def test_a_word_never_used_is_found_by_what_it_means(album, keyword, shows):
    others, row = [album.add(f"qx{at}") for at in range(20)], album.add(shows)
    scores = album.suggester.likelihood(album.snapshot(), keyword)
    assert scores[row] > 0.8
    assert scores[others].mean() < 0.2


def test_striking_out_and_accepting_sort_the_rest(album):
    for at in range(40):
        album.add(f"qx{at}")
    real, toys = ([album.add(f"zorblax {kind}") for _ in range(10)] for kind in ("qy1 qy2", "qz1 qz2"))
    for right, wrong in zip(real[:3], toys[:3], strict=True):
        album.pictures[wrong].rejected.append("zorblax")
        struck = album.suggester.likelihood(album.snapshot(), "zorblax")
        assert struck[real[3:]].mean() > 1.2 * struck[toys[3:]].mean()
        album.pictures[right].accepted.append("zorblax")
    scores = album.suggester.likelihood(album.snapshot(), "zorblax")
    assert scores[real[3:]].min() > 0.5 > scores[toys[3:]].max()


def test_a_large_library_is_estimated_closely(album, monkeypatch):
    album.fill()
    for at in range(900):
        album.add("dog grass" if at % 3 == 0 else f"qx{at % 11} qy{at % 7}")
    estimated = album.suggester.likelihood(album.snapshot(), "dog")
    monkeypatch.setattr(likelihood, "_ALL_EXACT", 1000)
    exact = album.suggester.likelihood(album.snapshot(), "dog")
    assert 0 < np.abs(estimated - exact).mean() < 0.02
    assert np.array_equal(estimated > 0.4, exact > 0.4)


def test_photos_that_were_finished_before_a_word_was_thought_of_do_not_count_against_it(album):
    dogs = [row for row, picture in enumerate(album.fill(60).pictures) if "dog" in picture.keywords]
    for row in dogs[:6]:
        album.pictures[row].accepted.append("Rex")
    for row in (1, 2, 3):
        album.pictures[row].rejected.append("Rex")
    scores = album.suggester.likelihood(album.snapshot(), "Rex")
    assert scores[dogs[6:]].mean() > 0.5
    assert np.median(scores) < 0.15
