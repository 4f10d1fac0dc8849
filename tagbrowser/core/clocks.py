"""Estimates the time zone of photos that record none, so that all can be compared by the instant."""

from typing import NamedTuple

import numpy as np

TRIP_SECONDS = 2 * 86_400  # a clock is taken to have kept its zone over a pause of up to this


class Dials(NamedTuple):
    """What each photo's clock showed."""

    clock: np.ndarray  # seconds; NaN if unknown
    zone: np.ndarray  # seconds ahead of UTC; NaN if unknown
    camera: np.ndarray  # codes; 0 if unknown
    is_local: np.ndarray  # its zone may be lent to others
    is_located: np.ndarray


def nearest(known: np.ndarray, values: np.ndarray, wanted: np.ndarray, reach: float) -> np.ndarray:
    """Return for each of `wanted` the value at the nearest of `known`, or NaN if that is out of reach."""
    if not len(known):
        return np.full(len(wanted), np.nan)
    order = np.argsort(known, kind="stable")
    after = np.searchsorted(known[order], wanted)
    around = order[np.clip([after - 1, after], 0, len(known) - 1)]
    best = np.where(np.abs(known[around[0]] - wanted) <= np.abs(known[around[1]] - wanted), *around)
    return np.where(np.abs(known[best] - wanted) <= reach, values[best], np.nan)


def filled(dials: Dials, reach: float, others: tuple[np.ndarray, np.ndarray] | None = None) -> np.ndarray:
    """Return the zones, with those that are lacking taken from the nearest clock that is within `reach`.

    The same camera comes first, then whatever knows where it is, `others` (clocks and zones) included, and then any.
    """
    found, lends = dials.zone.astype(np.float64), dials.is_local & ~np.isnan(dials.zone + dials.clock)
    by_camera = np.where(dials.camera > 0, dials.clock + dials.camera * 1e12, np.nan)  # keeps the cameras apart
    own, located, more = lends & (dials.camera > 0), lends & dials.is_located, others or (np.zeros(0), np.zeros(0))
    for times, known, zones, within in (
        (by_camera, by_camera[own], found[own], TRIP_SECONDS),
        (dials.clock, np.append(dials.clock[located], more[0]), np.append(found[located], more[1]), TRIP_SECONDS),
        (dials.clock, dials.clock[lends], found[lends], reach),
    ):
        lacking = np.isnan(found) & ~np.isnan(times)
        found[lacking] = nearest(known, zones, times[lacking], within)
    return found
