"""Joins one kind of features to the suggester and the searcher, which may not import each other."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from tagbrowser.catalog.database import Database
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.errors import Cancelled, ModelError
from tagbrowser.indexing.analysers import Analyser, Encodes, analyser
from tagbrowser.indexing.texts import TextVectors, prepare_starter
from tagbrowser.progress import UNWATCHED, Job, Progress
from tagbrowser.records import Suggestion
from tagbrowser.searching.estimates import Estimator
from tagbrowser.searching.helpers import Helpers
from tagbrowser.searching.searcher import Searcher
from tagbrowser.settings import FeatureKind
from tagbrowser.snapshot import Snapshot
from tagbrowser.suggesting.signals.zero_shot import fixed_texts, owner_texts
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.words import vocabulary
from tagbrowser.vision import starter_vectors
from tagbrowser.vision.model import install
from tagbrowser.vision.model.encoder import Encoder

_POLL_SECONDS = 0.05
_HEAVY_SECONDS = 0.3

# Whose question this thread is answering. The helpers and the text tower are called from deep inside, without one.
_asker: ContextVar[Job] = ContextVar("asker", default=UNWATCHED)


@contextmanager
def _turn(lock: threading.Lock, job: Job) -> Iterator[None]:
    """Hold `lock`. The wait for it can be cancelled."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        job.check()
    token, start = _asker.set(job), time.monotonic()
    try:
        yield
    finally:
        _asker.reset(token)
        lock.release()
        if time.monotonic() - start > _HEAVY_SECONDS:
            _give_memory_back()


def _give_memory_back() -> None:
    """glibc keeps what each thread has freed, which in a large library adds up to hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Engine:
    """Each of its three parts keeps fitted state between snapshots, so one thread at a time may use each."""

    def __init__(self, analyser: Analyser, snapshots: Snapshots, texts: TextVectors | None) -> None:
        self.analyser = analyser
        self.search_was_hurried = False  # the search under way did without the suggester, which was learning
        self._snapshots, self._texts = snapshots, texts
        self._generation: int | None = None
        self._suggester_lock, self._searcher_lock, self._estimator_lock = (threading.Lock() for _ in range(3))
        self._helpers = Helpers(
            embed_texts=texts.of_queries if texts else None,
            guesses=self._guesses,
            likelihood=self._likelihood,
            backing=self._backing,
            starter=cache(self._starter) if texts else None,
        )
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._suggester = Suggester(self.embed_texts if self._texts else None)
        self._searcher, self._estimator = Searcher(self._helpers), Estimator(self._helpers)

    def snapshot(self) -> Snapshot:
        generation = self._snapshots.generation()
        if self._generation not in (None, generation):
            # Let go of the old vectors before they are loaded again, or deleting one photo would double the memory.
            self._start_afresh()
            gc.collect()
        self._generation = generation
        return self._snapshots.current(self.analyser.kind, self.analyser.model, self.analyser.dimensions)

    @contextmanager
    def suggester(self, job: Job = UNWATCHED) -> Iterator[tuple[Suggester, Snapshot]]:
        with _turn(self._suggester_lock, job):
            snapshot = self.snapshot()
            yield self._suggester, snapshot

    @contextmanager
    def searcher(self, job: Job = UNWATCHED) -> Iterator[tuple[Searcher, Snapshot]]:
        with _turn(self._searcher_lock, job):
            snapshot, self.search_was_hurried = self.snapshot(), False
            yield self._searcher, snapshot

    @contextmanager
    def estimator(self, job: Job = UNWATCHED) -> Iterator[tuple[Estimator, Snapshot]]:
        with _turn(self._estimator_lock, job):
            snapshot = self.snapshot()
            yield self._estimator, snapshot

    def _guesses(self, snapshot: Snapshot, rows: np.ndarray) -> list[list[Suggestion]]:
        with _turn(self._suggester_lock, _asker.get()):
            return self._suggester.guesses(snapshot, rows, Job(cancelled=_asker.get().cancelled))

    def _likelihood(self, snapshot: Snapshot, keyword: str) -> np.ndarray:
        """Zero everywhere while keywords are being learned, which can take minutes."""
        job = _asker.get()
        if not self.learning:
            try:
                with _turn(self._suggester_lock, Job(cancelled=lambda: job.cancelled() or bool(self.learning))):
                    _asker.set(job)  # only the wait gives up: if nobody else is learning, this search does
                    return self._suggester.likelihood(snapshot, keyword)
            except Cancelled:
                job.check()
        self.search_was_hurried = True
        return np.zeros(len(snapshot.photos), np.float32)

    def _backing(self, snapshot: Snapshot, row: int, keyword: str | None, count: int) -> np.ndarray:
        with _turn(self._suggester_lock, _asker.get()):
            return self._suggester.backing(snapshot, row, keyword, count)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        assert self._texts is not None
        return self._texts.of_keywords(texts, _asker.get())

    def learn(self, job: Job, starter: bool) -> None:
        """Embed the keywords now, with progress and no lock held, so that no suggestion has to wait for them."""
        if self._texts:
            own = owner_texts(self._snapshots.tables()[1])
            self._texts.of_keywords(own + fixed_texts() if starter else own, job)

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
        prepare_starter(encoder, self._folder, fixed_texts(), job)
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
