"""Keeps the catalogue in step with the disk while the window is open."""

import os
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from tagbrowser.catalog import folders
from tagbrowser.catalog.database import Database
from tagbrowser.errors import Busy, InputError
from tagbrowser.indexing import roots
from tagbrowser.indexing.scanning import IsGrowing
from tagbrowser.media import disk
from tagbrowser.media.watching import Changes
from tagbrowser.progress import Job
from tagbrowser.records import IndexReport
from tagbrowser.saving import targets

_DRIVE_SECONDS = 1.0  # between two looks at whether each root is there, which wakes no disk
_MOST_APART = 12  # with more changed folders than this, their roots are scanned instead


@dataclass(frozen=True)
class Noticed:
    reports: tuple[IndexReport, ...] = ()  # one for each folder that was scanned
    has_drive_changed: bool = False
    unwatched: tuple[str, ...] = ()  # roots that the system has just refused to watch


class Watcher:
    """Call `catch_up`, from one thread, whenever `is_due`. Close it afterwards."""

    def __init__(self, database: Database, scan: Callable[[str, Job, IsGrowing], IndexReport]) -> None:
        self._database, self._scan, self._changes = database, scan, Changes()
        self._inodes: dict[str, str | None] = {}  # of the roots, as they are watched
        self._looked = -float("inf")

    def close(self) -> None:
        self._changes.close()

    def is_due(self) -> bool:
        """This touches neither a disk nor the catalogue."""
        return self._changes.is_due() or time.monotonic() - self._looked > _DRIVE_SECONDS

    def catch_up(self, job: Job) -> Noticed:
        """Follow the roots and their drives, and scan the folders whose changes have come to rest."""
        has_drive_changed, unwatched = self._follow_roots()
        if has_drive_changed:  # which is shown first, since its scan may take a while
            return Noticed(has_drive_changed=True, unwatched=unwatched)
        waiting, reports = self._to_scan(self._changes.take()) if self._changes.is_due() else [], []
        try:
            while waiting:
                with suppress(InputError):  # it has just gone, which is a change of its own
                    reports.append(self._scan(waiting[0], job, self._changes.is_growing))
                waiting.pop(0)
        except Busy:
            for folder in waiting:
                self._changes.mark(folder)
        return Noticed(tuple(reports), unwatched=unwatched)

    def _follow_roots(self) -> tuple[bool, tuple[str, ...]]:
        now, before = {root: disk.inode(root) for root in self._database.query(folders.roots)}, self._inodes
        self._inodes, self._looked, unwatched = now, time.monotonic(), []
        for root in before.keys() - now.keys():
            self._changes.drop(root)
        for root in (each for each in now if now[each] != before.get(each)):
            self._changes.drop(root)
            try:
                if now[root]:
                    self._changes.watch(root)
            except OSError:
                unwatched.append(root)
        if changed := [root for root in now if root in before and now[root] != before[root]]:
            offline = roots.check_drives(self._database)
            for root in (each for each in changed if each not in offline):
                self._changes.mark(root)
        return bool(changed), tuple(unwatched)

    def _to_scan(self, changed: Collection[str]) -> list[str]:
        """Keep the folders that a refresh would reach, and none that is below another."""
        found: dict[str, None] = {}
        with self._database.read() as connection:
            for folder in changed:
                while not disk.is_folder(folder) and folder not in self._inodes and folder != os.path.dirname(folder):
                    folder = os.path.dirname(folder)
                if targets.is_in_library(connection, folder):
                    found[folder] = None
        if len(found) > _MOST_APART:
            found = {root: None for folder in found for root in self._inodes if disk.is_inside(folder, root)}
        return [each for each in found if not any(other != each and disk.is_inside(each, other) for other in found)]
