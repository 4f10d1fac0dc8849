"""Keeping an engine's confident suggestions current, a few photos at a time, and from one process to the next."""

import threading
import time
from collections.abc import Iterator

import numpy as np

from tagbrowser.catalog.cache import Cache
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Queues
from tagbrowser.suggesting import queues
from tagbrowser.suggesting.priors import CONFIDENT
from tagbrowser.suggesting.queues import Confident, Look
from tagbrowser.suggesting.shared import SharedSuggester
from tagbrowser.suggesting.signals.neighbours import spread

_TURN_SECONDS = 0.25  # for which the user's next question may have to wait
_FEWEST_OF_SAMPLE, _FEWEST_A_TURN, _MOST_A_TURN = 4, 40, 160  # photos
_SAMPLE = 2500  # of a library that was never looked at: it gives nearly the same order as all would
_LOOKS_AT_ONCE = 32


class Review:
    """Any thread may ask."""

    def __init__(self, suggester: SharedSuggester, cache: Cache | None, model: str) -> None:
        self._suggester, self._cache, self._name = suggester, cache, f"review {model}"
        self._lock = threading.Lock()
        self._known: Confident | None = None
        self._looks: list[Look] = []
        self._is_kept = True

    def queues(self, snapshot: Snapshot, rows: np.ndarray) -> Queues:
        return queues.queues(self._current(), snapshot, rows)

    def steps(
        self, held: Snapshot, rows: np.ndarray, everything: bool, technical: bool, job: Job
    ) -> Iterator[Progress]:
        new, edited, old = queues.due(self._current(), held, rows)
        sample = spread(new, _SAMPLE)
        parts = [sample, np.setdiff1d(new, sample), edited, old if everything else old[:0]]
        done, total = 0, sum(map(len, parts))
        for part in filter(len, parts):
            with self._suggester.turn(held, job) as (suggester, snapshot):
                ids = snapshot.photos.ids[suggester.by_likeness(snapshot, snapshot.photos.rows(held.photos.ids[part]))]
            # A sample's photos have few words in common, so each costs as much as a dozen of the others.
            count = fewest = _FEWEST_OF_SAMPLE if part is sample and len(sample) < len(new) else _FEWEST_A_TURN
            while len(ids):
                some, ids = ids[:count], ids[count:]
                seconds = self._look(held, some, technical, job)
                count = min(max(round(count * _TURN_SECONDS / seconds), fewest), 2 * count, _MOST_A_TURN)
                yield Progress("Looking for suggestions", done := done + len(some), total)

    def _look(self, held: Snapshot, ids: np.ndarray, technical: bool, job: Job) -> float:
        """Returns for how many seconds it kept others from the suggester."""
        with self._suggester.turn(held, job) as (suggester, snapshot):
            start, rows, quiet = time.perf_counter(), snapshot.photos.rows(ids), Job(cancelled=job.cancelled)
            self._add(
                Look(snapshot, rows, suggester.confident(snapshot, rows, CONFIDENT, quiet, technical, "pictured"))
            )
        time.sleep(0.001)  # locks are not fair: let a waiting thread have it
        return time.perf_counter() - start

    def start_over(self) -> None:
        with self._lock:
            self._known, self._looks, self._is_kept = queues.NOTHING, [], False

    def keep(self) -> None:
        if self._cache and not self._is_kept:
            self._is_kept = True
            self._cache.save(self._name, self._current())

    def _add(self, look: Look) -> None:
        # Looks hold their snapshot, and two of one photo cannot be joined at once.
        if len(self._looks) >= _LOOKS_AT_ONCE or any(
            each.snapshot.revision != look.snapshot.revision for each in self._looks
        ):
            self._current()
        with self._lock:
            self._looks.append(look)
            self._is_kept = False

    def _current(self) -> Confident:
        with self._lock:
            known = self._known or (self._cache and self._cache.load(self._name)) or queues.NOTHING
            self._known, self._looks = queues.with_looks(known, self._looks) if self._looks else known, []
            return self._known
