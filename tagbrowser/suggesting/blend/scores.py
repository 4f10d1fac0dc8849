"""For each photo's likeliest words: would the owner add it, and is it in the picture?"""

from dataclasses import dataclass

import numpy as np

from tagbrowser.suggesting.blend.answers import Answers
from tagbrowser.suggesting.blend.corrections import Corrections, Latest
from tagbrowser.suggesting.blend.fitted import FittedBlend
from tagbrowser.suggesting.priors import VISIBLE, WORTH_SHOWING
from tagbrowser.suggesting.signals.batch import Batch
from tagbrowser.suggesting.signals.candidates import CandidateSignals
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.signals.zero_shot import chance

NO_CORRECTIONS: tuple[Latest, Latest] = ((), ())


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays of (photos, n). A score below 0 marks a word that cannot be offered."""

    words: np.ndarray
    scores: np.ndarray
    in_picture: np.ndarray  # NaN for a name or a generic word, and without the model


class Scorer:
    """A blend, with the corrections that answers make to it."""

    def __init__(self, blend: FittedBlend) -> None:
        self.blend = blend
        self._corrections = {wanted: Corrections(blend.probabilities, wanted) for wanted in (False, True)}
        self._seen = Corrections(lambda candidates: chance(candidates.text_logits), by_text=True)
        self._answers: dict[bool, Answers] = {}
        self._since: int | None = None  # the revision of its first question

    def is_fresh_at(self, revision: int) -> bool:
        """Whether its corrections are just what a new one would fit. They keep their priors through edits."""
        return self._since in (None, revision)

    def latest(self) -> tuple[Latest, Latest]:
        """The corrections that the last suggestions used."""
        return self._corrections[False].latest(), self._seen.latest()

    def adopt(self, latest: tuple[Latest, Latest], revision: int) -> None:
        self._since = revision
        self._corrections[False].adopt(latest[0])
        self._seen.adopt(latest[1])

    def corrections(self, in_review: bool) -> Corrections:
        return self._corrections[in_review]

    def answers(self, statistics: LibraryStatistics, in_review: bool = False) -> Answers:
        self._since = statistics.snapshot.revision if self._since is None else self._since
        if any(answers.statistics is not statistics for answers in self._answers.values()):
            self._answers = {}
        if in_review not in self._answers:
            self._answers[in_review] = Answers(statistics, in_review)
        return self._answers[in_review]

    def scores(self, candidates: CandidateSignals, where: np.ndarray | bool = True) -> np.ndarray:
        answers = self.answers(candidates.statistics, candidates.wanted)
        return self.corrections(candidates.wanted).probabilities(answers, candidates, where)

    def in_picture(self, candidates: CandidateSignals, scores: np.ndarray, where: np.ndarray) -> np.ndarray:
        """By the text tower and the answers. A word for what is seen is shown at least as surely as it is wanted."""
        statistics = candidates.statistics
        if not statistics.texts:
            return np.full(scores.shape, np.nan)
        is_thing = statistics.is_thing[candidates.words]
        perhaps = np.maximum(chance(candidates.text_logits), scores) >= WORTH_SHOWING
        seen = self._seen.probabilities(self.answers(statistics), candidates, where & is_thing & perhaps)
        return np.where(is_thing, np.maximum(seen, scores * (candidates.visible > VISIBLE)), np.nan)


def closed_words(batch: Batch, technical: bool) -> np.ndarray:
    """(photos, words): those that a photo has or had rejected, and those that are offered on none."""
    statistics, lexicon = batch.statistics, batch.statistics.lexicon
    closed = np.tile(lexicon.barred if technical else lexicon.barred | lexicon.technical, (len(batch.rows), 1))
    closed[batch.own.nonzero()] = closed[statistics.rejected_on(batch.rows).nonzero()] = True
    return closed


def best_scores(batch: Batch, scorer: Scorer, owners: int, shown: int, technical: bool = True) -> Scores:
    """The likeliest `owners` of the owner's words, and the `shown` others that the picture shows best, in no order."""
    lexicon, closed = batch.statistics.lexicon, closed_words(batch, technical)
    words = np.zeros((len(batch.rows), 0), np.intp)
    if lexicon.owned:
        words = _largest(np.where(closed[:, : lexicon.owned], -1, batch.promise()), owners)
    if batch.zero_shot and (texts := batch.statistics.texts):
        fitting = np.where(closed | (texts.meaning < 0), -1e9, batch.zero_shot.logits[:, texts.meaning])
        np.put_along_axis(fitting, words, -np.inf, axis=1)
        words = np.hstack([words, _largest(fitting, min(shown, len(lexicon) - words.shape[1]))])
    if not words.size:
        return Scores(words, np.zeros(words.shape), np.zeros(words.shape))
    candidates, is_open = CandidateSignals(batch, words), ~np.take_along_axis(closed, words, axis=1)
    scores = scorer.scores(candidates, is_open)
    return Scores(words, np.where(is_open, scores, -1), scorer.in_picture(candidates, scores, is_open))


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, values.shape[1])
    return np.argpartition(values, -count, axis=1)[:, values.shape[1] - count :]
