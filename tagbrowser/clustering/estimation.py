"""Algorithm 1 of Hirota et al. (2012): missing tags and exposure, from the nearest photos of the result alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.distances import Light, exposure_distances, log_light, tag_distances
from tagbrowser.core.parameters import Preset, choice, number


@dataclass(frozen=True)
class Estimation(Preset):
    neighbours: int = number(
        5, 1, 50, "Photos that an estimate comes from (k)", lambda photos: min(max(round(photos / 10), 1), 5)
    )
    tags_by: str = choice("image", ("image", "exposure", "random", "none"), "How photos that lend tags are found")
    exposure_by: str = choice("image", ("image", "tags", "random", "none"), "How photos that lend exposure are found")


@dataclass(frozen=True, eq=False)
class Estimates:
    """Estimated tags and exposure only. What a photo records is not repeated here."""

    tags: csr_array  # (n, tags) ones
    exposure: np.ndarray  # (n, 4); NaN where nothing is estimated
    tags_from: Mapping[int, np.ndarray]  # by row, the rows that its estimate came from
    exposure_from: Mapping[int, np.ndarray]


def estimate(
    image: np.ndarray,
    tags: csr_array,
    exposure: np.ndarray,
    random: np.random.Generator,
    parameters: Estimation,
    light: Light,
) -> Estimates:
    """Estimate from (n, n) image distances, (n, tags) ones and (n, 4) exposure with NaN for unknown, in O(n² log n).

    An untagged photo gets every tag of its k nearest tagged photos. A missing exposure value gets the geometric
    mean over the k nearest with exposure. The random baseline copies from one photo. Estimates feed no others.
    """

    def sources(by: str, lacking: np.ndarray, having: np.ndarray) -> dict[int, np.ndarray]:
        rows, candidates = np.flatnonzero(lacking), np.flatnonzero(having)
        if by == "none" or not len(rows):
            return {}
        if by == "random":
            return _nearest(random.random((len(rows), len(candidates))), rows, candidates, 1)
        if by == "tags":
            rows, distances = rows[tagged[rows]], tag_distances(tags)
        else:
            distances = image if by == "image" else exposure_distances(exposure, light)
        return _nearest(distances[np.ix_(rows, candidates)], rows, candidates, parameters.neighbours)

    tagged = np.diff(tags.indptr) > 0
    tags_from = sources(parameters.tags_by, ~tagged, tagged)
    found = sources(parameters.exposure_by, np.isnan(exposure).any(axis=1), np.isfinite(log_light(exposure, light)))
    guessed = np.full(exposure.shape, np.nan)
    for row, others in found.items():
        guessed[row] = np.where(np.isnan(exposure[row]), average_exposure(exposure[others]), np.nan)
    exposure_from = {row: others for row, others in found.items() if np.isfinite(guessed[row]).any()}
    return Estimates(_copied_tags(tags, tags_from), guessed, tags_from, exposure_from)


def average_exposure(exposure: np.ndarray) -> np.ndarray:
    """Return each column's geometric mean, which averages LogLight too, or NaN if it has no known value."""
    known = np.isfinite(exposure).sum(axis=0)
    return np.exp(np.nansum(np.log(exposure), axis=0) / np.where(known, known, np.nan))


def _nearest(distances: np.ndarray, rows: np.ndarray, candidates: np.ndarray, count: int) -> dict[int, np.ndarray]:
    distances[rows[:, None] == candidates] = np.nan
    order = np.argsort(distances, axis=1, kind="stable")[:, :count]
    known = np.isfinite(np.take_along_axis(distances, order, axis=1))
    return {int(row): candidates[at[ok]] for row, at, ok in zip(rows, order, known, strict=True) if ok.any()}


def _copied_tags(tags: csr_array, tags_from: Mapping[int, np.ndarray]) -> csr_array:
    pairs = np.array([(row, other) for row, others in tags_from.items() for other in others], np.intp).reshape(-1, 2)
    copying = csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=(tags.shape[0], tags.shape[0]))
    return (copying @ tags).sign()
