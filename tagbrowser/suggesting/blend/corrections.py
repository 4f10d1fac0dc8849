"""Each answer corrects its word's probability on the other photos, at once.

The correction is a Gaussian process for each word, whose prior is the blend. So it is fitted to how far the answers
*surprise* the blend: accepting what was expected, which is most of what gets asked, moves little.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from math import isclose

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.gaussian_process import Posterior, fit_posterior
from tagbrowser.suggesting.blend import kernels
from tagbrowser.suggesting.blend.answers import Answers, Evidence
from tagbrowser.suggesting.priors import MOST_SURE
from tagbrowser.suggesting.signals.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.signals.candidates import CandidateSignals
from tagbrowser.suggesting.signals.neighbours import blocks, spread
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

_POOL = 5000  # labelled photos in which an answered one's neighbours are looked for
_WORDS_AT_ONCE = 64
_WORDS_KEPT = 512


@dataclass(frozen=True, eq=False)
class Correction:
    rows: np.ndarray
    keywords: csr_array  # of those rows, as they were when it was fitted
    variances: np.ndarray
    posterior: Posterior

    def apply(self, statistics: LibraryStatistics, points: kernels.Points, priors: np.ndarray) -> np.ndarray:
        settings = self.variances, statistics.priors.answers.sharpness
        answered = kernels.points(statistics, self.rows, self.keywords.toarray())
        covariance = kernels.covariance(points, answered, *settings)
        found = self.posterior.probabilities(priors, kernels.own_variance(points, *settings), covariance)
        return np.minimum(found, MOST_SURE)


def fit_correction(
    statistics: LibraryStatistics, evidence: Evidence, priors: np.ndarray, says: np.ndarray, traits: kernels.Traits
) -> Correction:
    """For the word that the columns `says` imply."""
    prior, rows = statistics.priors.answers, evidence.rows
    keywords = kernels.hashed_keywords(statistics, rows, says)
    points, variances = kernels.points(statistics, rows, keywords), traits.variances(prior)
    kernel = kernels.covariance(points, points, variances, prior.sharpness)
    posterior = fit_posterior(kernel, priors, *evidence.labels(priors, prior))
    return Correction(rows, csr_array(keywords), variances, posterior)


def unanswered_points(statistics: LibraryStatistics, rows: np.ndarray) -> kernels.Points:
    """For photos that do not have the word in question."""
    return kernels.points(statistics, rows, kernels.hashed_keywords(statistics, rows, rows[:0]))


@dataclass(frozen=True, eq=False)
class _Kept:
    stamp: float
    count: float
    priors: np.ndarray  # of the correction's rows
    correction: Correction


Latest = tuple[tuple[tuple[str, bool], _Kept], ...]


class Corrections:
    """For one prior. A word's correction is fitted when it is needed, and kept until its answers change."""

    def __init__(
        self, prior: Callable[[CandidateSignals], np.ndarray], wanted: bool = False, by_text: bool = False
    ) -> None:
        self._prior, self._wanted, self._by_text = prior, wanted, by_text
        self._kept: OrderedDict[tuple[str, bool], _Kept] = OrderedDict()

    def latest(self) -> Latest:
        """Those that were used last, for `adopt`."""
        return tuple(islice(reversed(self._kept.items()), _WORDS_AT_ONCE))

    def adopt(self, latest: Latest) -> None:
        self._kept.update(reversed(latest))

    def probabilities(
        self, answers: Answers, candidates: CandidateSignals, where: np.ndarray | bool = True
    ) -> np.ndarray:
        """(photos, words): the prior's, corrected `where` that matters."""
        statistics, words, scores = candidates.statistics, candidates.words, self._prior(candidates)
        # What some other shoot's files say adds next to nothing to a word that finished photos have taught.
        is_news = answers.given_here[words] | (candidates.counts == 0) | candidates.in_shoot_so_far
        answered = (answers.stamps[words] != 0) & is_news & where
        if answered.any():
            points = unanswered_points(statistics, candidates.batch.rows)
            for some in blocks(np.unique(words[answered]), _WORDS_AT_ONCE):
                for word, correction in zip(some, self._of(answers, some.tolist()), strict=True):
                    cells = np.nonzero(answered & (words == word))
                    scores[cells] = correction.apply(statistics, points.some(cells[0]), scores[cells])
        return scores

    def priors(self, statistics: LibraryStatistics, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(rows, words), with each photo's own use of the word left out."""
        pool, found = np.zeros_like(statistics.labelled), np.zeros((len(rows), len(words)), np.float32)
        if statistics.counts[words].any() and not self._by_text:
            pool[spread(np.flatnonzero(statistics.labelled), _POOL)] = True
        for near in statistics.index.neighbours(rows, pool, NEIGHBOURS):
            each = np.tile(words, (len(near.rows), 1))
            found[near.at] = self._prior(CandidateSignals(Batch(statistics, near), each, self._wanted, answered=True))
        return found

    def _of(self, answers: Answers, words: list[int]) -> list[Correction]:
        statistics, lexicon = answers.statistics, answers.statistics.lexicon
        keys = {word: (lexicon.paths[word], word < lexicon.owned) for word in words}
        stale: dict[int, tuple[Evidence, dict[int, float]]] = {}
        for word, key in keys.items():
            kept = self._kept.get(key)
            kept = kept if kept and kept.count == statistics.counts[word] else None
            if not kept or not isclose(kept.stamp, answers.stamps[word], rel_tol=1e-12):
                known = dict(zip(kept.correction.rows.tolist(), kept.priors.tolist(), strict=True)) if kept else {}
                stale[word] = answers.evidence(*lexicon.columns_of(word)), known
        rows = sorted({row for evidence, known in stale.values() for row in evidence.rows.tolist() if row not in known})
        fresh = self.priors(statistics, np.array(rows, np.intp), np.array(list(stale))).T.tolist() if rows else None
        for at, (word, (evidence, known)) in enumerate(stale.items()):
            known = dict(zip(rows, fresh[at], strict=True)) | known if fresh else known
            priors, count = np.array([known[row] for row in evidence.rows.tolist()]), statistics.counts[word]
            traits = kernels.Traits(0 if self._by_text else count, bool(statistics.is_name[word]), answers.in_review)
            says = lexicon.columns_of(word)[0]
            correction = fit_correction(statistics, evidence, priors, says, traits)
            self._kept[keys[word]] = _Kept(answers.stamps[word], count, priors, correction)
        for key in keys.values():
            self._kept.move_to_end(key)
        while len(self._kept) > _WORDS_KEPT:
            self._kept.popitem(last=False)
        return [self._kept[key].correction for key in keys.values()]
