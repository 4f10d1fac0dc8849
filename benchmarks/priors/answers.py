"""How answers bear on other photos: what best predicts the keywords that simulated owners have yet to give."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from benchmarks.priors.episodes import REVIEWS, WAYS, Episode, in_rounds, picking_out
from benchmarks.priors.optimising import deviances, least_deviance
from benchmarks.priors.sources import Source, draws
from tagbrowser.progress import UNWATCHED
from tagbrowser.ranking.blend import logit, sigmoid
from tagbrowser.suggesting.blend.answers import Evidence
from tagbrowser.suggesting.blend.corrections import fit_correction, unanswered_points
from tagbrowser.suggesting.blend.kernels import KERNELS, Points, Traits
from tagbrowser.suggesting.priors import AnswerPrior, Priors
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

SIZES = (0, 10, 60, 110, 110, 110, 1000, 1000)
WORDS = 5  # studied at each step of an episode
TESTED = 80  # photos for each of those


@dataclass(frozen=True, eq=False)
class Problem:
    """One word at one moment: its answers so far, and the photos that have none yet."""

    statistics: LibraryStatistics
    says: np.ndarray
    traits: Traits
    evidence: Evidence
    priors: np.ndarray
    points: Points
    blended: np.ndarray
    truth: np.ndarray
    weights: np.ndarray

    def predicted(self, prior: AnswerPrior) -> np.ndarray:
        statistics = replace(self.statistics, priors=replace(self.statistics.priors, answers=prior))
        correction = fit_correction(statistics, self.evidence, self.priors, self.says, self.traits)
        return correction.apply(statistics, self.points, self.blended)


def problems_now(episode: Episode, in_review: bool) -> Iterator[Problem]:
    scorer = episode.suggester.fits.refit(episode.snapshot(), UNWATCHED)
    statistics, corrections = scorer.statistics, scorer.in_review if in_review else scorer.usual
    answers, lexicon = corrections.answers, statistics.lexicon
    answered = np.flatnonzero(answers.stamps[: lexicon.owned])
    if not len(answered):
        return
    # A word with many answers is one that is often asked about.
    chances = np.sqrt([len(answers.evidence(*lexicon.columns_of(word)).answered) for word in answered])
    for word in episode.random.choice(answered, min(WORDS, len(answered)), replace=False, p=chances / chances.sum()):
        says, names = lexicon.columns_of(word)
        evidence = answers.evidence(says, names)
        rows = np.setdiff1d(episode.new[~statistics.labelled[episode.new] | in_review], evidence.answered)
        rows = rows[statistics.words_on(rows)[:, [word]].toarray()[:, 0] == 0]
        truth = episode.truth[rows][:, says].any(axis=1)
        kept = np.argsort(episode.random.random(len(rows)) - truth)[:TESTED]
        weights = np.where(truth[kept], 1, np.count_nonzero(~truth) / max(np.count_nonzero(~truth[kept]), 1))
        if (len(kept) and not truth[kept].all()) or len(kept) == len(rows) > 0:
            priors, blended = (corrections.priors(some, np.array([word]))[:, 0] for some in (evidence.rows, rows[kept]))
            points = unanswered_points(statistics, rows[kept])
            traits = Traits(statistics.counts[word], bool(statistics.is_name[word]), in_review)
            yield Problem(statistics, says, traits, evidence, priors, points, blended, truth[kept], weights)


def source_problems(source: Source, priors: Priors) -> list[Problem]:
    found, ways = [], cycle(WAYS)
    for seed, (library, new) in enumerate(draws(source, SIZES, 320, np.random.default_rng(1))):
        for way in dict.fromkeys(
            [next(ways), next(ways) if len(source.keyworded) < 1000 or len(library) < 60 else in_rounds]
        ):
            episode = Episode(source, library, new if way in (*REVIEWS, picking_out) else new[-80:], priors, seed)
            for _ in way(episode):
                found += problems_now(episode, way in REVIEWS)
    scale = 1500 / sum(problem.weights @ problem.truth for problem in found)
    return [replace(problem, weights=problem.weights * scale) for problem in found]


SHARES = ("passed_over", "accepted_propensity", "picked_propensity")
SCALES = ("sharpness", "yes_per_no", "picked_enough")
NEUTRAL = AnswerPrior(dict.fromkeys(KERNELS, (-2.0, 1.0, 0.0, 0.0)), 3, 0.5, 0.1, 0.5, 5, 3)


def _prior(values: np.ndarray) -> AnswerPrior:
    shares, scales, rest = np.split(values, [len(SHARES), len(SHARES) + len(SCALES)])
    rows = dict(zip(KERNELS, map(tuple, rest.reshape(len(KERNELS), -1).tolist()), strict=True))
    return AnswerPrior(
        rows, **dict(zip(SHARES + SCALES, [*sigmoid(shares).tolist(), *np.exp(scales).tolist()], strict=True))
    )


def _values(prior: AnswerPrior) -> np.ndarray:
    shares, scales = (np.array([getattr(prior, name) for name in names]) for names in (SHARES, SCALES))
    return np.concatenate([logit(shares), np.log(scales), *(prior.log_variances[name] for name in KERNELS)])


def fit_answers(sources: Sequence[Source], priors: Priors, report: Callable[[str], None]) -> AnswerPrior:
    problems = [problem for source in sources for problem in source_problems(source, priors)]
    truth, weights = (np.concatenate([getattr(p, name) for p in problems]) for name in ("truth", "weights"))
    alone = deviances(np.concatenate([problem.blended for problem in problems]), truth, weights)
    report(f"{len(problems)} problems, with a deviance of {alone:.0f} by the blend alone")

    def predicted(values: np.ndarray) -> np.ndarray:
        return np.concatenate([problem.predicted(_prior(values)) for problem in problems])

    return _prior(least_deviance(predicted, truth, weights, _values(priors.answers), _values(NEUTRAL), 6.0, report))
