"""One keyword's probability on every photo, for reviewing by keyword and for search."""

import numpy as np

from tagbrowser.ranking.blend import logit, sigmoid
from tagbrowser.suggesting.auto import after_rejections, owner_scores, starter_fits
from tagbrowser.suggesting.evidence import NEIGHBOURS, Batch, Hearing
from tagbrowser.suggesting.habits import Habits
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.place_words import PlaceWords
from tagbrowser.suggesting.space import spread
from tagbrowser.suggesting.spelling import path_key
from tagbrowser.suggesting.texts import captions_for, chance, unknown_word_logits

EXACT_UP_TO = 6000
_ROUND = 800


class Subject:
    """A keyword, whether it is the owner's, a starter word, a place or none of these."""

    def __init__(self, knowledge: Knowledge, habits: Habits, keyword: str) -> None:
        self.knowledge, self.habits, self.key = knowledge, habits, path_key(keyword)
        lexicon, table = knowledge.lexicon, knowledge.snapshot.keywords
        self.word = next(iter(lexicon.spelled(self.key)), -1)
        if self.word >= 0:
            has, refused = (matrix[:, [self.word]].toarray()[:, 0] for matrix in (lexicon.says, lexicon.names))
        else:
            has = np.array([self.key[-1] in key for key in lexicon.keys], np.float32)
            refused = np.array([self.key[-1] == key[-1] for key in lexicon.keys], np.float32)
        self.has, self.refused = table.assigned @ has > 0, table.rejected @ refused > 0
        self.text = self._text(keyword)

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
        knowledge, scores = self.knowledge, np.zeros(len(rows), np.float32)
        is_owners = 0 <= self.word < knowledge.lexicon.owned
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
                scores[found.at] = (chance(unknown_word_logits(batch.glance.standing(self.text[None]))) * left)[:, 0]
        return scores


def likelihood(knowledge: Knowledge, habits: Habits, keyword: str) -> np.ndarray:
    subject = Subject(knowledge, habits, keyword)
    is_open = ~subject.has & ~subject.refused
    rows, scores = np.flatnonzero(is_open), np.zeros(len(is_open), np.float32)
    if len(rows) <= EXACT_UP_TO:
        scores[rows] = subject.exact(rows)
    else:
        scores = _estimated(subject, is_open)
    places = PlaceWords(knowledge)
    for row in places.possibly_in(subject.key[-1], is_open).tolist():
        for place in places.open_for(row):
            if place.key == subject.key[-1] and place.word == subject.word:
                uptake = habits.place_uptake[place.level] if place.word >= 0 else 1
                scores[row] = max(scores[row], place.probability * uptake)
    return scores * is_open


def _estimated(subject: Subject, is_open: np.ndarray) -> np.ndarray:
    """Exact for the likeliest photos and a sample of the rest; for the others, a linear imitation of those."""
    space, groups = subject.knowledge.space, subject.knowledge.context.groups
    shares = np.array([_shares(subject, groups[name].codes) for name in ("shoot", "folder", "camera", "area")])
    directions = [space.unit(spread(np.flatnonzero(subject.has), 500)).sum(axis=0)]
    clues = [*space.along(np.array(directions if subject.text is None else [*directions, subject.text])), shares[0]]
    hunches = [_best(clue, is_open, _ROUND // len(clues)) for clue in clues if clue.any()]
    known = np.unique(np.concatenate([spread(np.flatnonzero(is_open), _ROUND), *hunches]))
    exact = subject.exact(known)

    signals = np.column_stack([space.unit(known), shares[:, known].T, np.full(len(known), 10, np.float32)])
    penalty = 0.1 * np.eye(signals.shape[1], dtype=np.float32)
    fitted = np.linalg.solve(signals.T @ signals + penalty, signals.T @ logit(exact, 0.002))
    picture, context, constant = np.split(fitted, [space.dimensions, len(fitted) - 1])
    scores = np.minimum(sigmoid(space.along(picture[None])[0] + context @ shares + 10 * constant), exact.max())

    unknown = is_open.copy()
    unknown[known] = False
    best = _best(scores, unknown, 2 * _ROUND)
    scores[known], scores[best] = exact, subject.exact(best)
    return scores.astype(np.float32)


def _shares(subject: Subject, codes: np.ndarray) -> np.ndarray:
    """The share of the teachers in each photo's group that have the keyword."""
    found, teachers = (np.bincount(codes + 1, mask) for mask in (subject.has, subject.knowledge.teachers))
    found[0] = 0
    return np.sqrt(found / (teachers + 1)).astype(np.float32)[codes + 1]


def _best(values: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    rows = np.flatnonzero(allowed)
    return np.sort(rows[np.argpartition(values[rows], -count)[-count:]])
