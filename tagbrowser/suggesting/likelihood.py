"""One keyword's probability on every photo, for reviewing by keyword and for search."""

import numpy as np

from tagbrowser.ranking.blend import fit_blend, logit, sigmoid
from tagbrowser.suggesting.auto import after_rejections, owner_scores, starter_fits
from tagbrowser.suggesting.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.evidence import Hearing
from tagbrowser.suggesting.habits import Habits
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.place_words import PlaceWords
from tagbrowser.suggesting.space import blocks, spread
from tagbrowser.suggesting.spelling import path_key
from tagbrowser.suggesting.texts import captions_for, chance

# About four times this many photos get an exact score. It costs far less for a word that only the text tower knows.
_EFFORT = 80
_EFFORT_FOR_NEW_WORDS = 600
_ALL_EXACT = 8  # times the effort: up to here, estimating would save little
_EXAMPLES = 24
_DECISIONS = 24


class Subject:
    """A keyword, whether it is the owner's, a starter word, a place or none of these."""

    def __init__(self, knowledge: Knowledge, habits: Habits, keyword: str) -> None:
        self.knowledge, self.habits, self.key = knowledge, habits, path_key(keyword)
        lexicon, table = knowledge.lexicon, knowledge.snapshot.keywords
        self.word = next(iter(lexicon.spelled(self.key)), -1)
        self.is_owners = 0 <= self.word < lexicon.owned
        if self.word >= 0:
            has, refused = (matrix @ (np.arange(len(lexicon)) == self.word) for matrix in (lexicon.says, lexicon.names))
        else:
            has = np.array([self.key[-1] in key for key in lexicon.keys], np.float32)
            refused = np.array([self.key[-1] == key[-1] for key in lexicon.keys], np.float32)
        self.has, self.refused = table.assigned @ has > 0, table.rejected @ refused > 0
        self.columns, self.text = has, self._text(keyword)

    def _text(self, keyword: str) -> np.ndarray | None:
        texts, lexicon = self.knowledge.texts, self.knowledge.lexicon
        if not texts:
            return None
        if self.word < 0:
            return texts.embed([captions_for(keyword)])[0]
        if self.word < lexicon.owned:
            return texts.vectors[texts.slot[self.word]]
        return texts.model.vectors[lexicon.starter[self.word]]

    def exact(self, rows: np.ndarray) -> np.ndarray:
        """As `suggest` scores it, except that whoever asks for a new word evidently has a use for it."""
        knowledge, is_owners, scores = self.knowledge, self.is_owners, np.zeros(len(rows), np.float32)
        if not is_owners and not knowledge.texts:
            return scores
        among = knowledge.teachers if is_owners or self.refused.any() else np.zeros_like(knowledge.teachers)
        for found in knowledge.space.neighbours(rows, among, NEIGHBOURS):
            batch = Batch(knowledge, found)
            if self.word >= 0:
                hearing = Hearing(batch, np.full((len(found.rows), 1), self.word))
                scores[found.at] = (owner_scores(hearing, self.habits) if is_owners else starter_fits(hearing))[:, 0]
            elif batch.glance and self.text is not None:
                has, refused = self.has[found.near, None], self.refused[found.near, None]
                left = after_rejections(found.similarity, has, refused, self.has.sum(), self.refused.sum())
                logits = batch.glance.unknown_word_logits(batch.glance.standing(self.text[None]))
                scores[found.at] = (chance(logits) * left)[:, 0]
        return scores


def likelihood(knowledge: Knowledge, habits: Habits, keyword: str) -> np.ndarray:
    subject = Subject(knowledge, habits, keyword)
    is_open = ~subject.has & ~subject.refused
    rows, scores = np.flatnonzero(is_open), np.zeros(len(is_open), np.float32)
    effort = min(_EFFORT + len(rows) // 500, 4 * _EFFORT) if subject.is_owners else _EFFORT_FOR_NEW_WORDS
    if len(rows) <= _ALL_EXACT * effort:
        scores[rows] = subject.exact(rows)
    else:
        scores = _estimated(subject, is_open, effort)
    if subject.is_owners and subject.refused.any() and (lift := _lift(subject)) > 1:
        scores = scores * lift / (1 + scores * (lift - 1))
    places = PlaceWords(knowledge)
    for row in places.possibly_in(subject.key[-1], is_open).tolist():
        for place in places.open_for(row):
            if place.key == subject.key[-1] and place.word == (subject.word if subject.is_owners else -1):
                uptake = habits.place_uptake[place.level] if place.word >= 0 else 1
                scores[row] = max(scores[row], place.probability * uptake)
    return scores * is_open


def _lift(subject: Subject) -> float:
    """By what factor the odds fall short of how this word's photos were in fact decided.

    The blend takes a keyworded photo without the word to be a no. For a word under review, it was just never asked.
    """
    accepted, refused = np.flatnonzero(subject.has), np.flatnonzero(subject.refused)
    yes, no = spread(accepted, _DECISIONS), spread(refused, _DECISIONS)
    # Most of an old word's photos did not come from a review, and have no refusals to balance them.
    weights = np.repeat(
        [min(len(accepted), 4 * len(refused)) / max(len(yes), 1), len(refused) / len(no)], [len(yes), len(no)]
    )
    signals = np.column_stack([np.ones(len(weights)), logit(subject.exact(np.concatenate([yes, no])))])
    shift, _ = fit_blend(signals, np.arange(len(weights)) < len(yes), weights, np.array([0, 1]), np.array([1, 1e6]))
    return float(np.exp(shift))


def _estimated(subject: Subject, is_open: np.ndarray, effort: int) -> np.ndarray:
    """Exact for the likeliest photos and a sample of the rest; for the others, a linear imitation of those."""
    space, clues = subject.knowledge.space, _clues(subject)
    hunches = [_best(clue, is_open, effort // len(clues) + 1) for clue in clues]
    known = np.unique(np.concatenate([spread(np.flatnonzero(is_open), effort), *hunches]))
    exact = subject.exact(known)

    clues = np.vstack([clues / (clues.std(axis=1, keepdims=True) + 1e-3), np.full(len(is_open), 10, np.float32)])
    signals = np.column_stack([space.unit(known), clues[:, known].T])
    # Ridge regression in its dual form, since there are fewer photos than signals.
    kernel = signals @ signals.T
    kernel[np.diag_indices(len(known))] += 0.3
    fitted = np.linalg.solve(kernel, logit(exact, 0.002)) @ signals
    picture, others = np.split(fitted.astype(np.float32), [space.dimensions])
    logits = space.along(picture[None])[0] + others @ clues

    unknown = is_open.copy()
    unknown[known] = False
    best, scores = _best(logits, unknown, 2 * effort), np.minimum(sigmoid(logits), exact.max())
    scores[known], scores[best] = exact, subject.exact(best)
    return scores.astype(np.float32)


def _clues(subject: Subject) -> np.ndarray:
    """(clues, photos): the signals that can be had for a whole library in about one pass."""
    knowledge, space, table = subject.knowledge, subject.knowledge.space, subject.knowledge.snapshot.keywords
    holders = np.flatnonzero(subject.has)
    directions = [] if subject.text is None else [subject.text]
    directions.append((knowledge.ridge.inverse @ (subject.columns @ knowledge.ridge.sums))[:-1])
    clues = list(space.along(np.array(directions)))
    if len(holders):
        examples = blocks(spread(holders, _EXAMPLES), 8)
        clues.append(np.max([space.along(space.unit(some)).max(axis=0) for some in examples], axis=0))
    company = np.bincount(table.assigned[holders].indices, minlength=len(table.entries)) / (knowledge.column_counts + 2)
    clues.append(np.sqrt(table.assigned @ company.astype(np.float32) / np.maximum(knowledge.sizes, 1)))
    clues += [_shares(subject, knowledge.context.groups[name].codes) for name in ("shoot", "folder", "camera", "area")]
    return np.array([clue for clue in clues if np.ptp(clue)] or clues[:1], np.float32)


def _shares(subject: Subject, codes: np.ndarray) -> np.ndarray:
    """The share of the teachers in each photo's group that have the keyword."""
    found, teachers = (np.bincount(codes + 1, mask) for mask in (subject.has, subject.knowledge.teachers))
    found[0] = 0
    return np.sqrt(found / (teachers + 1)).astype(np.float32)[codes + 1]


def _best(values: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    rows = np.flatnonzero(allowed)
    return np.sort(rows[np.argpartition(values[rows], -count)[-count:]])
