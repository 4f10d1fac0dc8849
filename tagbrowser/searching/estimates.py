"""Estimating what photos lack: keywords, a range for each missing exposure setting, the date and the position."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tagbrowser.clustering import exposure
from tagbrowser.clustering.sampling import spread
from tagbrowser.core.packed import Vectors
from tagbrowser.core.snapshot import PhotoTable, Snapshot
from tagbrowser.progress import Job
from tagbrowser.records import EXPOSURE_FIELDS, Estimate, Range
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.suggesting.suggester import Suggester

_MOST_KEYWORDS = 5
_SOURCES = 5
_REFERENCES = 600
_SHOOT_NEIGHBOURS = 8  # on each side
_SHOOT_SECONDS = 2 * 3600
_SAME_SHOOT_UNDATED = 0.25  # files side by side in a folder may be years apart


class Estimator:
    """Makes estimates, and reuses its fitted exposure models across snapshots. Any thread may ask."""

    def __init__(self, suggester: Suggester) -> None:
        self._suggester = suggester
        self._exposure: ExposureEstimator | None = None

    def estimates(self, snapshot: Snapshot, rows: np.ndarray, job: Job, sources: bool = True) -> list[Estimate]:
        """Return an estimate for each row. It is empty if the photo lacks nothing, or there is no evidence."""
        rows = np.asarray(rows, dtype=np.int64)
        if (settings := self._exposure) is None or not settings.is_for(snapshot):
            settings = self._exposure = ExposureEstimator(snapshot)
        found = estimated_keywords(snapshot, self._suggester, rows, job, sources)
        known, estimates = date_and_place(snapshot), []
        for row in rows.tolist():
            job.check()
            light, words = settings.estimate(snapshot.features.vectors, row), found.get(row, Estimate())
            estimate = replace(known.estimate(row), exposure=light.exposure, exposure_from=light.exposure_from)
            estimates.append(replace(estimate, keywords=words.keywords, keywords_from=words.keywords_from))
        return estimates


def estimated_keywords(
    snapshot: Snapshot, suggester: Suggester, rows: np.ndarray, job: Job, with_sources: bool = True
) -> dict[int, Estimate]:
    """Return likely keywords and the photos that support them, by row. Rows without any are left out."""
    likely = {row: some[:_MOST_KEYWORDS] for row, some in suggester.guesses(snapshot, rows, job).items() if some}
    by_keyword, sources = defaultdict(list), dict[int, np.ndarray]()
    for row, guesses in likely.items() if with_sources else ():
        if own := next((guess.keyword for guess in guesses if not guess.is_new), None):
            by_keyword[own].append(row)
    for keyword, some in by_keyword.items():  # together, since each search is a pass over the library
        sources.update(zip(some, suggester.backing(snapshot, np.array(some), keyword, _SOURCES, job), strict=True))
    return {
        row: Estimate(
            tuple(guess.keyword for guess in guesses),
            keywords_from=tuple(snapshot.photos.ids[sources.get(row, rows[:0])].tolist()),
        )
        for row, guesses in likely.items()
    }


def _equipment(photos: PhotoTable, rows: np.ndarray | int) -> np.ndarray:
    return np.stack([photos.camera.codes[rows], photos.lens.codes[rows]], axis=-1)


class ExposureEstimator:
    """Estimates exposure for one state of the photos and features. Each setting is fitted when first needed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._photos = snapshot.photos
        self._present = snapshot.features.present
        self._known = (self._photos.exposure > 0) & self._present[:, None]
        self._models: dict[int, tuple[np.ndarray, exposure.ExposureModel] | None] = {}
        recorded = np.flatnonzero(self._known.any(axis=1))
        self._by_time = recorded[np.argsort(self._photos.taken[recorded], kind="stable")]
        self._times = self._photos.taken[self._by_time]

    def is_for(self, snapshot: Snapshot) -> bool:
        return snapshot.features.present is self._present and snapshot.photos.has_same_shots(self._photos)

    def estimate(self, vectors: Vectors, row: int) -> Estimate:
        missing = np.flatnonzero(np.isnan(self._photos.exposure[row])).tolist() if self._present[row] else []
        fitted = {column: found for column in missing if (found := self._fitted(vectors, column))}
        if not fitted:
            return Estimate()
        shoot, equipment = self._shoot(row), _equipment(self._photos, row)
        same_shoot = _SAME_SHOOT_UNDATED if np.isnan(self._photos.taken[row]) else 1
        ranges, sources = {}, []
        for column, (references, model) in fitted.items():
            mates = shoot[self._known[shoot, column]]
            quantiles, weights = exposure.guess(
                model, vectors[row], equipment, vectors[mates], self._photos.exposure[mates, column], same_shoot
            )
            ranges[EXPOSURE_FIELDS[column]] = Range(*(float(f"{value:.6g}") for value in quantiles))
            sources.append(np.concatenate([references, mates])[np.argsort(-weights)[: 4 * _SOURCES]])
        heaviest = np.unique(np.concatenate(sources))
        nearest = heaviest[np.argsort(-(vectors[heaviest] @ vectors[row]))[:_SOURCES]]
        return Estimate(exposure=ranges, exposure_from=tuple(self._photos.ids[nearest].tolist()))

    def _fitted(self, vectors: Vectors, column: int) -> tuple[np.ndarray, exposure.ExposureModel] | None:
        if column not in self._models:
            photos, rows = self._photos, np.flatnonzero(self._known[:, column])
            rows = rows[spread(len(rows), _REFERENCES)]
            found = None
            if len(rows) >= exposure.FEWEST_REFERENCES:
                # Where the day is unknown, the folder stands for it.
                taken = photos.taken[rows]
                days = np.where(np.isnan(taken), photos.folder.codes[rows] + 0.5, taken // 86400)
                model = exposure.fit(vectors[rows], photos.exposure[rows], column, days, _equipment(photos, rows))
                found = rows, model
            self._models[column] = found
        return self._models[column]

    def _shoot(self, row: int) -> np.ndarray:
        """Return the rows taken around the same time as this one or, if it has no date, beside it in its folder."""
        photos = self._photos
        if np.isnan(photos.taken[row]):
            near = np.arange(max(row - _SHOOT_NEIGHBOURS, 0), min(row + _SHOOT_NEIGHBOURS + 1, len(photos)))
            near = near[photos.folder.codes[near] == photos.folder.codes[row]]
        else:
            at = int(np.searchsorted(self._times, photos.taken[row]))
            near = self._by_time[max(at - _SHOOT_NEIGHBOURS, 0) : at + _SHOOT_NEIGHBOURS]
            near = near[np.abs(photos.taken[near] - photos.taken[row]) <= _SHOOT_SECONDS]
        camera = photos.camera.codes[row]
        return near[photos.camera.codes[near] == camera] if camera else near
