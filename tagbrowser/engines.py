"""Joins one kind of features to the suggester and the searcher, which may not import each other."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.indexing.analysers import Analyser
from tagbrowser.indexing.texts import TextVectors
from tagbrowser.progress import Job
from tagbrowser.records import Suggestion
from tagbrowser.searching.helpers import Helpers
from tagbrowser.searching.searcher import Searcher
from tagbrowser.settings import SuggestOptions
from tagbrowser.snapshot import Snapshot
from tagbrowser.suggesting import vocabulary
from tagbrowser.suggesting.suggester import Suggester

_ROWS_A_TURN = 512


def in_turns(rows: np.ndarray, stage: str, job: Job) -> Iterator[np.ndarray]:
    """Long work in pieces, so that a question about one photo need not wait for all of it."""
    for start in range(0, len(rows), _ROWS_A_TURN):
        if start:
            job.report(stage, start, len(rows))
            time.sleep(0.001)  # locks are not fair: let a waiting thread have it
        yield rows[start : start + _ROWS_A_TURN]


class Engine:
    """Both keep fitted state between snapshots, so one thread at a time may use each."""

    def __init__(self, analyser: Analyser, snapshots: Snapshots, texts: TextVectors | None) -> None:
        self.analyser = analyser
        self._snapshots, self._texts = snapshots, texts
        self._suggester = Suggester(texts.of_keywords if texts else None)
        self._suggester_lock, self._searcher_lock = threading.Lock(), threading.Lock()
        helpers = Helpers(
            embed_texts=texts.of_queries if texts else None,
            suggest=self._suggest,
            likelihood=self._likelihood,
            backing=self._backing,
            starter=cache(self._starter) if texts else None,
        )
        self._searcher = Searcher(helpers)

    def snapshot(self) -> Snapshot:
        return self._snapshots.current(self.analyser.kind, self.analyser.model, self.analyser.dimensions)

    @contextmanager
    def suggester(self) -> Iterator[tuple[Suggester, Snapshot]]:
        with self._suggester_lock:
            yield self._suggester, self.snapshot()

    @contextmanager
    def searcher(self) -> Iterator[tuple[Searcher, Snapshot]]:
        with self._searcher_lock:
            yield self._searcher, self.snapshot()

    def _suggest(self, snapshot: Snapshot, rows: np.ndarray) -> list[list[Suggestion]]:
        with self._suggester_lock:
            return self._suggester.suggest(snapshot, rows, SuggestOptions())

    def _likelihood(self, snapshot: Snapshot, keyword: str) -> np.ndarray:
        with self._suggester_lock:
            return self._suggester.likelihood(snapshot, keyword)

    def _backing(self, snapshot: Snapshot, row: int, keyword: str | None, count: int) -> np.ndarray:
        with self._suggester_lock:
            return self._suggester.backing(snapshot, row, keyword, count)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        assert self._texts is not None
        return self._texts.of_keywords(texts)

    def _starter(self) -> tuple[list[str], np.ndarray]:
        starters = vocabulary.starters()
        return [word.path for word in starters], self.embed_texts([word.captions[0] for word in starters])
