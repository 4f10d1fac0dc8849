"""Which photos still need keywords. It needs no features, so it is known as soon as a folder has been read."""

import threading

import numpy as np

from tagbrowser.core.snapshot import KeywordTable, PhotoTable
from tagbrowser.suggesting.priors import CompletenessPrior, shipped_priors
from tagbrowser.suggesting.signals.completeness import Completeness, completeness
from tagbrowser.suggesting.signals.context import Context


class Unfinished:
    """Follows the library from one state to the next, for the view and the suggester alike. Any thread may ask."""

    def __init__(self, prior: CompletenessPrior | None = None) -> None:
        self._lock, self._prior = threading.Lock(), prior
        self._last: tuple[KeywordTable, Completeness] | None = None

    def ids(self, photos: PhotoTable, table: KeywordTable) -> np.ndarray:
        return photos.ids[self.completeness(photos, table).needs_work]

    def completeness(self, photos: PhotoTable, table: KeywordTable) -> Completeness:
        with self._lock:
            seen, done = self._last or (None, None)
            context = done.context if done and done.context.photos.has_same_shots(photos) else Context(photos)
            if not (done and seen is table and context is done.context):
                done = completeness(table, context, self._prior or shipped_priors().completeness, done)
            self._last = table, done
            return done

    def go_on_from(self, table: KeywordTable, done: Completeness) -> None:
        with self._lock:
            self._last = table, done
