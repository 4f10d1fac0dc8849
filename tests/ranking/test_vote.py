import numpy as np
import pytest

from tagbrowser.ranking.vote import NOBODY, most_similar, vote_weights


def test_the_most_similar_come_first_and_short_rows_are_filled():
    places, values = most_similar(np.array([[0.1, 0.9, 0.5]]), 4)
    assert places[0, :3].tolist() == [1, 2, 0]
    assert values[0].tolist() == [0.9, 0.5, 0.1, NOBODY]


def test_weights_are_a_softmax():
    assert vote_weights(np.array([[0.8, 0.7, NOBODY]]), 0.1)[0] == pytest.approx([np.e / (np.e + 1), 1 / (np.e + 1), 0])


def test_distant_neighbours_are_outweighed_by_the_abstention():
    assert vote_weights(np.array([[0.0, 0.0]]), 0.1, abstain_at=0.4).sum() < 0.05
