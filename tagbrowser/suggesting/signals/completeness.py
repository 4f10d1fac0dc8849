"""How far the owner has got with each photo. Only on a finished one does a missing word mean "no".

Keywords that came on a whole shoot at once say nothing about that, wherever they were typed. So a photo is measured
by its *own* keywords: each counts for the share of the photos around it that lack it.
"""

from dataclasses import dataclass, replace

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
class Completeness:
    """Arrays with a row for each photo."""

    progress: np.ndarray  # its own keywords, over the owner's usual number
    finished_in_files: np.ndarray  # by the keywords that were read from its files alone
    finished: np.ndarray
    needs_work: np.ndarray
    blanket: np.ndarray  # how many of its keywords are not its own
    ownness: np.ndarray  # not by photo but by keyword: what it counts for, on average
    usual: float
    measured_on: tuple[Context, np.ndarray]  # with each keyword's count at that time

    @property
    def context(self) -> Context:
        return self.measured_on[0]


def completeness(
    table: KeywordTable, context: Context, prior: CompletenessPrior, last: Completeness | None = None
) -> Completeness:
    """O(keywords on photos); with `last`, only O(photos) if little has changed since then."""
    sizes = np.diff(table.assigned.indptr)
    known = last if last and _still_holds(last, table, context) else _measured(table, context, prior)
    progress = np.maximum(sizes - known.blanket, 0) / known.usual
    in_files = known.finished_in_files & (sizes > 0)
    return replace(
        known,
        progress=progress,
        ownness=np.pad(known.ownness, (0, len(table.entries) - len(known.ownness)), constant_values=1),
        finished_in_files=in_files,
        # Here keywords come a word at a time, so a photo that has some is less likely to have them all.
        finished=in_files | (progress >= prior.finished_here),
        needs_work=~in_files & (progress < prior.well_begun),
    )


def _still_holds(last: Completeness, table: KeywordTable, context: Context) -> bool:
    then, counts = last.measured_on
    if then is not context or len(counts) > len(table.counts):
        return False
    changes = np.abs(table.counts - np.pad(counts, (0, len(table.counts) - len(counts)))).sum()
    return bool(changes < _STALE_SHARE * table.assigned.nnz)


def _measured(table: KeywordTable, context: Context, prior: CompletenessPrior) -> Completeness:
    from_files = table.assigned - table.given_here if table.given_here.nnz else table.assigned
    cells = own_keywords([from_files, table.typed, table.accepted], context)
    every = cells[0] + cells[1] + cells[2]
    own, own_in_files = every.sum(axis=1), cells[0].sum(axis=1)
    ownness = every.sum(axis=0) / np.maximum(table.counts, 1)
    level = _cohort_levels(from_files, own_in_files, context)
    described = np.minimum(own_in_files, 1) ** 2  # what has next to no keyword of its own says nothing of the usual
    in_files = np.zeros(len(own), bool)
    if described.any():
        sparse = np.quantile(own_in_files, _SPARSE_QUANTILE, weights=described, method="inverted_cdf")
        in_files = own_in_files >= max(prior.fewest_own, prior.photo_share * sparse)
        in_files &= level >= prior.cohort_share * np.average(level, weights=own_in_files)
    # The owner's habit shows in the finished photos and, until there are any, in the fullest of the others.
    weights = np.where(in_files, 1, own >= prior.usual_keywords)
    usual = (weights @ own + _PRIOR_PHOTOS * prior.usual_keywords) / (weights.sum() + _PRIOR_PHOTOS)
    blanket = np.diff(table.assigned.indptr) - own
    return Completeness(
        own / usual, in_files, in_files, ~in_files, blanket, ownness, float(usual), (context, table.counts)
    )


def own_keywords(layers: list[csr_array], context: Context) -> list[csr_array]:
    """Each keyword on a photo, less the largest share of its shoot, folder or library that has it too.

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
    """The mean of `own` in the most thinly keyworded of a photo's cohorts: its shoot, and those with each keyword.

    One photo with two keywords may be all that it needs. Three hundred like it are a job that has only begun.
    """
    sizes, shoot = np.diff(cells.indptr), context.groups["shoot"].codes + 1
    if not own.any():
        return own
    usual = np.average(own, weights=np.minimum(own, 1))

    def means(cohort: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        total = np.bincount(cohort, values) + _COHORT_PRIOR_PHOTOS * usual
        return (total / (np.bincount(cohort, weights) + _COHORT_PRIOR_PHOTOS))[cohort]

    level = np.where(shoot > 0, means(shoot, own, sizes > 0), usual)
    by_keyword = np.minimum.reduceat(means(cells.indices, np.repeat(own, sizes)), cells.indptr[:-1][sizes > 0])
    level[sizes > 0] = np.minimum(level[sizes > 0], by_keyword)
    return level
