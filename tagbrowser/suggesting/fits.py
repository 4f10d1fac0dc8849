"""The fitted model behind a library's suggestions, and the choice between reusing it and fitting again.

A `Fit` is a frozen value, computed from one snapshot and the keywords' text vectors. That takes up to seconds, so after
an edit the old fit is applied to the new snapshot: counts, neighbours and the owner's answers are then current, while
the blend's weights and the like are a little old. `Fits.refit` makes a new fit and swaps it in whole.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagbrowser.catalog.cache import LARGE, Cache
from tagbrowser.core.snapshot import KeywordTable, PhotoTable, Snapshot, digest
from tagbrowser.core.threads import holding
from tagbrowser.progress import Job
from tagbrowser.suggesting.blend.corrections import WORDS_AT_ONCE, Remembered
from tagbrowser.suggesting.blend.fitted import FittedBlend, fit_blend
from tagbrowser.suggesting.blend.scores import Scorer
from tagbrowser.suggesting.keyword_texts import KeywordTexts
from tagbrowser.suggesting.priors import Priors
from tagbrowser.suggesting.signals.basis import Basis, TextTower, fit_basis, updated_basis
from tagbrowser.suggesting.signals.completeness import Completeness, Measurement, completeness
from tagbrowser.suggesting.signals.context import Context
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

# Fitting is cheap beside a request if the library has at most this many photos, plus so many for each in the request.
_CHEAP_SIZE, _CHEAP_SIZE_PER_PHOTO = 1000, 50
_MOST_DRIFT = 1.5  # the factor by which analysed photos may grow, or training keywords change, under one fit
_SPARE_KEYWORDS = 4  # allowed on top of that, or each of a new library's first keywords would call for a fit


@dataclass(frozen=True, eq=False)
class Fit:
    stamp: str  # a hash of its inputs
    basis: Basis  # what the signals need that is slow to compute
    blend: FittedBlend  # the signals' weights

    def is_near(self, statistics: LibraryStatistics) -> bool:
        """Tell whether the library is still about as large as the one that this was fitted to."""
        fewer, more = sorted((int(statistics.column_counts.sum()), self.blend.examples))
        analysed = int(statistics.snapshot.features.present.sum())
        return more <= _MOST_DRIFT * fewer + _SPARE_KEYWORDS and analysed <= _MOST_DRIFT * self.basis.space.fitted_on


def _stamp(statistics: LibraryStatistics) -> str:
    """Hash the inputs of a fit. Stars, labels and flags are not among them."""
    photos, table, basis = statistics.snapshot.photos, statistics.snapshot.keywords, statistics.basis
    names = photos.folder.names, photos.camera.names, photos.lens.names, sorted(photos.texts.items())
    cells = (table.assigned, table.rejected, table.typed, table.accepted, table.in_bulk)
    marks = (part for each in cells for part in (each.indptr, each.indices))
    vectors = basis.space.checksums, basis.unembedded
    return digest(photos.capture_digest, photos.done, *names, table.entries, table.edited, *marks, *vectors)


@dataclass(frozen=True, eq=False)
class _Applied:
    """A fit, applied to one snapshot."""

    fit: Fit
    scorer: Scorer
    texts_version: int  # `KeywordTexts.version` at the time
    is_direct: bool  # it reuses nothing from applying the fit to a snapshot with other inputs

    @cached_property
    def stamp(self) -> str:
        return _stamp(self.scorer.statistics)

    @property
    def is_exact(self) -> bool:
        """Whether it answers as a new process would."""
        return self.is_direct and self.stamp == self.fit.stamp


class _Recent(NamedTuple):
    """The corrections that a process used last, as they are cached."""

    stamp: str  # of their fit
    is_exact: bool
    corrections: list[Remembered]


class Fits:
    """Holds the current fit for one kind of features. Any thread may ask: only fitting takes a lock."""

    def __init__(self, texts: KeywordTexts, priors: Priors, cache: Cache | None, model: str) -> None:
        self._texts, self._priors, self._cache, self._model = texts, priors, cache, model
        self._fitting = threading.Lock()
        self._fit: Fit | None = None
        self._cached_stamp: str | None = None  # None until the cache has been read
        self._cached_corrections: list[Remembered] = []
        # The last results, for the next snapshot to start from.
        self._applied: _Applied | None = None
        self._completeness: tuple[KeywordTable, Completeness] | None = None

    def scorer(self, snapshot: Snapshot, photos: int, job: Job) -> Scorer:
        """Return a scorer for a request about so many photos.

        It waits for an exact fit if that is cheap beside the request, or if there are new photo or text vectors.
        While a background thread sees to refitting (`KeywordTexts.deferred`), it takes any fit that is near enough.
        """
        is_deferred = self._texts.deferred.is_set()
        if applied := self._usable(snapshot, job):
            is_cheap = len(snapshot.photos) <= _CHEAP_SIZE + _CHEAP_SIZE_PER_PHOTO * photos
            now, then = applied.scorer.statistics.basis, applied.fit.basis
            has_new_vectors = now.space is not then.space or len(now.unembedded) < len(then.unembedded)
            if is_deferred or not (is_cheap or has_new_vectors) or applied.is_exact:
                return applied.scorer
        return self.refit(snapshot, job, exact=not is_deferred)

    def refit(self, snapshot: Snapshot, job: Job, exact: bool = True) -> Scorer:
        """Return a scorer that answers as a new process would, fitting again unless the inputs are the same.

        Without `exact`, a near enough fit that another thread has made meanwhile will do.
        """
        with holding(self._fitting, job):
            if applied := self._usable(snapshot, job):
                if not exact or applied.is_exact:
                    return applied.scorer
                if applied.stamp == applied.fit.stamp:
                    return self._apply(applied.fit, None, snapshot, job).scorer
            version, tower = self._texts.version, self._tower(snapshot, job)
            progress = self._completeness_from(None, snapshot.photos, snapshot.keywords)
            basis = fit_basis(snapshot, progress, tower, self._fit.basis if self._fit else None)
            statistics = LibraryStatistics(snapshot, basis, progress, tower.starters if tower else None, self._priors)
            fit = Fit(_stamp(statistics), basis, fit_blend(statistics, job))
            scorer = Scorer(statistics, fit.blend, ())
            if applied and self._texts.deferred.is_set():  # or the next photo would wait for all of its corrections
                for each, keys in zip(
                    scorer.corrections, applied.scorer.recent_corrections(WORDS_AT_ONCE), strict=True
                ):
                    job.check()
                    each.prepare(keys)
            self._fit, self._applied = fit, _Applied(fit, scorer, version, is_direct=True)
            return scorer

    def completeness(self, photos: PhotoTable, table: KeywordTable) -> Completeness:
        """Estimate how far each photo is keyworded. The same keywords, captures and marks give the same object."""
        if not self._completeness:
            return self._completeness_from(fit.basis.measurement if (fit := self._current()) else None, photos, table)
        last_table, last = self._completeness
        is_same = last_table is table and last.measurement.context.capture_digest == photos.capture_digest
        is_same = is_same and (last.done is photos.done or np.array_equal(last.done, photos.done))
        return last if is_same else self._completeness_from(last.measurement, photos, table)

    def lacks_word_vectors(self) -> bool:
        """Tell whether the last request had to do without the text vectors of some keywords."""
        return bool(self._applied and len(self._applied.scorer.statistics.basis.unembedded))

    def save(self, photos: Callable[[], PhotoTable]) -> None:
        """Store the fit for the next process, unless it holds photos that have left, or lacks a word that is in use."""
        if not (self._cache and (last := self._applied)):
            return
        stamp, basis = last.fit.stamp, last.fit.basis
        if len(photos().rows(basis.space.ids)) < len(basis.space.ids) or basis.lexicon.is_used[basis.unembedded].any():
            return
        if stamp != self._cached_stamp:
            self._cache.save(f"fit {self._model}", last.fit)
            self._cached_stamp = stamp
        # In a large library, fitting them is most of the wait for the first suggestions.
        recent = last.scorer.recent_corrections(WORDS_AT_ONCE)
        if len(basis.space.ids) >= LARGE and any(recent) and recent != self._cached_corrections:
            self._cache.save(f"corrections {self._model}", _Recent(stamp, last.is_exact, recent))

    def _current(self) -> Fit | None:
        if self._cache and self._cached_stamp is None:
            cached = self._cache.load(f"fit {self._model}", Fit)
            self._fit, self._cached_stamp = self._fit or cached, cached.stamp if cached else ""
        return self._fit

    def _completeness_from(self, start: Measurement | None, photos: PhotoTable, table: KeywordTable) -> Completeness:
        """Estimate and remember the completeness, measuring the owner's habits again unless `start` still holds."""
        known = start or (self._completeness and self._completeness[1].measurement)
        is_same = known and known.context.capture_digest == photos.capture_digest
        context = known.context if known and is_same else Context.of(photos)
        progress = completeness(table, context, photos.done, self._priors.completeness, start)
        self._completeness = table, progress
        return progress

    def _tower(self, snapshot: Snapshot, job: Job) -> TextTower | None:
        return self._texts.tower(snapshot.keywords, job) if snapshot.features.model.embeds_text else None

    def _first_corrections(self, fit: Fit) -> tuple[bool, list[Remembered]]:
        """Return the cached corrections if this is the first request of the process, and whether they are exact."""
        cached = None if self._applied or not self._cache else self._cache.load(f"corrections {self._model}", _Recent)
        if not cached or cached.stamp != fit.stamp:
            return True, []
        self._cached_corrections = cached.corrections
        return cached.is_exact, cached.corrections

    def _usable(self, snapshot: Snapshot, job: Job) -> _Applied | None:
        """Apply the current fit to the snapshot. Returns None if there is no fit, or none that is near enough."""
        if not (fit := self._current()):
            return None
        last = self._applied
        applied = self._apply(fit, last if last and last.fit is fit else None, snapshot, job)
        return applied if fit.is_near(applied.scorer.statistics) else None

    def _apply(self, fit: Fit, last: _Applied | None, snapshot: Snapshot, job: Job) -> _Applied:
        """Apply a fit to a snapshot. Starting from its `last` application costs only what has changed since that."""
        photos, version = snapshot.photos, self._texts.version
        start = last.scorer.statistics.basis if last else fit.basis
        retry_words = len(start.unembedded) > 0 and version != (last.texts_version if last else 0)
        if last:
            old, progress = last.scorer.statistics, self.completeness(photos, snapshot.keywords)
            same_vectors = old.snapshot.features is snapshot.features
            only_fields_differ = same_vectors and old.completeness is progress and not retry_words
            if only_fields_differ and old.snapshot.photos is photos:
                return last
            is_direct = last.is_direct and only_fields_differ and old.snapshot.photos.texts is photos.texts
            remembered = last.scorer.recent_corrections()
        else:
            progress = self._completeness_from(start.measurement, photos, snapshot.keywords)
            same_vectors, (is_direct, remembered) = False, self._first_corrections(fit)
        tower = self._tower(snapshot, job)
        basis = updated_basis(start, snapshot, progress, tower, same_vectors=same_vectors, retry_words=retry_words)
        statistics = LibraryStatistics(snapshot, basis, progress, tower.starters if tower else None, self._priors)
        applied = _Applied(fit, Scorer(statistics, fit.blend, remembered), version, is_direct)
        if not last or snapshot.revision >= last.scorer.statistics.snapshot.revision:
            self._applied = applied
        return applied
