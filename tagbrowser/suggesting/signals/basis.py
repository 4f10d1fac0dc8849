"""What the signals need that is slow to compute from a snapshot. It is all plain data, so that it can be cached."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.bursts import bursts
from tagbrowser.core.snapshot import EmbedTexts, Snapshot
from tagbrowser.suggesting.signals import regression
from tagbrowser.suggesting.signals.completeness import Completeness, Measurement
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, Space, fit_space, with_photos
from tagbrowser.suggesting.signals.regression import Regression
from tagbrowser.suggesting.signals.translations import translated
from tagbrowser.suggesting.signals.word_vectors import TextBaseline, WordVectors, embed_owner_words, fit_text_baseline
from tagbrowser.suggesting.signals.zero_shot import StarterModel
from tagbrowser.suggesting.words.lexicon import Lexicon, make_lexicon, owner_words


class TextTower(NamedTuple):
    starters: StarterModel
    embed: EmbedTexts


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
    def unembedded(self) -> np.ndarray:
        """The owner's words that have no text vector yet."""
        return np.flatnonzero(self.word_vectors.slot == 0) if self.word_vectors else np.zeros(0, np.intp)


def fit_basis(
    snapshot: Snapshot, progress: Completeness, tower: TextTower | None, earlier: Basis | None = None
) -> Basis:
    """Compute the basis from the snapshot alone. An `earlier` one only spares work, and never changes the result."""
    is_same = earlier and with_photos(earlier.space, snapshot) is earlier.space
    space = earlier.space if earlier and is_same else fit_space(snapshot)
    index, assigned = NeighbourIndex(space, snapshot.features), snapshot.keywords.assigned
    first = bursts(snapshot.photos, snapshot.features).first
    labelled = _one_of_each_burst(first, progress.finished, assigned)
    fitted = regression.fit(index, assigned, labelled)
    baseline = fit_text_baseline(tower.starters, index) if tower else None
    return Basis(space, progress.measurement, first, labelled, fitted, *_words(snapshot, tower, earlier), baseline)


def updated_basis(
    old: Basis,
    snapshot: Snapshot,
    progress: Completeness,
    tower: TextTower | None,
    *,
    same_vectors: bool,
    retry_words: bool,
) -> Basis:
    """Return a basis for another snapshot of the library, at the cost of what differs.

    It keeps the old mean, the order of the words and the like, so it is near what `fit_basis` would give, not equal.
    With `same_vectors` no photo has come, gone or been analysed. With `retry_words` more words may have text vectors.
    """
    space, assigned = old.space if same_vectors else with_photos(old.space, snapshot), snapshot.keywords.assigned
    is_same = space is old.space and old.measurement.context.capture_digest == snapshot.photos.capture_digest
    first = old.bursts if is_same else bursts(snapshot.photos, snapshot.features).first
    labelled = _one_of_each_burst(first, progress.finished, assigned)
    fitted = regression.updated(old.regression, NeighbourIndex(space, snapshot.features), assigned, labelled)
    lexicon, vectors = old.lexicon.reused_for(snapshot.keywords), old.word_vectors
    if lexicon is None or retry_words or (lexicon.is_used > old.lexicon.is_used)[old.unembedded].any():
        lexicon, vectors = _words(snapshot, tower, old)
    return Basis(space, progress.measurement, first, labelled, fitted, lexicon, vectors, old.text_baseline)


def _words(snapshot: Snapshot, tower: TextTower | None, earlier: Basis | None) -> tuple[Lexicon, WordVectors | None]:
    table = snapshot.keywords
    if not tower:
        return make_lexicon(table), None
    own, known = owner_words(table), earlier and earlier.word_vectors and (earlier.lexicon, earlier.word_vectors)
    vectors = embed_owner_words(own, table, *tower, known or None)

    def translate(words: Sequence[int]) -> list[int]:
        nearest = vectors.translation[vectors.slot[words]]
        return translated(tower.starters, snapshot, [own.paths[word] for word in words], nearest)

    return make_lexicon(table, own, translate), vectors


def _one_of_each_burst(first: np.ndarray, finished: np.ndarray, assigned: csr_array) -> np.ndarray:
    """Return `finished` without the exposures of a burst that only repeat the keywords of another."""
    rows, labelled = np.flatnonzero(finished & (first >= 0)), finished & (first < 0)
    pairs = first[rows] + 1j * regression.signatures(assigned[rows])
    labelled[rows[np.unique(pairs, return_index=True)[1]]] = True
    return labelled
