"""The owner's answers about each word: the decisions that the blend has not learned from.

Those are keywords on unfinished photos, keywords added to photos that their files had finished, and rejections.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.suggesting.priors import MOST_ANSWERS, AnswerPrior
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

_POOL = 2048  # photos, from which those with no answer are drawn
_ALIKE, _SAMPLE, _COMPARED = 32, 40, 256


@dataclass(frozen=True, eq=False)
class Evidence:
    """One word's training photos: `yes` that have it, then `no` that had it rejected, then some with no answer."""

    rows: np.ndarray
    yes: int
    no: int
    picked: float  # how many of the first were typed or read from files, and not accepted
    progress: np.ndarray  # of those with no answer, how far the owner has got with each; 0 where that tells nothing
    stands_for: np.ndarray  # and how many photos each stands for
    library: np.ndarray  # the rows of an even sample of all photos

    @property
    def answered(self) -> np.ndarray:
        return self.rows[: self.yes + self.no]

    def labels(self, priors: np.ndarray, prior: AnswerPrior) -> tuple[np.ndarray, np.ndarray]:
        """Return which photos are positive, and each one's propensity: the chance that a positive gets labelled.

        A typed keyword was picked out from photos that got no answer; so, less surely, was a run of acceptances with no
        rejection. Those photos count against the word as far as makes up for that: their propensity is the share of the
        expected photos that have it.
        """
        answered = self.yes + self.no
        expected = priors[: self.yes].sum() + priors[answered:] @ self.stands_for + 1e-9
        unbalanced = max(self.yes - self.picked - prior.yes_per_no * self.no, 0)
        share = min(unbalanced / expected, prior.accepted_propensity)
        # One photo may be where the owner has only begun. Many are a selection that they have finished making.
        share += min(
            self.picked / expected, prior.picked_propensity * self.picked / (self.picked + prior.picked_enough)
        )
        unnoticed = (1 - min(share, 1)) ** self.stands_for
        propensity = 1 - unnoticed * (1 - prior.passed_over * self.progress**2)
        return np.arange(len(self.rows)) < self.yes, np.concatenate([np.ones(answered), propensity])


class Answers:
    """The answers in one state of the library.

    What finished a photo here has gone into the blend, the rejections along with the acceptances. But an owner who
    reviews a word is asking anew, also about photos that had seemed finished: `in_review`, those answers count too.
    """

    def __init__(self, statistics: LibraryStatistics, in_review: bool = False) -> None:
        self.statistics, self.in_review = statistics, in_review
        self._table = table = statistics.snapshot.keywords
        done = statistics.completeness
        finished_here = done.finished & ~done.finished_in_files
        self._open = ~finished_here | in_review
        self._cells = (
            (table.assigned, ~done.finished),
            (table.given_here, done.finished_in_files),
            (table.accepted, finished_here & in_review),
        )

    @cached_property
    def stamps(self) -> np.ndarray:
        """For each word, a number that changes with its answers; 0 if it has none."""
        lexicon, marks = self.statistics.lexicon, np.sqrt(np.arange(len(self._open)) + 1.5)
        yes = sum((marks * among) @ cells for cells, among in self._cells if cells.nnz and among.any())
        no = (np.pi * marks * self._open) @ self._table.rejected
        return (yes + 0 * no) @ lexicon.implies + no @ lexicon.spells

    @cached_property
    def given_here(self) -> np.ndarray:
        """Mask of the words that the owner has typed, accepted or rejected."""
        return self.statistics.is_given_here | (self.statistics.column_rejections @ self.statistics.lexicon.spells > 0)

    @cached_property
    def _by_column(self) -> tuple[csr_array, csr_array]:
        """The positive and the negative answers, as (keywords, photos)."""
        begun, late, reviewed = (_rows(cells, among) for cells, among in self._cells)
        return csr_array((begun + late + reviewed).T), csr_array(_rows(self._table.rejected, self._open).T)

    @cached_property
    def _background(self) -> tuple[np.ndarray, float]:
        """A sample of the photos, and how many each stands for. No edit changes it, so their priors can be kept."""
        everyone = np.flatnonzero(self.statistics.snapshot.features.present)
        return spread(everyone, _POOL), max(len(everyone) / _POOL, 1)

    @cached_property
    def _background_vectors(self) -> np.ndarray:
        return self.statistics.index.unit(self._background[0])

    def _unanswered(self, picked: np.ndarray, answered: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sample photos with no answer, most densely near `picked`. Returns rows, progress, and sampling weights."""
        statistics, (pool, each) = self.statistics, self._background
        is_free, alike = self._open[pool] & ~np.isin(pool, answered), pool[:0]
        if len(picked):
            likeness = self._background_vectors @ statistics.index.unit(picked).mean(axis=0)
            alike = pool[is_free][np.argsort(-likeness[is_free], kind="stable")[:_ALIKE]]
        others = np.setdiff1d(pool[is_free], alike, assume_unique=True)
        sample = np.intersect1d(spread(pool, _SAMPLE), others, assume_unique=True)
        begun = statistics.begun_last[:0] if self.in_review else np.setdiff1d(statistics.begun_last, answered)
        rows = np.unique(np.concatenate([alike, sample, begun]))
        stands_for = each * (np.isin(rows, alike) + np.isin(rows, sample) * len(others) / max(len(sample), 1))
        return rows, np.minimum(statistics.completeness.progress[rows], 1) * np.isin(rows, begun), stands_for

    def evidence(self, implying: np.ndarray, spelling: np.ndarray) -> Evidence:
        """Collect the training photos for the word that these columns imply and spell."""
        yes, no = (
            np.unique(table[some].indices) for table, some in zip(self._by_column, (implying, spelling), strict=True)
        )
        kept = self.statistics.latest(np.union1d(yes, no), MOST_ANSWERS)
        thinned, is_yes = len(kept) / max(len(yes) + len(no), 1), np.isin(kept, yes)
        picked = kept[is_yes][self._table.accepted[kept[is_yes]][:, implying].sum(axis=1) == 0]
        rows, progress, stands_for = self._unanswered(picked, np.union1d(self.statistics.holders(implying)[0], no))
        rows = np.concatenate([kept[is_yes], kept[~is_yes], rows])
        counts = int(is_yes.sum()), int((~is_yes).sum()), len(picked)
        return Evidence(rows, *counts, progress, thinned * stands_for, spread(self._background[0], _COMPARED))


def _rows(cells: csr_array, among: np.ndarray) -> csr_array:
    """Return the table with the rows outside the mask emptied."""
    sizes = np.diff(cells.indptr)
    kept = np.repeat(among, sizes)
    return csr_array((cells.data[kept], cells.indices[kept], np.append(0, np.cumsum(sizes * among))), cells.shape)
