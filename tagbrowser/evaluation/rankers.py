"""Every method under one protocol, as ranked words for each photo: `auto`, the baseline, and the paper's four."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tagbrowser.core.parameters import Preset
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.evaluation.corpus import Corpus, snapshot_of
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.protocols import Protocol, word
from tagbrowser.progress import Job
from tagbrowser.ranking.graph import Collection, Graph, Stage1, graphs
from tagbrowser.ranking.paper import ranked
from tagbrowser.records import Suggestion
from tagbrowser.settings import FeatureKind, SuggestOptions
from tagbrowser.suggesting.shared import SharedSuggester

AUTO, MOST_USED = "auto", "most used"
_BATCH = 64


class Rankers:
    def __init__(self, corpus: Corpus, protocol: Protocol, options: Options) -> None:
        self._corpus, self._protocol, self._paper = corpus, protocol, options.paper
        self.words = np.array([word(name) for name in protocol.names], object)
        # The paper's histogram costs another pass over the files, which a photographer has no use for.
        usual: tuple[FeatureKind, ...] = (corpus.best,) if corpus.is_own_folder else ("hsv", corpus.best)
        self.kinds = options.features or tuple(dict.fromkeys(usual))

    @cached_property
    def most_used(self) -> list[str]:
        return distinct(self.words[np.argsort(-self._protocol.tags.sum(axis=0), kind="stable")])

    def auto(self, rows: Sequence[int], top: int, job: Job) -> Iterator[list[Suggestion]]:
        """For each row as it is asked for, the best `top` suggestions and the photo's own keywords, merged by score."""
        corpus, protocol = self._corpus, self._protocol
        snapshot = snapshot_of(protocol.table, corpus.features(corpus.best), protocol.names, protocol.tags)
        return self._offers(snapshot, rows, SuggestOptions(top=top), job)

    def _offers(
        self, snapshot: Snapshot, rows: Sequence[int], options: SuggestOptions, job: Job
    ) -> Iterator[list[Suggestion]]:
        with SharedSuggester(self._corpus.engine().texts).turn(snapshot, job) as (suggester, _):
            for start in range(0, len(rows), _BATCH):
                batch = np.array(rows[start : start + _BATCH])
                owned, offered = (ask(snapshot, batch, options) for ask in (suggester.rank_own, suggester.suggest))
                for own, new in zip(owned, offered, strict=True):
                    yield sorted([*own, *new], key=lambda suggestion: -suggestion.score)

    def graphs(self, kind: FeatureKind, rows: Sequence[int]) -> Iterator[Graph]:
        features = self._corpus.features(kind)
        return graphs(Collection(features.vectors, self._protocol.tags, features.present), rows, self.preset(Stage1))

    def preset(self, kind: type[Preset]) -> Any:
        return kind() if self._paper else kind.scaled(int(np.count_nonzero(np.diff(self._protocol.tags.indptr))))

    def in_order(self, graph: Graph, scores: np.ndarray) -> list[str]:
        return distinct(self.words[ranked(graph, scores).tags])


def distinct(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))
