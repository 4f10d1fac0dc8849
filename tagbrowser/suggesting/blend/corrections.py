"""Each answer corrects its word's probability on the other photos, at once.

The correction is a Gaussian process for each word, whose prior is the blend. So it is fitted to how far the answers
*surprise* the blend: accepting what was expected, which is most of what gets asked, moves little.
"""

from collections.abc import Callable, Iterable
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
WORDS_AT_ONCE = 64
_WORDS_REMEMBERED = 512
_FEWEST_COMPARED = 4  # photos: with so few, the error of their coherence is its whole range


@dataclass(frozen=True, eq=False)
class Correction:
    """One word's Gaussian process, fitted to the photos in `rows`."""

    rows: np.ndarray
    keywords: csr_array  # of those rows, as they were when it was fitted
    variances: np.ndarray
    posterior: Posterior
    coherence: float  # from 0 to 1: how much the photos that were picked out for the word have in common
    share: float  # of the library that has the word

    def apply(self, statistics: LibraryStatistics, points: kernels.Points, priors: np.ndarray) -> np.ndarray:
        settings = self.variances, statistics.priors.answers.sharpness
        answered = kernels.points(statistics, self.rows, self.keywords.toarray())
        covariance = kernels.covariance(points, answered, *settings)
        found = self.posterior.probabilities(priors, kernels.own_variance(points, *settings), covariance)
        # A word whose photos have nothing in common says nothing about the rest, except how common it is.
        unmoved = np.minimum(found, np.maximum(priors, self.share))
        return np.minimum(unmoved + self.coherence * (found - unmoved), MOST_SURE)


def fit_correction(
    statistics: LibraryStatistics, evidence: Evidence, priors: np.ndarray, implying: np.ndarray, traits: kernels.Traits
) -> Correction:
    """Fit the correction for the word that the columns `implying` imply. `priors` are the evidence's blended scores."""
    prior, rows = statistics.priors.answers, evidence.rows
    keywords = kernels.hashed_keywords(statistics, rows, implying)
    points, variances = kernels.points(statistics, rows, keywords), traits.variances(prior)
    kernel = kernels.covariance(points, points, variances, prior.sharpness)
    posterior = fit_posterior(kernel, priors, *evidence.labels(priors, prior))
    coherence = _coherence(statistics, evidence, points, implying, variances)
    share = statistics.snapshot.keywords.counts[implying].sum() / len(statistics.sizes)
    return Correction(rows, csr_array(keywords), variances, posterior, coherence, float(share))


def _coherence(
    statistics: LibraryStatistics,
    evidence: Evidence,
    points: kernels.Points,
    implying: np.ndarray,
    variances: np.ndarray,
) -> float:
    """Measure how much more the photos with a word resemble each other than other photos resemble them.

    It is Cohen's d plus its error, up to 1. The Gaussian process cannot see this by itself: it has all the photos with
    the word, but only a sample of those without. Accepted suggestions were not picked out, so they count as coherent.
    """
    if evidence.picked <= _FEWEST_COMPARED or not len(others := np.setdiff1d(evidence.library, evidence.answered)):
        return 1
    own, settings = points.some(np.arange(evidence.yes)), (variances, statistics.priors.answers.sharpness)
    among = kernels.covariance(own, own, *settings)
    inside = (among.sum(axis=1) - among.diagonal()) / (evidence.yes - 1)
    rest = kernels.points(statistics, others, kernels.hashed_keywords(statistics, others, implying))
    outside = kernels.covariance(rest, own, *settings).mean(axis=1)
    distance = (inside.mean() - outside.mean()) / np.sqrt((inside.var() + outside.var()) / 2 + 1e-9)
    lacking = 1 - np.clip(distance + np.sqrt(_FEWEST_COMPARED / evidence.yes), 0, 1)
    return float(1 - lacking * evidence.picked / evidence.yes)


def unanswered_points(statistics: LibraryStatistics, rows: np.ndarray) -> kernels.Points:
    """Return the kernels' view of photos that do not have the word in question."""
    return kernels.points(statistics, rows, kernels.hashed_keywords(statistics, rows, rows[:0]))


@dataclass(frozen=True, eq=False)
class _Remembered:
    """A correction, with what it was fitted to."""

    correction: Correction
    stamp: float  # of the word's answers
    count: float  # of the labelled photos with the word
    checksums: np.ndarray  # of the vectors in its rows
    priors: np.ndarray  # of its rows

    def has_same_photos(self, statistics: LibraryStatistics, word: int) -> bool:
        rows, checksums = self.correction.rows, statistics.basis.space.checksums
        is_there = self.count == statistics.counts[word] and rows.max(initial=-1) < len(checksums)
        return bool(is_there and np.array_equal(checksums[rows], self.checksums, equal_nan=True))


# By keyword, and whether it is the owner's; the most recently used first.
Remembered = dict[tuple[str, bool], _Remembered]


class Corrections:
    """The corrections to one kind of prior score, for one snapshot. Each word's is fitted when it is first needed.

    Those `remembered` from an earlier snapshot are reused while the word's answers and their photos are the same. Their
    priors are then a little out of date, until the next fit starts without them.
    """

    def __init__(
        self, answers: Answers, prior: Callable[[CandidateSignals], np.ndarray], remembered: Remembered, by_text: bool
    ) -> None:
        self.answers, self._statistics, self._prior, self._by_text = answers, answers.statistics, prior, by_text
        self.remembered = remembered
        # By word, its rows and their priors. They are small and take most of a fit's time, so they outlast it here.
        self._fitted_to: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def prepare(self, keys: Iterable[tuple[str, bool]]) -> None:
        """Fit these words' corrections ahead of the request that is expected to need them."""
        numbers = {path: word for word, path in enumerate(self._statistics.lexicon.paths)}
        self._of([numbers[path] for path, _ in keys if path in numbers and self.answers.stamps[numbers[path]]])

    def probabilities(self, candidates: CandidateSignals, where: np.ndarray | bool = True) -> np.ndarray:
        """Return the prior scores (photos, words), corrected in the cells `where`."""
        statistics, words, scores = self._statistics, candidates.words, self._prior(candidates)
        # Keywords in another shoot's files add next to nothing to a word that finished photos have taught.
        adds_evidence = self.answers.given_here[words] | (candidates.counts == 0) | candidates.in_shoot_so_far
        answered = (self.answers.stamps[words] != 0) & adds_evidence & where
        if answered.any():
            points = unanswered_points(statistics, candidates.batch.rows)
            for some in blocks(np.unique(words[answered]), WORDS_AT_ONCE):
                for word, correction in zip(some, self._of(some.tolist()), strict=True):
                    cells = np.nonzero(answered & (words == word))
                    scores[cells] = correction.apply(statistics, points.some(cells[0]), scores[cells])
        return scores

    def of(self, word: int) -> Correction:
        return self._of([word])[0]

    def priors(self, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Return the prior scores (rows, words), with each photo's own use of the word left out."""
        statistics = self._statistics
        pool, found = np.zeros_like(statistics.labelled), np.zeros((len(rows), len(words)), np.float32)
        if statistics.counts[words].any() and not self._by_text:
            pool[spread(np.flatnonzero(statistics.labelled), _POOL)] = True
        for near in statistics.index.neighbours(rows, pool, NEIGHBOURS):
            batch, each = Batch(statistics, near), np.tile(words, (len(near.rows), 1))
            found[near.at] = self._prior(CandidateSignals(batch, each, self.answers.in_review, answered=True))
        return found

    def _of(self, words: list[int]) -> list[Correction]:
        """Return each word's correction. The priors that any of them lacks are computed together."""
        statistics, answers, lexicon = self._statistics, self.answers, self._statistics.lexicon
        keys = {word: (lexicon.paths[word], word < lexicon.owned) for word in words}
        found = {word: old for word in words if (old := self.remembered.get(keys[word]))}
        found = {word: old for word, old in found.items() if old.has_same_photos(statistics, word)}
        stale: dict[int, tuple[Evidence, dict[int, float]]] = {}
        for word in words:
            if not (old := found.get(word)) or not isclose(old.stamp, answers.stamps[word], rel_tol=1e-12):
                earlier = (old.correction.rows, old.priors) if old else self._fitted_to.get(word)
                known = dict(zip(earlier[0].tolist(), earlier[1].tolist(), strict=True)) if earlier else {}
                stale[word] = answers.evidence(*lexicon.columns_of(word)), known
        rows = sorted({row for evidence, known in stale.values() for row in evidence.rows.tolist() if row not in known})
        fresh = self.priors(np.array(rows, np.intp), np.array(list(stale))).T.tolist() if rows else None
        for at, (word, (evidence, known)) in enumerate(stale.items()):
            known = dict(zip(rows, fresh[at], strict=True)) | known if fresh else known
            priors, count = np.array([known[row] for row in evidence.rows.tolist()]), statistics.counts[word]
            traits = kernels.Traits(0 if self._by_text else count, bool(statistics.is_name[word]), answers.in_review)
            correction = fit_correction(statistics, evidence, priors, lexicon.columns_of(word)[0], traits)
            self._fitted_to[word] = evidence.rows, priors
            checksums = statistics.basis.space.checksums[evidence.rows]
            found[word] = _Remembered(correction, float(answers.stamps[word]), float(count), checksums, priors)
        # The dictionary is replaced and never changed, since other threads and snapshots share it.
        latest = {keys[word]: found[word] for word in words}
        others = (item for item in self.remembered.items() if item[0] not in latest)
        self.remembered = latest | dict(islice(others, _WORDS_REMEMBERED - len(latest)))
        return [found[word].correction for word in words]
