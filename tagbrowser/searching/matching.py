"""Scoring every photo of the library against a parsed query."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np

from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.text import UNSPACED
from tagbrowser.errors import InputError
from tagbrowser.progress import Job
from tagbrowser.ranking.blend import logit
from tagbrowser.records import Understood
from tagbrowser.searching import attributes, filters
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.searching.intervals import parse_months
from tagbrowser.searching.lookups import Lookups
from tagbrowser.searching.own_words import OwnWords, Words
from tagbrowser.searching.phrasing import Owner, understood
from tagbrowser.searching.query import AllOf, AnyOf, Filter, Measure, Node, Not, Phrase, parse, terms
from tagbrowser.searching.similar import similar_scores
from tagbrowser.searching.text_index import TextIndex, is_filler, is_searchable
from tagbrowser.suggesting.priors import IN_PICTURE, PERHAPS_SHOWN, SURELY_SHOWN
from tagbrowser.suggesting.suggester import Suggester

_SURE = float(logit(np.array(SURELY_SHOWN)))
_SURE_IF_RARE = float(logit(np.array(IN_PICTURE)))  # that it is asked for makes a rare thing likelier to be there
WEAKER = float(logit(np.array(PERHAPS_SHOWN))) - _SURE  # the least score of a weaker match
_NAMED = 20.0  # the score of a name that is recorded, which is above any estimate's
_RECORDED = 1.0  # added to the score of a photo that has a word which pictures can show
# The odds for a description are multiplied by this power of its number of words: no photo bears out every detail.
_LOOSENESS = 2.3
_LONGEST_NAME = 4  # words
_MOST_WORDS_SPLIT = 3  # in a longer phrase, the words are not looked for one by one


@dataclass(frozen=True, eq=False)
class Match:
    """The result for each row. Scores are log odds, less those of a sure match. At -inf a photo is never shown."""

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


def _likely(probabilities: np.ndarray) -> Match:
    scores = np.where(probabilities > 0, logit(probabilities, 1e-6) - _SURE, -np.inf).astype(np.float32)
    return Match(scores, np.zeros(len(scores), bool))


def _unless(rejected: np.ndarray, match: Match) -> Match:
    return Match(np.where(rejected & ~match.recorded, -np.inf, match.scores), match.recorded)


@dataclass
class Matcher:
    """Evaluates one query against one snapshot."""

    snapshot: Snapshot
    text_index: TextIndex
    suggester: Suggester
    lookups: Lookups
    job: Job
    free_text: list[str] = field(default_factory=list)  # the phrases met so far
    _saved: dict[int, Match | None] = field(default_factory=dict)  # saved searches by id; None while in progress

    @cached_property
    def words(self) -> OwnWords:
        return OwnWords(self.snapshot, self.text_index, self.suggester, self.lookups, self.job)

    @cached_property
    def owner(self) -> Owner:
        words, counts_faces = self.words, self.snapshot.faces is not None
        return Owner(self.finds, words.has, words.respelled, counts_faces, lambda: words.is_southern)

    @property
    def sees(self) -> bool:
        """Whether words can be looked for in the pictures."""
        return bool(self.suggester.texts and self.suggester.texts.has_tower)

    def answer(self, query: str) -> Match:
        """Match a query as it was typed."""
        return self.match(parse(self.understand(query)[0], self.finds))

    def understand(self, query: str) -> tuple[str, tuple[Understood, ...]]:
        terms(query, self.finds)  # so that a mistake is reported in the user's own words
        return understood(query, self.owner)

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
                scores = self.match(part).scores  # photos that perhaps match come last
                return Match(np.where(scores < WEAKER, np.inf, np.where(scores < 0, -scores, -np.inf)), scores < 0)
            case Measure("faces", interval):  # a detector's count is an estimate
                return _estimated(interval.holds(filters.face_counts(self.snapshot)))
            case Measure():
                return self._measure(node)
            case Filter():
                return self._filter(node)
            case Phrase():
                self.free_text.append(" ".join(node.pieces))
                return self._phrase(node.pieces)

    def _filter(self, term: Filter) -> Match:
        if term.name == "similar":
            return self._similar(term.value)
        if term.name == "collection":
            return self._collection(term.value)
        if term.name in attributes.VALUES:
            return _exactly(self.by_kind(term.name).get(attributes.canonical_value(term), self._mask([])))
        if term.name == "text":
            return _likely(self.words.read(term.value, only_text=True))
        found = filters.filtered(self.snapshot, self.text_index, term)
        if term.name == "person":
            columns = filters.keyword_columns(self.snapshot.keywords, term.value)
            return _any([_exactly(found, _NAMED), *self._suggested(self.words.most_used(columns))])
        if term.name == "month":
            return _any(
                [
                    _exactly(found),
                    _estimated(filters.in_months(*filters.periods(self.snapshot), parse_months(term.value))),
                ]
            )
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
        return Match(np.where(scores < 0, scores + WEAKER, scores), self._mask(rows))

    def _collection(self, name: str) -> Match:
        if (found := self.lookups.collection(name)) is None:
            raise InputError(f"There is no collection “{name}”.")
        if found.query is None:
            return _exactly(self._mask(self.snapshot.photos.rows(self.lookups.members(found))))
        if found.id not in self._saved:
            self._saved[found.id] = None
            self._saved[found.id] = self.answer(found.query)
        if (match := self._saved[found.id]) is None:
            raise InputError(f"The saved search “{found.name}” refers to itself.")
        return match

    def _measure(self, node: Measure) -> Match:
        found = filters.measured(self.snapshot.photos, node)
        recorded = _exactly(found)
        if node.typed[:1].isalnum():  # 2015 may be a keyword, or a race number
            as_text = self.words.recorded(node.typed).recorded, self.words.read(node.typed)
            recorded = _any([recorded, _exactly(as_text[0]), _likely(as_text[1])])
        if node.name != "date":
            return recorded
        first, last = filters.periods(self.snapshot)  # a photo of some time in 1987 may be one of June 1987
        return _any([recorded, _estimated((last >= node.interval.start) & (first < node.interval.stop))])

    def _estimated_at(self, at_place: np.ndarray) -> np.ndarray:
        """Mask the photos whose position is estimated from two photos that are both at the place."""
        _, km, sources = date_and_place(self.snapshot).positions
        return ~np.isnan(km) & at_place[sources].all(axis=1)

    def _phrase(self, pieces: tuple[str, ...]) -> Match:
        """Match words in a row: as they are recorded or were read, or by what they describe."""
        whole, meant = self.words.recorded(" ".join(pieces)), [piece for piece in pieces if not is_filler(piece)]
        if len(pieces) == 1 or not meant:
            return self._word(whole)
        words = [self.words.recorded(piece) for piece in meant]
        has_each = np.logical_and.reduce([word.recorded for word in words])
        if whole.keyworded.any() or self.words.has(whole.text) or self.is_thing(whole.text):
            return self._word(replace(whole, recorded=whole.recorded | has_each))
        # In "Anna on the beach" the model can find the beach, but only the owner knows Anna.
        names, rest = self._names_in(pieces)
        if names:
            subject = [self._phrase(rest)] if not all(map(is_filler, rest)) else []
            ways = [_all([*(self._word(self.words.recorded(name)) for name in names), *subject])]
        elif len(meant) == 1 or not self.sees:
            ways = [_all(map(self._word, words))]
        else:
            ways = [self._described(whole.text, has_each)]
            if len(meant) <= _MOST_WORDS_SPLIT and all(self._is_known(word) for word in words):
                ways.append(_all(self._word(word, suggested=False) for word in words))
        rejected = np.logical_or.reduce([word.rejected for word in (whole, *words)])
        return _unless(rejected, _any([*ways, _exactly(has_each, 0), _likely(self.words.read(whole.text))]))

    def is_thing(self, text: str) -> bool:
        return self.sees and self.suggester.is_thing(self.snapshot, text, self.job)

    def _is_known(self, word: Words) -> bool:
        return bool(word.recorded.any()) or self.is_thing(word.text)

    def _names_in(self, pieces: tuple[str, ...]) -> tuple[list[str], tuple[str, ...]]:
        """Split words into the longest names among them, and the rest."""
        names, rest, at = [], [], 0
        while at < len(pieces):
            spans = (pieces[at:stop] for stop in range(min(at + _LONGEST_NAME, len(pieces)), at, -1))
            name = next((span for span in spans if self.words.is_name(" ".join(span))), ())
            names += [" ".join(name)] if name else []
            rest += [] if name else [pieces[at]]
            at += len(name) or 1
        return names, tuple(rest)

    def _described(self, text: str, recorded: np.ndarray, is_loose: bool = True) -> Match:
        """Match the photos that show a text, and those that have it recorded."""
        length = len(UNSPACED.sub(" ", text).split()) + len(UNSPACED.findall(text)) // 2  # two characters make a word
        sure = _SURE if self.suggester.is_common(self.snapshot, text, self.job) else _SURE_IF_RARE
        sure = min(sure, _SURE - is_loose * _LOOSENESS * np.log(max(length, 1)))
        scores = self.suggester.pictured(self.snapshot, text, self.job) - np.float32(sure)
        return Match(np.where(recorded, np.maximum(scores + _RECORDED, 0), scores), recorded)

    def _word(self, word: Words, suggested: bool = True) -> Match:
        """Match one keyword, name or thing, of however many words: also where it is `suggested`, which is slow."""
        text, at_place = word.text, self.text_index.at_place(self.snapshot, word.text)
        is_thing, ways = self.is_thing(text), [_likely(self.words.read(text))]
        if at_place.any():
            ways += [_exactly(at_place, _NAMED), _estimated(self._estimated_at(at_place), _NAMED / 2)]
        if not is_thing:
            ways.append(Match(_exactly(word.recorded, _NAMED).scores + word.keyworded, word.recorded))
        if self.sees and is_searchable(text):
            shown = self._described(text, word.recorded, is_loose=not (is_thing or word.keyworded.any()))
            if not is_thing and self.words.is_name(text):  # any woman looks a little like Anna
                shown = Match(np.minimum(shown.scores, 0) + WEAKER, shown.recorded)
            ways.append(shown)
        if suggested:
            paths = self.words.spelled(text)[:1] if is_thing else self.words.most_used(word.columns)
            ways += self._suggested(paths, rough=is_thing)
        return _unless(word.rejected, _any(ways))

    def _suggested(self, paths: list[str], rough: bool = False) -> list[Match]:
        """Match the photos that probably deserve each of these keywords."""
        return [_likely(self.suggester.likelihood(self.snapshot, path, self.job, rough)) for path in paths]
