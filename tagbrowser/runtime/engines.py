"""An engine for each kind of features: its analyser, and what has been fitted to its vectors."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from PIL import Image

from tagbrowser.catalog import outdated_vectors
from tagbrowser.catalog.cache import Cache
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.turns import turn
from tagbrowser.errors import CatalogError, ModelError, TagbrowserError
from tagbrowser.indexing import analysers
from tagbrowser.indexing.analysers import Encodes
from tagbrowser.indexing.text_vectors import TextVectors
from tagbrowser.people.recognition import People
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.runtime.lookups import CatalogLookups
from tagbrowser.runtime.review import Review
from tagbrowser.searching.estimates import Estimator
from tagbrowser.searching.searcher import Searcher
from tagbrowser.suggesting.shared import SharedSuggester
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.unfinished import Unfinished
from tagbrowser.vision.siglip import flaws, install, publisher
from tagbrowser.vision.siglip.encoder import Encoder


class Engine:
    """Each of its three parts keeps fitted state between snapshots, so one thread at a time may use each."""

    def __init__(
        self, snapshots: Snapshots, shared: SharedSuggester, lookups: CatalogLookups, cache: Cache | None
    ) -> None:
        self.review = Review(shared, cache, lookups.analyser.model.id)
        self.analyser, self.texts, self._snapshots, self._shared = lookups.analyser, shared.texts, snapshots, shared
        self._searcher, self._searcher_lock = Searcher(self._shared, lookups), threading.Lock()
        self._estimator, self._estimator_lock = Estimator(self._shared), threading.Lock()

    def snapshot(self, pinned: bool = False) -> Snapshot:
        return self._snapshots.current(self.analyser.model, pinned)

    def keep(self) -> None:
        self.review.keep()
        if self._shared.is_fitted:
            with self.suggester() as (suggester, snapshot):
                suggester.keep(snapshot)

    def people(self) -> People | None:
        """None while finding people is off."""
        tables = self._snapshots.with_faces()
        return self._shared.recogniser.people(*tables) if tables else None

    def learn(self, job: Job, long_lists: bool) -> bool:
        return self._shared.learn(self._snapshots.tables()[1], job, long_lists)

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
        self.stopping, self.learns_later = threading.Event(), threading.Event()
        self.unfinished, self._lock = Unfinished(), threading.Lock()
        self._use(encoder or (Encoder(folder) if install.is_installed(folder) else None))
        self.needs_mending = False
        if self.encoder and not encoder:
            self._look_for_flaws()

    def get(self, kind: str | None = None) -> Engine:
        """With no `kind`, the best that there is."""
        with self._lock:
            kind = kind or next(iter(self._analysers))
            if kind not in self._engines:
                self._engines[kind] = self.new(kind, Cache(self._database))
            return self._engines[kind]

    def new(self, kind: str | None, cache: Cache | None = None) -> Engine:
        if (analyser := self._analysers.get(kind or next(iter(self._analysers)))) is None:
            raise ModelError("The model is not installed. Run: tagbrowser model install")
        texts = None
        if analyser.model.text and self.encoder:
            stopping = Job(cancelled=self.stopping.is_set)
            texts = TextVectors(self.encoder, analyser.model, self._database, stopping)
        shared = (
            SharedSuggester(texts, cache, self.learns_later.is_set, self.unfinished)
            if cache
            else SharedSuggester(texts)
        )
        return Engine(self._snapshots, shared, CatalogLookups(self._database, self._thumbnails, analyser), cache)

    def unload(self) -> None:
        if unload := getattr(self.encoder, "unload", None):
            unload()

    def keep(self) -> None:
        """Leave what has been worked out for the next process. It is never worth a failure."""
        with suppress(TagbrowserError):
            for engine in list(self._engines.values()):
                engine.keep()
        self._snapshots.keep()

    def install(self, source: Path | None, job: Job, on_usable: Callable[[], None]) -> None:
        """A sound tower is kept, and a damaged or flawed one replaced."""
        encoder = Encoder(self._folder)
        if flaws.is_flawed(self._folder) or not _works(lambda: encoder.embed_pictures([Image.new("RGB", (8, 8))])):
            install.install_image_tower(self._folder, source, job)
        self._use(encoder)
        self._look_for_flaws()
        if not _works(lambda: encoder.embed_texts(["test"])):
            on_usable()
            install.install_text_tower(self._folder, source, job)

    def uninstall(self) -> None:
        self._use(None)
        self.needs_mending = False
        gc.collect()  # Windows cannot delete the token table while it is mapped
        install.uninstall(self._folder)

    def _look_for_flaws(self) -> None:
        """Each catalogue finds out for itself: the model may have been mended from another."""
        model, self.needs_mending = publisher.MODEL.id, flaws.is_flawed(self._folder)
        with self._database.read() as connection:
            was_flawed = outdated_vectors.is_model_flawed(connection, model)
        if was_flawed is None and not self.needs_mending:
            was_flawed = flaws.was_mended(self._folder)
        if self.needs_mending != bool(was_flawed):
            note = outdated_vectors.note_flawed if self.needs_mending else outdated_vectors.note_mended
            with suppress(CatalogError), self._database.write(is_news=False) as connection:  # or else next time
                note(connection, model)
            Cache(self._database).clear()

    def _use(self, encoder: Encodes | None) -> None:
        best = [analysers.of_encoder(encoder)] if encoder else []
        with self._lock:
            self.encoder = encoder
            self._analysers = {analyser.model.kind: analyser for analyser in (*best, *analysers.BUILT_IN)}
            self._engines: dict[str, Engine] = {}
            self._snapshots.release_vectors()


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except ModelError:
        return False
    return True
