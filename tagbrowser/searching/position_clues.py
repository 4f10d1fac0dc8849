"""Estimates where photos were taken, from tracks and from the photos before and after them, by the instant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagbrowser.core import clocks, zones
from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.core.towns import on_sphere
from tagbrowser.media.names import is_screenshot
from tagbrowser.records import Track

_BETWEEN_SECONDS = 2 * 3600  # to the photos before and after
_BESIDE_SECONDS = 10 * 60  # if there is only one
_JOURNEY_KM = 10
_WALKING = 4 / 3600  # km a second
_FIX_KM, _TRACK_FIX_KM = 0.05, 0.02
_CLOCK_ERROR = 60  # seconds by which a camera's clock is often off
_ZONE_SAMPLE = 3600  # seconds of a track between two looks at its zone


@dataclass(frozen=True, eq=False)
class Positions:
    """A row for each photo."""

    zone: np.ndarray  # recorded or estimated, in seconds ahead of UTC; NaN if nothing tells
    places: np.ndarray  # latitude and longitude
    km: np.ndarray  # how far off it may be; NaN where there is no estimate
    sources: np.ndarray  # the two rows that it lies between
    track: np.ndarray  # or the index of the track that it lies on; else -1


def _zones(photos: PhotoTable, tracks: Sequence[Track]) -> np.ndarray:
    known = photos.zone.astype(np.float64)
    rows = np.flatnonzero(np.isnan(known) & photos.has_clock & ~np.isnan(photos.position[:, 0]))
    known[rows] = zones.offsets(photos.position[rows], photos.taken[rows], are_clocks=True)
    samples = [(each, np.unique(each.times // _ZONE_SAMPLE, return_index=True)[1]) for each in tracks]
    times = np.concatenate([np.zeros(0), *(each.times[at] for each, at in samples)])
    places = np.concatenate([np.zeros((0, 2)), *(each.positions[at] for each, at in samples)])
    local = zones.offsets(places, times, are_clocks=False)
    return clocks.filled(photos.dials(known), clocks.TRIP_SECONDS, (times + local, local))


def _between(start: np.ndarray, end: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions that are this share of the way, also across the date line, and the ways' lengths in km."""
    way = (end - start + 180) % 360 - 180
    return (start + share[:, None] * way + 180) % 360 - 180, np.linalg.norm(on_sphere(start) - on_sphere(end), axis=1)


def _from_photos(
    photos: PhotoTable, instants: np.ndarray, anchors: np.ndarray, rows: np.ndarray, found: Positions
) -> None:
    anchors = anchors[np.argsort(instants[anchors], kind="stable")]
    at = np.searchsorted(instants[anchors], instants[rows])
    around = anchors[np.clip(np.column_stack([at - 1, at]), 0, len(anchors) - 1)]
    gaps = np.abs(instants[around] - instants[rows, None])
    is_between = (gaps.max(axis=1) <= _BETWEEN_SECONDS) & (at > 0) & (at < len(anchors))
    is_between &= _between(photos.position[around[:, 0]], photos.position[around[:, 1]], gaps[:, 0])[1] <= _JOURNEY_KM
    # On a journey, a photo can only be beside one that was taken just then.
    is_journey = ~is_between & (gaps.max(axis=1) <= _BETWEEN_SECONDS) & (around[:, 0] != around[:, 1])
    around = np.where(is_between[:, None], around, np.take_along_axis(around, gaps.argmin(axis=1)[:, None], 1))
    share, nearest = gaps[:, 0] / np.maximum(gaps.sum(axis=1), 1), gaps.min(axis=1)
    found.places[rows], apart = _between(photos.position[around[:, 0]], photos.position[around[:, 1]], share)
    is_known = is_between | (nearest <= np.where(is_journey, 2 * _CLOCK_ERROR, _BESIDE_SECONDS))
    km = _FIX_KM + apart * np.minimum(share, 1 - share) + _WALKING * (nearest + _CLOCK_ERROR)
    found.sources[rows], found.km[rows[is_known]] = around, km[is_known]


def _on_track(track: Track, instants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where a track was at these instants, and how far off that may be: NaN in a gap."""
    times, last = track.times, len(track.times) - 1

    def at(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        before = np.clip(np.searchsorted(times, moments, "right") - 1, 0, last)
        after = np.minimum(before + 1, last)
        since, until = np.abs(moments - times[before]), np.abs(times[after] - moments)
        is_joined = track.is_joined[before] & (moments >= times[0])
        share = np.where(is_joined, since / np.maximum(since + until, 1e-9), until < since)
        places, apart = _between(track.positions[before].astype(float), track.positions[after].astype(float), share)
        nearest = np.minimum(since, until)
        off = apart * np.minimum(share, 1 - share) / 2 + _WALKING * nearest / 2
        return places, off, is_joined | (nearest <= _CLOCK_ERROR)

    places, off, is_known = at(instants)
    # How far it went in the time by which the camera's clock may be off.
    ends = (at(instants + sign * _CLOCK_ERROR) for sign in (-1, 1))
    moved = np.max([_between(places, end, off)[1] * is_on for end, _, is_on in ends], axis=0)
    return places, np.where(is_known, _TRACK_FIX_KM + off + moved, np.nan)


def _from_tracks(tracks: Sequence[Track], instants: np.ndarray, rows: np.ndarray, found: Positions) -> None:
    """A track comes before the neighbouring photos. Where two disagree, as two people's do, the doubt covers both."""
    rows = rows[np.argsort(instants[rows], kind="stable")]
    ordered = instants[rows]
    for number, track in enumerate(tracks):
        some = rows[slice(*np.searchsorted(ordered, track.times[[0, -1]] + (-_CLOCK_ERROR, _CLOCK_ERROR + 1)))]
        if len(some):
            places, km = _on_track(track, instants[some])
            some, places, km = some[~np.isnan(km)], places[~np.isnan(km)], km[~np.isnan(km)]
            is_second, apart = found.track[some] >= 0, _between(found.places[some], places, km)[1]
            doubt = np.where(is_second, np.maximum(np.minimum(km, found.km[some]), apart), km)
            is_better = ~is_second | (km < found.km[some])
            found.places[some[is_better]], found.track[some[is_better]], found.km[some] = (
                places[is_better],
                number,
                doubt,
            )


def estimated(photos: PhotoTable, tracks: Sequence[Track]) -> Positions:
    count, is_placed = len(photos), ~np.isnan(photos.position[:, 0])
    has_clues = bool(tracks) or (is_placed.any() and not is_placed.all())
    zone = _zones(photos, tracks) if has_clues else photos.zone
    found = Positions(
        zone, np.zeros((count, 2)), np.full(count, np.nan), np.zeros((count, 2), np.intp), np.full(count, -1)
    )
    instants = photos.taken - zone
    is_timed = photos.has_clock & ~np.isnan(instants)
    is_wanted = is_timed & ~is_placed
    is_wanted[list(photos.unplaced)] = False  # an estimate would reveal a position that the owner removed
    if len(anchors := np.flatnonzero(is_timed & is_placed)):
        _from_photos(photos, instants, anchors, np.flatnonzero(is_wanted), found)
    _from_tracks(tracks, instants, np.flatnonzero(is_wanted), found)
    cameraless = np.flatnonzero(~np.isnan(found.km) & (photos.camera.codes == 0)).tolist()
    found.km[[row for row in cameraless if is_screenshot(photos.names[row])]] = np.nan
    return found
