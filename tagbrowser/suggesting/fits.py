"""A library's fit, and the choice between using the one at hand and making a new one.

A fit is a value that depends on nothing but a snapshot. It takes from a fraction of a second to several seconds, so
after an edit an older one may serve until `Fits.refit` has swapped in the next. Counts, neighbours, the regression and
the corrections follow the current snapshot either way.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tagbrowser.catalog.cache import Cache
from tagbrowser.core.snapshot import KeywordTable, PhotoTable, Snapshot, digest
from tagbrowser.core.threads import holding
from tagbrowser.progress import Job
from tagbrowser.suggesting.blend.fitted import FittedBlend, fit_blend
from tagbrowser.suggesting.blend.scores import Scorer
from tagbrowser.suggesting.keyword_texts import KeywordTexts
from tagbrowser.suggesting.priors import Priors
from tagbrowser.suggesting.signals.basis import Basis, TextTower, fit_basis, updated_basis
from tagbrowser.suggesting.signals.completeness import Completeness, Measurement, completeness
from tagbrowser.suggesting.signals.context import Context
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

# A question waits for a new fit if the library has no more photos than this, plus so many for each that is asked about.
_QUICK_TO_FIT, _FITTED_A_PHOTO = 1000, 50
_MOST_DRIFT = 1.5  # the factor by which the analysed photos, or their keywords, may change under one fit


@dataclass(frozen=True, eq=False)
class Fit:
    stamp: str  # a hash of all that it was fitted to
    basis: Basis
    blend: FittedBlend

    def is_near(self, statistics: LibraryStatistics) -> bool:
        """Tell whether the library is still about as large as the one that this was fitted to."""
        fewer, more = sorted((int(statistics.column_counts.sum()), self.blend.examples))
        analysed = int(statistics.snapshot.features.present.sum())
        return more <= _MOST_DRIFT * fewer + 4 and analysed <= _MOST_DRIFT * self.basis.space.fitted_on


def _stamp(statistics: LibraryStatistics) -> str:
    """Hash all that a fit reads. Stars, labels and flags are not among it."""
    photos, table, basis = statistics.snapshot.photos, statistics.snapshot.keywords, statistics.basis
    names = photos.folder.names, photos.camera.names, photos.lens.names, sorted(photos.texts.items())
    cells = (table.assigned, table.rejected, table.typed, table.accepted)
    marks = (part for each in cells for part in (each.indptr, each.indices))
    vectors = basis.space.checksums, basis.unread
    return digest(photos.capture_digest, *names, table.entries, table.edited, *marks, *vectors)


@dataclass(frozen=True, eq=False)
class _Applied:
    """A fit, applied to one snapshot."""

    fit: Fit
    scorer: Scorer
    readings: int  # `KeywordTexts.readings` at the time
    has_no_past: bool  # nothing in it comes from any snapshot but this one and the fit's

    @cached_property
    def stamp(self) -> str:
        return _stamp(self.scorer.statistics)

    @property
    def is_exact(self) -> bool:
        """Whether it answers as a new process would."""
        return self.has_no_past and self.stamp == self.fit.stamp


class Fits:
    """Holds the current fit for one kind of features. Any thread may ask, and none waits for another but to fit."""

    def __init__(self, texts: KeywordTexts, priors: Priors, cache: Cache | None, name: str) -> None:
        self._texts, self._priors, self._cache, self._name = texts, priors, cache, name
        self._fitting = threading.Lock()
        self._fit: Fit | None = None
        self._cached_stamp: str | None = None  # None until the cache has been read
        # The last results, for the next snapshot to start from.
        self._applied: _Applied | None = None
        self._completeness: tuple[KeywordTable, Completeness] | None = None

    def scorer(self, snapshot: Snapshot, photos: int, job: Job) -> Scorer:
        """Return a scorer for a question about so many photos.

        It is exact if the fit is quick beside the question, or if photos or words have been analysed since the last.
        While someone refits in the background (`KeywordTexts.deferred`), any fit serves that is near enough.
        """
        if applied := self._usable(snapshot, job):
            is_quick = len(snapshot.photos) <= _QUICK_TO_FIT + _FITTED_A_PHOTO * photos
            basis, fitted = applied.scorer.statistics.basis, applied.fit.basis
            is_analysed = basis.space is not fitted.space or len(basis.unread) < len(fitted.unread)
            if self._texts.deferred.is_set() or not (is_quick or is_analysed) or applied.is_exact:
                return applied.scorer
        return self.refit(snapshot, job, any_serves=self._texts.deferred.is_set())

    def refit(self, snapshot: Snapshot, job: Job, any_serves: bool = False) -> Scorer:
        """Return a scorer that answers as a new process would, fitting anew unless the fit is of just this state."""
        with holding(self._fitting, job):
            applied = self._usable(snapshot, job)  # another thread may have fitted meanwhile
            if applied and (any_serves or applied.is_exact):
                return applied.scorer
            if applied and applied.stamp == applied.fit.stamp:
                return self._apply(applied.fit, None, snapshot, job).scorer
            readings, tower = self._texts.readings, self._tower(snapshot, job)
            done = self._completeness_from(None, snapshot.photos, snapshot.keywords)
            basis = fit_basis(snapshot, done, tower, self._fit.basis if self._fit else None)
            statistics = LibraryStatistics(snapshot, basis, done, tower[0] if tower else None, self._priors)
            fit = Fit(_stamp(statistics), basis, fit_blend(statistics, job))
            applied = _Applied(fit, Scorer(statistics, fit.blend), readings, has_no_past=True)
            self._fit, self._applied = fit, applied
            return applied.scorer

    def completeness(self, photos: PhotoTable, table: KeywordTable) -> Completeness:
        """Estimate how far each photo is keyworded. This needs no features and no fit."""
        if not self._completeness:
            return self._completeness_from(fit.basis.measurement if (fit := self._current()) else None, photos, table)
        seen, done = self._completeness
        is_same = seen is table and done.measurement.context.capture_digest == photos.capture_digest
        return done if is_same else self._completeness_from(done.measurement, photos, table)

    def has_unread_words(self) -> bool:
        """Tell whether the last answer did without words that the text tower had not read."""
        return bool(self._applied and len(self._applied.scorer.statistics.basis.unread))

    def save(self, photos: Callable[[], PhotoTable]) -> None:
        """Store the fit for the next process, unless it holds photos that have left, or lacks a word that is in use."""
        if self._cache and (fit := self._fit) and fit.stamp != self._cached_stamp:
            ids, basis = fit.basis.space.ids, fit.basis
            if len(photos().rows(ids)) == len(ids) and not basis.lexicon.is_used[basis.unread].any():
                self._cache.save(self._name, fit)
                self._cached_stamp = fit.stamp

    def _current(self) -> Fit | None:
        if self._cache and self._cached_stamp is None:
            cached = self._cache.load(self._name, Fit)
            self._fit, self._cached_stamp = self._fit or cached, cached.stamp if cached else ""
        return self._fit

    def _completeness_from(self, start: Measurement | None, photos: PhotoTable, table: KeywordTable) -> Completeness:
        known = start or (self._completeness and self._completeness[1].measurement)
        is_same = known and known.context.capture_digest == photos.capture_digest
        context = known.context if known and is_same else Context.of(photos)
        done = completeness(table, context, self._priors.completeness, start)
        self._completeness = table, done
        return done

    def _tower(self, snapshot: Snapshot, job: Job) -> TextTower:
        return self._texts.tower(snapshot.keywords, job) if snapshot.features.model.text else None

    def _usable(self, snapshot: Snapshot, job: Job) -> _Applied | None:
        """Apply the current fit to the snapshot. Returns None if there is no fit, or none that is near enough."""
        if not (fit := self._current()):
            return None
        last = self._applied
        applied = self._apply(fit, last if last and last.fit is fit else None, snapshot, job)
        return applied if fit.is_near(applied.scorer.statistics) else None

    def _apply(self, fit: Fit, last: _Applied | None, snapshot: Snapshot, job: Job) -> _Applied:
        """Apply a fit to a snapshot, starting from how it was `last` applied if that is given."""
        readings, photos, table = self._texts.readings, snapshot.photos, snapshot.keywords
        if last:
            old, done = last.scorer.statistics, self.completeness(photos, table)
            start, same_vectors = old.basis, old.snapshot.features is snapshot.features
            reread = readings != last.readings and len(start.unread) > 0
            if same_vectors and not reread and old.completeness is done and old.snapshot.photos is photos:
                return last
            has_no_past = last.has_no_past and same_vectors and not reread and old.completeness is done
            has_no_past &= old.snapshot.photos.texts is photos.texts
        else:
            start, done = fit.basis, self._completeness_from(fit.basis.measurement, photos, table)
            same_vectors, reread, has_no_past = False, readings > 0 and len(start.unread) > 0, True
        tower = self._tower(snapshot, job)
        basis = updated_basis(start, snapshot, done, tower, same_vectors=same_vectors, reread=reread)
        statistics = LibraryStatistics(snapshot, basis, done, tower[0] if tower else None, self._priors)
        scorer = Scorer(statistics, fit.blend, last.scorer if last else None)
        applied = _Applied(fit, scorer, readings, has_no_past)
        if not last or snapshot.revision >= last.scorer.statistics.snapshot.revision:
            self._applied = applied
        return applied
