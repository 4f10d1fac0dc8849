"""The one object that the library asks for suggestions. Rows are snapshot rows."""

from collections.abc import Iterator

import numpy as np

from tagbrowser.keywords import implied_by
from tagbrowser.progress import Job
from tagbrowser.records import Suggestion
from tagbrowser.settings import SuggestOptions
from tagbrowser.snapshot import EmbedTexts, Snapshot
from tagbrowser.suggesting.graph import TagGraph


class Suggester:
    def __init__(self, embed_texts: EmbedTexts | None) -> None:
        self._embed_texts = embed_texts

    def suggest(self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions) -> list[list[Suggestion]]:
        entries, found = snapshot.keywords.entries, []
        for _, scores in _open_votes(snapshot, rows):
            best = np.argsort(-scores, kind="stable")[: options.top or 12]
            least = 0 if options.top else 0.1
            found.append([Suggestion(entries[c].path, float(scores[c])) for c in best if scores[c] >= least])
        return found

    def rank_own(self, snapshot: Snapshot, rows: np.ndarray, options: SuggestOptions) -> list[list[Suggestion]]:
        table = snapshot.keywords
        return [
            sorted((Suggestion(table.entries[c].path, float(scores[c])) for c in table.on(row)), key=lambda s: -s.score)
            for row, scores in _votes(snapshot, rows)
        ]

    def likelihood(self, snapshot: Snapshot, keyword: str) -> np.ndarray:
        column, rows = snapshot.keywords.column.get(keyword), np.arange(len(snapshot.photos))
        if column is None:
            return np.zeros(len(rows), np.float32)
        return np.array([max(scores[column], 0) for _, scores in _open_votes(snapshot, rows)], np.float32)

    def waiting(self, snapshot: Snapshot, rows: np.ndarray, threshold: float, job: Job) -> dict[str, np.ndarray]:
        found: dict[str, list[int]] = {}
        for row, scores in _open_votes(snapshot, rows):
            job.check()
            for column in np.flatnonzero(scores >= threshold):
                found.setdefault(snapshot.keywords.entries[column].path, []).append(row)
        return {keyword: np.array(photos) for keyword, photos in found.items()}

    def backing(self, snapshot: Snapshot, row: int, keyword: str | None, count: int) -> np.ndarray:
        table, near = snapshot.keywords, _nearest(snapshot, row)[0]
        if keyword is not None:
            near = near[[table.column.get(keyword, -1) in table.on(other) for other in near]]
        return near[:count]

    def graph(self, snapshot: Snapshot, row: int, options: SuggestOptions) -> TagGraph:
        table, (near, similarity) = snapshot.keywords, _nearest(snapshot, row)
        tags = self.suggest(snapshot, np.array([row]), options)[0]
        edges = [
            (i, j) for i, r in enumerate(near) for j, t in enumerate(tags) if table.column[t.keyword] in table.on(r)
        ]
        return TagGraph(
            tuple(snapshot.photos.ids[near].tolist()), tuple(similarity.tolist()), tuple(tags), tuple(edges)
        )


def _nearest(snapshot: Snapshot, row: int) -> tuple[np.ndarray, np.ndarray]:
    features = snapshot.features
    known = np.flatnonzero((np.diff(snapshot.keywords.assigned.indptr) > 0) & features.present & features.present[row])
    known = known[known != row]
    similarity = (features.vectors @ features.vectors[row])[known]
    best = np.argsort(-similarity, kind="stable")[:50]
    return known[best], similarity[best]


def _votes(snapshot: Snapshot, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    for row in rows:
        near, similarity = _nearest(snapshot, row)
        weights = np.exp(similarity / 0.04)
        yield row, (weights / (weights.sum() or 1)) @ snapshot.keywords.assigned[near]


def _open_votes(snapshot: Snapshot, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    table = snapshot.keywords
    barred = [column for column, entry in enumerate(table.entries) if entry.never_suggest or entry.is_category]
    for row, scores in _votes(snapshot, rows):
        implied = {
            table.column[k] for c in table.on(row) for k in implied_by(table.entries[c].path) if k in table.column
        }
        scores[[*barred, *implied, *table.on(row), *table.rejected[[row]].indices]] = -1
        yield row, scores
