"""The whole method of Hirota et al. (2012): estimate what is missing, remove noise, then cluster."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.agglomerative import best_count, cut, group_average, must_link_groups, offset_count
from tagbrowser.clustering.distances import ImageDistance, Light, exposure_distances, tag_distances
from tagbrowser.clustering.estimation import Estimates, Estimation, estimate
from tagbrowser.clustering.maxmin import maxmin
from tagbrowser.clustering.noise import Noise, remove_noise
from tagbrowser.core import arrays
from tagbrowser.core.parameters import Parameter, Preset, Value, choice, number, presets
from tagbrowser.errors import InputError

MAX_PHOTOS = 5000


@dataclass(frozen=True)
class Seed(Preset):
    seed: int = number(0, 0, 999_999, "For Maxmin's first representatives and the random baseline")


@dataclass(frozen=True)
class Merging(Preset):
    clusters: int = number(0, 0, 500, "How many clusters; 0 chooses from the data")
    units: str = choice("raw", ("raw", "equal"), "Add distances as they are, or at equal spread", lambda _: "equal")


@dataclass(frozen=True)
class Constraints(Preset):
    constraints: str = choice(
        "image+tags", ("image+tags", "image+exposure", "tags+exposure"), "The two distances that make the must-links"
    )
    links: int = number(160, 0, 20_000, "Closest pairs that must stay together", lambda photos: round(3.2 * photos))
    largest: float = number(1.0, 0, 1, "Largest share of the photos that links may chain together", lambda _: 0.3)


METHODS: Mapping[str, tuple[type[Preset], ...]] = {"cagg": (Merging, Constraints), "agg": (Merging,), "maxmin": ()}


class Appearance:
    """The features of one result. Keep it to cluster the same photos again: it caches their distances.

    `features` is (n, dimensions), of a `kind` that `ImageDistance` knows. `present` is False where they are unknown.
    """

    def __init__(self, features: np.ndarray, kind: str = "model", present: np.ndarray | None = None) -> None:
        self.features, self.kind = arrays.numbers(features, "features", np.float32), kind
        if self.features.ndim != 2:
            raise InputError(f"Features need one row a photo, but their shape is {self.features.shape}.")
        check_size(len(self.features))
        self.present = arrays.mask(present, len(self.features))

    @cached_property
    def distance(self) -> ImageDistance:
        return ImageDistance(self.features, self.kind, self.present)


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: np.ndarray  # (n,) from 0, the largest cluster first
    estimates: Estimates
    groups: np.ndarray  # (n,) labels of the groups that must-links made; all different without them


def check_size(photos: int) -> None:
    if photos > MAX_PHOTOS:
        raise InputError(
            f"The paper's clustering compares every pair, so it takes at most {MAX_PHOTOS:,} photos, not {photos:,}. "
            "Narrow the search, or use the auto clustering."
        )


def cluster_photos(
    appearance: Appearance,
    tags: Any,
    exposure: np.ndarray | None = None,
    method: str = "cagg",
    *,
    paper: bool = False,
    parameters: Mapping[str, Value] | None = None,
    detail: int = 0,
) -> Clusters:
    """Cluster one result. `tags` is (n, tags), sparse or dense; `exposure` is (n, 4), with NaN for unknown.

    `paper` keeps the paper's sizes, which are otherwise scaled to the result; `parameters` overrides either.
    `detail`, from -3 to 3, asks for fewer or more clusters.
    """
    count = len(appearance.features)
    if detail not in range(-3, 4):
        raise InputError(f"detail must be a whole number from -3 to 3, not {detail}.")
    seed, estimation, noise, light, *own = _presets(method, None if paper else count, parameters or {})
    tags, exposure = _checked_metadata(count, tags, exposure)
    image, random = appearance.distance, np.random.default_rng(seed.seed)
    first = random.random()
    estimates = estimate(image.pairs, tags, exposure, random, estimation, light)
    estimates = remove_noise(image, tags, exposure, estimates, random, noise)
    labels = groups = np.arange(count)
    if method == "maxmin":
        labels = np.full(count, -1)  # photos without features stay together
        if len(rows := np.flatnonzero(image.present)):
            threshold = image.mean_from_average(rows) * 0.85**detail
            labels[rows] = maxmin(image.pairs, rows, threshold, int(first * len(rows)))
    elif count > 1:
        distances = {
            "image": image.pairs,
            "tags": tag_distances(tags + estimates.tags),
            "exposure": exposure_distances(np.where(np.isnan(exposure), estimates.exposure, exposure), light),
        }
        labels, groups = _agglomerate(distances, detail, *own)
    return Clusters(_largest_first(labels), estimates, groups)


def parameter_table(method: str, photos: int | None = None) -> tuple[Parameter, ...]:
    """List a method's parameters and ranges. The defaults are the paper's, or scaled to a result of `photos`."""
    return tuple(parameter for record in _presets(method, photos, {}) for parameter in record.table())


def _presets(method: str, photos: int | None, overrides: Mapping[str, Value]) -> list[Any]:
    if method not in METHODS:
        raise InputError(f"There is no clustering method “{method}”. Choose from {', '.join(METHODS)}.")
    return presets((Seed, Estimation, Noise, Light, *METHODS[method]), photos, overrides, method.upper())


def _checked_metadata(count: int, tags: Any, exposure: np.ndarray | None) -> tuple[csr_array, np.ndarray]:
    tags = arrays.ones(tags)
    exposure = np.full((count, 4), np.nan) if exposure is None else arrays.numbers(exposure, "exposure")
    if tags.ndim != 2 or tags.shape[0] != count or exposure.shape != (count, 4):
        raise InputError(
            f"For {count:,} photos, tags need the shape ({count}, tags) and exposure ({count}, 4), "
            f"not {tags.shape} and {exposure.shape}."
        )
    if (exposure < 0).any():
        raise InputError("Exposure cannot be negative. Give ISO, seconds, f-number and focal length, not logarithms.")
    # Cameras write 0 for what they do not know, such as the aperture of a manual lens.
    return tags, np.where(np.isfinite(exposure) & (exposure > 0), exposure, np.nan)


def _agglomerate(
    distances: dict[str, np.ndarray], detail: int, merging: Merging, constraints: Constraints | None = None
) -> tuple[np.ndarray, np.ndarray]:
    groups = np.arange(len(distances["image"]))
    usable = {name: found for name in list(distances) if (found := _filled(distances.pop(name))) is not None}
    if not usable:
        return np.zeros_like(groups), groups
    if merging.units == "equal":
        usable = {name: _equalised(usable.pop(name)) for name in list(usable)}
    linking = [name for name in constraints.constraints.split("+") if name in usable] if constraints else []
    if constraints and linking:
        largest = max(round(constraints.largest * len(groups)), 1)
        groups = must_link_groups(reduce(np.add, map(usable.__getitem__, linking)), constraints.links, largest)
    third = [usable[name] for name in usable if name not in linking]
    merges = group_average(reduce(np.add, third or usable.values()), groups)
    most = int(groups.max()) + 1
    judged = usable.values() if merging.units == "equal" else map(_equalised, usable.values())
    count = merging.clusters or best_count(merges, reduce(np.add, judged), most)
    return cut(merges, offset_count(count, detail, most)), groups


def _filled(distances: np.ndarray) -> np.ndarray | None:
    """Set unknown pairs to the mean distance, which is neutral. Return None if no known distance is above 0."""
    known = np.isfinite(distances)
    np.fill_diagonal(known, False)
    values = distances[known]
    if not values.any():
        return None
    filled = np.where(known, distances, values.mean())
    np.fill_diagonal(filled, 0)
    return filled


def _equalised(distances: np.ndarray) -> np.ndarray:
    """Scale to standard deviations, capped at one above the mean so that one odd photo cannot outweigh the rest."""
    values = distances[~np.eye(len(distances), dtype=bool)]
    spread = max(values.std(), values.mean() / 100)
    return np.minimum(distances, values.mean() + spread) / spread


def _largest_first(labels: np.ndarray) -> np.ndarray:
    _, firsts, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[inverse]
