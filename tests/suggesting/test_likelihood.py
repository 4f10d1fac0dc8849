import numpy as np
import pytest

from tagbrowser.suggesting import likelihood


def test_it_agrees_with_suggest_and_is_zero_where_the_owner_has_decided(album):
    album.fill()
    rows = [album.add("dog grass"), album.add("dog harbour"), album.add("boat grass", ["boat"])]
    refused = album.add("dog grass", rejected=["Dogs"])
    scores = album.suggester.likelihood(album.snapshot(), "dog")
    assert scores[rows] == pytest.approx([album.score(row, "dog") for row in rows], abs=1e-3)
    assert scores[0] == scores[refused] == 0


@pytest.mark.parametrize(("keyword", "shows"), [("zebra", "zebra"), ("animal|bird", "osprey"), ("Zorblax", "zorblax")])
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
        assert struck[real[3:]].mean() > 2 * struck[toys[3:]].mean()
        album.pictures[right].keywords.append("zorblax")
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


def test_a_new_word_in_a_keyworded_library_is_as_likely_as_its_review_has_shown(album):
    dogs = [row for row, picture in enumerate(album.fill(60).pictures) if "dog" in picture.keywords]
    for row in dogs[:6]:
        album.pictures[row].keywords.append("Rex")
    unasked = album.suggester.likelihood(album.snapshot(), "Rex")[dogs[9:]].mean()
    for row in dogs[6:9]:
        album.pictures[row].rejected.append("Rex")
    scores = album.suggester.likelihood(album.snapshot(), "Rex")
    assert unasked < 0.2
    assert 0.3 < scores[dogs[9:]].mean() < 0.8
    assert np.median(scores) < 0.05
