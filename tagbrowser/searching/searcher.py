"""Running a search: from a query to ordered sections of photos."""

import numpy as np

from tagbrowser.clustering.projection import project
from tagbrowser.core import keywords
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.errors import InputError
from tagbrowser.progress import Job
from tagbrowser.records import Facet, Results, Section
from tagbrowser.searching import narrowing
from tagbrowser.searching.arranging import Groups, by_day, by_folder, ordered
from tagbrowser.searching.clusters import by_cluster
from tagbrowser.searching.facets import facets
from tagbrowser.searching.lookups import Lookups
from tagbrowser.searching.matching import Matcher
from tagbrowser.searching.query import parse
from tagbrowser.searching.scores import WEAKER
from tagbrowser.searching.similar import with_feedback
from tagbrowser.searching.text_index import TextIndex
from tagbrowser.settings import SearchOptions
from tagbrowser.suggesting.suggester import Suggester

MAX_MAPPED = 10_000


class Searcher:
    """Answers searches, and reuses its text index across snapshots. It is not thread-safe."""

    def __init__(self, suggester: Suggester, lookups: Lookups) -> None:
        self._suggester, self._lookups, self._text_index = suggester, lookups, TextIndex()

    def search(self, snapshot: Snapshot, rows: np.ndarray, query: str, options: SearchOptions, job: Job) -> Results:
        """Find the photos among `rows` that match. A malformed query raises `InputError`."""
        if options.limit is not None and options.limit < 1:
            raise InputError(f"The limit must be 1 or more, not {options.limit}.")
        photos = snapshot.photos
        matcher = self._matcher(snapshot, job)
        plain, understood = matcher.understand(query)
        match = matcher.match(parse(plain, matcher.finds))
        scope = np.sort(np.asarray(rows, dtype=np.int64))
        ranked = scope[match.scores[scope] >= 0 if options.limit is None else match.scores[scope] > -np.inf]
        # Where nothing is a better match than anything else, a limit takes the first in the order asked for.
        has_best = len(ranked) > 0 and match.scores[ranked].min() < match.scores[ranked].max()
        ranked = ranked[ordered(photos, ranked, "oldest" if options.order == "best" else options.order)]
        # One word leaves much open, and its best matches tell more. A description needs no such help.
        is_one_thing = len(matcher.free_text) == 1 and matcher.phrases.is_thing(matcher.free_text[0])
        relevance = with_feedback(snapshot.features, match.scores) if is_one_thing else match.scores
        ranked = ranked[np.lexsort((-relevance[ranked], match.scores[ranked] < 0))][: options.limit]
        weaker = scope[(match.scores[scope] < 0) & (match.scores[scope] >= WEAKER) & (options.limit is None)]
        job.check()

        estimates = None
        if options.grouping == "clusters":
            groups, estimates = by_cluster(snapshot, self._suggester, ranked, options, job, has_best)
        elif options.grouping == "day":
            groups = by_day(photos, ranked, options.order == "newest")
        elif options.grouping == "folder":
            groups = by_folder(photos, ranked)
        else:
            groups = Groups(np.zeros(len(ranked), dtype=np.int64), [""])
        shown = ordered(photos, ranked, options.order if has_best else "best")
        shown = shown[np.argsort(groups.member[shown], kind="stable")]
        ranks, found, sections = shown + 1, ranked[shown], _sections(groups)
        if options.weaker and len(weaker):
            sections += (Section("Weaker matches", len(found), len(found) + len(weaker), True, is_weaker=True),)
            found = np.append(found, weaker[np.argsort(-relevance[weaker], kind="stable")])
            ranks = np.append(ranks, np.arange(len(ranks), len(found)) + 1)
        return Results(
            snapshot.revision,
            photos.ids[found],
            ranks,
            ~match.recorded[found],
            sections,
            estimates,
            self._note(snapshot, scope, matcher, len(found), len(weaker)) if query.strip() else "",
            elsewhere=int(np.count_nonzero(np.delete(match.scores, scope) >= 0)) if query.strip() else 0,
            weaker=0 if options.weaker else len(weaker),
            understood=understood,
            plain_query=plain,
            moments=self._suggester.best_moments(snapshot, photos.ids[found], matcher.sought(), job),
        )

    def facets(self, snapshot: Snapshot, rows: np.ndarray, name: str, query: str, job: Job) -> list[Facet]:
        """Count one filter's choices, ignoring the query's own terms for it, which a choice would replace."""
        matcher, among = self._matcher(snapshot, job), np.zeros(len(snapshot.photos), bool)
        among[rows] = matcher.answer(narrowing.with_choice(query, name, owner=matcher.owner)).scores[rows] >= 0
        return facets(matcher, name, among)

    def narrowed(self, snapshot: Snapshot, query: str, name: str, choice: str, job: Job) -> str:
        return narrowing.with_choice(query, name, choice, self._matcher(snapshot, job).owner)

    def _matcher(self, snapshot: Snapshot, job: Job) -> Matcher:
        return Matcher(snapshot, self._text_index, self._suggester, self._lookups, job)

    def similarity_map(self, snapshot: Snapshot, rows: np.ndarray) -> np.ndarray:
        """Lay out the rows as (rows, 2) points in 0..1, whatever their order. Unanalysed photos are at (0, 0)."""
        if len(rows) > MAX_MAPPED:
            raise InputError(f"The map shows at most {MAX_MAPPED:,} photos, not {len(rows):,}. Narrow the search.")
        distinct, positions = np.unique(np.asarray(rows, dtype=np.int64), return_inverse=True)
        analysed = snapshot.features.present[distinct]
        places = np.zeros((len(distinct), 2))
        places[analysed] = project(snapshot.features.comparable(distinct[analysed]))
        return places[positions]

    def _note(self, snapshot: Snapshot, scope: np.ndarray, matcher: Matcher, found: int, weaker: int) -> str:
        free_text = matcher.free_text
        notes = [] if found else ["No photo is a sure match." if weaker else "No photo matches this search."]
        if not found and len(free_text) == 1 and (close := _close_keyword(snapshot, free_text[0])):
            notes.append(f"Did you mean “{close}”?")
        if free_text and not matcher.phrases.sees:
            why = "Until the rest of the model is installed" if self._suggester.texts else "Without the model"
            notes.append(f"{why}, words are found in keywords, captions and names, not in the pictures.")
        elif free_text and (pending := np.count_nonzero(~snapshot.features.present[scope])):
            notes.append(f"{pending:,} of {len(scope):,} photos could not be searched by picture: not analysed yet.")
        return " ".join(notes)


def _sections(groups: Groups) -> tuple[Section, ...]:
    sizes = np.bincount(groups.member, minlength=len(groups.labels)).tolist()
    stops = np.cumsum(sizes).tolist()
    return tuple(
        Section(label, stops[at] - sizes[at], stops[at], at in groups.guessed, at == groups.unanalysed)
        for at, label in enumerate(groups.labels)
        if sizes[at]
    )


def _close_keyword(snapshot: Snapshot, text: str) -> str | None:
    from rapidfuzz import fuzz, process

    table = snapshot.keywords
    names = sorted({name for at in np.flatnonzero(table.counts) for name in keywords.levels(table.entries[at].path)})
    close = process.extractOne(text, names, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=78)
    return close[0] if close and close[0].casefold() != text.casefold() else None
