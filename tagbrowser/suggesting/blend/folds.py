"""Training data for the blend: the owner's finished photos, scored as if they had not been keyworded yet.

Every random choice is a hash of the photo's id. So the same library gives the same folds, and one edit changes few.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.suggesting.signals.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.signals.candidates import CandidateSignals, Signals
from tagbrowser.suggesting.signals.neighbours import Neighbours
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

CANDIDATES = 48  # of the owner's words, scored in full for each photo
_STARTERS = 8
_SAMPLED_WORDS = 12
_PHOTOS = 2400
_PAIRS = 50_000_000  # of a photo and a labelled one, which bounds the time in a large library
_UNFAMILIAR_PHOTOS = 200
_UNFAMILIAR = 0.3  # the similarity of the nearest labelled photo
_FOLDS = 6
_MOST_HIDDEN = 2000  # in one fold
_MOST_ASKED = 12


@dataclass(frozen=True, eq=False)
class TrainingFold:
    """Examples for the blend, as arrays of (photos, words)."""

    signals: Signals
    offset: np.ndarray
    truth: np.ndarray | None  # None for photos that the owner has not finished
    weights: np.ndarray


def _uniform(keys: np.ndarray, purpose: str) -> np.ndarray:
    """Hash whole numbers to [0, 1), independently for each purpose. The mixing is that of SplitMix64."""
    bits = (keys.astype(np.uint64) + np.uint64(zlib.crc32(purpose.encode()) << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return (bits >> np.uint64(11)) / 2.0**53


def _shuffled(statistics: LibraryStatistics, rows: np.ndarray, purpose: str) -> np.ndarray:
    return rows[np.argsort(_uniform(statistics.snapshot.photos.ids[rows], purpose))]


def training_folds(statistics: LibraryStatistics) -> Iterator[TrainingFold]:
    """Yield photos in each situation that a suggestion is asked for: alone, in a new shoot, and in one just begun."""
    known = np.flatnonzero(statistics.labelled & statistics.index.features.present)
    if len(known) < 2:
        return
    budget = min(_PHOTOS, _PAIRS // statistics.labelled_count)
    alone = statistics.context.groups["shoot"].codes[known] < 0
    one_by_one = _shuffled(statistics, known, "alone")[: int(budget * (0.25 + 0.75 * alone.mean()))]
    by_shoot = _shoots_held_out(statistics, known[~alone], int(0.75 * budget * (1 - alone.mean())))
    for number, (rest, rows) in enumerate(chain([(statistics, one_by_one)], by_shoot)):
        yield from held_out(rest, rows, number)
    yield from _unfamiliar_photos(statistics)


def held_out(statistics: LibraryStatistics, rows: np.ndarray, seed: int) -> Iterator[TrainingFold]:
    """Yield `rows` as examples, each at a random point of its keywording."""
    shoot = statistics.context.groups["shoot"].codes
    for found in statistics.index.neighbours(rows, statistics.labelled, NEIGHBOURS):
        # Photos of one shoot repeat each other, so each counts for less.
        mates = np.where(shoot[found.rows] >= 0, (shoot[found.rows, None] == shoot[rows]).sum(axis=1), 1)
        yield _fold(*_partly_keyworded(statistics, found, seed), np.sqrt(1 / mates))


def _unfamiliar_photos(statistics: LibraryStatistics) -> Iterator[TrainingFold]:
    """Yield photos unlike the finished ones. Without them, twenty photos of a dog teach that everything is one."""
    rows = np.flatnonzero(~statistics.labelled & statistics.index.features.present)
    rows = _shuffled(statistics, rows, "unfamiliar")[:_UNFAMILIAR_PHOTOS]
    for found in statistics.index.neighbours(rows, statistics.labelled, NEIGHBOURS):
        if (weights := 0.3 * (found.similarity[:, 0] < _UNFAMILIAR)).any():
            unasked = np.zeros((len(found.rows), len(statistics.lexicon)), bool)
            yield replace(_fold(_without_keywords(statistics, found), unasked, weights), truth=None)


def _shoots_held_out(
    statistics: LibraryStatistics, known: np.ndarray, budget: int
) -> Iterator[tuple[LibraryStatistics, np.ndarray]]:
    """Hide whole shoots, and then all but a photo or two of each. Yields what is left, and the photos to score."""
    shoots = statistics.context.groups["shoot"]
    chosen = np.unique(shoots.codes[known])
    firsts = shoots.members[shoots.bounds[chosen[np.diff(shoots.bounds)[chosen] < _MOST_HIDDEN]]]
    chosen = shoots.codes[_shuffled(statistics, firsts, "shoot")][: budget // 4]
    folds = min(_FOLDS if statistics.labelled_count < 5000 else 2, len(chosen))
    for fold in range(folds):
        labelled = (rows[statistics.labelled[rows]] for rows in map(shoots.of, chosen[fold::folds]))
        members = [_shuffled(statistics, rows, "member") for rows in labelled]
        members = members[: int(np.searchsorted(np.cumsum([len(rows) for rows in members]), _MOST_HIDDEN))]
        each = max(budget // (3 * folds * len(members)), 1)
        for kept, asked in ((0, 2 * each), (1 + fold % 2, each)):
            hidden = np.concatenate([rows[kept:] for rows in members])
            rows = np.intersect1d(np.concatenate([rows[kept : kept + asked] for rows in members]), known)
            if len(rows) and len(hidden) < statistics.labelled_count:
                yield statistics.without(hidden), rows


def _without_keywords(statistics: LibraryStatistics, found: Neighbours) -> Batch:
    shape = len(found.rows), len(statistics.snapshot.keywords.entries)
    return Batch(statistics, found, csr_array(shape, dtype=np.float32))


def _partly_keyworded(statistics: LibraryStatistics, found: Neighbours, seed: int) -> tuple[Batch, np.ndarray]:
    """Return the photos at some point of their keywording, and (photos, words) what has been answered on them.

    Half are untouched. On the others, the likeliest words have been asked about, or some keywords have been typed.
    """
    lexicon, keywords = statistics.lexicon, statistics.snapshot.keywords.assigned[found.rows]
    ids, asked = statistics.snapshot.photos.ids[found.rows], np.zeros((len(found.rows), len(lexicon)), bool)
    way, progress = _uniform(ids, f"way {seed}"), _uniform(ids, f"progress {seed}")
    if lexicon.owned:
        prescores = _without_keywords(statistics, found).prescores() * ~statistics.is_new_job[: lexicon.owned]
        questions = np.minimum(1 + (progress * _MOST_ASKED).astype(int), lexicon.owned)
        last = np.take_along_axis(np.sort(prescores, axis=1), lexicon.owned - questions[:, None], axis=1)
        asked[:, : lexicon.owned] = (prescores >= last) & (way < 0.35)[:, None]
    photo = np.repeat(np.arange(len(ids)), np.diff(keywords.indptr))
    typed = (way > 0.85)[photo] & (_uniform(ids[photo] << 24 | keywords.indices, f"typed {seed}") < progress[photo] / 2)
    kept = typed | asked[photo, lexicon.word_of[keywords.indices]]
    shown = csr_array((keywords.data[kept], (photo[kept], keywords.indices[kept])), keywords.shape)
    return Batch(statistics, found, shown), asked


def _fold(batch: Batch, asked: np.ndarray, weights: np.ndarray) -> TrainingFold:
    """Make examples of each photo's likeliest words, its true ones, and a sample that stands for all the rest."""
    statistics, lexicon = batch.statistics, batch.statistics.lexicon
    truth = batch.own.toarray() > 0
    # That finished photos lack a new job's name says nothing about the owner's habits.
    usable = ~asked & ((batch.shown @ lexicon.implies).toarray() == 0) & ~statistics.is_new_job
    # A word that only this photo has would not be the owner's yet, and could come up only as a starter word.
    is_owners = statistics.uses > truth
    likely = np.zeros(truth.shape, bool)
    likely[:, : lexicon.owned] = _best(batch.prescores(), (usable & is_owners)[:, : lexicon.owned], CANDIDATES)
    if batch.zero_shot:
        fitting = batch.zero_shot.logits[:, lexicon.starter]
        likely |= _best(fitting, usable & ~is_owners & (lexicon.starter >= 0), _STARTERS)
    usable &= is_owners | likely
    certain = usable & (likely | truth)
    # A word's number changes with its count, so its columns are hashed instead. The 16-bit sum wraps around.
    by_word = (_uniform(np.arange(len(lexicon.keys)), "word") @ lexicon.implies % 1 * 2**16).astype(np.uint16)
    by_photo = (_uniform(statistics.snapshot.photos.ids[batch.rows], "words") * 2**16).astype(np.uint16)
    order = np.where(usable, certain * np.int32(2**16) + (by_word + by_photo[:, None]), -1)
    count = min(int(certain.sum(axis=1).max()) + _SAMPLED_WORDS, 3 * CANDIDATES, len(lexicon))
    words = np.argpartition(order, -count, axis=1)[:, -count:]
    truth, is_certain, is_usable = (np.take_along_axis(table, words, axis=1) for table in (truth, certain, usable))
    drawn = is_usable & ~is_certain
    stands_for = (usable & ~certain).sum(axis=1) / np.maximum(drawn.sum(axis=1), 1)
    candidates = CandidateSignals(batch, words)
    weights = (is_certain + drawn * stands_for[:, None]) * weights[:, None]
    return TrainingFold(candidates.signals(), candidates.offset, truth, weights)


def _best(values: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    values, count = np.where(allowed, values, -np.inf), min(count, values.shape[1])
    return allowed & (values >= np.partition(values, -count, axis=1)[:, -count, None])
