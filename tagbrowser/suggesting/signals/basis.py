"""What the signals need that is slow to compute from a snapshot. It is all plain data, so that it can be cached."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.bursts import bursts
from tagbrowser.core.snapshot import EmbedTexts, Snapshot
from tagbrowser.suggesting.signals import regression
from tagbrowser.suggesting.signals.completeness import Completeness, Measurement
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, Space, fit_space, with_photos
from tagbrowser.suggesting.signals.regression import Regression
from tagbrowser.suggesting.signals.translations import translated
from tagbrowser.suggesting.signals.word_vectors import TextBaseline, WordVectors, fit_text_baseline, read_words
from tagbrowser.suggesting.signals.zero_shot import StarterModel
from tagbrowser.suggesting.words.lexicon import Lexicon, make_lexicon, owner_words

TextTower = tuple[StarterModel, EmbedTexts] | None


@dataclass(frozen=True, eq=False)
class Basis:
    space: Space
    measurement: Measurement
    bursts: np.ndarray  # by row, the row of its burst's first exposure, or -1
    labelled: np.ndarray  # mask of the photos that are learned from: the finished ones, and one of each burst
    regression: Regression
    lexicon: Lexicon
    word_vectors: WordVectors | None
    text_baseline: TextBaseline | None

    @property
    def unread(self) -> np.ndarray:
        """The owner's words that the text tower has not read yet."""
        return np.flatnonzero(self.word_vectors.slot == 0) if self.word_vectors else np.zeros(0, np.intp)


def fit_basis(snapshot: Snapshot, done: Completeness, tower: TextTower, earlier: Basis | None = None) -> Basis:
    """Compute the basis from the snapshot alone. An `earlier` one only spares work, and never changes the result."""
    is_same = earlier and with_photos(earlier.space, snapshot) is earlier.space
    space = earlier.space if earlier and is_same else fit_space(snapshot)
    index, assigned = NeighbourIndex(space, snapshot.features), snapshot.keywords.assigned
    first = bursts(snapshot.photos, snapshot.features).first
    labelled = _one_of_each_burst(first, done.finished, assigned)
    fitted, baseline = regression.fit(index, assigned, labelled), tower and fit_text_baseline(tower[0], index)
    return Basis(space, done.measurement, first, labelled, fitted, *_words(snapshot, tower, earlier), baseline)


def updated_basis(
    old: Basis, snapshot: Snapshot, done: Completeness, tower: TextTower, *, same_vectors: bool, reread: bool
) -> Basis:
    """Return a basis for another snapshot of the library, at the cost of what differs.

    It keeps the old mean, the order of the words and the like, so it is near what `fit_basis` would give, not equal.
    With `same_vectors` no photo has come, gone or been analysed. With `reread` the text tower may know more words.
    """
    space, assigned = old.space if same_vectors else with_photos(old.space, snapshot), snapshot.keywords.assigned
    is_same = space is old.space and old.measurement.context.capture_digest == snapshot.photos.capture_digest
    first = old.bursts if is_same else bursts(snapshot.photos, snapshot.features).first
    labelled = _one_of_each_burst(first, done.finished, assigned)
    fitted = regression.updated(old.regression, NeighbourIndex(space, snapshot.features), assigned, labelled)
    lexicon, vectors = old.lexicon.reused_for(snapshot.keywords), old.word_vectors
    if lexicon is None or (lexicon.is_used > old.lexicon.is_used)[old.unread].any() or reread:
        lexicon, vectors = _words(snapshot, tower, old)
    return Basis(space, done.measurement, first, labelled, fitted, lexicon, vectors, old.text_baseline)


def _words(snapshot: Snapshot, tower: TextTower, earlier: Basis | None) -> tuple[Lexicon, WordVectors | None]:
    table = snapshot.keywords
    if not tower:
        return make_lexicon(table), None
    own, known = owner_words(table), earlier and earlier.word_vectors and (earlier.lexicon, earlier.word_vectors)
    vectors = read_words(own, table, *tower, known or None)
    nearest, model = vectors.translation[vectors.slot], tower[0]
    lexicon = make_lexicon(
        table, own, lambda words: translated(model, snapshot, [own.paths[word] for word in words], nearest[words])
    )
    return lexicon, vectors


def _one_of_each_burst(first: np.ndarray, finished: np.ndarray, assigned: csr_array) -> np.ndarray:
    """Return `finished` without the exposures of a burst that only repeat the keywords of another."""
    rows, labelled = np.flatnonzero(finished & (first >= 0)), finished & (first < 0)
    pairs = first[rows] + 1j * regression.signatures(assigned[rows])
    labelled[rows[np.unique(pairs, return_index=True)[1]]] = True
    return labelled
