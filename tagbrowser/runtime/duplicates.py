"""Copies and bursts, for one library."""

import threading
from collections.abc import Collection

from tagbrowser.catalog import copies
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.clustering.bursts import Bursts, bursts
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.turns import turn
from tagbrowser.duplicates import comparing, groups, soundness
from tagbrowser.duplicates.stacks import Burst, ranked
from tagbrowser.progress import Job
from tagbrowser.records import Duplicates


class Comparer:
    def __init__(self, database: Database, thumbnails: Thumbnails) -> None:
        self._database, self._thumbnails, self._lock = database, thumbnails, threading.Lock()
        self._last: Bursts | None = None
        self._findings: soundness.Findings = {}

    def _bursts(self, snapshot: Snapshot) -> Bursts:
        found = self._last = bursts(snapshot.photos, snapshot.features, self._last)
        return found

    def catch_up(self, snapshot: Snapshot, job: Job) -> None:
        with turn(self._lock, job):
            comparing.measure_bursts(self._database, snapshot, self._bursts(snapshot), job)
            comparing.compare_new(self._database, self._thumbnails, snapshot, job)

    def stacks(self, snapshot: Snapshot) -> list[Burst]:
        with self._database.read() as connection:
            sharpness = copies.sharpness(connection)
        return ranked(snapshot.photos, self._bursts(snapshot), sharpness)

    def groups(self, snapshot: Snapshot | None, reaching: Collection[int]) -> list[Duplicates]:
        """Bursts too, with a snapshot. A copy has its original's time, but is no exposure of its own."""
        found = groups.copy_groups(self._database, self._findings, None if snapshot else reaching)
        lesser = {id_ for group in found for id_ in group.ids[1:]}
        series = (
            each.under_cover(lambda id_: id_ not in lesser) for each in (self.stacks(snapshot) if snapshot else ())
        )
        found += [Duplicates("burst", ids) for ids in series if len(ids) > 1]
        return [group for group in found if any(id_ in reaching for id_ in group.ids)]
