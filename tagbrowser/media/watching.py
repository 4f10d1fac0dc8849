"""Collects what the system reports about changed files, and tells when a file has stopped growing."""

import os
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from tagbrowser.media import scan

QUIET_SECONDS = 1.5  # without a change, after which a file counts as complete
_LONGEST_WAIT = 4  # seconds: a long copy is shown bit by bit
_STALLED = 120  # seconds for which a file that is still open for writing is waited for
_REPORTS_CLOSING = sys.platform == "linux"
# Not the opening of files, which every analysis would report.
_KINDS = [
    events.FileCreatedEvent, events.FileModifiedEvent, events.FileClosedEvent, events.FileDeletedEvent,
    events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent,
]  # fmt: skip


class Changes(events.FileSystemEventHandler):
    """Watches folders on threads that sleep until something changes. Any thread may call any method."""

    def __init__(self) -> None:
        self._observer, self._lock = Observer(), threading.Lock()
        self._watches: dict[str, ObservedWatch] = {}
        self._folders: dict[str, bool] = {}  # those with changes, and whether something has arrived in each
        self._first = self._last = 0.0  # when they changed
        self._created: set[str] = set()
        self._open: dict[str, float] = {}  # new files that have been written to and not closed, and when last
        self._observer.start()

    def watch(self, root: str) -> None:
        """Watch a folder and all below it afresh. Raises OSError if the system cannot, or will not watch so many."""
        self.drop(root)
        self._watches[root] = self._observer.schedule(self, os.path.join(root, ""), recursive=True, event_filter=_KINDS)

    def drop(self, root: str) -> None:
        with suppress(KeyError, OSError):
            self._observer.unschedule(self._watches.pop(root))

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path, moved_to = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        with self._lock:
            if isinstance(event, events.FileCreatedEvent) and _REPORTS_CLOSING:
                self._created.add(path)
            elif isinstance(event, events.FileModifiedEvent):
                self._open |= {path: time.monotonic()} if path in self._created else {}
            else:
                self._created.discard(path)
                self._open.pop(path, None)
        for each, has_arrived in (
            (path, isinstance(event, events.FileCreatedEvent | events.DirCreatedEvent)),
            (moved_to, True),
        ):
            if each and (event.is_directory or scan.is_listed(os.path.basename(each))):
                # A folder that has arrived is read by itself, and not with all that is beside it.
                self.mark(each if event.is_directory and has_arrived else os.path.dirname(each), has_arrived)

    def mark(self, folder: str, has_arrived: bool = True) -> None:
        folder = os.path.normpath(folder)
        with self._lock:
            self._last = time.monotonic()
            self._first = self._first if self._folders else self._last
            self._folders[folder] = has_arrived or self._folders.get(folder, False)

    def is_due(self) -> bool:
        now = time.monotonic()
        return bool(self._folders) and (now - self._last > QUIET_SECONDS or now - self._first > _LONGEST_WAIT)

    def take(self) -> Collection[str]:
        """Return the changed folders and forget them. Those with arrivals come first, so that a move is seen as one."""
        with self._lock:
            found, self._folders = self._folders, {}
            self._created &= self._open.keys()  # the others were moved here, and never written
        return sorted(found, key=lambda folder: (not found[folder], folder))

    def is_growing(self, path: str, modified: int) -> bool:
        """Tell whether a file with this time, in nanoseconds, is still being written. If so, mark its folder."""
        is_open = time.monotonic() - self._open.get(path, -float("inf")) < _STALLED
        if is_growing := is_open or abs(time.time() - modified / 1e9) < QUIET_SECONDS:
            self.mark(os.path.dirname(path))
        return is_growing
