"""Finds cameras whose clock was wrong: they saw the same scenes as another camera, always the same time apart."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from tagbrowser.clustering.sampling import spread
from tagbrowser.core import clocks, zones
from tagbrowser.core.snapshot import PhotoTable, Snapshot
from tagbrowser.progress import Job
from tagbrowser.records import WrongClock

_FURTHEST = 26 * 3600  # seconds: between the outermost zones
_LEAST = 25 * 60  # a smaller difference may be that of two people who walk apart
_AGREEMENT = 4 * 60  # between the differences of scenes that agree
_SCENE = 10 * 60  # photos of one camera that are nearer in time are one scene
_FEWEST_SCENES = 3
_ALIKE = 0.85  # the least cosine between two cameras' pictures of one scene
_MOST_COMPARED = 1500  # photos of each camera
_QUARTER_HOUR = 900


def _on_local_clock(photos: PhotoTable) -> np.ndarray:
    return photos.has_clock & (photos.camera.codes > 0) & photos.dials(photos.zone).is_local


def trips(photos: PhotoTable, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Yield each run of one camera's photos, with no long pause and no change of zone, that has any of `rows`."""
    usable = _on_local_clock(photos)
    for camera in np.unique(photos.camera.codes[rows[usable[rows]]]).tolist():
        own = np.flatnonzero(usable & (photos.camera.codes == camera))
        own = own[np.argsort(photos.taken[own], kind="stable")]
        is_break = (np.diff(photos.taken[own]) > clocks.TRIP_SECONDS) | (
            np.diff(np.nan_to_num(photos.zone[own], nan=0.5)) != 0
        )
        run = np.append(0, np.cumsum(is_break))
        bounds = np.append(np.flatnonzero(np.append(True, is_break)), len(own))
        yield from (own[bounds[at] : bounds[at + 1]] for at in np.unique(run[np.isin(own, rows)]).tolist())


def _trust(photos: PhotoTable, rows: np.ndarray) -> tuple[bool, bool, int, int]:
    """Rank clocks. One that knows where it is sets itself, and the owner's own correction is not to be doubted."""
    is_corrected = sum(row in photos.retimed for row in rows.tolist()) > len(rows) / 2
    is_located, is_zoned = (np.isnan(column[rows]).mean() < 0.5 for column in (photos.position[:, 0], photos.zone))
    return bool(is_located and not is_corrected), is_corrected, int(is_zoned), len(rows)


def _agreeing(snapshot: Snapshot, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return a pair of rows for each scene that both saw, if most such scenes agree on the time between them."""
    taken, vectors = snapshot.photos.taken, snapshot.features.vectors
    alike = vectors[own] @ vectors[other].T
    alike[np.abs(taken[own, None] - taken[other]) > _FURTHEST] = 0
    best = alike.argmax(axis=1)
    is_match = (alike.argmax(axis=0)[best] == np.arange(len(own))) & (alike.max(axis=1) >= _ALIKE)
    pairs = np.column_stack([own, other[best]])[is_match]
    apart = taken[pairs[:, 1]] - taken[pairs[:, 0]]
    agree = np.abs(apart[:, None] - apart) <= _AGREEMENT
    if not len(pairs) or 2 * agree.sum(axis=1).max() <= len(pairs):
        return pairs[:0]
    pairs = pairs[agree[agree.sum(axis=1).argmax()]]
    return pairs[np.unique(np.cumsum(np.append(0, np.diff(taken[pairs[:, 0]]) > _SCENE)), return_index=True)[1]]


def found(snapshot: Snapshot, rows: np.ndarray, job: Job) -> list[WrongClock]:
    """Look at the trips that have any of these rows."""
    photos, present, proposals = snapshot.photos, snapshot.features.present, []
    usable = np.flatnonzero(_on_local_clock(photos) & present)
    usable = usable[np.argsort(photos.taken[usable], kind="stable")]
    times = photos.taken[usable]
    for trip in trips(photos, rows):
        job.check()
        around = usable[slice(*np.searchsorted(times, photos.taken[trip[[0, -1]]] + (-_FURTHEST, _FURTHEST)))]
        cameras, own = photos.camera.codes[around], trip[present[trip]]
        others = [around[cameras == code] for code in np.unique(cameras) if code != photos.camera.codes[trip[0]]]
        for other in sorted(others, key=lambda each: _trust(photos, each), reverse=True):
            if len(own) < _FEWEST_SCENES or _trust(photos, other) <= _trust(photos, trip):
                break
            pairs = _agreeing(snapshot, *(each[spread(len(each), _MOST_COMPARED)] for each in (own, other)))
            if len(pairs) >= _FEWEST_SCENES:
                proposals += _proposal(photos, trip, pairs)
                break
    return proposals


def _proposal(photos: PhotoTable, trip: np.ndarray, pairs: np.ndarray) -> list[WrongClock]:
    apart = float(np.median(np.diff(photos.taken[pairs])))
    whole = round(apart / _QUARTER_HOUR) * _QUARTER_HOUR
    shift = timedelta(seconds=whole if abs(whole - apart) <= _AGREEMENT / 2 else round(apart / 60) * 60)
    camera, reference = (photos.camera.names[code] for code in photos.camera.codes[pairs[0]])
    zone = "" if np.isnan(ahead := float(photos.zone[pairs[0, 1]])) else zones.spelled(ahead)
    examples = tuple((one, other) for one, other in photos.ids[pairs].tolist())
    return [WrongClock(camera, reference, tuple(photos.ids[trip].tolist()), shift, zone, examples)] * (
        abs(apart) >= _LEAST
    )
