"""A flat map of photos, on which similar ones lie close."""

import numpy as np

from tagbrowser.clustering.sampling import spread, unit

_NEIGHBOURS = 10
_STEPS = 120
_NEGATIVE_SAMPLES = 8


def project(vectors: np.ndarray) -> np.ndarray:
    """Map vectors to (photos, 2) points in 0..1, the same on every call. The cost is quadratic in the photos.

    It starts from the two principal components, which keep the overall shape. Then, as in UMAP (McInnes et al., 2018),
    each photo is drawn to its nearest neighbours and pushed from a few others.
    """
    count = len(vectors)
    if count < 2:
        return np.full((count, 2), 0.5)
    pictures = unit(vectors - vectors.mean(axis=0)).astype(np.float32)
    places = _principal(pictures)
    if count > 2 * _NEIGHBOURS:
        places = _force_layout(places * 4 / max(places.std(), 1e-9), _nearest(pictures))
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return np.clip(places / max(2 * places.max(), 1e-9) + 0.5, 0, 1)


def _principal(pictures: np.ndarray) -> np.ndarray:
    sample = pictures[spread(len(pictures), 400)]
    axes = sample.T @ np.linalg.eigh(sample @ sample.T)[1][:, :-3:-1]
    places = (pictures @ unit(axes.T).T).astype(np.float64)
    # An eigenvector's sign is arbitrary, and would mirror the map from one machine to the next.
    return places * np.where((places**3).sum(axis=0) < 0, -1, 1)


def _nearest(pictures: np.ndarray) -> np.ndarray:
    """Return each photo's nearest neighbours. They include the photo itself, which exerts no force."""
    blocks = (pictures[start : start + 256] @ pictures.T for start in range(0, len(pictures), 256))
    return np.concatenate([np.argpartition(-block, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS].copy() for block in blocks])


def _force_layout(places: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(0)
    for rate in np.linspace(1, 0.02, _STEPS):
        towards = places[nearest] - places[:, None]
        away = places[:, None] - places[random.integers(len(places), size=(len(places), _NEGATIVE_SAMPLES))]
        near, far = ((offsets**2).sum(axis=2, keepdims=True) for offsets in (towards, away))
        pull = (towards / (1 + near)).mean(axis=1)
        push = np.clip(away / ((0.01 + far) * (1 + far)), -1, 1).mean(axis=1)
        places = places + rate * (2 * pull + 3 * push)
    return places
