"""Examples for fitting the blend: the owner's own photos, scored as if they had not been keyworded yet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.suggesting.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.evidence import Hearing, Signals
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.space import spread

CANDIDATES = 48
_LONG_SHOTS = 12
_PHOTOS = 1200
_PAIRS = 50_000_000  # of a photo and a teacher, which bounds the time in a large library
_STRANGERS = 200
_UNFAMILIAR = 0.3  # the similarity of the nearest teacher
_FOLDS = 6
_MOST_HIDDEN = 2000  # in one fold


@dataclass(frozen=True, eq=False)
class Lesson:
    """Arrays of (photos, words)."""

    signals: Signals
    truth: np.ndarray | None  # None for photos that the owner has not keyworded
    weights: np.ndarray
    half: np.ndarray  # (photos,) 0 or 1, the same for a whole shoot


def lessons(knowledge: Knowledge) -> Iterator[Lesson]:
    """Photos in each of the situations that a suggestion is asked for. The same library gives the same lessons."""
    random = np.random.default_rng(0)
    pupils = np.flatnonzero((knowledge.sizes > 0) & knowledge.space.features.present)
    if len(pupils) < 2 or not knowledge.lexicon.owned:
        return
    shoots = knowledge.context.groups["shoot"]
    budget = min(_PHOTOS, _PAIRS // knowledge.taught)
    alone = shoots.codes[pupils] < 0
    one_by_one = random.permutation(pupils)[: int(budget * (0.25 + 0.75 * alone.mean()))]
    folds = _folds(knowledge, pupils[~alone], int(0.75 * budget * (1 - alone.mean())), random)
    for taught, rows in chain([(knowledge, one_by_one)], folds):
        for found in taught.space.neighbours(rows, taught.teachers, NEIGHBOURS):
            shown = _some(knowledge.snapshot.keywords.assigned[found.rows], random)
            codes = shoots.codes[found.rows]
            # Photos of one shoot repeat each other.
            mates = np.where(codes >= 0, (codes[:, None] == shoots.codes[rows]).sum(axis=1), 1)
            yield lesson(Batch(taught, found, shown), np.sqrt(1 / mates), random)
    yield from _strangers(knowledge, random)


def _strangers(knowledge: Knowledge, random: np.random.Generator) -> Iterator[Lesson]:
    """Photos unlike those that were keyworded. Without them, twenty photos of a dog teach that everything is one."""
    rows = spread(np.flatnonzero(~knowledge.teachers & knowledge.space.features.present), _STRANGERS)
    for found in knowledge.space.neighbours(rows, knowledge.teachers, NEIGHBOURS):
        weights = np.maximum(knowledge.piecemeal, 0.3 * (found.similarity[:, 0] < _UNFAMILIAR))
        if weights.any():
            yield replace(lesson(Batch(knowledge, found), weights, random), truth=None)


def _folds(
    knowledge: Knowledge, pupils: np.ndarray, budget: int, random: np.random.Generator
) -> Iterator[tuple[Knowledge, np.ndarray]]:
    """Whole shoots held out, as for a new one; then all but a photo or two of each, as for one just begun."""
    shoots = knowledge.context.groups["shoot"]
    chosen = np.unique(shoots.codes[pupils])
    chosen = random.permutation(chosen[np.diff(shoots.bounds)[chosen] < _MOST_HIDDEN])[: budget // 4]
    folds = min(_FOLDS if knowledge.taught < 5000 else 2, len(chosen))
    for fold in range(folds):
        members = [random.permutation(rows[knowledge.teachers[rows]]) for rows in map(shoots.of, chosen[fold::folds])]
        members = members[: int(np.searchsorted(np.cumsum([len(rows) for rows in members]), _MOST_HIDDEN))]
        each = max(budget // (3 * folds * len(members)), 1)
        for kept, asked in ((0, 2 * each), (1 + fold % 2, each)):
            hidden = np.concatenate([rows[kept:] for rows in members])
            rows = np.intersect1d(np.concatenate([rows[kept : kept + asked] for rows in members]), pupils)
            if len(rows) and len(hidden) < knowledge.taught:
                yield knowledge.without(np.sort(hidden)), rows


def _some(keywords: csr_array, random: np.random.Generator) -> csr_array:
    """For a third of the photos, some of their keywords but never all; for the others, none."""
    sizes = np.diff(keywords.indptr)
    kept = np.where(random.random(len(sizes)) < 1 / 3, np.ceil(random.random(len(sizes)) * (sizes - 1)), 0)
    photo = np.repeat(np.arange(len(sizes)), sizes)
    place = np.argsort(np.argsort(photo + random.random(len(photo)))) - keywords.indptr[photo]
    shown = csr_array(
        ((place < kept[photo]).astype(np.float32), keywords.indices, keywords.indptr), keywords.shape, copy=True
    )
    shown.eliminate_zeros()
    return shown


def lesson(batch: Batch, weights: np.ndarray, random: np.random.Generator) -> Lesson:
    """The likeliest words, the true ones, and a sample that stands for all the rest."""
    knowledge, owned = batch.knowledge, batch.knowledge.lexicon.owned
    truth = batch.own.toarray()[:, :owned] > 0
    uses = knowledge.counts[:owned] - truth * batch.teaches[:, None]
    usable = (uses > 0) & ((batch.shown @ knowledge.lexicon.says).toarray()[:, :owned] == 0)
    promise = np.where(usable, batch.promise(), -1)
    likely = promise >= np.partition(promise, -min(CANDIDATES, owned), axis=1)[:, -min(CANDIDATES, owned), None]
    certain = usable & (likely | truth)
    order = np.where(usable, certain + random.random(promise.shape, np.float32), -1)
    count = min(int(certain.sum(axis=1).max()) + _LONG_SHOTS, 3 * CANDIDATES, owned)
    words = np.argpartition(order, -count, axis=1)[:, -count:]
    truth, is_certain, is_usable = (np.take_along_axis(table, words, axis=1) for table in (truth, certain, usable))
    drawn = is_usable & ~is_certain
    stands_for = (usable & ~certain).sum(axis=1) / np.maximum(drawn.sum(axis=1), 1)
    shoot = knowledge.context.groups["shoot"].codes[batch.rows]
    weights = (is_certain + drawn * stands_for[:, None]) * weights[:, None]
    return Lesson(Hearing(batch, words).signals, truth, weights, np.where(shoot >= 0, shoot, batch.rows) % 2)
