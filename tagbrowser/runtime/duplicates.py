"""Copies and bursts, for one library."""

import threading
from collections.abc import Collection

from tagbrowser.catalog import copies
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.clustering.bursts import Bursts, bursts
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.turns import turn
from tagbrowser.duplicates import comparing, groups, stacks
from tagbrowser.progress import Job
from tagbrowser.records import Duplicates


class Comparer:
    def __init__(self, database: Database, thumbnails: Thumbnails) -> None:
        self._database, self._thumbnails, self._lock = database, thumbnails, threading.Lock()
        self._last: Bursts | None = None

    def _bursts(self, snapshot: Snapshot) -> Bursts:
        found = self._last = bursts(snapshot.photos, snapshot.features, self._last)
        return found

    def catch_up(self, snapshot: Snapshot, job: Job) -> None:
        with turn(self._lock, job):
            comparing.measure_bursts(self._database, snapshot, self._bursts(snapshot), job)
            comparing.compare_new(self._database, self._thumbnails, snapshot, job)

    def stacks(self, snapshot: Snapshot, without: Collection[int] = ()) -> list[tuple[int, ...]]:
        """Each with its cover first. A copy that is among `without` is no exposure of its own."""
        with self._database.read() as connection:
            sharpness = copies.sharpness(connection)
        found = (
            stacks.cover_first(snapshot.photos, rows.tolist(), sharpness) for rows in self._bursts(snapshot).members()
        )
        return [kept for ids in found if len(kept := tuple(id_ for id_ in ids if id_ not in without)) > 1]

    def copies(self) -> list[Duplicates]:
        return groups.copy_groups(self._database)
