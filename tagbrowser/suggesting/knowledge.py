"""What the owner's keywords teach, kept current from one snapshot to the next at the cost of what changed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.ridge import Ridge
from tagbrowser.snapshot import EmbedTexts, Snapshot
from tagbrowser.suggesting.context import Context
from tagbrowser.suggesting.lexicon import Lexicon
from tagbrowser.suggesting.space import Space, blocks
from tagbrowser.suggesting.texts import StarterModel, Texts

INTERCEPT = 0.3  # the constant that ends each of the regression's vectors
_PENALTY = 2.0
_BACKGROUND = 10  # photos' worth of the library at large, taken to have no keyword


@dataclass(frozen=True, eq=False)
class Knowledge:
    snapshot: Snapshot
    space: Space
    context: Context
    lexicon: Lexicon
    texts: Texts | None
    ridge: Ridge
    teachers: np.ndarray  # mask of the photos that the owner has decided anything about
    column_counts: np.ndarray

    @cached_property
    def taught(self) -> int:
        return int(np.count_nonzero(self.teachers))

    @cached_property
    def counts(self) -> np.ndarray:
        """Teachers with each word. One with two spellings of it counts twice."""
        return np.minimum(self.column_counts.astype(np.float32) @ self.lexicon.says, self.taught)

    @cached_property
    def column_rejections(self) -> np.ndarray:
        rejected = self.snapshot.keywords.rejected
        return np.bincount(rejected.indices, minlength=rejected.shape[1]).astype(np.float32)

    @cached_property
    def rejections(self) -> np.ndarray:
        return self.column_rejections @ self.lexicon.names

    @cached_property
    def timeline(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.context.by_time[self.teachers[self.context.by_time]]
        return rows, self.snapshot.photos.taken[rows]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of keywords on each photo."""
        return np.diff(self.snapshot.keywords.assigned.indptr)

    @cached_property
    def usual_size(self) -> float:
        return max(float(self.counts.sum()) / max(self.taught, 1), 1)

    @cached_property
    def piecemeal(self) -> float:
        """1 if every keyworded photo has just one keyword, as when the owner goes through the library word by word."""
        keyworded = int(np.count_nonzero(self.sizes))
        return max(2 * int(np.count_nonzero(self.sizes == 1)) / max(keyworded, 1) - 1, 0)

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

    def without(self, rows: np.ndarray) -> "Knowledge":
        """As if some teachers had never been keyworded."""
        teachers, ridge = self.teachers.copy(), self.ridge.copy()
        teachers[rows] = False
        held, vectors = self.snapshot.keywords.assigned[rows], extended(self.space, rows)
        ridge.add_photos(vectors, -1)
        ridge.add_keywords(vectors, -held)
        counts = self.column_counts - np.bincount(held.indices, minlength=held.shape[1])
        return replace(self, teachers=teachers, ridge=ridge, column_counts=counts)


def extended(space: Space, rows: np.ndarray) -> np.ndarray:
    """The vectors that the regression reads."""
    return np.column_stack([space.unit(rows), np.float32(INTERCEPT) * space.features.present[rows]])


def first_knowledge(snapshot: Snapshot, embed_texts: EmbedTexts | None, model: StarterModel | None) -> Knowledge:
    space = Space(snapshot.features)
    lexicon = Lexicon(snapshot.keywords, with_starters=model is not None)
    texts = Texts(model, embed_texts, space) if model and embed_texts else None
    if texts:
        texts.follow(lexicon)
    teachers = _teachers(snapshot)
    ridge = _fitted_ridge(snapshot, space, teachers)
    return Knowledge(
        snapshot, space, Context(snapshot.photos), lexicon, texts, ridge, teachers, snapshot.keywords.counts
    )


def next_knowledge(old: Knowledge, snapshot: Snapshot) -> Knowledge:
    """`old` must be of the same generation, and cannot be used afterwards."""
    space, lexicon, ridge, table = old.space, old.lexicon, old.ridge, snapshot.keywords
    changed = _changed_rows(old.snapshot.keywords.assigned, table.assigned)
    lost, gained = _rows_of(old.snapshot.keywords.assigned, changed, table.assigned.shape[1]), table.assigned[changed]
    counts = np.pad(old.column_counts, (0, len(table.entries) - len(old.column_counts)))
    counts += np.bincount(gained.indices, minlength=len(counts)) - np.bincount(lost.indices, minlength=len(counts))
    if not lexicon.fits(table.entries, counts):
        lexicon = Lexicon(table, with_starters=old.texts is not None)
        if old.texts:
            old.texts.follow(lexicon)
    teachers = _teachers(snapshot)
    were = np.pad(old.teachers & space.features.present, (0, len(teachers) - len(old.teachers)))
    seen = np.pad(space.features.present, (0, len(teachers) - len(old.teachers)))
    if snapshot.features is not space.features and were[space.update(snapshot.features)].any():
        ridge = _fitted_ridge(snapshot, space, teachers)
    else:
        ridge.widen(len(counts))
        for at in blocks(np.flatnonzero(seen[changed])):
            ridge.add_keywords(extended(space, changed[at]), gained[at] - lost[at])
        for rows in blocks(np.flatnonzero(teachers & space.features.present & ~seen)):
            ridge.add_keywords(extended(space, rows), table.assigned[rows])
        are = teachers & space.features.present
        for sign, moved in ((1, are & ~were), (-1, were & ~are)):
            for rows in blocks(np.flatnonzero(moved)):
                ridge.add_photos(extended(space, rows), sign)
    context = old.context if snapshot.photos is old.context.photos else Context(snapshot.photos)
    return Knowledge(snapshot, space, context, lexicon, old.texts, ridge, teachers, counts)


def _teachers(snapshot: Snapshot) -> np.ndarray:
    assigned, rejected = snapshot.keywords.assigned.indptr, snapshot.keywords.rejected.indptr
    return (assigned[1:] > assigned[:-1]) | (rejected[1:] > rejected[:-1])


def _fitted_ridge(snapshot: Snapshot, space: Space, teachers: np.ndarray) -> Ridge:
    sample = extended(space, space.sample)
    ridge = Ridge.empty(_PENALTY * np.eye(sample.shape[1]) + _BACKGROUND * (sample.T @ sample) / max(len(sample), 1))
    ridge.widen(len(snapshot.keywords.entries))
    for rows in blocks(np.flatnonzero(teachers & space.features.present)):
        vectors = extended(space, rows)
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
