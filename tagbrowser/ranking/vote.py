"""Picking the most similar photos, and weighting their votes."""

import numpy as np

NOBODY = -1.0  # the similarity in a place that no neighbour fills


def most_similar(similarities: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions and values of each row's `count` largest, best first. Short rows are padded with NOBODY."""
    if (short := count - similarities.shape[1]) > 0:
        similarities = np.pad(similarities, ((0, 0), (0, short)), constant_values=NOBODY)
    best = np.sort(np.argpartition(similarities, -count, axis=1)[:, -count:], axis=1)
    values = np.take_along_axis(similarities, best, axis=1)
    order = np.argsort(-values, axis=1, kind="stable")
    return np.take_along_axis(best, order, axis=1), np.take_along_axis(values, order, axis=1)


def vote_weights(similarity: np.ndarray, temperature: float, abstain_at: float = NOBODY) -> np.ndarray:
    """Return a softmax over each query's neighbours.

    One more voter, as similar as `abstain_at`, votes for nothing, so that distant neighbours cannot be unanimous.
    """
    weights = np.exp((similarity - 1) / temperature) * (similarity > NOBODY)
    return weights / (weights.sum(axis=1, keepdims=True) + np.exp((abstain_at - 1) / temperature))
