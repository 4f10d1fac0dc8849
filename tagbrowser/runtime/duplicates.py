"""Listing one library's copies and bursts, from what `compare` has stored."""

from collections.abc import Collection

from tagbrowser.catalog import copies
from tagbrowser.catalog.database import Database
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.duplicates import groups, integrity
from tagbrowser.duplicates.stacks import Burst, BurstCache, ranked
from tagbrowser.records import Duplicates


class DuplicateLists:
    def __init__(self, database: Database, bursts: BurstCache) -> None:
        self._database, self._bursts = database, bursts
        self._findings: integrity.Findings = {}

    def stacks(self, snapshot: Snapshot) -> list[Burst]:
        return ranked(snapshot.photos, self._bursts.of(snapshot), self._database.query(copies.sharpness))

    def groups(self, snapshot: Snapshot | None, reaching: Collection[int]) -> list[Duplicates]:
        """List the groups that include any of `reaching`. With a snapshot, add the bursts, less any copies."""
        found = groups.copy_groups(self._database, self._findings, None if snapshot else reaching)
        lesser = {id_ for group in found for id_ in group.ids[1:]}
        bursts = self.stacks(snapshot) if snapshot else ()
        series = (each.under_cover(lambda id_: id_ not in lesser) for each in bursts)
        found += [Duplicates("burst", ids) for ids in series if len(ids) > 1]
        return [group for group in found if any(id_ in reaching for id_ in group.ids)]
