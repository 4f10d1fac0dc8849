"""The first paper's four methods, and the plain vote, as suggestions. Their scores are not probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagbrowser.core.parameters import Preset, number, presets
from tagbrowser.core.snapshot import Features, KeywordTable, Snapshot
from tagbrowser.ranking.graph import Collection
from tagbrowser.ranking.paper import Ranking, rank_tags
from tagbrowser.ranking.tag_filter import TagFilter, filter_tags, read_nouns
from tagbrowser.ranking.vote import vote_weights
from tagbrowser.records import Suggestion
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting.priors import LONGEST
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.words.lexicon import make_lexicon

_WORTH_SHOWING = 0.05

# For one photo: columns, best first, and their scores.
Ranked = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Vote(Preset):
    neighbours: int = number(50, 1, 1000, "Similar keyworded photos that vote")
    temperature: float = number(0.1, 0.02, 10, "The lower, the more the nearest photos count")


class PaperMethods:
    """The first paper's methods on one state of the library. It remembers the collection that they last used."""

    def __init__(self, features: Features, table: KeywordTable) -> None:
        self.features, self.table, self.lexicon = features, table, make_lexicon(table)
        self._collections: dict[tuple[Path | None, TagFilter] | None, Collection] = {}

    def rankings(self, rows: np.ndarray, options: SuggestOptions, raw_only: bool = False) -> Iterator[Ranking]:
        parameters = {
            name: value for name, value in options.parameters.items() if not options.paper or name != "min_uses"
        }
        return rank_tags(
            self.collection(options),
            rows,
            options.method,
            paper=options.paper,
            parameters=parameters,
            raw_only=raw_only,
        )

    def collection(self, options: SuggestOptions) -> Collection:
        given = {name: value for name, value in options.parameters.items() if name == "min_uses"}
        key = (options.wordnet, presets([TagFilter], None, given, "The tag filter")[0]) if options.paper else None
        if (found := self._collections.get(key)) is None:
            tags = self.table.assigned
            if key:
                tags = filter_tags(tags, [entry.path for entry in self.table.entries], read_nouns(key[0]), key[1]).tags
            found = Collection(self.features.vectors[:], tags, self.features.present)
            self._collections = {key: found}
        return found

    def ranked(self, rows: np.ndarray, options: SuggestOptions) -> Iterator[Ranked]:
        return ((ranking.tags, ranking.scores) for ranking in self.rankings(rows, options))

    def new_keywords(self, row: int, ranked: Ranked, options: SuggestOptions) -> list[Suggestion]:
        """Return the best keywords that the photo may be offered. The most used ones fill up a short list to `top`."""
        table, lexicon, wanted = self.table, self.lexicon, LONGEST if options.top is None else options.top
        refused = table.rejected.indices[table.rejected.indptr[row] : table.rejected.indptr[row + 1]]
        closed = {*lexicon.implies[table.on(row)].indices.tolist(), *lexicon.spells[refused].indices.tolist()}
        found: list[Suggestion] = []
        for column, score in _padded(
            ranked, table.counts if options.method == "vote" else self.collection(options).counts
        ):
            if len(found) == wanted or (options.top is None and score < _WORTH_SHOWING):
                break
            word = lexicon.spelled(lexicon.keys[column])[0]
            if word not in closed and not lexicon.barred[word] and (options.technical or not lexicon.technical[word]):
                found.append(Suggestion(lexicon.paths[word], score))
                closed.add(word)
        return found


def voted(statistics: LibraryStatistics, rows: np.ndarray, options: SuggestOptions) -> list[Ranked]:
    """Rank each photo's keywords by a vote of the most similar keyworded photos."""
    (vote,) = presets([Vote], None, options.parameters, "The vote")
    assigned, ranked = statistics.snapshot.keywords.assigned, {}
    for found in statistics.index.neighbours(rows, statistics.sizes > 0, vote.neighbours):
        for at, near, weights in zip(
            found.at, found.near, vote_weights(found.similarity, vote.temperature), strict=True
        ):
            scores = weights @ assigned[near]
            columns = np.flatnonzero(scores)
            columns = columns[np.argsort(-scores[columns], kind="stable")]
            ranked[at] = columns, np.minimum(scores[columns], 1)
    return [ranked[at] for at in range(len(rows))]


def own_keywords(snapshot: Snapshot, row: int, ranked: Ranked) -> list[Suggestion]:
    """Return the keywords that a photo has, in the order of `ranked`."""
    table, scores = snapshot.keywords, dict(zip(ranked[0].tolist(), ranked[1].tolist(), strict=True))
    places = {column: place for place, column in enumerate(scores)}
    columns = sorted(table.on(row).tolist(), key=lambda column: places.get(column, len(places)))
    return [Suggestion(table.entries[column].path, scores.get(column, 0.0)) for column in columns]


def _padded(ranked: Ranked, counts: np.ndarray) -> Iterator[tuple[int, float]]:
    yield from zip(ranked[0].tolist(), ranked[1].tolist(), strict=True)
    yield from ((column, 0.0) for column in np.argsort(-counts, kind="stable").tolist() if counts[column])
