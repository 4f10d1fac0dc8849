"""Joins one kind of features to the suggester and the searcher, which may not import each other."""

import gc
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from tagbrowser.catalog.database import Database
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.errors import ModelError
from tagbrowser.indexing.analysers import Analyser, Encodes, analyser
from tagbrowser.indexing.texts import TextVectors, prepare_starter
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Suggestion
from tagbrowser.searching.helpers import Helpers
from tagbrowser.searching.searcher import Searcher
from tagbrowser.settings import FeatureKind, SuggestOptions
from tagbrowser.snapshot import Snapshot
from tagbrowser.suggesting import vocabulary
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.texts import owner_texts
from tagbrowser.vision import starter_vectors
from tagbrowser.vision.model import install
from tagbrowser.vision.model.encoder import Encoder


class Engine:
    """Both keep fitted state between snapshots, so one thread at a time may use each."""

    def __init__(self, analyser: Analyser, snapshots: Snapshots, texts: TextVectors | None) -> None:
        self.analyser = analyser
        self._snapshots, self._texts = snapshots, texts
        self._generation: int | None = None
        self._suggester_lock, self._searcher_lock = threading.Lock(), threading.Lock()
        self._helpers = Helpers(
            embed_texts=texts.of_queries if texts else None,
            suggest=self._suggest,
            likelihood=self._likelihood,
            backing=self._backing,
            starter=cache(self._starter) if texts else None,
        )
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._suggester = Suggester(self._texts.of_keywords if self._texts else None)
        self._searcher = Searcher(self._helpers)

    def snapshot(self) -> Snapshot:
        generation = self._snapshots.generation()
        if self._generation not in (None, generation):
            # Let go of the old vectors before they are loaded again, or deleting one photo would double the memory.
            self._start_afresh()
            gc.collect()
        self._generation = generation
        return self._snapshots.current(self.analyser.kind, self.analyser.model, self.analyser.dimensions)

    @contextmanager
    def suggester(self) -> Iterator[tuple[Suggester, Snapshot]]:
        with self._suggester_lock:
            snapshot = self.snapshot()
            yield self._suggester, snapshot

    @contextmanager
    def searcher(self) -> Iterator[tuple[Searcher, Snapshot]]:
        with self._searcher_lock:
            snapshot = self.snapshot()
            yield self._searcher, snapshot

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

    def learn(self, job: Job, starter: bool) -> None:
        """Embed the keywords now, with progress and no lock held, so that no suggestion has to wait for them."""
        if self._texts:
            own = owner_texts(self._snapshots.tables()[1])
            self._texts.of_keywords(own + vocabulary.starter_texts() if starter else own, job)

    @property
    def learning(self) -> Progress | None:
        return self._texts.progress if self._texts else None

    def _starter(self) -> tuple[list[str], np.ndarray]:
        pairs = [(word.path, caption) for word in vocabulary.starters() for caption in word.captions]
        return [path for path, _ in pairs], self.embed_texts([caption for _, caption in pairs])


class Engines:
    """The model, if there is one, and an engine for each kind of features that has been asked for."""

    def __init__(self, database: Database, snapshots: Snapshots, folder: Path, encoder: Encodes | None) -> None:
        self._database, self._snapshots, self._folder = database, snapshots, folder
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._use(encoder or (Encoder(folder) if install.is_installed(folder) else None))

    def get(self, kind: FeatureKind | None = None) -> Engine:
        with self._lock:
            kind = analyser(kind, self.encoder).kind
            if kind not in self._engines:
                self._engines[kind] = self.new(kind)
            return self._engines[kind]

    def new(self, kind: FeatureKind | None) -> Engine:
        chosen, texts = analyser(kind, self.encoder), None
        if chosen.kind == "model" and self.encoder:
            texts = TextVectors(self.encoder, self._folder, self._database, Job(cancelled=self.stopping.is_set))
        return Engine(chosen, self._snapshots, texts)

    def install(self, source: Path | None, job: Job) -> None:
        """A sound installation is kept, and a damaged one replaced."""
        if not (install.is_installed(self._folder) and _works(Encoder(self._folder))):
            install.install(self._folder, source, job)
        encoder = Encoder(self._folder)
        prepare_starter(encoder, self._folder, vocabulary.starter_texts(), job)
        self._use(encoder)

    def uninstall(self) -> None:
        self._use(None)
        gc.collect()  # an engine is a cycle, and Windows cannot delete the token table while it is mapped
        starter_vectors.remove(self._folder)
        install.uninstall(self._folder)

    def _use(self, encoder: Encodes | None) -> None:
        with self._lock:
            self.encoder = encoder
            self._engines: dict[str, Engine] = {}
            self._snapshots.release_vectors()


def _works(encoder: Encoder) -> bool:
    try:
        encoder.embed_pictures([Image.new("RGB", (8, 8))])
        encoder.embed_texts(["test"])
    except ModelError:
        return False
    return True
