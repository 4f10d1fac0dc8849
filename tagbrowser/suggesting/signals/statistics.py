"""The counts and masks that the signals read, for one snapshot of the library."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import Snapshot
from tagbrowser.suggesting.priors import MOST_ANSWERS, Priors
from tagbrowser.suggesting.signals import regression
from tagbrowser.suggesting.signals.basis import Basis
from tagbrowser.suggesting.signals.completeness import Completeness
from tagbrowser.suggesting.signals.context import Context
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, spread
from tagbrowser.suggesting.signals.word_vectors import TextScorer
from tagbrowser.suggesting.signals.zero_shot import StarterModel
from tagbrowser.suggesting.words.lexicon import Lexicon

_IN_PROGRESS, _RECENT = 24, 2000  # photos


@dataclass(frozen=True, eq=False)
class LibraryStatistics:
    """A snapshot with the basis that holds for it. All else is computed from those on first use."""

    snapshot: Snapshot
    basis: Basis
    completeness: Completeness
    model: StarterModel | None
    priors: Priors

    @property
    def context(self) -> Context:
        return self.completeness.measurement.context

    @property
    def lexicon(self) -> Lexicon:
        return self.basis.lexicon

    @property
    def labelled(self) -> np.ndarray:
        return self.basis.labelled

    @cached_property
    def index(self) -> NeighbourIndex:
        return NeighbourIndex(self.basis.space, self.snapshot.features)

    @cached_property
    def texts(self) -> TextScorer | None:
        """None without the model."""
        own, baseline = self.basis.word_vectors, self.basis.text_baseline
        if not (self.model and own and baseline):
            return None
        return TextScorer(self.model, own, baseline, self.lexicon, self.snapshot)

    @cached_property
    def column_counts(self) -> np.ndarray:
        """The number of labelled photos with each keyword."""
        return self.labelled.astype(np.float32) @ self.snapshot.keywords.assigned

    @cached_property
    def labelled_count(self) -> int:
        return int(np.count_nonzero(self.labelled))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of labelled photos with each word. One with two spellings of it counts twice.

        It is 0 for a word that the owner is only now adding to photos which their files had finished: those that lack
        it were finished without it in mind.
        """
        counts = self.column_counts.astype(np.float32) @ self.lexicon.implies
        added = (self.labelled & self.completeness.finished_in_files).astype(np.float32)
        late = (added @ self.snapshot.keywords.given_here) @ self.lexicon.implies
        return np.minimum(counts, self.labelled_count) * ((2 * late <= counts) | (counts > MOST_ANSWERS))

    @cached_property
    def uses(self) -> np.ndarray:
        """The number of photos with each word, labelled or not."""
        return self.snapshot.keywords.counts.astype(np.float32) @ self.lexicon.implies

    @cached_property
    def is_given_here(self) -> np.ndarray:
        """Mask of the words that the owner has typed or accepted, and that have not only come from files."""
        return self.snapshot.keywords.given_here.sum(axis=0) @ self.lexicon.implies > 0

    @cached_property
    def ownness(self) -> np.ndarray:
        """By keyword, how far it is particular to each photo that has it: 0 for one that came on a whole selection."""
        measured = self.completeness.measurement.ownness
        return np.pad(measured, (0, len(self.snapshot.keywords.entries) - len(measured)), constant_values=1)

    @cached_property
    def is_new_job(self) -> np.ndarray:
        """Mask of the words that came on whole selections, and are on no finished photo."""
        table, implies = self.snapshot.keywords, self.lexicon.implies
        finished = self.completeness.finished.astype(np.float32) @ table.assigned @ implies
        return (finished == 0) & (2 * (self.ownness * table.counts) @ implies < self.uses)

    @cached_property
    def is_name(self) -> np.ndarray:
        """Mask of the words that pictures cannot tell: names, places, jobs and the owner's housekeeping."""
        return (self.texts.meaning if self.texts else self.lexicon.starter) < 0

    @cached_property
    def is_thing(self) -> np.ndarray:
        """Mask of the words of which it makes sense to say that a picture shows them."""
        return ~(self.is_name | self.lexicon.is_generic | self.lexicon.technical) & (self.texts is not None)

    @cached_property
    def begun(self) -> np.ndarray:
        """Mask of the photos that have keywords, but are not finished."""
        return (self.sizes > 0) & ~self.completeness.finished

    @cached_property
    def uptake(self) -> np.ndarray:
        """For each word, the share of the photos that show it to which the owner would give it, were it new to them.

        Their rate for new words is Good and Turing's: those given once, among those given once or never.
        """
        prior, starter = self.priors.uptake, self.lexicon.starter
        shown = (starter >= 0) * (self.texts.baseline.starter_rates[starter] if self.texts else 0) * self.labelled_count
        rare = (starter >= 0) & (self.counts <= 1)
        taken, met = self.counts[rare].sum(), (np.maximum(shown, self.counts) * rare).sum()
        rate = (taken + prior.owner_weight * prior.new_owner) / (met + prior.owner_weight)
        return np.broadcast_to(rate * prior.word_weight / (shown + prior.word_weight), starter.shape).astype(np.float32)

    @cached_property
    def column_rejections(self) -> np.ndarray:
        rejected = self.snapshot.keywords.rejected
        return np.bincount(rejected.indices, minlength=rejected.shape[1]).astype(np.float32)

    @cached_property
    def begun_lately(self) -> np.ndarray:
        rows, mask = np.flatnonzero(self.begun), np.zeros_like(self.begun)
        mask[self.latest(rows, _RECENT)] = True
        return mask

    @cached_property
    def begun_last(self) -> np.ndarray:
        """The rows of the few unfinished photos that the owner edited last."""
        return self.latest(np.flatnonzero(self.begun), _IN_PROGRESS)

    def latest(self, rows: np.ndarray, count: int) -> np.ndarray:
        """Return the `count` of `rows` that were edited last, ascending. One edit's photos are thinned evenly."""
        if len(rows) <= count:
            return rows
        edited = self.snapshot.keywords.edited[rows]
        last = np.partition(edited, -count)[-count]
        later = rows[edited > last]
        return np.union1d(later, spread(rows[edited == last], count - len(later)))

    @cached_property
    def timeline(self) -> tuple[np.ndarray, np.ndarray]:
        return self.context.timeline(self.labelled)

    @cached_property
    def begun_timeline(self) -> tuple[np.ndarray, np.ndarray]:
        return self.context.timeline(self.begun)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of keywords on each photo."""
        return np.diff(self.snapshot.keywords.assigned.indptr)

    @cached_property
    def _by_column(self) -> csr_array:
        return self.snapshot.keywords.assigned.T.tocsr()

    def holders(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of the photos with each of `columns`, end to end, and the bounds between them."""
        if len(columns) > 16 or "_by_column" in vars(self):
            chosen = self._by_column[columns]
            return chosen.indices, chosen.indptr
        assigned = self.snapshot.keywords.assigned  # a few scans cost less than transposing the table
        cells = [
            np.flatnonzero(assigned.indices == column).astype(assigned.indptr.dtype) for column in columns.tolist()
        ]
        rows = np.searchsorted(assigned.indptr, np.concatenate([assigned.indptr[:0], *cells]), "right") - 1
        return rows, np.cumsum([0, *map(len, cells)])

    def words_on(self, rows: np.ndarray) -> csr_array:
        """Return the words that these photos have or imply, as (rows, words) ones."""
        return _ones(self.snapshot.keywords.assigned[rows] @ self.lexicon.implies)

    def rejected_on(self, rows: np.ndarray) -> csr_array:
        return _ones(self.snapshot.keywords.rejected[rows] @ self.lexicon.spells)

    def without(self, rows: np.ndarray) -> "LibraryStatistics":
        """Return the statistics as they would be if some labelled photos were not finished."""
        labelled, assigned = self.labelled.copy(), self.snapshot.keywords.assigned
        labelled[rows] = False
        fitted = regression.updated(self.basis.regression, self.index, assigned, labelled)
        return replace(self, basis=replace(self.basis, labelled=labelled, regression=fitted))


def _ones(table: csr_array) -> csr_array:
    table.data[:] = 1
    return table
