"""The default method: the probability that the owner would give a word to a photo."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.suggesting.batch import Batch
from tagbrowser.suggesting.evidence import Hearing
from tagbrowser.suggesting.gear import contradicted
from tagbrowser.suggesting.habits import Habits
from tagbrowser.suggesting.texts import chance

WORTH_A_LOOK = 0.04  # even an owner who keywords sparsely gets a few suggestions
_OWN_FIRST = 5
_MOST_SURE = 0.99
_TEXT_OUTWEIGHED = 6  # decisions about a word at which its text counts half


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays of (photos, n). A score below 0 marks a word that cannot be offered."""

    words: np.ndarray
    scores: np.ndarray
    fits: np.ndarray  # for a new word, the chance that it describes the photo, whether the owner cares for it or not


def closed_words(batch: Batch, technical: bool) -> np.ndarray:
    """(photos, words): those that a photo has or had rejected, and those that are offered on none."""
    knowledge, lexicon = batch.knowledge, batch.knowledge.lexicon
    closed = np.tile(lexicon.barred if technical else lexicon.barred | lexicon.technical, (len(batch.rows), 1))
    closed[batch.own.nonzero()] = closed[knowledge.rejected_on(batch.rows).nonzero()] = True
    return closed


def best_scores(batch: Batch, habits: Habits, owners: int, new: int, technical: bool = True) -> Scores:
    """The likeliest `owners` of the owner's words and `new` starter words, in no order."""
    closed, owned = closed_words(batch, technical), batch.knowledge.lexicon.owned
    words = np.zeros((len(batch.rows), 0), np.intp)
    scores = fits = np.zeros(words.shape, np.float32)
    if owned:
        words = _largest(np.where(closed[:, :owned], -1, batch.promise()), owners)
        scores = fits = owner_scores(Hearing(batch, words), habits)
    if batch.glance and closed.shape[1] > owned:
        starter = batch.knowledge.lexicon.starter[owned:]
        rough = batch.glance.logits[:, starter] + 2 * np.log(habits.uptake[starter], dtype=np.float32)
        chosen = owned + _largest(np.where(closed[:, owned:], -np.inf, rough), new)
        fit = starter_fits(Hearing(batch, chosen)) * habits.uptake[starter[chosen - owned]]
        wanted = np.minimum(fit * habits.appetite, _ceiling(scores, np.take_along_axis(closed, words, axis=1), habits))
        words, scores, fits = (np.hstack(pair) for pair in ((words, chosen), (scores, wanted), (fits, fit)))
    return Scores(words, np.where(np.take_along_axis(closed, words, axis=1), -1, scores), fits)


def _ceiling(scores: np.ndarray, closed: np.ndarray, habits: Habits) -> np.ndarray | float:
    """Once the owner has a vocabulary, their first few words that are worth showing come before any of ours."""
    if habits.newness > 0.5 or scores.shape[1] < _OWN_FIRST:
        return 1.0
    last = np.partition(scores * ~closed, -_OWN_FIRST, axis=1)[:, -_OWN_FIRST, None]
    return 0.99 * np.maximum(last, WORTH_A_LOOK)


def owner_scores(hearing: Hearing, habits: Habits) -> np.ndarray:
    knowledge = hearing.knowledge
    scores = _MOST_SURE * habits.weights.probabilities(hearing.signals)
    # One example that looks nothing like the photo is too little to be sure on, whatever the word means.
    scores = np.minimum(scores, 0.35 * np.maximum(hearing.counts, 1) + hearing.signals["closest"])
    if knowledge.texts:
        # Accepting "bird" once must not make every other bird less likely than it was as a starter word.
        starter = knowledge.lexicon.starter[hearing.words]
        by_text = chance(hearing.text_logits) * np.where(starter >= 0, habits.uptake[starter], habits.appetite)
        decisions = habits.from_files * hearing.counts + knowledge.rejections[hearing.words]
        scores += habits.newness**2 / (1 + (decisions / _TEXT_OUTWEIGHED) ** 2) * np.maximum(by_text - scores, 0)
    scores = np.maximum.reduce([scores, _as_name(hearing), _as_mentioned(hearing)])
    return scores * _after_rejections(hearing) * np.where(contradicted(hearing), 0.02, 1)


def _as_mentioned(hearing: Hearing) -> np.ndarray:
    """A keyword in the folder's name is as likely as not, until the folder's keyworded photos say otherwise."""
    found, size = hearing.in_group("folder")
    return 0.9 * hearing.signals["mentioned"] * (found + 1) / (size + 2)


def _as_name(hearing: Hearing) -> np.ndarray:
    """A word found only in this shoot, and not in the picture, is likely to be a name or a place that recurs in it.

    Finished shoots cannot teach this: there, a word used once was wanted once.
    """
    lexicon, signals = hearing.knowledge.lexicon, hearing.signals
    found, size = hearing.in_group("shoot")
    # The other photos may well have been keyworded before the newest words were thought of.
    share = (found + 1) / (np.where(np.isin(hearing.words, lexicon.newest), found, size) + 2)
    is_name = (lexicon.starter[hearing.words] < 0) & (signals.get("visible", 0) < 1.5)
    is_name |= lexicon.capitalised[hearing.words]
    return signals["native"] ** 2 * share * (0.45 + 0.5 * signals["closest"]) * np.where(is_name, 1, 0.3)


def starter_fits(hearing: Hearing) -> np.ndarray:
    assert hearing.batch.glance
    starter = hearing.knowledge.lexicon.starter[hearing.words]
    return chance(np.take_along_axis(hearing.batch.glance.logits, starter, axis=1)) * _after_rejections(hearing)


def _after_rejections(hearing: Hearing) -> np.ndarray | float:
    batch, rejections = hearing.batch, hearing.knowledge.rejections[hearing.words]
    if not rejections.any():
        return 1.0
    refused = hearing.pick_each(hearing.knowledge.rejected_on(batch.near.ravel()))
    return after_rejections(batch.similarity, hearing.near_has, refused, hearing.counts, rejections)


def after_rejections(
    similarity: np.ndarray, has: np.ndarray, refused: np.ndarray, uses: np.ndarray, rejections: np.ndarray
) -> np.ndarray:
    """What is left of a score (photos, words), given which neighbours (photos, m, words) have the word or refused it.

    A rejection counts heavily on photos much like that one, and a little everywhere.
    """
    closeness = np.exp((similarity - 0.65) / 0.1)[:, None]
    against, in_favour = (closeness @ refused)[:, 0], (closeness @ has)[:, 0]
    return (1 - 0.9 * against / (against + in_favour + 1)) * (4 * uses + 4) / (4 * uses + 4 + rejections)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, values.shape[1])
    return np.argpartition(values, -count, axis=1)[:, -count:]
