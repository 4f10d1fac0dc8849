"""Scoring every photo of the library against a parsed query."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from tagbrowser.core import keywords
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.errors import InputError
from tagbrowser.progress import Job
from tagbrowser.searching import attributes, filters, implied_filters
from tagbrowser.searching.content import ContentScorer, similar_scores
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.searching.lookups import Lookups
from tagbrowser.searching.query import AllOf, AnyOf, Filter, Measure, Node, Not, Phrase, parse
from tagbrowser.searching.text_index import TextIndex, is_filler, is_searchable
from tagbrowser.suggesting.suggester import Suggester

_MOST_LIKELIHOODS = 3  # a word such as "Places" names hundreds of keywords, and each costs a pass over the library
_PROBABILITY_SCALE = 0.1  # brings a probability to the size of the model's margins
_MOST_WORDS_SPLIT = 8  # words; a longer phrase is a sentence for the model


@dataclass(frozen=True, eq=False)
class Match:
    """The result for each row. A score from 0 up matches, a lower one only fills a limit, and -inf is never shown."""

    scores: np.ndarray
    recorded: np.ndarray  # found with no help from an estimate


def _exactly(mask: np.ndarray, score: float = np.inf) -> Match:
    return Match(np.where(mask, np.float32(score), np.float32(-np.inf)), mask)


def _estimated(mask: np.ndarray, score: float = np.inf) -> Match:
    return Match(_exactly(mask, score).scores, np.zeros_like(mask))


def _all(matches: Iterable[Match]) -> Match:
    return reduce(lambda a, b: Match(np.minimum(a.scores, b.scores), a.recorded & b.recorded), matches)


def _any(matches: Iterable[Match]) -> Match:
    return reduce(lambda a, b: Match(np.maximum(a.scores, b.scores), a.recorded | b.recorded), matches)


@dataclass(frozen=True, eq=False)
class _Words:
    """A word or phrase, with masks of the rows where it is a keyword, is recorded anywhere, or was rejected."""

    text: str
    columns: np.ndarray  # mask of the keywords that hold it
    keyworded: np.ndarray
    recorded: np.ndarray
    rejected: np.ndarray


def _each_recorded(words: list[_Words]) -> np.ndarray:
    return np.logical_and.reduce([word.recorded for word in words])


@dataclass
class Matcher:
    """Evaluates one query against one snapshot."""

    snapshot: Snapshot
    text_index: TextIndex
    content: ContentScorer | None
    suggester: Suggester
    lookups: Lookups
    job: Job
    free_text: list[str] = field(default_factory=list)  # the phrases met so far
    _saved: dict[int, Match | None] = field(default_factory=dict)  # saved searches by id; None while in progress

    def finds(self, term: Filter) -> bool:
        if term.name == "collection":
            return self.lookups.collection(term.value) is not None
        return bool(filters.filtered(self.snapshot, self.text_index, term).any())

    def by_kind(self, name: str) -> attributes.Masks:
        photos = self.snapshot.photos
        if name == "orientation":
            return attributes.orientations(photos)
        if name == "tone":
            return attributes.tones(photos, self.lookups.chromas(self.job))
        return attributes.types(photos, self.lookups.second_files())

    def match(self, node: Node) -> Match:
        self.job.check()
        match node:
            case AllOf(parts):
                return _all([_exactly(np.ones(len(self.snapshot.photos), dtype=bool)), *map(self.match, parts)])
            case AnyOf(parts):
                return _any(map(self.match, parts))
            case Not(part):
                return _exactly(self.match(part).scores < 0)
            case Measure("faces", interval):  # a detector's count is an estimate
                return _estimated(interval.holds(filters.face_counts(self.snapshot)))
            case Measure():
                return self._measure(node)
            case Filter():
                return self._filter(node)
            case Phrase():
                return self._free_text(node)

    def _filter(self, term: Filter) -> Match:
        if term.name == "similar":
            return self._similar(term.value)
        if term.name == "collection":
            return self._collection(term.value)
        if term.name in attributes.VALUES:
            return _exactly(self.by_kind(term.name).get(attributes.canonical_value(term), self._mask([])))
        found = filters.filtered(self.snapshot, self.text_index, term)
        if term.name == "person":
            columns = filters.keyword_columns(self.snapshot.keywords, term.value)
            return self._by_likelihood(_Words(term.value, columns, found, found, np.zeros_like(found)))
        if term.name == "place":
            return _any([_exactly(found), _estimated(self._estimated_at(found))])
        return _exactly(found)

    def _mask(self, rows: np.ndarray | list[int]) -> np.ndarray:
        found = np.zeros(len(self.snapshot.photos), bool)
        found[rows] = True
        return found

    def _similar(self, typed: str) -> Match:
        features, rows = self.snapshot.features, filters.examples(self.snapshot.photos, typed)
        own = features.vectors[rows][features.present[rows]]
        scores = similar_scores(features, own if rows else self.lookups.vector(os.path.expanduser(typed))[None])
        scores[rows] = 1
        return Match(scores, self._mask(rows))

    def _collection(self, name: str) -> Match:
        if (found := self.lookups.collection(name)) is None:
            raise InputError(f"There is no collection “{name}”.")
        if found.query is None:
            return _exactly(self._mask(self.snapshot.photos.rows(self.lookups.members(found))))
        if found.id not in self._saved:
            self._saved[found.id] = None
            self._saved[found.id] = self.match(parse(found.query, self.finds))
        if (match := self._saved[found.id]) is None:
            raise InputError(f"The saved search “{found.name}” refers to itself.")
        return match

    def _free_text(self, phrase: Phrase) -> Match:
        text, (exact, rest) = " ".join(phrase.pieces), implied_filters.split(phrase)
        if exact:  # though the owner may have a keyword "vertical garden"
            parts = AllOf((*exact, Phrase(rest, has_quotes=True)) if rest else tuple(exact))
            return _any([self.match(parts), _exactly(self._words(text).keyworded, 1 if rest else np.inf)])
        self.free_text.append(text)
        at_place = self.text_index.at_place(self.snapshot, text)
        there = [_exactly(at_place, 1), _estimated(self._estimated_at(at_place), 0.5)] if at_place.any() else []
        return _any([self._phrase(phrase.pieces), *there])

    def _measure(self, node: Measure) -> Match:
        found = filters.measured(self.snapshot.photos, node)
        recorded = _exactly(found | self._words(node.typed).recorded if node.typed[:1].isalnum() else found)
        if node.name != "date":
            return recorded
        first, last = filters.periods(self.snapshot)  # a photo of some time in 1987 may be one of June 1987
        return _any([recorded, _estimated((last >= node.interval.start) & (first < node.interval.stop))])

    def _estimated_at(self, at_place: np.ndarray) -> np.ndarray:
        """Mask the photos whose position is estimated from two photos that are both at the place."""
        _, km, sources = date_and_place(self.snapshot).positions
        return ~np.isnan(km) & at_place[sources].all(axis=1)

    def _words(self, text: str) -> _Words:
        table = self.snapshot.keywords
        columns = self.text_index.keywords(self.snapshot).with_word(text)
        if keywords.SEPARATOR in text or ">" in text:
            columns |= filters.keyword_columns(table, text)
        keyworded = filters.having(table.assigned, columns)
        recorded = keyworded | self.text_index.outside_keywords(self.snapshot, text)
        rejected = filters.having(table.rejected, self.text_index.naming(self.snapshot, text))
        return _Words(text, columns, keyworded, recorded, rejected & ~recorded)

    def _phrase(self, pieces: tuple[str, ...]) -> Match:
        whole = self._words(" ".join(pieces))
        meant = [piece for piece in pieces if not is_filler(piece)]
        if len(pieces) == 1 or not meant:
            return self._single(whole)
        words = [replace(word, rejected=word.rejected | whole.rejected) for word in map(self._words, meant)]
        if whole.keyworded.any():
            return self._single(replace(whole, recorded=whole.recorded | _each_recorded(words)))
        if self.content is None:
            return _all(map(self._by_likelihood, words))
        # In "Anna on the beach" the model can find the beach, but only the owner knows Anna.
        names = [word for word in words if len(words) <= _MOST_WORDS_SPLIT and self._is_owners_term(word)]
        rest = [word for word in words if word not in names]
        subject = [self._by_picture(" ".join(word.text for word in rest), rest)] if names and rest else []
        if any(map(self._is_proper_name, names)):
            return _all([*map(self._by_likelihood, names), *subject])
        together = self._by_picture(whole.text, words)
        named = [_all([*(_exactly(name.recorded, 1) for name in names), *subject])] if names else []
        return _any([_all([together, *subject]), *named])

    def _is_proper_name(self, word: _Words) -> bool:
        """Tell whether this is a capitalised keyword unknown to the model. Any woman looks a little like `Anna`."""
        table = self.snapshot.keywords
        used = (table.entries[column].path for column in np.flatnonzero(word.columns & (table.counts > 0)))
        if self.content is None or not any(keywords.leaf(path)[0].isupper() for path in used):
            return False
        return not self.content.understands(self.snapshot.features, word.text, self.job)

    def _is_owners_term(self, word: _Words) -> bool:
        """Tell whether this is the owner's own word for something that the model cannot see from the word alone."""
        if self.content is None or not word.recorded.any():
            return self.content is None
        return not (
            self.content.understands(self.snapshot.features, word.text, self.job)
            and self.content.sees(self.snapshot.features, word.text, word.recorded)
        )

    def _by_picture(self, text: str, words: list[_Words]) -> Match:
        """Match the photos that show the text, or that have every one of the words recorded."""
        assert self.content is not None
        recorded = _each_recorded(words)
        scores = self.content.scores(self.snapshot.features, text, recorded, self.job)
        scores[np.logical_or.reduce([word.rejected for word in words])] = -np.inf
        return Match(np.where(recorded, np.maximum(scores, np.float32(0)), scores), recorded)

    def _single(self, word: _Words) -> Match:
        ways = [self._by_likelihood(word)] if self._is_owners_term(word) else []
        if self.content is not None and is_searchable(word.text):
            shown = self._by_picture(word.text, [word])
            if self._is_proper_name(word):
                shown = Match(np.minimum(shown.scores - _PROBABILITY_SCALE, np.float32(-1e-6)), shown.recorded)
            ways.append(shown)
        return _any([*ways, _exactly(word.recorded, 0)])

    def _by_likelihood(self, word: _Words) -> Match:
        """Match the photos that have the word, and after them those that probably deserve it as a keyword."""
        table = self.snapshot.keywords
        scores = _exactly(word.recorded, 1).scores + word.keyworded
        used = np.flatnonzero(word.columns & (table.counts > 0))
        for column in used[np.argsort(-table.counts[used], kind="stable")][:_MOST_LIKELIHOODS]:
            self.job.check()
            likelihood = self.suggester.likelihood(self.snapshot, table.entries[column].path, self.job)
            possible = (likelihood > 0) & ~word.rejected
            scores[possible] = np.maximum(scores, _PROBABILITY_SCALE * (likelihood - 0.5))[possible]
        return Match(scores, word.recorded)
