"""Keeping an engine's confident suggestions current, a few photos at a time, and from one process to the next."""

import threading
from collections.abc import Iterator

import numpy as np

from tagbrowser.catalog.cache import Cache
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Queues
from tagbrowser.suggesting import queues
from tagbrowser.suggesting.priors import CONFIDENT
from tagbrowser.suggesting.queues import Confident, Findings
from tagbrowser.suggesting.signals.neighbours import blocks, spread
from tagbrowser.suggesting.suggester import Suggester

_SAMPLE = 2500  # photos of a library that was never checked: it gives nearly the same order as all would
# Photos in a step, between which the caller may pause. A sample's have few words in common, so each costs far more.
_STEP, _SAMPLE_STEP = 160, 8
_PENDING_STEPS = 32


class Review:
    """The queues of To review. Any thread may ask."""

    def __init__(self, suggester: Suggester, cache: Cache | None, model: str) -> None:
        self._suggester, self._cache, self._name = suggester, cache, f"review {model}"
        self._lock = threading.RLock()
        self._known: Confident | None = None
        self._pending: list[Findings] = []  # merging costs a pass over all that is known, so steps are merged together
        self._is_saved = True

    def queues(self, snapshot: Snapshot, rows: np.ndarray) -> Queues:
        return queues.queues(self._current(), snapshot, rows)

    def steps(
        self, snapshot: Snapshot, rows: np.ndarray, everything: bool, technical: bool, job: Job
    ) -> Iterator[Progress]:
        """Check those of `rows` that are due, with a fit of just this snapshot, and yield after each step."""
        new, edited, old = queues.due(self._current(), snapshot, rows)
        sample, quiet = spread(new, _SAMPLE), Job(cancelled=job.cancelled)
        parts = [sample, np.setdiff1d(new, sample), edited, old if everything else old[:0]]
        if not (total := sum(map(len, parts))):
            return
        scorer, done = self._suggester.fits.refit(snapshot, job), 0
        for part in parts:
            size = _SAMPLE_STEP if part is sample and len(sample) < len(new) else _STEP
            for some in blocks(scorer.statistics.index.by_ivf_list(part), size):
                found = self._suggester.confident(snapshot, some, CONFIDENT, quiet, technical, "pictured", scorer)
                self._add(Findings(snapshot, some, found))
                yield Progress("Looking for suggestions", done := done + len(some), total)

    def invalidate(self) -> None:
        """Make every photo due for another check. Its suggestions stay until then."""
        with self._lock:
            self._known, self._is_saved = queues.outdated(self._current()), False

    def clear(self) -> None:
        with self._lock:
            self._known, self._pending, self._is_saved = queues.NOTHING, [], False

    def save(self) -> None:
        if self._cache and not self._is_saved:
            self._is_saved = True
            self._cache.save(self._name, self._current())

    def _add(self, findings: Findings) -> None:
        with self._lock:
            # Pending steps hold their snapshot, and two of one photo cannot be merged at once.
            if len(self._pending) >= _PENDING_STEPS or any(p.snapshot is not findings.snapshot for p in self._pending):
                self._current()
            self._pending.append(findings)
            self._is_saved = False

    def _current(self) -> Confident:
        with self._lock:
            known = self._known or (self._cache and self._cache.load(self._name, Confident)) or queues.NOTHING
            self._known, self._pending = queues.with_findings(known, self._pending) if self._pending else known, []
            return self._known
