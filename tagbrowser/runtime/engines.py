"""An engine for each kind of features: its analyser, and what has been fitted to its vectors."""

import gc
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from PIL import Image

from tagbrowser.catalog.database import Database
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.turns import turn
from tagbrowser.errors import ModelError
from tagbrowser.indexing import analysers
from tagbrowser.indexing.analysers import Encodes
from tagbrowser.indexing.text_vectors import TextVectors, prepare_starter
from tagbrowser.people.recognition import People
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.runtime.lookups import CatalogLookups
from tagbrowser.searching.estimates import Estimator
from tagbrowser.searching.searcher import Searcher
from tagbrowser.suggesting.shared import SharedSuggester
from tagbrowser.suggesting.signals.zero_shot import fixed_texts
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.vision.siglip import install, starter_vectors
from tagbrowser.vision.siglip.encoder import Encoder


class Engine:
    """Each of its three parts keeps fitted state between snapshots, so one thread at a time may use each."""

    def __init__(self, snapshots: Snapshots, texts: TextVectors | None, lookups: CatalogLookups) -> None:
        self.analyser, self.texts, self._snapshots = lookups.analyser, texts, snapshots
        self._shared = SharedSuggester(texts)
        self._searcher, self._searcher_lock = Searcher(self._shared, lookups), threading.Lock()
        self._estimator, self._estimator_lock = Estimator(self._shared), threading.Lock()

    def snapshot(self) -> Snapshot:
        return self._snapshots.current(self.analyser.model)

    def people(self) -> People | None:
        """None while finding people is off."""
        tables = self._snapshots.with_faces()
        return self._shared.recogniser.people(*tables) if tables else None

    def learn(self, job: Job, starter: bool) -> None:
        self._shared.learn(self._snapshots.tables()[1], job, starter)

    def suggester(self, job: Job = UNWATCHED) -> AbstractContextManager[tuple[Suggester, Snapshot]]:
        return self._shared.turn(self.snapshot(), job)

    @contextmanager
    def searcher(self, job: Job = UNWATCHED) -> Iterator[tuple[Searcher, Snapshot]]:
        with turn(self._searcher_lock, job):
            yield self._searcher, self.snapshot()

    @contextmanager
    def estimator(self, job: Job = UNWATCHED) -> Iterator[tuple[Estimator, Snapshot]]:
        with turn(self._estimator_lock, job):
            yield self._estimator, self.snapshot()


class Engines:
    """The model, if there is one, and an engine for each kind of features that has been asked for."""

    def __init__(
        self, database: Database, thumbnails: Thumbnails, snapshots: Snapshots, folder: Path, encoder: Encodes | None
    ) -> None:
        self._database, self._thumbnails, self._snapshots, self._folder = database, thumbnails, snapshots, folder
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._use(encoder or (Encoder(folder) if install.is_installed(folder) else None))

    def get(self, kind: str | None = None) -> Engine:
        """With no `kind`, the best that there is."""
        with self._lock:
            kind = kind or next(iter(self._analysers))
            if kind not in self._engines:
                self._engines[kind] = self.new(kind)
            return self._engines[kind]

    def new(self, kind: str | None) -> Engine:
        if (analyser := self._analysers.get(kind or next(iter(self._analysers)))) is None:
            raise ModelError("The model is not installed. Run: tagbrowser model install")
        texts = None
        if analyser.model.text and self.encoder:
            stopping = Job(cancelled=self.stopping.is_set)
            texts = TextVectors(self.encoder, analyser.model, self._folder, self._database, stopping)
        return Engine(self._snapshots, texts, CatalogLookups(self._database, self._thumbnails, analyser))

    def install(self, source: Path | None, job: Job) -> None:
        """A sound installation is kept, and a damaged one replaced."""
        if not (install.is_installed(self._folder) and _works(Encoder(self._folder))):
            install.install(self._folder, source, job)
        encoder = Encoder(self._folder)
        prepare_starter(encoder, encoder.model, self._folder, fixed_texts(), job)
        self._use(encoder)

    def uninstall(self) -> None:
        self._use(None)
        gc.collect()  # Windows cannot delete the token table while it is mapped
        starter_vectors.remove(self._folder)
        install.uninstall(self._folder)

    def _use(self, encoder: Encodes | None) -> None:
        best = [analysers.of_encoder(encoder)] if encoder else []
        with self._lock:
            self.encoder = encoder
            self._analysers = {analyser.model.kind: analyser for analyser in (*best, *analysers.BUILT_IN)}
            self._engines: dict[str, Engine] = {}
            self._snapshots.release_vectors()


def _works(encoder: Encoder) -> bool:
    try:
        encoder.embed_pictures([Image.new("RGB", (8, 8))])
        encoder.embed_texts(["test"])
    except ModelError:
        return False
    return True
