"""`library.places`: what the map shows, and GPS tracks."""

import os

import numpy as np

from tagbrowser.catalog import tracks
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.core.files import AnyPath
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media import disk, gpx
from tagbrowser.records import MapPoints, Track
from tagbrowser.runtime.engines import Engines
from tagbrowser.runtime.questions import Ids
from tagbrowser.searching.date_and_place import date_and_place


class Places:
    def __init__(self, database: Database, snapshots: Snapshots, engines: Engines) -> None:
        self._database, self._snapshots, self._engines = database, snapshots, engines

    def on_map(self, ids: Ids) -> MapPoints:
        """Return the recorded or estimated positions of those of the photos that have one."""
        snapshot = self._engines.get().snapshot()
        estimated, rows = date_and_place(snapshot).positions, snapshot.photos.rows(ids)
        km = estimated.km[rows]
        positions = np.where(np.isnan(km)[:, None], snapshot.photos.position[rows], estimated.places[rows])
        has_one = ~np.isnan(positions[:, 0])
        return MapPoints(snapshot.photos.ids[rows[has_one]], positions[has_one], km[has_one])

    def tracks(self) -> tuple[Track, ...]:
        return self._snapshots.tracks()

    def add_track(self, path: AnyPath) -> int:
        """Keep the points of a GPX file from outside the library. Return how many photos' positions it estimates."""
        path = disk.absolute_forms(path)[0]
        try:
            points = gpx.read(path)
        except MediaError as error:
            raise InputError(f"{path}: {error}") from error
        if not any(each.path == path for each in self.tracks()):
            self._database.change(tracks.put, None, os.path.basename(path), "", points)
        estimated = date_and_place(snapshot := self._engines.get().snapshot()).positions
        alike = [at for at, each in enumerate(snapshot.tracks()) if np.array_equal(each.times, points["time"])]
        return int((np.isin(estimated.track, alike) & ~np.isnan(estimated.km)).sum())

    def remove_track(self, track: Track) -> None:
        """Forget a track that was added. Positions that were accepted stay."""
        if os.path.isabs(track.path):
            raise InputError(f"{track.path} is in a folder of the library. Move it out of there.")
        self._database.change(tracks.remove, [track.id])
