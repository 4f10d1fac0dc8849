"""Estimating the date and the position of photos that record none."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tagbrowser.core import gazetteer, moments
from tagbrowser.core.snapshot import PhotoTable, Snapshot
from tagbrowser.media.names import is_screenshot
from tagbrowser.records import Estimate, Position, Range

_BETWEEN_SECONDS = 2 * 3600  # to the photos before and after
_BESIDE_SECONDS = 10 * 60  # if there is only one
_JOURNEY_KM = 10
_WALKING = 4 / 3600  # km a second
_FIX_KM = 0.05
_FURTHEST_NUMBER = 200
_LONGEST_SECONDS = 366 * 86_400
_NUMBERED = re.compile(r"(.*?)(\d{1,9})(\D*)")


@dataclass(frozen=True)
class DateClue:
    low: float
    high: float
    why: str


class DateAndPlaceEstimator:
    """Estimates dates and positions for one state of the photos. `copies` returns the id pairs of known copies."""

    def __init__(self, photos: PhotoTable, copies: Callable[[], Sequence[tuple[int, int]]]) -> None:
        self.photos, self.copies = photos, copies

    def estimate(self, row: int) -> Estimate:
        place, km, sources = (column[row] for column in self.positions)
        dating = self.dates.get(row) if np.isnan(self.photos.taken[row]) else None
        latitude, longitude = np.round(place, 6).tolist()
        anchors = [] if np.isnan(km) else list(dict.fromkeys(sources.tolist()))
        return Estimate(
            taken=Range((dating.low + dating.high) // 2, dating.low, dating.high) if dating else None,
            taken_why=dating.why if dating else "",
            position=None if np.isnan(km) else Position(latitude, longitude, round(float(km), 2)),
            position_why=" and ".join(self.photos.names[each] for each in anchors),
        )

    @cached_property
    def positions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Interpolate each row's position. Also return its error in km (NaN for none), and its two source rows."""
        photos, count = self.photos, len(self.photos)
        places, km, sources = np.zeros((count, 2)), np.full(count, np.nan), np.zeros((count, 2), np.intp)
        is_placed = ~np.isnan(photos.position[:, 0])
        is_wanted = ~is_placed
        is_wanted[list(photos.unplaced)] = False  # an estimate would reveal a position that the owner removed
        anchors, rows = (np.flatnonzero(photos.has_clock & mask) for mask in (is_placed, is_wanted))
        if not len(anchors):
            return places, km, sources
        anchors = anchors[np.argsort(photos.taken[anchors], kind="stable")]
        at = np.searchsorted(photos.taken[anchors], photos.taken[rows])
        around = anchors[np.clip(np.column_stack([at - 1, at]), 0, len(anchors) - 1)]
        gaps = np.abs(photos.taken[around] - photos.taken[rows, None])
        is_between = (gaps.max(axis=1) <= _BETWEEN_SECONDS) & (at > 0) & (at < len(anchors))
        around = np.where(is_between[:, None], around, np.take_along_axis(around, gaps.argmin(axis=1)[:, None], 1))
        start, end = photos.position[around[:, 0]], photos.position[around[:, 1]]
        apart = np.linalg.norm(gazetteer.on_sphere(start) - gazetteer.on_sphere(end), axis=1)
        share, way = gaps[:, 0] / np.maximum(gaps.sum(axis=1), 1), (end - start + 180) % 360 - 180
        places[rows], sources[rows] = (start + share[:, None] * way + 180) % 360 - 180, around
        is_known = np.where(is_between, apart <= _JOURNEY_KM, gaps.min(axis=1) <= _BESIDE_SECONDS)
        cameraless = is_known & (photos.camera.codes[rows] == 0)
        is_known[cameraless] = [not is_screenshot(photos.names[row]) for row in rows[cameraless].tolist()]
        km[rows[is_known]] = (_FIX_KM + apart * np.minimum(share, 1 - share) + _WALKING * gaps.min(axis=1))[is_known]
        return places, km, sources

    def among(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows that have an estimated date or position."""
        return rows[~np.isnan(self.positions[1][rows]) | np.isin(rows, list(self.dates))]

    @cached_property
    def dates(self) -> dict[int, DateClue]:
        """Return the narrowest clue to the date of each undated row that has one."""
        photos, found = self.photos, dict[int, DateClue]()
        undated = np.flatnonzero(np.isnan(photos.taken)).tolist()
        for row, clue in (*self._by_copy(), *self._by_names(undated), *self._by_neighbours(undated)) if undated else ():
            if row not in found or clue.high - clue.low < found[row].high - found[row].low:
                found[row] = clue
        return found

    def _span(self, row: int) -> tuple[float, float]:
        start = float(self.photos.taken[row])
        return start, self.photos.taken_until.get(row, start + 86_399 * (not self.photos.has_clock[row]))

    def _by_copy(self) -> Iterator[tuple[int, DateClue]]:
        for pair in self.photos.positions(np.ravel(self.copies())).reshape(-1, 2).tolist():
            for row, other in (pair, pair[::-1]) if min(pair) >= 0 else ():
                if np.isnan(self.photos.taken[row]) and not np.isnan(self.photos.taken[other]):
                    yield row, DateClue(*self._span(other), f"its copy {self.photos.names[other]}")

    def _by_names(self, undated: Sequence[int]) -> Iterator[tuple[int, DateClue]]:
        folders = [moments.in_folder(path.split(os.sep)[-3:]) for path in self.photos.folder.names]
        spans = [moment and DateClue(*moments.span(moment), "its folder’s name") for moment in folders]
        for row, code in zip(undated, self.photos.folder.codes[undated].tolist(), strict=True):
            if day := moments.in_name(self.photos.names[row]):
                yield row, DateClue(*moments.span(day), "its file’s name")
            elif clue := spans[code]:
                yield row, clue

    def _by_neighbours(self, undated: Sequence[int]) -> Iterator[tuple[int, DateClue]]:
        """Date photos by the numbers in their names: IMG_0012 was taken between IMG_0011 and IMG_0014."""
        photos, series = self.photos, defaultdict(list)
        codes, is_undated = photos.folder.codes, set(undated)
        mixed_folders = np.intersect1d(codes[undated], codes[~np.isnan(photos.taken)])
        for row in np.flatnonzero(np.isin(codes, mixed_folders)).tolist():
            if match := _NUMBERED.fullmatch(os.path.splitext(photos.names[row])[0]):
                series[codes[row], match[1]].append((int(match[2]), row))
        for members in series.values():
            dated = sorted(each for each in members if each[1] not in is_undated)
            for number, row in (each for each in members if each[1] in is_undated):
                if 0 < (at := bisect_left(dated, (number, -1))) < len(dated):
                    (first, before), (last, after) = dated[at - 1 : at + 1]
                    low, high = self._span(before)[0], self._span(after)[1]
                    if last - first <= _FURTHEST_NUMBER and 0 <= high - low <= _LONGEST_SECONDS:
                        yield row, DateClue(low, high, f"{photos.names[before]} and {photos.names[after]}")


_latest = lru_cache(maxsize=1)(DateAndPlaceEstimator)


def date_and_place(snapshot: Snapshot) -> DateAndPlaceEstimator:
    return _latest(snapshot.photos, snapshot.copies)
