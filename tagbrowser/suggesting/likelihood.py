"""One keyword's probability on every photo, for reviewing by keyword and for search."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.keywords import leaf
from tagbrowser.core.snapshot import EmbedTexts
from tagbrowser.ranking.blend import logit, sigmoid
from tagbrowser.suggesting.blend.corrections import Correction, fit_correction, unanswered_points
from tagbrowser.suggesting.blend.kernels import Traits
from tagbrowser.suggesting.blend.scores import Scorer
from tagbrowser.suggesting.priors import UNSEEN
from tagbrowser.suggesting.signals.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.signals.candidates import CandidateSignals
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.places import PlaceWords
from tagbrowser.suggesting.signals.zero_shot import chance, embed_words
from tagbrowser.suggesting.words.spelling import path_key

# About four times this many photos get an exact score. It costs far less for a word that only the text tower knows.
_EFFORT = 80
_EFFORT_FOR_NEW_WORDS, _ROUGH_EFFORT = 600, 40
_ALL_EXACT = 8  # times the effort: up to here, estimating would save little
_EXAMPLES = 24

Pictured = Callable[[str], np.ndarray]  # from a text to the log odds that each row shows it


class _Keyword:
    """The keyword in question, which may be the owner's, a starter word, a place or none of these."""

    def __init__(self, scorer: Scorer, keyword: str, embed_texts: EmbedTexts, shows: Pictured) -> None:
        self._shows = partial(shows, leaf(keyword))
        self.statistics, self.scorer, self.key = scorer.statistics, scorer, path_key(keyword)
        lexicon, table, texts = self.statistics.lexicon, self.statistics.snapshot.keywords, self.statistics.texts
        self.word = next(iter(lexicon.spelled(self.key)), -1)
        self.is_owners = 0 <= self.word < lexicon.owned
        if self.word >= 0:
            has, refused = (
                matrix @ (np.arange(len(lexicon)) == self.word) for matrix in (lexicon.implies, lexicon.spells)
            )
        else:
            has = np.array([self.key[-1] in key for key in lexicon.keys], np.float32)
            refused = np.array([self.key[-1] == key[-1] for key in lexicon.keys], np.float32)
        self.has, self.refused = table.assigned @ has > 0, table.rejected @ refused > 0
        self.columns, self._spelling, self.text = has, refused, None
        if texts:
            is_known = self.word >= 0
            self.text = (texts.vectors(np.array([self.word])) if is_known else embed_words(embed_texts, (keyword,)))[0]

    def exact(self, rows: np.ndarray) -> np.ndarray:
        """Score the keyword as `suggest` does, but taking it that the owner, having asked for it, has a use for it."""
        statistics, scores = self.statistics, np.zeros(len(rows), np.float32)
        if self.word < 0:
            scores = self._by_text(rows)
            correction = self._correction
            return correction.apply(statistics, unanswered_points(statistics, rows), scores) if correction else scores
        # With no example, its neighbours have nothing to say about a photo.
        among = statistics.labelled & bool(statistics.counts[self.word])
        for found in statistics.index.neighbours(rows, among, NEIGHBOURS):
            candidates = CandidateSignals(
                Batch(statistics, found), np.full((len(found.rows), 1), self.word), wanted=True
            )
            scores[found.at] = self.scorer.in_review.probabilities(candidates)[:, 0]
        return scores

    def _by_text(self, rows: np.ndarray) -> np.ndarray:
        return chance(self._shows()[rows]) if self.statistics.texts else np.zeros(len(rows), np.float32)

    @cached_property
    def _correction(self) -> Correction | None:
        """The correction for a word outside the lexicon, which the owner can only have rejected."""
        implying, spelling = np.flatnonzero(self.columns), np.flatnonzero(self._spelling)
        if not self.refused.any() or self.text is None:
            return None
        evidence = self.scorer.in_review.answers.evidence(implying, spelling)
        return fit_correction(self.statistics, evidence, self._by_text(evidence.rows), implying, Traits(0, False, True))


def likelihood(scorer: Scorer, embed_texts: EmbedTexts, shows: Pictured, keyword: str, rough: bool) -> np.ndarray:
    """Return the keyword's probability on every row, and 0 where the photo has it or had it rejected."""
    statistics, subject = scorer.statistics, _Keyword(scorer, keyword, embed_texts, shows)
    is_open = ~subject.has & ~subject.refused
    rows, scores = np.flatnonzero(is_open), np.zeros(len(is_open), np.float32)
    effort = min(_EFFORT + len(rows) // 500, 4 * _EFFORT) if subject.is_owners else _EFFORT_FOR_NEW_WORDS
    if len(rows) <= _ALL_EXACT * effort:
        scores[rows] = subject.exact(rows)
    else:
        scores = _estimated(subject, is_open, _ROUGH_EFFORT if rough else effort)
    scores[~statistics.snapshot.features.present] *= UNSEEN
    places = PlaceWords(statistics)
    for row in places.possibly_in(subject.key[-1], is_open).tolist():
        for place in places.open_for(row):
            if place.key == subject.key[-1] and place.word == (subject.word if subject.is_owners else -1):
                uptake = scorer.blend.place_uptake[place.level] if place.word >= 0 else 1
                scores[row] = max(scores[row], place.probability * uptake)
    return scores * is_open


def _estimated(subject: _Keyword, is_open: np.ndarray, effort: int) -> np.ndarray:
    """Score the likeliest photos and a sample of the rest exactly, and the others by a linear model of those."""
    index, cheap = subject.statistics.index, _cheap_signals(subject)
    likeliest = [_best(signal, is_open, effort // len(cheap) + 1) for signal in cheap]
    known = np.unique(np.concatenate([spread(np.flatnonzero(is_open), effort), *likeliest]))
    exact = subject.exact(known)

    cheap = np.vstack([cheap / (cheap.std(axis=1, keepdims=True) + 1e-3), np.full(len(is_open), 10, np.float32)])
    signals = np.column_stack([index.unit(known), cheap[:, known].T])
    # Ridge regression in its dual form, since there are fewer photos than signals.
    kernel = signals @ signals.T
    kernel[np.diag_indices(len(known))] += 0.3
    fitted = np.linalg.solve(kernel, logit(exact, 0.002)) @ signals
    picture, others = np.split(fitted.astype(np.float32), [index.dimensions])
    logits = index.along(picture[None])[0] + others @ cheap

    unknown = is_open.copy()
    unknown[known] = False
    best, scores = _best(logits, unknown, 2 * effort), np.minimum(sigmoid(logits), exact.max())
    scores[known], scores[best] = exact, subject.exact(best)
    return scores.astype(np.float32)


def _cheap_signals(subject: _Keyword) -> np.ndarray:
    """Return the signals that one pass over the whole library can give, as (signals, photos)."""
    statistics, index, table = subject.statistics, subject.statistics.index, subject.statistics.snapshot.keywords
    holders = np.flatnonzero(subject.has)
    directions = [] if subject.text is None else [subject.text]
    ridge = statistics.basis.regression.ridge
    directions.append((ridge.inverse @ ridge.summed(csr_array(subject.columns[None]))[0])[:-1])
    fits = index.along(np.vstack([*directions, index.unit(spread(holders, _EXAMPLES))]))
    cheap = [*fits[: len(directions)], *([fits[len(directions) :].max(axis=0)] if len(holders) else [])]
    company = np.bincount(table.assigned[holders].indices, minlength=len(table.entries)) / (table.counts + 2)
    cheap.append(np.sqrt(table.assigned @ company.astype(np.float32) / np.maximum(statistics.sizes, 1)))
    cheap += [_shares(subject, statistics.context.groups[name].codes) for name in ("shoot", "folder", "camera", "area")]
    return np.array([signal for signal in cheap if np.ptp(signal)] or cheap[:1], np.float32)


def _shares(subject: _Keyword, codes: np.ndarray) -> np.ndarray:
    """Return the share of the keyworded photos in each photo's group that have the keyword."""
    found, keyworded = (np.bincount(codes + 1, mask) for mask in (subject.has, subject.statistics.sizes > 0))
    found[0] = 0
    return np.sqrt(found / (keyworded + 1)).astype(np.float32)[codes + 1]


def _best(values: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    rows = np.flatnonzero(allowed)
    return np.sort(rows[np.argpartition(values[rows], -count)[-count:]])
