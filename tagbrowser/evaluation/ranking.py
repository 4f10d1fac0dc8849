"""The experiments of Li et al. (2013): Tables 2, 3, 4 and 6, and the grid of Figure 5."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from tagbrowser.evaluation import metrics
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.methods import AUTO, CEILING, IN_PICTURE, MOST_USED, OWNERS, RANDOM_ORDER, UNFILTERED, Method
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.predictions import Predictions
from tagbrowser.evaluation.protocols import Protocol, word
from tagbrowser.evaluation.rankers import Rankers, as_answer, by_probability, distinct
from tagbrowser.evaluation.suggestions import AUTO_TOP, BOUNDS_NOTE, KEPT, samples
from tagbrowser.evaluation.tables import Answer, Findings, Plot, Table
from tagbrowser.evaluation.uncertainty import Key, with_uncertainty
from tagbrowser.progress import Job
from tagbrowser.ranking.graph import Graph
from tagbrowser.ranking.mmra import Mmra, mmra

CUTOFFS = (5, 10, 20, 50)
DELTAS = range(5)
GRID = [step / 10 for step in range(1, 10)]
GRID_PHOTOS = 100
_MEASURES = {"MAP": metrics.average_precision, "MPFRR": metrics.first_relevant, "MPLRR": metrics.last_relevant}
_Scores = defaultdict[tuple[Any, ...], list[list[float]]]  # by the cells that name a table's row: each photo's figures


def _means(scores: _Scores) -> list[tuple[Any, ...]]:
    return [(*key, *np.mean(rows, axis=0).tolist()) for key, rows in scores.items()]


class _Run:
    def __init__(self, corpus: Corpus, protocol: Protocol, rankers: Rankers, job: Job) -> None:
        self._protocol, self._job, self._best, self.rankers = protocol, job, corpus.auto_kind, rankers
        self._rows = sorted({*protocol.references, *protocol.grades})
        self._grid_rows = set(sorted(protocol.references)[:GRID_PHOTOS])
        self.deltas, self.precision, self.gain, self.times, self.grid = (_Scores(list) for _ in range(5))
        self.answers: dict[Key, list[Answer]] = defaultdict(list)

    def baselines(self) -> None:
        protocol = self._protocol
        for row in self._rows:
            if protocol.has_raw:
                self._score((OWNERS, None), row, distinct(map(word, protocol.visible[row])), is_raw=True)
            if protocol.unfiltered:
                self._score((UNFILTERED, None), row, distinct(map(word, protocol.unfiltered[row])), is_raw=True)
            self._take((MOST_USED, None), row, self.rankers.most_used)

    def predicted(self, own: Predictions) -> list[str]:
        """Score the researcher's own predictions, or return a note on why not."""
        if lacking := own.lacking(self._rows):
            return [
                f"{own.name} is not in the ranking's tables: it has no scores for {len(lacking):,} of their photos."
            ]
        for row in self._rows:
            self._take((own.name, None), row, own.answer(row))
        return []

    def auto(self) -> None:
        offers = self.rankers.auto(self._rows, AUTO_TOP, self._job)
        for done, row in enumerate(self._rows):
            self._job.report("Ranking by auto", done, len(self._rows))
            start = time.process_time()
            # The paper ranks a collection's own tags, so words from elsewhere stay out.
            offered = by_probability(each for each in next(offers) if not each.is_new)
            self.times[AUTO, self._best].append([1000 * (time.process_time() - start)])
            self._take((AUTO, self._best), row, as_answer(offered))
            if self._best == "model":  # for a name or a generic word, there is only the score
                seen = (each if each.in_picture is None else replace(each, score=each.in_picture) for each in offered)
                self._take((IN_PICTURE, self._best), row, as_answer(by_probability(seen)))

    def published(self, kind: str) -> tuple[float, ...]:
        """Score the graph methods on one kind of features. Return the mean numbers of photos, tags and links."""
        usual, sizes = self.rankers.preset(Mmra), []
        deltas = [replace(usual, delta=delta) for delta in DELTAS]
        grid = [replace(usual, alpha=alpha, beta=beta) for alpha, beta in product(GRID, GRID)]
        for done, (row, graphs) in enumerate(zip(self._rows, self.rankers.graphs(kind, self._rows), strict=True)):
            self._job.report(f"Ranking from {kind}", done, len(self._rows))
            graph = next(iter(graphs.values()))
            sizes.append((len(graph.photos), len(graph.tags), graph.links.nnz))
            self._bounds(kind, row, self.rankers.at_random(graph).words)
            for each in self.rankers.rankers:
                start = time.process_time()
                scores = self.rankers.scores(each, graphs[each.stage1])
                self.times[each.name, kind].append([1000 * (time.process_time() - start)])
                self._take((each.name, kind), row, self.rankers.in_order(graphs[each.stage1], scores, each.name))
            for parameters in deltas if row in self._protocol.references else ():
                self.deltas[kind, parameters.delta].append([self._precision_of(graph, row, parameters)])
            for parameters in grid if row in self._grid_rows else ():
                self.grid[kind, parameters.alpha, parameters.beta].append([self._precision_of(graph, row, parameters)])
        return tuple(np.mean(sizes, axis=0))

    def _precision_of(self, graph: Graph, row: int, parameters: Mmra) -> float:
        ranking = self.rankers.in_order(graph, mmra(graph, parameters)).words
        return metrics.average_precision(ranking, self._protocol.references[row])

    def _bounds(self, kind: str, row: int, shuffled: Sequence[str]) -> None:
        right, grades = self._protocol.references.get(row, ()), self._protocol.grades.get(row, {})
        self._score_precision((CEILING, kind), row, sorted(shuffled, key=lambda tag: tag not in right))
        self._score_gain((CEILING, kind), row, sorted(shuffled, key=lambda tag: -grades.get(tag, 0)))
        self._score((RANDOM_ORDER, kind), row, shuffled)

    def _take(self, method: Key, row: int, answer: Answer) -> None:
        self._score(method, row, answer.words)
        if row in self._protocol.references:
            self.answers[method].append(answer.first(KEPT))

    def _score(self, method: Key, row: int, ranking: Sequence[str], is_raw: bool = False) -> None:
        self._score_precision(method, row, ranking, is_raw)
        self._score_gain(method, row, ranking)

    def _score_precision(self, method: Key, row: int, ranking: Sequence[str], is_raw: bool = False) -> None:
        protocol = self._protocol
        if reference := protocol.references.get(row):
            own = set(map(word, protocol.visible[row]))
            modes = {"raw": ranking} if is_raw else {"all": ranking, "raw": [tag for tag in ranking if tag in own]}
            for mode in modes if protocol.has_raw else ("all",):
                self.precision[mode, *method].append([each(modes[mode], reference) for each in _MEASURES.values()])

    def _score_gain(self, method: Key, row: int, ranking: Sequence[str]) -> None:
        if grades := self._protocol.grades.get(row):
            self.gain[method].append([metrics.ndcg(ranking, grades, k) for k in CUTOFFS])


def ranking(
    corpus: Corpus,
    protocol: Protocol,
    methods: Sequence[Method],
    predictions: Sequence[Predictions],
    options: Options,
    job: Job,
) -> Findings:
    run = _Run(corpus, protocol, Rankers(corpus, protocol, options, methods), job)
    run.auto()
    run.baselines()
    photos, tags, links = np.mean([run.published(kind) for kind in run.rankers.kinds], axis=0)
    notes = tuple(note for own in predictions for note in run.predicted(own))
    modes = " Mode “all” ranks every candidate tag, and “raw” only the photo's own." * protocol.has_raw
    grids = [
        Table(
            f"li-figure-5-{kind}",
            f"MMRA's α and β on {kind} (Li et al., Figure 5)",
            f"MAP over the first {min(GRID_PHOTOS, len(protocol.references))} scored photos.",
            ("alpha", "beta", "MAP"),
            [row[1:] for row in _means(run.grid) if row[0] == kind],
            (Plot("grid", "MAP", ("alpha",), "beta"),),
            is_long=True,
        )
        for kind in run.rankers.kinds
    ]
    deltas = Table(
        "li-table-2",
        "MMRA's δ (Li et al., Table 2)",
        "A tag on δ photos of the graph, or fewer, starts with no weight.",
        ("features", "delta", "MAP"),
        _means(run.deltas),
        (Plot("lines", "MAP", ("features",), "delta"),),
    )
    precision = Table(
        "li-table-3",
        "Ranked tags (Li et al., Table 3)",
        f"{protocol.note}{modes} A photo for which no right tag is ranked counts 0.{BOUNDS_NOTE}",
        ("mode", "method", "features", "MAP", "MPFRR", "MPLRR"),
        sorted(_means(run.precision), key=lambda row: row[0]),
        (Plot("bars", "MAP", ("method", "features", "mode"), span=("low", "high")),),
    )
    gain = Table(
        "li-table-4",
        "NDCG (Li et al., Table 4)",
        f"Over {len(protocol.grades):,} photos. {protocol.grades_note}",
        ("method", "features", *(f"NDCG@{k}" for k in CUTOFFS)),
        _means(run.gain),
        (Plot("bars", "NDCG@5", ("method", "features"), span=("low", "high")),),
    )
    times = Table(
        "li-table-6",
        "Time (Li et al., Table 6)",
        f"Processor time of Stage 2, on graphs that average {photos:.0f} photos, {tags:.0f} tags and {links:.0f} "
        "links. That of auto also has its Stage 1 and its fitting. The most used keywords cost nothing a photo.",
        ("method", "features", "ms a photo"),
        _means(run.times),
    )
    baselines = (options.baseline, MOST_USED)
    scored, graded = corpus.names(sorted(protocol.references)), corpus.names(sorted(protocol.grades))
    precisions = with_uncertainty(precision, run.precision, scored, list(_MEASURES), baselines, options.seed)
    gains = with_uncertainty(gain, run.gain, graded, gain.header[2:], baselines, options.seed)
    parameters = {f"ranking: {each.name}": each.parameters for each in run.rankers.rankers}
    findings = Findings((deltas, *precisions, *gains, times, *grids), notes, parameters=parameters)
    return findings + samples("Ten ranked tags (Li et al., Table 5)", corpus, protocol, run.answers, 10, options.seed)
