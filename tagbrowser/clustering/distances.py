"""The three distances of Hirota et al. (2012), sections 3.2 to 3.4, among the n photos of one result.

Each is an (n, n) float32 matrix, with NaN for a pair about which nothing is known. Time and memory are O(n²).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.sampling import unit
from tagbrowser.core.parameters import Preset, choice
from tagbrowser.descriptor_layout import DIMENSIONS, PARTS
from tagbrowser.errors import InputError

Metric = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (a, dimensions) and (b, dimensions) to (a, b)
_LAYOUT_WEIGHTS = np.sqrt([2, 2, 2, 1, 1, 1, 2, 1, 1, 4, 2, 2])  # those that MPEG-7 recommends


@dataclass(frozen=True)
class Light(Preset):
    aperture: str = choice("area", ("area", "f-number"), "What A stands for in LogLight")


def bhattacharyya(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Compute √(1 - Σ√(pq)), the form that stays finite for histograms with no bin in common."""
    return np.sqrt(cosine(np.sqrt(a), np.sqrt(b)))


def cosine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.maximum(1 - unit(a) @ unit(b).T, 0)


def tanimoto(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    shared = a @ b.T
    return np.maximum(1 - shared / np.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - shared, 1e-12), 0)


def layout(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Compute the Colour Layout distance: the sum of the weighted Euclidean distances in Y, Cb and Cr."""
    a, b = a * _LAYOUT_WEIGHTS, b * _LAYOUT_WEIGHTS
    y, cb, cr = (_cdist(a[:, part], b[:, part], "euclidean") for part in (slice(6), slice(6, 9), slice(9, 12)))
    return y + cb + cr


def _cdist(a: np.ndarray, b: np.ndarray, metric: str, scale: float = 1) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(a / scale, b / scale, metric).astype(np.float32)


# Equation 2 divides by the variance, so it favours a distance in small units. These all run from 0 to about 1.
DESCRIPTOR_METRICS: Mapping[str, Metric] = {
    "colour_histogram": bhattacharyya,
    "colour_layout": layout,
    "scalable_colour": partial(_cdist, metric="cityblock", scale=8),
    "cedd": tanimoto,
    "edge_histogram": partial(_cdist, metric="cityblock", scale=24),
    "tamura": partial(_cdist, metric="euclidean"),
}
_KINDS: Mapping[str, list[tuple[slice, Metric]]] = {
    "descriptors": [(PARTS[name], metric) for name, metric in DESCRIPTOR_METRICS.items()],
    "hsv": [(slice(None), bhattacharyya)],
    "model": [(slice(None), cosine)],
}


class ImageDistance:
    """The image distance of equation 2, in `pairs`: the mean of each descriptor's distance over its variance.

    `kind` is "descriptors" for the six, "hsv" for any one histogram, or "model" for any vectors that cosine suits.
    """

    def __init__(self, features: np.ndarray, kind: str, present: np.ndarray | None = None) -> None:
        self.present = np.ones(len(features), bool) if present is None else np.asarray(present, dtype=bool)
        self._features = np.asarray(features, dtype=np.float32)
        known = self._features[self.present]
        _check(known, kind)
        self._terms: list[tuple[slice, Metric, float]] = []
        total = np.zeros((len(known), len(known)), np.float32)
        for part, metric in _KINDS[kind] if len(known) > 1 else ():
            distances = metric(known[:, part], known[:, part])
            np.fill_diagonal(distances, 0)
            variance = _variance_of_pairs(distances)
            # Where all pairs are equally far apart, there is no spread to correct for.
            weight = 1 / len(_KINDS[kind]) / (variance if variance > 1e-6 else 1)
            total += weight * distances
            self._terms.append((part, metric, weight))
        self.pairs = np.full((len(features), len(features)), np.nan, np.float32)
        self.pairs[np.ix_(self.present, self.present)] = total

    def mean_from_average(self, rows: np.ndarray) -> float:
        """Return the mean distance of these photos from their average, which is Maxmin's threshold."""
        features = self._features[rows]
        average = features.mean(axis=0, keepdims=True)
        return float(
            sum(weight * metric(features[:, part], average[:, part]).mean() for part, metric, weight in self._terms)
        )


def _check(features: np.ndarray, kind: str) -> None:
    if kind not in _KINDS:
        raise InputError(f"There are no features of kind “{kind}”. Choose from {', '.join(_KINDS)}.")
    if not np.isfinite(features).all():
        raise InputError("The features are not all finite numbers.")
    if kind == "descriptors" and len(features) and features.shape[1] != DIMENSIONS:
        raise InputError(f"The six descriptors take {DIMENSIONS} numbers a photo, not {features.shape[1]}.")
    if kind == "hsv" and (features < 0).any():
        raise InputError("A histogram cannot hold negative numbers. For other vectors, use the kind “model”.")


def _variance_of_pairs(distances: np.ndarray) -> float:
    pairs = len(distances) * (len(distances) - 1)
    mean = distances.sum(dtype=np.float64) / pairs
    return float(np.square(distances).sum(dtype=np.float64) / pairs - mean**2)


def log_light(exposure: np.ndarray, parameters: Light = Light()) -> np.ndarray:
    """Compute equation 3 with K = 1, from (n, 4) ISO, seconds, f-number and focal length. Bright light is low.

    The aperture's area is in proportion to (focal length / f-number)², so with it the focal length cancels.
    """
    iso, time, f_number, focal_length = exposure.T
    if parameters.aperture == "area":
        return np.log10(time * iso / f_number**2)
    return np.log10(time * iso * f_number / focal_length**2)


def exposure_distances(exposure: np.ndarray, parameters: Light = Light()) -> np.ndarray:
    """Compute equation 4: the absolute difference in LogLight."""
    light = log_light(exposure, parameters).astype(np.float32)
    return np.abs(light[:, None] - light)


def tag_distances(tags: csr_array) -> np.ndarray:
    """Compute one minus equation 7, the cosine of idf vectors, from (n, tags) ones.

    A photo with no tags, or only those that every photo has, shares nothing with any other and is at distance 1.
    If that is so of every photo, nothing is known.
    """
    count = tags.shape[0]
    weighted = csr_array(tags, dtype=np.float32, copy=True)
    weighted.data = np.log(count / np.bincount(tags.indices)[tags.indices]).astype(np.float32)
    weighted.eliminate_zeros()
    if not weighted.nnz:
        return np.full((count, count), np.nan, np.float32)
    weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(weighted.indptr))
    distances = np.maximum(1 - (weighted @ weighted.T).toarray(), 0)
    np.fill_diagonal(distances, 0)
    return distances
