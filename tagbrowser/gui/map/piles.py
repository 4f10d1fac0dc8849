"""Gathers the photos that are close together at one zoom into piles."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.gui.map.viewport import TILE

_CELL, _TOUCHING = 64, 34  # points


@dataclass(frozen=True, eq=False)
class Piles:
    points: np.ndarray  # the middle of each
    facts: np.ndarray  # how many of its photos record their position
    estimates: np.ndarray
    of_photo: np.ndarray  # the pile of each photo


def _middles(points: np.ndarray, pile: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(pile, each) for each in points.T]) / np.bincount(pile)[:, None]


def gathered(points: np.ndarray, is_estimated: np.ndarray, zoom: int) -> Piles:
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    if not len(points):
        return Piles(points, *[np.zeros(0, np.int64)] * 3)
    world = TILE << zoom
    cells = (points * world // _CELL).astype(np.int64)
    pile = np.unique(cells[:, 0] * world + cells[:, 1], return_inverse=True)[1]
    # A town on the edge between two cells is one pile.
    pairs, count = KDTree(_middles(points, pile) * world).query_pairs(_TOUCHING, output_type="ndarray"), pile.max() + 1
    pile = csgraph.connected_components(coo_array((np.ones(len(pairs)), pairs.T), (count, count)), directed=False)[1][
        pile
    ]
    estimates = np.bincount(pile, is_estimated).astype(np.int64)
    return Piles(_middles(points, pile), np.bincount(pile) - estimates, estimates, pile)
