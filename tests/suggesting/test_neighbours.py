import numpy as np

from tagbrowser.ranking.vote import NOBODY
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, fit_space


def index(album):
    snapshot = album.snapshot()
    return NeighbourIndex(fit_space(snapshot), snapshot.features)


def neighbours(found, rows, among, count):
    near = np.full((len(rows), count), -1)
    for batch in found.neighbours(rows, among, count):
        near[batch.at] = np.where(batch.similarity > NOBODY, batch.near, -1)
    return near


def test_every_way_of_searching_finds_the_same_neighbours(album, monkeypatch):
    for at in range(900):
        album.add(f"qx{at % 30} qy{at % 30}")
    found, rows = index(album), np.arange(900)
    among = rows % 7 > 0
    similarities = np.where(among & (rows[:, None] != rows), found.unit(rows) @ found.unit(rows).T, -1)
    expected = np.argsort(-similarities, axis=1)[:, :5]
    assert (neighbours(found, rows, among, 5) == expected).mean() > 0.999
    assert np.array_equal(neighbours(found, rows[:9], among, 5), expected[:9])
    monkeypatch.setattr("tagbrowser.suggesting.signals.neighbours._EXACT_POOL", 100)
    found = index(album)
    assert len(found.space.centres) > 1
    assert (neighbours(found, rows, among, 5) == expected).mean() > 0.95
    assert sorted(found.by_ivf_list(rows)) == rows.tolist()


def test_a_photo_that_is_not_analysed_has_no_neighbours_and_is_none(album):
    rows = np.array([album.add(None), album.add("dog"), album.add("dog")])
    near = neighbours(index(album), rows, np.ones(3, bool), 2)
    assert near.tolist() == [[-1, -1], [2, -1], [1, -1]]
