"""Which photos still need keywords. It needs no features, so it is known as soon as a folder has been read."""

import threading

import numpy as np

from tagbrowser.core.snapshot import KeywordTable, PhotoTable
from tagbrowser.suggesting.priors import shipped_priors
from tagbrowser.suggesting.signals.completeness import Completeness, completeness
from tagbrowser.suggesting.signals.context import Context


class Unfinished:
    """Follows the library from one state to the next. Any thread may ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[Context, KeywordTable, Completeness] | None = None

    def ids(self, photos: PhotoTable, table: KeywordTable) -> np.ndarray:
        with self._lock:
            context, seen, done = self._last or (None, None, None)
            if not context or context.photos is not photos:
                context, seen = Context(photos), None
            if not done or seen is not table:
                done = completeness(table, context, shipped_priors().completeness, done)
            self._last = context, table, done
        return photos.ids[done.needs_work]
