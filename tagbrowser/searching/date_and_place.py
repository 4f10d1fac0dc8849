"""The estimated dates and positions of a snapshot's photos, each kind worked out when it is first needed."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from tagbrowser.core import gazetteer, keywords, zones
from tagbrowser.core.snapshot import Labels, PhotoTable, Snapshot
from tagbrowser.records import Estimate, Position, Range, Track
from tagbrowser.searching import date_clues, position_clues
from tagbrowser.searching.date_clues import DateClue

_IN_A_TOWN_KM, _IN_A_REGION_KM = 10, 100  # an estimate that may be further off names neither


def _place(latitude: float, longitude: float, km: float) -> str:
    levels = keywords.levels(gazetteer.path_at(latitude, longitude))
    return keywords.SEPARATOR.join(levels[: 1 + (km <= _IN_A_REGION_KM) + (km <= _IN_A_TOWN_KM)])


class DateAndPlaceEstimator:
    """Estimates for one state of the photos and the tracks. `copies` returns the id pairs of known copies."""

    def __init__(
        self, photos: PhotoTable, copies: Callable[[], Sequence[tuple[int, int]]], tracks: tuple[Track, ...]
    ) -> None:
        self.photos, self._copies, self._tracks = photos, copies, tracks

    def estimate(self, row: int) -> Estimate:
        clue, found = self.dates.get(row), Estimate()
        if clue:
            found = Estimate(taken=Range((clue.low + clue.high) // 2, clue.low, clue.high), taken_why=clue.why)
        if np.isnan(km := float(self.positions.km[row])):
            return found
        latitude, longitude = np.round(self.positions.places[row], 6).tolist()
        position = Position(latitude, longitude, round(km, 2), _place(latitude, longitude, km))
        return Estimate(taken=found.taken, taken_why=found.taken_why, position=position, position_why=self._why(row))

    def _why(self, row: int) -> str:
        if (track := self.positions.track[row]) >= 0:
            why = f"the track {os.path.basename(self._tracks[track].path)}"
        else:
            why = " and ".join(self.photos.names[each] for each in dict.fromkeys(self.positions.sources[row].tolist()))
        is_guessed = np.isnan(self.photos.zone[row])
        return why + f", if the camera’s clock was on UTC{zones.spelled(self.positions.zone[row])}" * bool(is_guessed)

    @cached_property
    def positions(self) -> position_clues.Positions:
        return position_clues.estimated(self.photos, self._tracks)

    @cached_property
    def places(self) -> Labels:
        """The place of each estimated position, as `PhotoTable.place` has that of a recorded one."""
        rows, codes = np.flatnonzero(~np.isnan(self.positions.km)), {"": 0}
        depth = np.digitize(self.positions.km[rows], (_IN_A_TOWN_KM, _IN_A_REGION_KM), right=True)
        near = np.round(self.positions.places[rows] * 500).astype(np.int64)  # within 200 m, one look-up serves
        _, first, cell = np.unique(
            (near[:, 0] * 10**6 + near[:, 1]) * 3 + depth, return_index=True, return_inverse=True
        )
        points = zip(
            *self.positions.places[rows[first]].T.tolist(), self.positions.km[rows[first]].tolist(), strict=True
        )
        found = np.zeros(len(self.photos), np.int32)
        found[rows] = np.array([codes.setdefault(_place(*each), len(codes)) for each in points], np.int32)[cell]
        return Labels(found, tuple(codes))

    def among(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows that have an estimated date or position."""
        return rows[~np.isnan(self.positions.km[rows]) | np.isin(rows, list(self.dates))]

    @cached_property
    def dates(self) -> dict[int, DateClue]:
        return date_clues.clues(self.photos, self._copies() if np.isnan(self.photos.taken).any() else ())


_latest = lru_cache(maxsize=1)(DateAndPlaceEstimator)


def date_and_place(snapshot: Snapshot) -> DateAndPlaceEstimator:
    return _latest(snapshot.photos, snapshot.copies, snapshot.tracks())
