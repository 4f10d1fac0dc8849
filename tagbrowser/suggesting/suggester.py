"""Answers to requests about keywords. Photos are rows of the snapshot that comes with each request."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from tagbrowser.catalog.cache import Cache
from tagbrowser.core.snapshot import Snapshot, read_only
from tagbrowser.errors import InputError
from tagbrowser.indexing.text_vectors import TextVectors
from tagbrowser.people.names import NameReader, Verdict
from tagbrowser.people.recognition import People, Recogniser
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.ranking.vote import NOBODY
from tagbrowser.records import Suggestion
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting import pictured, published
from tagbrowser.suggesting.blend.folds import CANDIDATES
from tagbrowser.suggesting.blend.scores import Scorer, best_scores
from tagbrowser.suggesting.fits import Fits
from tagbrowser.suggesting.keyword_texts import KeywordTexts
from tagbrowser.suggesting.likelihood import likelihood
from tagbrowser.suggesting.pictured import Pictured
from tagbrowser.suggesting.priors import GUESSED_FROM, LONGEST, LONGEST_WITH_MORE, Priors, shipped_priors
from tagbrowser.suggesting.relevance import relevances
from tagbrowser.suggesting.shortlist import least_shown, offers, shortlist, without_parents
from tagbrowser.suggesting.signals import names
from tagbrowser.suggesting.signals.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.signals.places import PlaceWords
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.signals.zero_shot import chance
from tagbrowser.suggesting.subjects import Offer, in_order
from tagbrowser.suggesting.tag_graph import TagGraph, tag_graph
from tagbrowser.suggesting.tile_words import tile_words
from tagbrowser.suggesting.words import vocabulary
from tagbrowser.suggesting.words.spelling import path_key

# Which words count that are not the owner's yet: those that they would add, or also those that the picture shows.
NewWords = Literal["none", "wanted", "pictured"]
_REMEMBERED = 8  # words whose probabilities on every photo are kept


class Suggester:
    """Suggests keywords from one kind of features. Any number of threads may ask at once.

    While `deferred` is set, no request waits for learning that a background thread can do: see `Fits.scorer`.
    """

    def __init__(
        self,
        texts: TextVectors | None,
        priors: Priors | None = None,
        cache: Cache | None = None,
        model: str = "",
        deferred: threading.Event | None = None,
    ) -> None:
        self.texts, priors = texts, priors or shipped_priors()
        self.keyword_texts = KeywordTexts(texts, priors.zero_shot, deferred or threading.Event())
        self.fits = Fits(self.keyword_texts, priors, cache, model)
        self._names = NameReader(self.keyword_texts.embedder() if texts else None, vocabulary.everyday_words)
        self.recogniser = Recogniser(self._names)
        # Each takes seconds in a large library, and regrouping or narrowing a search asks for it again.
        self._likelihoods: tuple[Scorer, Callable[[str, bool], np.ndarray]] | None = None
        self._papers: published.PaperMethods | None = None
        self._pictured: tuple[Scorer, dict[str, Pictured]] | None = None
        self.yardsticks = pictured.Measures(cache, model)

    def suggest(
        self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions, job: Job = UNWATCHED
    ) -> list[list[Suggestion]]:
        """Return new keywords for each of `rows`, best first."""
        if options.method != "auto":
            methods, ranked = self._paper_methods(snapshot), self._ranked(snapshot, rows, options, job)
            return [methods.new_keywords(row, tags, options) for row, tags in ranked]
        if options.parameters:
            raise InputError(f"The auto method fits itself, and has no parameter “{next(iter(options.parameters))}”.")
        found: list[list[Suggestion]] = [[] for _ in rows]
        length = LONGEST_WITH_MORE if options.more else LONGEST
        least, most = least_shown(options.top), (length if options.top is None else options.top) + 4
        for at, offered, statistics in self._offers(snapshot, rows, least, most, options.technical, job):
            found[at] = shortlist(statistics, rows[at], offered, options.top, options.more)
        return found

    def guesses(self, snapshot: Snapshot, rows: np.ndarray, job: Job = UNWATCHED) -> dict[int, list[Suggestion]]:
        """Return, for those of `rows` that need work, the likely words that tell each from other photos."""
        rows = rows[self.fits.completeness(snapshot.photos, snapshot.keywords).needs_work[rows]]
        found = self._offers(snapshot, rows, GUESSED_FROM, LONGEST, False, Job(cancelled=job.cancelled))
        return {
            int(rows[at]): tile_words(statistics, rows[at], without_parents(statistics.lexicon, offered))
            for at, offered, statistics in found
        }

    def rank_own(
        self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions, job: Job = UNWATCHED
    ) -> list[list[Suggestion]]:
        """Return each photo's own keywords, the most relevant first."""
        if options.method != "auto":
            ranked = self._ranked(snapshot, rows, options, job)
            return [published.own_keywords(snapshot, row, tags) for row, tags in ranked]
        found = self._own(self.fits.scorer(snapshot, len(rows), job), rows, job)
        return [sorted((keyword for keyword, _ in some), key=lambda keyword: -keyword.score) for some in found]

    def order_own(self, snapshot: Snapshot, rows: np.ndarray, job: Job = UNWATCHED) -> list[list[Suggestion]]:
        """Return each photo's own keywords as they are shown and delivered: like `rank_own`, with the subject first."""
        scorer = self.fits.scorer(snapshot, len(rows), job)
        return [in_order(scorer.statistics, some) for some in self._own(scorer, rows, job)]

    def _own(self, scorer: Scorer, rows: np.ndarray, job: Job) -> list[list[Offer]]:
        found: list[list[Offer]] = [[] for _ in rows]
        statistics, entries = scorer.statistics, scorer.statistics.snapshot.keywords.entries
        for own in relevances(scorer, rows, job):
            word = int(statistics.lexicon.word_of[own.column])
            seen = own.seen if statistics.is_thing[word] else None
            found[own.at].append((Suggestion(entries[own.column].path, own.relevance, False, seen, own.worth), word))
        return [sorted(some, key=lambda offer: offer[0].keyword) for some in found]  # ties go by name

    def likelihood(self, snapshot: Snapshot, keyword: str, job: Job = UNWATCHED, rough: bool = False) -> np.ndarray:
        """Return the keyword's probability on every row, and 0 where the photo has it or had it rejected.

        With `rough`, fewer photos of a large library are scored exactly.
        """
        scorer, known, embed = self.fits.scorer(snapshot, 1, job), self._likelihoods, self.keyword_texts.embedder()
        if not known or known[0] is not scorer:
            remembering, shows = lru_cache(_REMEMBERED), partial(self.pictured, snapshot)
            known = self._likelihoods = scorer, remembering(partial(likelihood, scorer, embed, shows))
        scores, people = known[1](keyword, rough), self.people(snapshot)
        return read_only(names.likelihood(people, keyword, scores) if people else scores)

    def confident(
        self,
        snapshot: Snapshot,
        rows: np.ndarray,
        threshold: float,
        job: Job,
        technical: bool,
        new: NewWords = "wanted",
        scorer: Scorer | None = None,
    ) -> dict[str, list[tuple[float, int]]]:
        """Return, for each keyword, the score and the row of each of `rows` on which it scores at least `threshold`."""
        found = defaultdict(list)
        for at, offered, statistics in self._offers(snapshot, rows, threshold, CANDIDATES, technical, job, scorer):
            is_open = new == "pictured" and statistics.completeness.needs_work[rows[at]]
            for offer, _ in offered:
                score = max(offer.score, offer.in_picture or 0) if is_open and offer.is_new else offer.score
                if score >= threshold and not (new == "none" and offer.is_new):
                    found[offer.keyword].append((score, int(rows[at])))
        return dict(found)

    def backing(
        self, snapshot: Snapshot, rows: np.ndarray, keyword: str | None, count: int, job: Job = UNWATCHED
    ) -> list[np.ndarray]:
        """Return, for each of `rows`, the most similar photos that have the keyword, or with None any keyword."""
        people = self.people(snapshot) if keyword else None
        by_face = [names.backing(people, row, keyword) if people and keyword else None for row in rows.tolist()]
        others = rows[[found is None for found in by_face]]
        similar = iter(self._similar(snapshot, others, keyword, count, job) if len(others) else ())
        return [next(similar)[0] if found is None else found[:count] for found in by_face]

    def graph(self, snapshot: Snapshot, row: int, options: SuggestOptions, job: Job = UNWATCHED) -> TagGraph:
        """Return the photo's similar photos, its own and suggested keywords, and which of them have which."""
        rows = np.array([row])
        if options.method in ("auto", "vote"):
            near, similarity = self._similar(snapshot, rows, None, NEIGHBOURS, job)[0]
        else:
            graph = next(self._paper_methods(snapshot).rankings(rows, options)).graph
            near, similarity = graph.photos[1:], graph.similarity[1:]
        tags = [*self.suggest(snapshot, rows, options, job)[0], *self.rank_own(snapshot, rows, options, job)[0]]
        return tag_graph(snapshot, near, similarity, tags)

    def people(self, snapshot: Snapshot) -> People | None:
        """Return who is recognised in which photo, or None while finding people is off."""
        return self.recogniser.people(snapshot.photos, snapshot.keywords, snapshot.faces) if snapshot.faces else None

    def people_among(self, snapshot: Snapshot, paths: Sequence[str]) -> list[str]:
        """Return the keywords that are people: by their mark, their faces, where they are filed, or how they read."""
        people, marked = self.people(snapshot), {entry.path for entry in snapshot.keywords.entries if entry.is_person}
        return [
            path
            for path, (verdict, margin) in zip(paths, self._names.read(paths), strict=True)
            if path in marked or (verdict == Verdict.NAME and margin > 0) or (people and people.is_person(path))
        ]

    def pictured(self, snapshot: Snapshot, text: str, job: Job = UNWATCHED) -> np.ndarray:
        """Return the log odds that each row shows a word or a phrase. It needs the model."""
        return self._shown(snapshot, text, job).by_row

    def best_moments(self, snapshot: Snapshot, ids: np.ndarray, texts: Sequence[str], job: Job) -> dict[int, float]:
        """Return for each video among `ids` the second at which it best shows these texts. It needs the model."""
        if not (table := snapshot.scenes) or not texts or not len(rows := table.of(ids)[0]):
            return {}
        fits = np.sum([chance(self._shown(snapshot, text, job).by_scene[rows].astype(float)) for text in texts], axis=0)
        rows = rows[np.argsort(fits, kind="stable")]
        return dict(zip(table.photo[rows].tolist(), table.at[rows].round(3).tolist(), strict=True))

    def _shown(self, snapshot: Snapshot, text: str, job: Job) -> Pictured:
        scorer, known = self.fits.scorer(snapshot, 1, job), self._pictured
        if not known or known[0] is not scorer:
            known = self._pictured = scorer, {}
        if (found := known[1].get(text)) is None:
            assert self.texts
            embed = self.texts.of_queries if self.texts.has_tower else self.keyword_texts.embedder()
            found = pictured.pictured(scorer, self.yardsticks, text, embed, job)
            self._pictured = scorer, dict([*known[1].items(), (text, found)][-_REMEMBERED:])
        return found

    def is_thing(self, snapshot: Snapshot, text: str, job: Job = UNWATCHED) -> bool:
        """Tell whether a text is a starter word, or a keyword for something that pictures show."""
        statistics = self.fits.scorer(snapshot, 1, job).statistics
        return (word := pictured.word_for(statistics, text)) >= 0 and not statistics.is_name[word]

    def is_common(self, snapshot: Snapshot, text: str, job: Job = UNWATCHED) -> bool:
        """Tell whether a text is, or is a keyword like, a starter word for something that many photos show."""
        statistics = self.fits.scorer(snapshot, 1, job).statistics
        if not statistics.texts or (word := pictured.word_for(statistics, text)) < 0 or statistics.is_name[word]:
            return False
        return bool(statistics.texts.model.commonness[statistics.texts.meaning[word]] >= vocabulary.COMMON)

    def _offers(
        self,
        snapshot: Snapshot,
        rows: np.ndarray,
        least: float,
        most: int,
        technical: bool,
        job: Job,
        scorer: Scorer | None = None,
    ) -> Iterator[tuple[int, list[Offer], LibraryStatistics]]:
        """Yield, in no order, each photo's place in `rows` and its words that score at least `least`."""
        if not len(rows):
            return
        job.report("Suggesting", 0, len(rows))
        scorer, people = scorer or self.fits.scorer(snapshot, len(rows), job), self.people(snapshot)
        statistics, places, done = scorer.statistics, PlaceWords(scorer.statistics), 0
        for found in statistics.index.neighbours(rows, statistics.labelled, NEIGHBOURS):
            batch = Batch(statistics, found)
            scores = best_scores(batch, scorer, max(CANDIDATES, most), max(2 * LONGEST, most), technical)
            offered = list(offers(statistics, scorer.blend, places, found.rows, scores, least))
            offered = names.with_names(people, found.rows, offered, least) if people else offered
            yield from ((at, some, statistics) for at, some in zip(found.at, offered, strict=True))
            job.report("Suggesting", done := done + len(found.rows), len(rows))

    def _similar(
        self, snapshot: Snapshot, rows: np.ndarray, keyword: str | None, count: int, job: Job
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the rows and similarities of each photo's nearest photos with the keyword, or with any."""
        statistics = self.fits.scorer(snapshot, len(rows), job).statistics
        among, lexicon = statistics.sizes > 0, statistics.lexicon
        if keyword is not None:
            among = np.zeros_like(among)
            among[statistics.holders(lexicon.implied_by[list(lexicon.spelled(path_key(keyword))[:1])].indices)[0]] = 1
        similar = {}
        for found in statistics.index.neighbours(rows, among, max(count, 1)):
            for at, near, similarity in zip(found.at.tolist(), found.near, found.similarity, strict=True):
                there = np.flatnonzero(similarity > NOBODY)[:count]
                similar[at] = near[there], np.maximum(similarity[there], 0)
        return [similar[at] for at in range(len(rows))]

    def _paper_methods(self, snapshot: Snapshot) -> published.PaperMethods:
        methods = self._papers
        if not methods or methods.features is not snapshot.features or methods.table is not snapshot.keywords:
            methods = self._papers = published.PaperMethods(snapshot.features, snapshot.keywords)
        return methods

    def _ranked(
        self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions, job: Job
    ) -> Iterator[tuple[int, published.Ranked]]:
        """Yield each row with its keywords as a method other than `auto` ranks them."""
        ranked = (
            published.voted(self.fits.scorer(snapshot, len(rows), job).statistics, rows, options)
            if options.method == "vote"
            else self._paper_methods(snapshot).ranked(rows, options)
        )
        for done, (row, tags) in enumerate(zip(rows.tolist(), ranked, strict=True)):
            if done % 64 == 0:
                job.report("Suggesting", done, len(rows))
            yield row, tags
