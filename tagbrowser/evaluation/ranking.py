"""The experiments of Li et al. (2013): Tables 2, 3, 4 and 6, and the grid of Figure 5."""

import time
from collections import defaultdict
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from tagbrowser.evaluation import metrics
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.protocols import Protocol, word
from tagbrowser.evaluation.rankers import AUTO, MOST_USED, Rankers, distinct
from tagbrowser.evaluation.tables import Findings, Plot, Table
from tagbrowser.progress import Job
from tagbrowser.ranking.graph import Graph
from tagbrowser.ranking.mmra import Mmra, mmra
from tagbrowser.ranking.paper import METHODS
from tagbrowser.settings import FeatureKind

CUTOFFS = (5, 10, 20, 50)
DELTAS = range(5)
GRID = [step / 10 for step in range(1, 10)]
GRID_PHOTOS = 100
_AUTO_TOP = 200  # further down, a hit adds less than 0.005 to a photo's figures
_Method = tuple[str, str | None]  # its name and its features


class _Means:
    """Running means of rows of numbers, by key and in the order of first use."""

    def __init__(self) -> None:
        self._totals: dict[tuple[Any, ...], np.ndarray] = {}
        self._counts: dict[tuple[Any, ...], int] = defaultdict(int)

    def add(self, key: tuple[Any, ...], *values: float) -> None:
        self._totals[key] = self._totals.get(key, 0) + np.array(values, float)
        self._counts[key] += 1

    def rows(self) -> list[tuple[Any, ...]]:
        return [(*key, *(total / self._counts[key]).tolist()) for key, total in self._totals.items()]


class _Run:
    def __init__(self, corpus: Corpus, protocol: Protocol, options: Options, job: Job) -> None:
        self._protocol, self._job, self._best = protocol, job, corpus.best
        self.rankers = Rankers(corpus, protocol, options)
        self._rows = sorted({*protocol.references, *protocol.grades})
        self._grid_rows = set(sorted(protocol.references)[:GRID_PHOTOS])
        self.deltas, self.precision, self.gain, self.times, self.grid = (_Means() for _ in range(5))

    def baselines(self) -> None:
        for row in self._rows:
            if self._protocol.has_raw:
                self._score(("owner's order", None), row, distinct(map(word, self._protocol.visible[row])), ("raw",))
            self._score((MOST_USED, None), row, self.rankers.most_used)

    def auto(self) -> None:
        offers = self.rankers.auto(self._rows, _AUTO_TOP, self._job)
        for done, row in enumerate(self._rows):
            self._job.report("Ranking by auto", done, len(self._rows))
            start = time.process_time()
            offered = next(offers)
            self.times.add((AUTO, self._best), 1000 * (time.process_time() - start))
            # The paper ranks a collection's own tags, so words from elsewhere stay out.
            self._score((AUTO, self._best), row, distinct(word(s.keyword) for s in offered if not s.is_new))

    def published(self, kind: FeatureKind) -> tuple[float, ...]:
        """Returns the graphs' mean numbers of photos, tags and links."""
        methods = {name.upper(): (score, self.rankers.preset(preset)) for name, (preset, score) in METHODS.items()}
        usual, sizes = self.rankers.preset(Mmra), []
        deltas = [replace(usual, delta=delta) for delta in DELTAS]
        grid = [replace(usual, alpha=alpha, beta=beta) for alpha, beta in product(GRID, GRID)]
        for done, (row, graph) in enumerate(zip(self._rows, self.rankers.graphs(kind, self._rows), strict=True)):
            self._job.report(f"Ranking from {kind}", done, len(self._rows))
            sizes.append((len(graph.photos), len(graph.tags), graph.links.nnz))
            for name, (score, parameters) in methods.items():
                fresh, start = replace(graph), time.process_time()  # no method gains from what another cached
                scores = score(fresh, parameters)
                self.times.add((name, kind), 1000 * (time.process_time() - start))
                self._score((name, kind), row, self.rankers.in_order(graph, scores))
            for parameters in deltas if row in self._protocol.references else ():
                self.deltas.add((kind, parameters.delta), self._precision_of(graph, row, parameters))
            for parameters in grid if row in self._grid_rows else ():
                self.grid.add((kind, parameters.alpha, parameters.beta), self._precision_of(graph, row, parameters))
        return tuple(np.mean(sizes, axis=0))

    def _precision_of(self, graph: Graph, row: int, parameters: Mmra) -> float:
        ranking = self.rankers.in_order(graph, mmra(graph, parameters))
        return metrics.average_precision(ranking, self._protocol.references[row])

    def _score(self, method: _Method, row: int, ranking: list[str], modes: tuple[str, ...] = ("all", "raw")) -> None:
        protocol = self._protocol
        if reference := protocol.references.get(row):
            own = set(map(word, protocol.visible[row]))
            for mode in modes if protocol.has_raw else ("all",):
                words = ranking if mode == "all" else [tag for tag in ranking if tag in own]
                measures = (metrics.average_precision, metrics.first_relevant, metrics.last_relevant)
                self.precision.add((mode, *method), *(measure(words, reference) for measure in measures))
        if grades := protocol.grades.get(row):
            self.gain.add(method, *(metrics.ndcg(ranking, grades, k) for k in CUTOFFS))


def ranking(corpus: Corpus, protocol: Protocol, options: Options, job: Job) -> Findings:
    run = _Run(corpus, protocol, options, job)
    run.auto()
    run.baselines()
    photos, tags, links = np.mean([run.published(kind) for kind in run.rankers.kinds], axis=0)
    modes = " Mode “all” ranks every candidate tag, and “raw” only the photo's own." * protocol.has_raw
    grids = [
        Table(
            f"li-figure-5-{kind}",
            f"MMRA's α and β on {kind} (Li et al., Figure 5)",
            f"MAP over the first {min(GRID_PHOTOS, len(protocol.references))} scored photos.",
            ("alpha", "beta", "MAP"),
            [row[1:] for row in run.grid.rows() if row[0] == kind],
            (Plot("grid", "MAP", ("alpha",), "beta"),),
            is_long=True,
        )
        for kind in run.rankers.kinds
    ]
    tables = (
        Table(
            "li-table-2",
            "MMRA's δ (Li et al., Table 2)",
            "A tag on δ photos of the graph, or fewer, starts with no weight.",
            ("features", "delta", "MAP"),
            run.deltas.rows(),
            (Plot("lines", "MAP", ("features",), "delta"),),
        ),
        Table(
            "li-table-3",
            "Ranked tags (Li et al., Table 3)",
            f"{protocol.note}{modes} A photo for which no right tag is ranked counts 0.",
            ("mode", "method", "features", "MAP", "MPFRR", "MPLRR"),
            sorted(run.precision.rows(), key=lambda row: row[0]),
            (Plot("bars", "MAP", ("method", "features", "mode")),),
        ),
        Table(
            "li-table-4",
            "NDCG (Li et al., Table 4)",
            f"Over {len(protocol.grades):,} photos. {protocol.grades_note}",
            ("method", "features", *(f"NDCG@{k}" for k in CUTOFFS)),
            run.gain.rows(),
            (Plot("bars", "NDCG@10", ("method", "features")),),
        ),
        Table(
            "li-table-6",
            "Time (Li et al., Table 6)",
            f"Processor time of Stage 2, on graphs that average {photos:.0f} photos, {tags:.0f} tags and {links:.0f} "
            "links. That of auto also has its Stage 1 and its fitting. The most used keywords cost nothing a photo.",
            ("method", "features", "ms a photo"),
            run.times.rows(),
        ),
    )
    return Findings((*tables, *grids))
