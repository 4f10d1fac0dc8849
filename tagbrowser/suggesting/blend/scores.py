"""Two probabilities for each photo's likeliest words: that the owner would add it, and that it is in the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tagbrowser.suggesting.blend.answers import Answers
from tagbrowser.suggesting.blend.corrections import Corrections, Remembered
from tagbrowser.suggesting.blend.fitted import FittedBlend
from tagbrowser.suggesting.priors import PERHAPS_SHOWN, UNSEEN
from tagbrowser.suggesting.signals.batch import Batch
from tagbrowser.suggesting.signals.candidates import CandidateSignals
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.signals.zero_shot import chance


@dataclass(frozen=True, eq=False)
class Scores:
    """Words and their scores, as unsorted arrays of (photos, n). Below 0, a word cannot be offered."""

    words: np.ndarray
    scores: np.ndarray
    in_picture: np.ndarray  # NaN for a name or a generic word, and without the model
    prominence: np.ndarray  # the chance that it is the main subject


class Scorer:
    """Scores words on the photos of one snapshot: a blend, with the corrections that the owner's answers make to it."""

    def __init__(self, statistics: LibraryStatistics, blend: FittedBlend, remembered: Sequence[Remembered]) -> None:
        self.statistics, self.blend, answers = statistics, blend, Answers(statistics)
        usual, in_review, seen = remembered or ({}, {}, {})
        self.usual = Corrections(answers, blend.probabilities, usual, by_text=False)
        self.in_review = Corrections(Answers(statistics, in_review=True), blend.probabilities, in_review, by_text=False)
        self.seen = Corrections(answers, _by_text, seen, by_text=True)
        self.corrections = self.usual, self.in_review, self.seen

    def recent_corrections(self, count: int | None = None) -> list[Remembered]:
        """Return the corrections of each kind that were used last, for another scorer to start from."""
        return [dict(islice(each.remembered.items(), count)) for each in self.corrections]

    def in_picture(self, candidates: CandidateSignals, where: np.ndarray) -> np.ndarray:
        """Return the probabilities that the pictures show the words, by the text tower and the owner's answers."""
        if not self.statistics.texts:
            return np.full(where.shape, np.nan)
        is_thing = self.statistics.is_thing[candidates.words]
        is_open = where & self.is_corrected(candidates.words) & (_by_text(candidates) >= PERHAPS_SHOWN)
        return np.where(is_thing, self.seen.probabilities(candidates, is_open), np.nan)

    def is_corrected(self, words: np.ndarray | int) -> np.ndarray:
        """Tell whether answers given here correct the probability that a picture shows each word."""
        answers = self.seen.answers
        return self.statistics.is_thing[words] & answers.given_here[words] & (answers.stamps[words] != 0)


def _by_text(candidates: CandidateSignals) -> np.ndarray:
    return chance(candidates.text_logits)


def _closed_words(batch: Batch, technical: bool) -> np.ndarray:
    """Return a mask (photos, words) of those that a photo has or had rejected, and those that are never offered."""
    statistics, lexicon = batch.statistics, batch.statistics.lexicon
    closed = np.tile(lexicon.barred if technical else lexicon.barred | lexicon.technical, (len(batch.rows), 1))
    closed[batch.own.nonzero()] = closed[statistics.rejected_on(batch.rows).nonzero()] = True
    return closed


def best_scores(batch: Batch, scorer: Scorer, owners: int, shown: int, technical: bool = True) -> Scores:
    """Score the likeliest `owners` of the owner's words, and the `shown` others that fit the picture best."""
    lexicon, closed = batch.statistics.lexicon, _closed_words(batch, technical)
    words = np.zeros((len(batch.rows), 0), np.intp)
    if lexicon.owned:
        words = _largest(np.where(closed[:, : lexicon.owned], -1, batch.prescores()), owners)
    if batch.zero_shot and (texts := batch.statistics.texts):
        fitting = np.where(closed | (texts.meaning < 0), -1e9, batch.zero_shot.logits[:, texts.meaning])
        np.put_along_axis(fitting, words, -np.inf, axis=1)
        words = np.hstack([words, _largest(fitting, min(shown, len(lexicon) - words.shape[1]))])
    if not words.size:
        return Scores(words, *np.zeros((3, *words.shape)))
    candidates, is_open = CandidateSignals(batch, words), ~np.take_along_axis(closed, words, axis=1)
    is_analysed = batch.statistics.snapshot.features.present[batch.rows, None]
    scores = scorer.usual.probabilities(candidates, is_open) * np.where(is_analysed, 1, UNSEEN)
    in_picture = np.where(is_analysed, scorer.in_picture(candidates, is_open), np.nan)
    return Scores(words, np.where(is_open, scores, -1), in_picture, prominence(batch, words))


def prominence(batch: Batch, words: np.ndarray) -> np.ndarray:
    """Return the chance that each of (photos, n) words is the main subject of its photo. It is 0 without the model."""
    if batch.zero_shot and (texts := batch.statistics.texts):
        return np.take_along_axis(batch.zero_shot.shares, texts.meaning[words], axis=1)
    return np.zeros(words.shape)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, values.shape[1])
    return np.argpartition(values, -count, axis=1)[:, values.shape[1] - count :]
