"""The one object that the library asks for suggestions. Rows are snapshot rows. Not for two threads at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from tagbrowser.catalog.cache import Cache
from tagbrowser.core.snapshot import EmbedTexts, Snapshot, read_only
from tagbrowser.errors import InputError
from tagbrowser.people.recognition import People, Recogniser
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.ranking.vote import NOBODY
from tagbrowser.records import Suggestion
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting import kept, published
from tagbrowser.suggesting.blend import fitted
from tagbrowser.suggesting.blend.folds import CANDIDATES
from tagbrowser.suggesting.blend.scores import Scorer, best_scores
from tagbrowser.suggesting.likelihood import likelihood
from tagbrowser.suggesting.priors import GUESSED_FROM, LONGEST, Priors, shipped_priors
from tagbrowser.suggesting.relevance import relevances
from tagbrowser.suggesting.shortlist import Offer, least_shown, offers, pictured, shortlist, without_parents
from tagbrowser.suggesting.signals import names
from tagbrowser.suggesting.signals.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.signals.places import PlaceWords
from tagbrowser.suggesting.signals.statistics import (
    LibraryStatistics,
    first_statistics,
    has_renumbered,
    next_statistics,
)
from tagbrowser.suggesting.signals.zero_shot import StarterModel
from tagbrowser.suggesting.tag_graph import TagGraph, tag_graph
from tagbrowser.suggesting.telling import telling
from tagbrowser.suggesting.unfinished import Unfinished
from tagbrowser.suggesting.words.spelling import path_key

# Which words count that are not the owner's yet: those that they would add, or also those that the picture shows.
NewWords = Literal["none", "wanted", "pictured"]
_A_FEW = 32  # photos: someone is waiting for these
# By what factor the number of keywords may change before the blend is fitted again.
_SLACK_FOR_A_FEW = 2.0
_SLACK = 1.2
_KEPT_LIKELIHOODS = 8


class Suggester:
    """Keep one for each kind of features: it follows the snapshots at the cost of what changed between them."""

    def __init__(
        self,
        embed_texts: EmbedTexts | None,
        priors: Priors | None = None,
        recogniser: Recogniser | None = None,
        store: Cache | None = None,
        unfinished: Unfinished | None = None,
    ) -> None:
        self._recogniser, self._store = recogniser, store
        self._has_recalled = self._may_know_more = self._awaits_words = False
        self._kept: tuple[int, fitted.FittedBlend] | None = None  # the revision and the blend that the store has
        self._at_hand = kept.AtHand()
        self._embed_texts, self._priors = embed_texts, priors or shipped_priors()
        self._unfinished = unfinished or Unfinished(self._priors.completeness)
        self._starters: StarterModel | None = None
        self._statistics: LibraryStatistics | None = None
        self._scorer: Scorer | None = None
        # Each takes seconds in a large library, and regrouping or narrowing a search asks for it again.
        self._likelihoods: Callable[[str], np.ndarray] | None = None
        self._papers: published.PaperMethods | None = None

    def suggest(
        self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions, job: Job = UNWATCHED
    ) -> list[list[Suggestion]]:
        """New keywords for each of `rows`, best first."""
        rows = np.asarray(rows, np.intp)
        if options.method != "auto":
            ranked = self._ranked(snapshot, rows, options, job)
            return [self._paper_methods(snapshot).new_keywords(row, tags, options) for row, tags in ranked]
        if options.parameters:
            raise InputError(f"The auto method fits itself, and has no parameter “{next(iter(options.parameters))}”.")
        found: list[list[Suggestion]] = [[] for _ in rows]
        most = (LONGEST if options.top is None else options.top) + 4
        for at, offered, statistics in self._offers(
            snapshot, rows, least_shown(options.top), most, options.technical, job
        ):
            found[at] = shortlist(statistics, rows[at], offered, options.top)
        if self._scorer and 0 < len(rows) <= _A_FEW:
            self._at_hand.note(snapshot, rows, self._scorer)
        return found

    def guesses(self, snapshot: Snapshot, rows: np.ndarray, job: Job = UNWATCHED) -> list[list[Suggestion]]:
        """For each of `rows` that needs work, the likely words that tell it from other photos, best first."""
        rows = np.asarray(rows, np.intp)
        found: list[list[Suggestion]] = [[] for _ in rows]
        wanted = np.flatnonzero(self._follow(snapshot).completeness.needs_work[rows])
        for at, offered, statistics in self._offers(snapshot, rows[wanted], GUESSED_FROM, LONGEST, False, job):
            found[wanted[at]] = telling(statistics, without_parents(statistics.lexicon, offered))
        return found

    def rank_own(self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions) -> list[list[Suggestion]]:
        """Each photo's own keywords, the most relevant first."""
        rows, entries = np.asarray(rows, np.intp), snapshot.keywords.entries
        if options.method != "auto":
            ranked = self._ranked(snapshot, rows, options, UNWATCHED)
            return [published.own_keywords(snapshot, row, tags) for row, tags in ranked]
        found: list[list[Suggestion]] = [[] for _ in rows]
        statistics, scorer = self.fitted(snapshot, len(rows))
        for own in relevances(statistics, scorer, rows, UNWATCHED):
            seen = own.seen if statistics.is_thing[statistics.lexicon.word_of[own.column]] else None
            found[own.at].append(Suggestion(entries[own.column].path, own.relevance, in_picture=seen))
        return [sorted(some, key=lambda keyword: -keyword.score) for some in found]

    def likelihood(self, snapshot: Snapshot, keyword: str) -> np.ndarray:
        """The keyword's probability on every row; 0 where the photo has it or had it rejected."""
        statistics, scorer = self.fitted(snapshot, len(snapshot.photos))
        if self._likelihoods is None:
            self._likelihoods = lru_cache(_KEPT_LIKELIHOODS)(partial(likelihood, statistics, scorer))
        scores, people = self._likelihoods(keyword), self.people(snapshot)
        return read_only(names.likelihood(people, keyword, scores) if people else scores)

    def confident(
        self,
        snapshot: Snapshot,
        rows: np.ndarray,
        threshold: float,
        job: Job,
        technical: bool,
        new: NewWords = "wanted",
    ) -> dict[str, list[tuple[float, int]]]:
        """For each keyword, the score and the row of each of `rows` on which it scores at least `threshold`."""
        rows, found = np.asarray(rows, np.intp), defaultdict(list)
        for at, offered, statistics in self._offers(snapshot, rows, threshold, CANDIDATES, technical, job):
            is_open = new == "pictured" and statistics.completeness.needs_work[rows[at]]
            seen = {offer for offer, _ in pictured(offered) if offer.is_new} if is_open else set()
            for offer, _ in offered:
                score = max(offer.score, offer.in_picture or 0) if offer in seen else offer.score
                if score >= threshold and not (new == "none" and offer.is_new):
                    found[offer.keyword].append((score, int(rows[at])))
        return dict(found)

    def backing(self, snapshot: Snapshot, rows: np.ndarray, keyword: str | None, count: int) -> list[np.ndarray]:
        """For each of `rows`, those of the most similar photos that have the keyword, or with None any keyword."""
        people = self.people(snapshot) if keyword else None
        by_face = [names.backing(people, row, keyword) if people and keyword else None for row in rows.tolist()]
        others = rows[[found is None for found in by_face]]
        similar = iter(self._similar(snapshot, others, keyword, count) if len(others) else ())
        return [next(similar)[0] if found is None else found[:count] for found in by_face]

    def graph(self, snapshot: Snapshot, row: int, options: SuggestOptions) -> TagGraph:
        """The photo's similar photos, its own and suggested keywords, and which of them have which."""
        rows = np.array([row])
        if options.method in ("auto", "vote"):
            near, similarity = self._similar(snapshot, rows, None, NEIGHBOURS)[0]
        else:
            graph = next(self._paper_methods(snapshot).rankings(rows, options)).graph
            near, similarity = graph.photos[1:], graph.similarity[1:]
        tags = [*self.suggest(snapshot, rows, options)[0], *self.rank_own(snapshot, rows, options)[0]]
        return tag_graph(snapshot, near, similarity, tags)

    def by_likeness(self, snapshot: Snapshot, rows: np.ndarray) -> np.ndarray:
        """`rows` with similar photos together. Many are scored much faster if they are asked for in this order."""
        return self._follow(snapshot).index.by_ivf_list(np.asarray(rows, np.intp))

    def fitted(self, snapshot: Snapshot, photos: int) -> tuple[LibraryStatistics, Scorer]:
        """What is known of the library, for scoring a number of photos. It is valid until the next call."""
        statistics = self._follow(snapshot)
        slack = _SLACK_FOR_A_FEW if photos <= _A_FEW else _SLACK
        if not self._scorer or not self._scorer.blend.suits(statistics, slack):
            self._scorer = Scorer(fitted.fit(statistics))
        return statistics, self._scorer

    def note_learning(self) -> bool:
        """The text tower has read more words. Any thread may say so. Returns whether any was awaited."""
        self._may_know_more = True
        return self._awaits_words

    @property
    def is_fitted(self) -> bool:
        return self._scorer is not None

    def keep(self, snapshot: Snapshot) -> None:
        """Leave what has been fitted in the store, unless bringing it up to date would be a fit of its own."""
        old = self._statistics
        if not (self._store and self._scorer and old and old.index.suits(snapshot.features)):
            return
        if old.texts and (old.texts.awaited & old.lexicon.is_used[: old.lexicon.owned]).any():
            return
        statistics = self._follow(snapshot)
        if not self._scorer:
            return
        blend = self._scorer.blend
        if self._kept != (snapshot.revision, blend):
            kept.keep(self._store, kept.Fitted(statistics, blend), self._embed_texts)
            self._kept = snapshot.revision, blend
        if len(snapshot.photos) >= kept.LARGE and blend.suits(statistics, _SLACK):
            if not self._at_hand.is_fresh(snapshot, blend):
                self._scorer = Scorer(blend)
                self.suggest(snapshot, snapshot.photos.rows(self._at_hand.ids), SuggestOptions())
            self._at_hand.keep(self._store, snapshot, blend)

    def people(self, snapshot: Snapshot) -> People | None:
        if not (self._recogniser and snapshot.faces):
            return None
        return self._recogniser.people(snapshot.photos, snapshot.keywords, snapshot.faces)

    def _follow(self, snapshot: Snapshot) -> LibraryStatistics:
        # Nothing is kept while it is being changed, so that a failure cannot leave it half done.
        old, self._statistics = self._statistics, None
        if not self._has_recalled:
            old = self._recall(snapshot)
        if old and self._knows_more_than(old):
            old = None
        if old and _same(old.snapshot, snapshot):
            self._statistics = old
            return old
        self._likelihoods, done = None, self._unfinished.completeness(snapshot.photos, snapshot.keywords)
        if old and _continues(old.snapshot, snapshot) and old.index.suits(snapshot.features):
            if self._scorer and has_renumbered(old.snapshot, snapshot):
                self._scorer = Scorer(self._scorer.blend)  # its corrections go by row
            self._statistics = next_statistics(old, snapshot, done)
        else:
            old = self._scorer = None
            embed_texts = self._embed_texts if snapshot.features.model.text else None
            self._starters = embed_texts and (self._starters or StarterModel(embed_texts, self._priors.zero_shot))
            self._statistics = first_statistics(snapshot, done, embed_texts, self._starters, self._priors)
        self._awaits_words = bool(self._statistics.texts and self._statistics.texts.awaited.any())
        return self._statistics

    def _recall(self, snapshot: Snapshot) -> LibraryStatistics | None:
        self._has_recalled = True
        if not (self._store and (found := kept.recall(self._store, snapshot, self._embed_texts))):
            return None
        # No later question may call for a new blend, or the next start would answer differently from this one.
        self._scorer = Scorer(found.blend) if found.blend.suits(found.statistics, _SLACK) else None
        if self._scorer:
            self._at_hand.recall(self._store, snapshot, self._scorer)
        self._unfinished.go_on_from(found.statistics.snapshot.keywords, found.statistics.completeness)
        self._kept = found.statistics.snapshot.revision, found.blend
        return found.statistics

    def _knows_more_than(self, old: LibraryStatistics) -> bool:
        may, self._may_know_more = self._may_know_more, False
        if not (may and old.texts and (awaited := old.texts.awaited.sum())):
            return False
        old.texts.follow(old.lexicon)
        return bool(old.texts.awaited.sum() < awaited)

    def _offers(
        self, snapshot: Snapshot, rows: np.ndarray, least: float, most: int, technical: bool, job: Job
    ) -> Iterator[tuple[int, list[Offer], LibraryStatistics]]:
        if not len(rows):
            return
        job.report("Suggesting", 0, len(rows))
        statistics, scorer = self.fitted(snapshot, len(rows))
        places, done = PlaceWords(statistics), 0
        for found in statistics.index.neighbours(rows, statistics.labelled, NEIGHBOURS):
            batch = Batch(statistics, found)
            scores = best_scores(batch, scorer, max(CANDIDATES, most), max(2 * LONGEST, most), technical)
            offered = list(offers(statistics, scorer.blend, places, found.rows, scores, least))
            if people := self.people(snapshot):
                offered = names.with_names(people, found.rows, offered, least)
            yield from ((at, some, statistics) for at, some in zip(found.at, offered, strict=True))
            done += len(found.rows)
            job.report("Suggesting", done, len(rows))

    def _similar(
        self, snapshot: Snapshot, rows: np.ndarray, keyword: str | None, count: int
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        statistics = self._follow(snapshot)
        among = statistics.sizes > 0
        if keyword is not None:
            columns = statistics.lexicon.said_by[statistics.lexicon.spelled(path_key(keyword))[:1]].indices
            among = np.zeros_like(among)
            among[statistics.holders(columns)[0]] = True
        similar = {}
        for found in statistics.index.neighbours(rows, among, max(count, 1)):
            for at, near, similarity in zip(found.at.tolist(), found.near, found.similarity, strict=True):
                there = np.flatnonzero(similarity > NOBODY)[:count]
                similar[at] = near[there], np.maximum(similarity[there], 0)
        return [similar[at] for at in range(len(rows))]

    def _paper_methods(self, snapshot: Snapshot) -> published.PaperMethods:
        if not self._papers or not _same(self._papers.snapshot, snapshot):
            self._papers = published.PaperMethods(snapshot)
        return self._papers

    def _ranked(
        self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions, job: Job
    ) -> Iterator[tuple[int, published.Ranked]]:
        ranked = (
            published.voted(self._follow(snapshot), rows, options)
            if options.method == "vote"
            else self._paper_methods(snapshot).ranked(rows, options)
        )
        for done, (row, tags) in enumerate(zip(rows.tolist(), ranked, strict=True)):
            if done % 64 == 0:
                job.report("Suggesting", done, len(rows))
            yield row, tags


def _same(old: Snapshot, new: Snapshot) -> bool:
    return old.photos is new.photos and old.features is new.features and old.keywords is new.keywords


def _continues(old: Snapshot, new: Snapshot) -> bool:
    """Whether `new` is the same library, later."""
    return new.revision >= old.revision and new.features.model == old.features.model
