"""How far the owner has got with each photo. Only on a finished one does a missing word mean "no".

Keywords that came on a whole shoot at once say nothing about that, wherever they were typed. So a photo is measured
by its *own* keywords: each counts for the share of the photos around it that lack it.

That measure falls when the photos around it catch up. Needs work must not grow as the owner works, so it goes by a
coarser one, `effort`, whose weights and bar come from the files' keywords alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import KeywordTable
from tagbrowser.suggesting.priors import CompletenessPrior
from tagbrowser.suggesting.signals.context import Context

_STALE_SHARE = 5e-5  # of a library's keywords may change before what is usual in it is measured again
_PRIOR_PHOTOS = 10  # what the prior's usual number of keywords weighs
_COHORT_PRIOR_PHOTOS = 3
_SPARSE_QUANTILE = 0.15


@dataclass(frozen=True, eq=False)
class Measurement:
    """How the owner keywords: the part of `Completeness` that takes a pass over every keyword on every photo."""

    context: Context
    counts: np.ndarray  # by keyword, at the time
    ownness: np.ndarray  # by keyword: what it counts for, on average
    shared: np.ndarray  # by photo: how many of its keywords are not its own
    finished_in_files: np.ndarray  # by photo
    usual: float  # own keywords on a finished photo
    # These go by the keywords that were read from files, so giving keywords here changes none of them.
    own_in_files: np.ndarray  # by photo
    share_in_files: np.ndarray  # by keyword: the share of the keyworded photos that have it
    usual_in_files: float

    def holds_for(self, table: KeywordTable, context: Context) -> bool:
        """Tell whether the library is so large, and has changed so little, that measuring it again can wait."""
        if context.capture_digest != self.context.capture_digest or len(self.counts) > len(table.counts):
            return False
        changes = np.abs(table.counts - np.pad(self.counts, (0, len(table.counts) - len(self.counts)))).sum()
        return bool(max(changes, 1) < _STALE_SHARE * table.assigned.nnz)


@dataclass(frozen=True, eq=False)
class Completeness:
    """How far each photo is keyworded."""

    measurement: Measurement
    progress: np.ndarray  # its own keywords, over the owner's usual number
    effort: np.ndarray  # its keywords that were not typed in bulk, each by its rarity, over the usual number
    done: np.ndarray  # the owner has said so
    finished_in_files: np.ndarray  # by the keywords that were read from its files alone
    finished: np.ndarray
    needs_work: np.ndarray


def completeness(
    table: KeywordTable,
    context: Context,
    done: np.ndarray,
    prior: CompletenessPrior,
    earlier: Measurement | None = None,
) -> Completeness:
    """Estimate each photo's progress. O(keywords on photos), or O(those given here) if `earlier` still holds."""
    sizes = np.diff(table.assigned.indptr)
    known = earlier if earlier and earlier.holds_for(table, context) else _measure(table, context, prior)
    own, in_files = np.maximum(sizes - known.shared, 0), known.finished_in_files & (sizes > 0)
    # In tagbrowser, keywords come a word at a time, so a photo that has some is less likely to have them all.
    # One that is done with none of its own was only put aside, and says nothing against the words that it lacks.
    finished = in_files | (own >= prior.finished_here * known.usual) | (done & (own >= prior.fewest_own))
    rarity = 1 - np.pad(known.share_in_files, (0, len(table.entries) - len(known.share_in_files)))
    given = table.typed @ rarity - table.in_bulk @ rarity + table.accepted @ rarity
    effort = (np.minimum(known.own_in_files, sizes) + given) / known.usual_in_files
    needs_work = ~in_files & ~done & (effort < prior.well_begun)
    return Completeness(known, own / known.usual, effort, done, in_files, finished, needs_work)


def _measure(table: KeywordTable, context: Context, prior: CompletenessPrior) -> Measurement:
    from_files = table.assigned - table.given_here if table.given_here.nnz else table.assigned
    every = alone = own_keywords([from_files], context)[0]
    if table.given_here.nnz:
        cells = own_keywords([from_files, table.typed, table.accepted], context)
        every = cells[0] + cells[1] + cells[2]
    own, own_in_files = every.sum(axis=1), alone.sum(axis=1)
    in_files = _finished_in_files(from_files, own_in_files, context, prior)

    def usual(own: np.ndarray) -> float:
        """The owner's habit shows in the finished photos and, until there are any, in the fullest of the others."""
        weights = np.where(in_files, 1, own >= prior.usual_keywords)
        return float((weights @ own + _PRIOR_PHOTOS * prior.usual_keywords) / (weights.sum() + _PRIOR_PHOTOS))

    return Measurement(
        context,
        table.counts,
        ownness=every.sum(axis=0) / np.maximum(table.counts, 1),
        shared=np.diff(table.assigned.indptr) - own,
        finished_in_files=in_files,
        usual=usual(own),
        own_in_files=own_in_files,
        share_in_files=from_files.sum(axis=0) / (np.count_nonzero(np.diff(from_files.indptr)) + _PRIOR_PHOTOS),
        usual_in_files=usual(own_in_files),
    )


def _finished_in_files(cells: csr_array, own: np.ndarray, context: Context, prior: CompletenessPrior) -> np.ndarray:
    described = np.minimum(own, 1) ** 2  # what has next to no keyword of its own says nothing of the usual
    if not described.any():
        return np.zeros(len(own), bool)
    level = _cohort_levels(cells, own, context)
    sparse = np.quantile(own, _SPARSE_QUANTILE, weights=described, method="inverted_cdf")
    has_enough = own >= max(prior.fewest_own, prior.photo_share * sparse)
    return has_enough & (level >= prior.cohort_share * np.average(level, weights=own))


def own_keywords(layers: list[csr_array], context: Context) -> list[csr_array]:
    """Weigh each keyword on a photo: 1, less the largest share of its shoot, folder or library that has it too.

    Each layer holds the keywords of one origin.
    """
    sizes = [np.diff(layer.indptr) for layer in layers]
    row = np.concatenate([np.repeat(np.arange(len(size)), size) for size in sizes])
    column, width = np.concatenate([layer.indices for layer in layers]), layers[0].shape[1]
    others = np.bincount(column)[column] - 1
    shared = others / max(np.count_nonzero(sum(sizes)), 1)
    for name in ("shoot", "folder"):
        groups = context.groups[name]
        code = groups.codes[row].astype(np.int64)
        mates = (_repeats(code * width + column) - 1) * (code >= 0)
        shared = np.maximum(shared, mates / np.append(np.diff(groups.bounds), 1)[code])
    # A selection leaves no trace but this: most uses of the word are on photos that got the very same keywords.
    hashes = np.random.default_rng(0).integers(2**32, size=width).astype(float)
    twins = [
        np.repeat(_repeats((layer @ hashes)[size > 0]), size[size > 0])
        for layer, size in zip(layers, sizes, strict=True)
    ]
    own = 1 - np.maximum(shared, (np.concatenate(twins) - 1) / (others + 1))
    parts = np.split(own, np.cumsum([layer.nnz for layer in layers])[:-1])
    return [
        csr_array((part, layer.indices, layer.indptr), layer.shape) for part, layer in zip(parts, layers, strict=True)
    ]


def _repeats(values: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which]


def _cohort_levels(cells: csr_array, own: np.ndarray, context: Context) -> np.ndarray:
    """Return the mean of `own` in each photo's most thinly keyworded cohort: its shoot, or a keyword's photos.

    One photo with two keywords may be all that it needs. Three hundred like it are a job that has only begun.
    """
    sizes, shoot = np.diff(cells.indptr), context.groups["shoot"].codes + 1
    usual = np.average(own, weights=np.minimum(own, 1))

    def means(cohort: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        total = np.bincount(cohort, values) + _COHORT_PRIOR_PHOTOS * usual
        return (total / (np.bincount(cohort, weights) + _COHORT_PRIOR_PHOTOS))[cohort]

    level = np.where(shoot > 0, means(shoot, own, sizes > 0), usual)
    by_keyword = np.minimum.reduceat(means(cells.indices, np.repeat(own, sizes)), cells.indptr[:-1][sizes > 0])
    level[sizes > 0] = np.minimum(level[sizes > 0], by_keyword)
    return level
