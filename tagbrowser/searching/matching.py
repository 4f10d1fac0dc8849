"""Scoring every photo of the library against a parsed query."""

import os
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tagbrowser.core.snapshot import Snapshot
from tagbrowser.errors import InputError
from tagbrowser.progress import Job
from tagbrowser.records import PhotoCollection, Understood
from tagbrowser.searching import areas, attributes, filters, junk
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.searching.intervals import parse_months
from tagbrowser.searching.lookups import Lookups
from tagbrowser.searching.own_words import OwnWords
from tagbrowser.searching.phrases import Phrases
from tagbrowser.searching.phrasing import understood
from tagbrowser.searching.phrasing_rules import Owner
from tagbrowser.searching.query import NONE, AllOf, AnyOf, Filter, Measure, Node, Not, Phrase, parse, terms
from tagbrowser.searching.scores import NAMED, WEAKER, Match, all_of, any_of, estimated, exactly, likely
from tagbrowser.searching.similar import similar_scores
from tagbrowser.searching.text_index import TextIndex
from tagbrowser.suggesting.suggester import Suggester


@dataclass
class Matcher:
    """Evaluates one query against one snapshot."""

    snapshot: Snapshot
    text_index: TextIndex
    suggester: Suggester
    lookups: Lookups
    job: Job
    free_text: list[str] = field(default_factory=list)  # the phrases met so far
    _unwanted: list[str] = field(default_factory=list)  # those of them that were negated
    _saved: dict[int, Match | None] = field(default_factory=dict)  # saved searches by id; None while in progress

    @cached_property
    def words(self) -> OwnWords:
        return OwnWords(self.snapshot, self.text_index, self.suggester, self.lookups, self.job)

    @property
    def phrases(self) -> Phrases:
        return Phrases(self.words)

    @cached_property
    def owner(self) -> Owner:
        words, counts_faces = self.words, self.snapshot.faces is not None
        return Owner(self.finds, words.has, words.respelled, counts_faces, lambda: words.is_southern)

    def answer(self, query: str) -> Match:
        """Match a query as it was typed."""
        return self.match(parse(self.understand(query)[0], self.finds))

    def understand(self, query: str) -> tuple[str, tuple[Understood, ...]]:
        terms(query, self.finds)  # so that a mistake is reported in the user's own words
        return understood(query, self.owner)

    def sought(self) -> list[str]:
        """Return what the query so far asks the scenes of videos to show: its phrases, without any names."""
        if not (self.snapshot.scenes and self.phrases.sees):
            return []
        wanted = (text for text in self.free_text if text not in self._unwanted)
        return [" ".join(rest) for text in wanted if (rest := self.phrases.names_in(tuple(text.split()))[1])]

    def finds(self, term: Filter) -> bool:
        if term.name == "collection":
            return bool(self.lookups.collections(term.value))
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
                return all_of([exactly(np.ones(len(self.snapshot.photos), dtype=bool)), *map(self.match, parts)])
            case AnyOf(parts):
                return any_of(map(self.match, parts))
            case Not(part):
                before, scores = len(self.free_text), self.match(part).scores  # photos that perhaps match come last
                self._unwanted += self.free_text[before:]
                return Match(np.where(scores < WEAKER, np.inf, np.where(scores < 0, -scores, -np.inf)), scores < 0)
            case Measure("faces", interval):  # a detector's count is an estimate
                return estimated(interval.holds(filters.face_counts(self.snapshot)))
            case Measure():
                return self._measure(node)
            case Filter():
                return self._filter(node)
            case Phrase():
                self.free_text.append(" ".join(node.pieces))
                return self.phrases.match(node.pieces)

    def _filter(self, term: Filter) -> Match:
        if term.name == "similar":
            return self._similar(term.value)
        if term.name == "collection":
            if not (meant := self.lookups.collections(term.value)):
                raise InputError(f"There is no collection “{term.value}”.")
            return any_of(map(self._collection, meant))
        if term.name == "type" and (kind := attributes.canonical_value(term)) in (*junk.KINDS, "junk"):
            return estimated(junk.masks(self.snapshot, self.lookups.looks(self.job), self.lookups.screenshots())[kind])
        if term.name in attributes.VALUES:
            return exactly(self.by_kind(term.name).get(attributes.canonical_value(term), self._mask([])))
        if term.name == "text":
            return likely(self.words.read(term.value, only_text=True))
        found = filters.filtered(self.snapshot, self.text_index, term)
        if term.name == "person":
            columns = filters.keyword_columns(self.snapshot.keywords, term.value)
            return any_of([exactly(found, NAMED), *self.phrases.suggested(self.words.most_used(columns))])
        if term.name == "month":
            return any_of(
                [
                    exactly(found),
                    estimated(filters.in_months(*filters.periods(self.snapshot), parse_months(term.value))),
                ]
            )
        if term.name == "place" and term.value.casefold() != NONE:
            return any_of(
                [exactly(found), estimated(filters.at_place(date_and_place(self.snapshot).places, term.value))]
            )
        if term.name == "area":
            guessed = date_and_place(self.snapshot).positions
            return any_of(
                [
                    exactly(found),
                    estimated(areas.inside(areas.parsed(term.value), guessed.places) & ~np.isnan(guessed.km)),
                ]
            )
        return exactly(found)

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

    def _collection(self, found: PhotoCollection) -> Match:
        if found.query is None:
            return exactly(self._mask(self.snapshot.photos.rows(self.lookups.members(found))))
        if found.id not in self._saved:
            self._saved[found.id] = None
            self._saved[found.id] = self.answer(found.query)
        if (match := self._saved[found.id]) is None:
            raise InputError(f"The saved search “{found.name}” refers to itself.")
        return match

    def _measure(self, node: Measure) -> Match:
        found = filters.measured(self.snapshot.photos, node)
        recorded = exactly(found)
        if node.typed[:1].isalnum():  # 2015 may be a keyword, or a race number
            as_text = self.words.recorded(node.typed).recorded, self.words.read(node.typed)
            recorded = any_of([recorded, exactly(as_text[0]), likely(as_text[1])])
        if node.name != "date":
            return recorded
        first, last = filters.periods(self.snapshot)  # a photo of some time in 1987 may be one of June 1987
        return any_of([recorded, estimated((last >= node.interval.start) & (first < node.interval.stop))])
