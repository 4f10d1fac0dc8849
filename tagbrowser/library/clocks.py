"""`library.clocks`: putting a camera's clock right, with no arithmetic."""

from collections.abc import Collection
from datetime import timedelta

import numpy as np

from tagbrowser.catalog import photos
from tagbrowser.catalog.database import Database
from tagbrowser.core import clocks, fields, moments, precedence, zones
from tagbrowser.editing import fields as field_edits
from tagbrowser.errors import InputError
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Photo, Step, WrongClock
from tagbrowser.runtime.engines import Engines
from tagbrowser.runtime.questions import Ids
from tagbrowser.saving import runs
from tagbrowser.searching import wrong_clocks

_DRIFT = 15 * 60  # seconds: a smaller correction is no change of zone


def true_time(photo: Photo, typed: str) -> str:
    """Read the time that a photo was really taken at. A time of day alone is the nearest such one to its own."""
    own = precedence.capture_time(photo.facts.fields) or ""
    if not moments.has_clock(own):
        raise InputError("That photo has no time of day, so no others can be shifted with it.")
    try:
        moment = fields.checked("taken", f"{own[:10]} {typed.strip()}")
        days = round((moments.start(own) - moments.start(moment)).total_seconds() / 86_400)
        moment = moments.shifted(moment, timedelta(days))
    except (InputError, ValueError):
        moment = fields.checked("taken", typed)
    if moments.is_partial(moment) or not moment:
        raise InputError("Give the day or the time of day too, as in 14 June 2024 09:02.")
    return moment if moments.has_clock(moment) else moment + own[10:19]


class Clocks:
    def __init__(self, database: Database, engines: Engines) -> None:
        self._database, self._engines = database, engines

    def wrong(self, ids: Ids, job: Job = UNWATCHED) -> list[WrongClock]:
        """Propose shifts for the cameras and trips of these photos, where another camera saw the same scenes."""
        snapshot = self._engines.get().snapshot()
        return wrong_clocks.found(snapshot, snapshot.photos.rows(ids), job)

    def mend(self, found: WrongClock) -> Step | None:
        runs.read_outdated(self._database, found.ids)
        return self._database.change(field_edits.retime, found.ids, found.shift, found.zone)

    def trip_of(self, photo: int) -> list[int]:
        """List the photos that the same camera took with no pause of more than two days."""
        table = self._engines.get().snapshot().photos
        return [id_ for rows in wrong_clocks.trips(table, table.rows([photo])) for id_ in table.ids[rows].tolist()]

    def set_by(self, ids: Collection[int], photo: int, taken: str) -> Step | None:
        """Say when `photo` was really taken, by the local clock, and shift it and the others alike."""
        runs.read_outdated(self._database, every := [*ids, photo])
        if not (found := self._database.query(photos.fetch, [photo])):
            raise InputError("That photo is no longer in the catalogue.")
        moment, own = true_time(found[0], taken), found[0].facts.taken
        assert own
        by = moments.start(moment) - own
        zone = moments.zone(moment) or (self._local_zone(photo, moment) if abs(by.total_seconds()) >= _DRIFT else "")
        return self._database.change(field_edits.retime, every, by, zone)

    def _local_zone(self, photo: int, moment: str) -> str:
        """Return the zone of the photo's position, or else of the nearest that is known around that time, or ""."""
        snapshot, clock = self._engines.get().snapshot(), np.array([moments.span(moment)[0]])
        table, tracks = snapshot.photos, snapshot.tracks()
        located = np.flatnonzero(~np.isnan(table.position[:, 0] + table.taken))
        times = np.concatenate([table.taken[located], *(each.times[[0, -1]] for each in tracks)])
        places = np.concatenate([table.position[located], *(each.positions[[0, -1]] for each in tracks)])
        own = table.position[table.rows([photo])]
        if np.isnan(own).any():
            at = clocks.nearest(times, np.arange(len(times)), clock, clocks.TRIP_SECONDS)
            own = places[at[~np.isnan(at)].astype(int)]
        return next(
            (zones.spelled(each) for each in zones.offsets(own, clock, are_clocks=True) if not np.isnan(each)), ""
        )
