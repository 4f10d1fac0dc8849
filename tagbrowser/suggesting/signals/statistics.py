"""What the owner's keywords teach, kept current from one snapshot to the next at the cost of what changed."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array, vstack

from tagbrowser.clustering.bursts import Bursts, bursts
from tagbrowser.core.snapshot import EmbedTexts, Snapshot
from tagbrowser.ranking.ridge import Ridge
from tagbrowser.suggesting.priors import MOST_ANSWERS, Priors
from tagbrowser.suggesting.signals.completeness import Completeness
from tagbrowser.suggesting.signals.context import Context
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, blocks, carried, spread
from tagbrowser.suggesting.signals.translations import translated
from tagbrowser.suggesting.signals.zero_shot import StarterModel, WordVectors
from tagbrowser.suggesting.words.lexicon import Lexicon

INTERCEPT = 0.3  # the constant that ends each of the regression's vectors
_AT_HAND, _LATELY = 24, 2000  # photos
_PENALTY = 2.0
_BACKGROUND = 10  # photos' worth of the library at large, taken to have no keyword


@dataclass(frozen=True, eq=False)
class LibraryStatistics:
    snapshot: Snapshot
    index: NeighbourIndex
    lexicon: Lexicon
    texts: WordVectors | None
    priors: Priors
    completeness: Completeness
    labelled: np.ndarray  # mask of the photos that the rest is learned from: the finished ones, and one of a burst
    ridge: Ridge
    column_counts: np.ndarray
    bursts: Bursts

    @property
    def context(self) -> Context:
        return self.completeness.context

    @cached_property
    def labelled_count(self) -> int:
        return int(np.count_nonzero(self.labelled))

    @cached_property
    def counts(self) -> np.ndarray:
        """Labelled photos with each word. One with two spellings of it counts twice.

        It is 0 for a word that the owner is only now adding to photos which their files had finished: those that lack
        it were finished without it in mind.
        """
        counts = self.column_counts.astype(np.float32) @ self.lexicon.says
        added = (self.labelled & self.completeness.finished_in_files).astype(np.float32)
        late = (added @ self.snapshot.keywords.given_here) @ self.lexicon.says
        return np.minimum(counts, self.labelled_count) * ((2 * late <= counts) | (counts > MOST_ANSWERS))

    @cached_property
    def uses(self) -> np.ndarray:
        """The same for all photos."""
        return self.snapshot.keywords.counts.astype(np.float32) @ self.lexicon.says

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
        shown = np.where(starter >= 0, self.texts.starter_rates[starter], 0) * self.labelled_count if self.texts else 0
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
        mask[self.latest(rows, _LATELY)] = True
        return mask

    @cached_property
    def begun_last(self) -> np.ndarray:
        """Rows of the few that the owner is working on."""
        return self.latest(np.flatnonzero(self.begun), _AT_HAND)

    def latest(self, rows: np.ndarray, count: int) -> np.ndarray:
        """The `count` of `rows` that were edited last, ascending. One edit's photos are thinned evenly."""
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
    def usual_size(self) -> float:
        return max(float(self.counts.sum()) / max(self.labelled_count, 1), 1)

    @cached_property
    def _by_column(self) -> csr_array:
        return self.snapshot.keywords.assigned.T.tocsr()

    def holders(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The photos with each of `columns`, end to end, and the bounds between them."""
        if len(columns) > 16 or "_by_column" in vars(self):
            chosen = self._by_column[columns]
            return chosen.indices, chosen.indptr
        assigned = self.snapshot.keywords.assigned  # a few scans cost less than turning the table over
        cells = [
            np.flatnonzero(assigned.indices == column).astype(assigned.indptr.dtype) for column in columns.tolist()
        ]
        rows = np.searchsorted(assigned.indptr, np.concatenate([assigned.indptr[:0], *cells]), "right") - 1
        return rows, np.cumsum([0, *map(len, cells)])

    def words_on(self, rows: np.ndarray) -> csr_array:
        """(rows, words) ones."""
        return _ones(self.snapshot.keywords.assigned[rows] @ self.lexicon.says)

    def rejected_on(self, rows: np.ndarray) -> csr_array:
        return _ones(self.snapshot.keywords.rejected[rows] @ self.lexicon.names)

    def without(self, rows: np.ndarray) -> "LibraryStatistics":
        """As if some labelled photos were not finished."""
        labelled, ridge = self.labelled.copy(), self.ridge.copy()
        labelled[rows] = False
        _take_out(ridge, self.index, self.snapshot.keywords.assigned, rows)
        held = self.snapshot.keywords.assigned[rows]
        counts = self.column_counts - np.bincount(held.indices, minlength=held.shape[1])
        return replace(self, labelled=labelled, ridge=ridge, column_counts=counts)


def extended(index: NeighbourIndex, rows: np.ndarray) -> np.ndarray:
    """The vectors that the regression reads."""
    return np.column_stack([index.unit(rows), np.float32(INTERCEPT) * index.features.present[rows]])


def first_statistics(
    snapshot: Snapshot, done: Completeness, embed_texts: EmbedTexts | None, model: StarterModel | None, priors: Priors
) -> LibraryStatistics:
    index, table = NeighbourIndex(snapshot.features), snapshot.keywords
    lexicon = _lexicon(snapshot, model)
    texts = WordVectors(model, embed_texts, index) if model and embed_texts else None
    if texts:
        texts.follow(lexicon)
    labelled = _once_each(series := bursts(snapshot.photos, snapshot.features), done.finished, table.assigned)
    ridge, counts = _fitted_ridge(snapshot, index, labelled), _counts(table.assigned, labelled)
    return LibraryStatistics(snapshot, index, lexicon, texts, priors, done, labelled, ridge, counts, series)


def _lexicon(snapshot: Snapshot, model: StarterModel | None) -> Lexicon:
    return Lexicon(snapshot.keywords, model is not None, partial(translated, model, snapshot) if model else None)


def _once_each(series: Bursts, finished: np.ndarray, assigned: csr_array) -> np.ndarray:
    """`finished`, without the exposures of a burst that only repeat the keywords of another."""
    rows, labelled = np.flatnonzero(finished & (series.first >= 0)), finished.copy()
    labelled[rows] = False
    # Each set of keywords has a sum of its own.
    signature = assigned[rows] @ np.random.default_rng(0).integers(1, 2**30, assigned.shape[1]).astype(float)
    order = np.lexsort((signature, series.first[rows]))
    labelled[
        rows[
            order[(np.diff(signature[order], prepend=-1) != 0) | (np.diff(series.first[rows[order]], prepend=-1) != 0)]
        ]
    ] = True
    return labelled


def next_statistics(old: LibraryStatistics, snapshot: Snapshot, done: Completeness) -> LibraryStatistics:
    """`old` must be of the same library, at an earlier time. It cannot be used afterwards."""
    index, ridge, table = old.index, old.ridge, snapshot.keywords
    if (lexicon := old.lexicon.following(table)) is None:
        lexicon = _lexicon(snapshot, old.texts.model if old.texts else None)
        if old.texts:
            old.texts.follow(lexicon)
    elif old.texts and old.texts.awaited[(lexicon.is_used > old.lexicon.is_used)[: lexicon.owned]].any():
        old.texts.follow(lexicon)
    labelled = _once_each(
        series := bursts(snapshot.photos, snapshot.features, old.bursts), done.finished, table.assigned
    )
    were, before = old.labelled & index.features.present, old.snapshot.keywords.assigned
    if has_renumbered(old.snapshot, snapshot):
        for rows in blocks(np.flatnonzero(were & (snapshot.photos.positions(old.snapshot.photos.ids) < 0))):
            _take_out(ridge, index, before, rows)
        was_at = old.snapshot.photos.positions(snapshot.photos.ids)
        index.renumber(was_at)
        were, before = (
            carried(were, was_at, False),
            vstack([before, csr_array((1, before.shape[1]), dtype=before.dtype)], "csr")[was_at],
        )
    were = np.pad(were, (0, len(done.finished) - len(were)))
    if snapshot.features is not index.features and were[index.update(snapshot.features)].any():
        ridge = _fitted_ridge(snapshot, index, labelled)
    else:
        are = labelled & index.features.present
        ridge.widen(len(table.entries))
        edited = _changed_rows(before, table.assigned)
        for rows in blocks(np.union1d(edited[are[edited]], np.flatnonzero(are != were))):
            vectors, lost = extended(index, rows), _rows_of(before, rows, len(table.entries))
            ridge.add_keywords(vectors, csr_array(table.assigned[rows] * are[rows, None] - lost * were[rows, None]))
            ridge.add_photos(vectors[are[rows] & ~were[rows]])
            ridge.add_photos(vectors[were[rows] & ~are[rows]], -1)
    counts = _counts(table.assigned, labelled)
    return LibraryStatistics(snapshot, index, lexicon, old.texts, old.priors, done, labelled, ridge, counts, series)


def has_renumbered(old: Snapshot, new: Snapshot) -> bool:
    """Whether photos have left or come back, as against only being added."""
    return new.photos is not old.photos and not np.array_equal(new.photos.ids[: len(old.photos)], old.photos.ids)


def _take_out(ridge: Ridge, index: NeighbourIndex, assigned: csr_array, rows: np.ndarray) -> None:
    vectors = extended(index, rows)
    ridge.add_photos(vectors, -1)
    ridge.add_keywords(vectors, -assigned[rows])


def _counts(assigned: csr_array, labelled: np.ndarray) -> np.ndarray:
    return labelled.astype(np.float32) @ assigned


def _fitted_ridge(snapshot: Snapshot, index: NeighbourIndex, labelled: np.ndarray) -> Ridge:
    sample = extended(index, index.sample)
    ridge = Ridge.empty(_PENALTY * np.eye(sample.shape[1]) + _BACKGROUND * (sample.T @ sample) / max(len(sample), 1))
    ridge.widen(len(snapshot.keywords.entries))
    for rows in blocks(np.flatnonzero(labelled & index.features.present)):
        vectors = extended(index, rows)
        ridge.add_photos(vectors, settle=False)
        ridge.add_keywords(vectors, snapshot.keywords.assigned[rows])
    ridge.settle()
    return ridge


def _changed_rows(old: csr_array, new: csr_array) -> np.ndarray:
    """Rows that may differ. Most edits resize a few rows, and what lies between those is compared whole."""
    if old is new:
        return np.zeros(0, np.intp)
    pointers = np.pad(old.indptr, (0, len(new.indptr) - len(old.indptr)), mode="edge")
    resized = np.flatnonzero(np.diff(pointers - new.indptr))
    if len(resized) <= 64:
        between = zip([0, *(resized + 1)], [*resized, new.shape[0]], strict=True)
        if all(
            np.array_equal(old.indices[pointers[a] : pointers[b]], new.indices[new.indptr[a] : new.indptr[b]])
            for a, b in between
        ):
            return resized
    return np.flatnonzero(np.diff((csr_array((old.data, old.indices, pointers), shape=new.shape) != new).indptr))


def _rows_of(table: csr_array, rows: np.ndarray, columns: int) -> csr_array:
    """Some rows of a table that may since have grown. `rows` are ascending."""
    found = table[rows[rows < table.shape[0]]]
    found.resize((len(rows), columns))
    return found


def _ones(table: csr_array) -> csr_array:
    table.data[:] = 1
    return table
