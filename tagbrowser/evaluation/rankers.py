"""Running every tag-ranking method under one protocol, to get ranked words for each photo."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from tagbrowser.core import arrays
from tagbrowser.core.parameters import Preset, Value, presets
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.errors import InputError
from tagbrowser.evaluation.corpus import Corpus, snapshot_of
from tagbrowser.evaluation.methods import Method
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.protocols import Protocol, word
from tagbrowser.evaluation.tables import Answer
from tagbrowser.progress import Job
from tagbrowser.ranking.graph import Collection, Graph, Stage1, graphs
from tagbrowser.ranking.paper import METHODS
from tagbrowser.records import Suggestion
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting.suggester import Suggester

_BATCH = 64


@dataclass(frozen=True)
class Ranker:
    name: str
    stage1: Stage1
    score: Callable[[Graph], np.ndarray]
    parameters: dict[str, Value]


class Rankers:
    def __init__(self, corpus: Corpus, protocol: Protocol, options: Options, methods: Sequence[Method]) -> None:
        self._corpus, self._protocol, self._seed = corpus, protocol, options.seed
        self._tagged = None if options.paper else int(np.count_nonzero(np.diff(protocol.tags.indptr)))
        self.words = np.array([word(name) for name in protocol.names], object)
        # The paper's histogram costs another pass over the files, which a photographer has no use for.
        usual = (corpus.auto_kind,) if corpus.is_own_folder else ("hsv", corpus.auto_kind)
        self.kinds: tuple[str, ...] = (*(options.features or dict.fromkeys(usual)), *corpus.imported_features)
        self.rankers = list(map(self._resolved, methods))

    def _resolved(self, method: Method) -> Ranker:
        given = dict(method.parameters)
        if isinstance(method.base, str):
            kind, score = METHODS[method.base]
            stage1, stage2 = presets((Stage1, kind), self._tagged, given, method.name)
            return Ranker(method.name, stage1, lambda graph: score(graph, stage2), asdict(stage1) | asdict(stage2))
        (stage1,) = presets([Stage1], self._tagged, {k: v for k, v in given.items() if k == "neighbours"}, method.name)
        own = {name: given.get(name, default) for name, default in method.base.defaults.items()}
        return Ranker(method.name, stage1, partial(method.base, **own), asdict(stage1) | own)

    @cached_property
    def most_used(self) -> Answer:
        counts = self._protocol.tags.sum(axis=0)
        order = np.argsort(-counts, kind="stable")
        return Answer.of(zip(self.words[order], (counts[order] / self._protocol.tags.shape[0]).tolist(), strict=True))

    def auto(self, rows: Sequence[int], top: int, job: Job) -> Iterator[list[Suggestion]]:
        """Yield each row's own keywords and then its best `top` suggestions, less any outside the set of labels."""
        corpus, protocol = self._corpus, self._protocol
        snapshot = snapshot_of(protocol.table, corpus.features(corpus.auto_kind), protocol.names, protocol.tags)
        return self._offers(snapshot, rows, SuggestOptions(top=top), job)

    def _offers(
        self, snapshot: Snapshot, rows: Sequence[int], options: SuggestOptions, job: Job
    ) -> Iterator[list[Suggestion]]:
        suggester, labels = Suggester(self._corpus.engine().texts), self._protocol.labels
        suggester.fits.refit(snapshot, job)
        for start in range(0, len(rows), _BATCH):
            batch = np.array(rows[start : start + _BATCH])
            owned, offered = (ask(snapshot, batch, options) for ask in (suggester.rank_own, suggester.suggest))
            for own, new in zip(owned, offered, strict=True):
                yield [each for each in (*own, *new) if labels is None or word(each.keyword) in labels]

    def graphs(self, kind: str, rows: Sequence[int]) -> Iterator[dict[Stage1, Graph]]:
        """Yield, for each row, its image-tag graph in each size that some method needs."""
        features, sizes = self._corpus.features(kind), list(dict.fromkeys(each.stage1 for each in self.rankers))
        collection = Collection(features.vectors[:], self._protocol.tags, features.present)
        for found in zip(*(graphs(collection, rows, size) for size in sizes), strict=True):
            yield dict(zip(sizes, found, strict=True))

    def preset(self, kind: type[Preset]) -> Any:
        return presets([kind], self._tagged, {}, "")[0]

    def scores(self, ranker: Ranker, graph: Graph) -> np.ndarray:
        """Score the tags on a copy of the graph, so that methods share neither caches nor changes."""
        fresh = replace(graph, similarity=graph.similarity.copy(), links=graph.links.copy())
        return ranker.score(fresh) if len(graph.tags) else np.zeros(0)

    def in_order(self, graph: Graph, scores: np.ndarray, name: str = "") -> Answer:
        """Order a graph's tags by these scores alone. Ties are broken at random, in the same way for every method."""
        try:
            scores = arrays.finite(scores, "scores, one for each tag of the graph,", len(graph.tags))
        except InputError as error:
            raise InputError(f"{name} on {self._corpus.items[graph.photos[0]].file}: {error}") from error
        return by_score(self.words[graph.tags], scores, self._seed, int(graph.photos[0]))

    def at_random(self, graph: Graph) -> Answer:
        return self.in_order(graph, np.zeros(len(graph.tags)))


def by_score(words: np.ndarray, scores: np.ndarray, seed: int, row: int) -> Answer:
    """Order one photo's words by their scores, and those that tie at random."""
    # Sums of the same numbers in another order differ in their last bits, which must not settle a tie.
    fractions, exponents = np.frexp(scores)
    scores = np.ldexp(fractions.round(12), exponents)
    order = np.lexsort((np.random.default_rng((seed, row)).random(len(scores)), -scores))
    return Answer.of(zip(words[order], scores[order].tolist(), strict=True))


def by_probability(offered: Iterable[Suggestion]) -> list[Suggestion]:
    return sorted(offered, key=lambda suggestion: -suggestion.score)


def as_answer(offered: Iterable[Suggestion]) -> Answer:
    return Answer.of((word(each.keyword), each.score) for each in offered)


def distinct(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))
