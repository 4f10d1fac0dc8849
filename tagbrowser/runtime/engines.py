"""An engine for each kind of features: its analyser, and what has been fitted to its vectors."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image

from tagbrowser.catalog import outdated_vectors
from tagbrowser.catalog.cache import Cache
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.threads import holding
from tagbrowser.errors import CatalogError, ModelError, TagbrowserError
from tagbrowser.indexing import analysers
from tagbrowser.indexing.analysers import Encodes
from tagbrowser.indexing.text_vectors import TextVectors
from tagbrowser.people.recognition import People
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Shortfall
from tagbrowser.runtime.lookups import CatalogLookups
from tagbrowser.runtime.review import Review
from tagbrowser.searching.estimates import Estimator
from tagbrowser.searching.searcher import Searcher
from tagbrowser.suggesting.blend.scores import Scorer
from tagbrowser.suggesting.priors import shipped_priors
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.vision.siglip import flaws, install, publisher
from tagbrowser.vision.siglip.encoder import Encoder


class Engine:
    """The suggester, searcher and estimator for one kind of features."""

    def __init__(
        self, snapshots: Snapshots, suggester: Suggester, lookups: CatalogLookups, cache: Cache | None
    ) -> None:
        self.analyser, self.suggester, self.texts = lookups.analyser, suggester, suggester.texts
        self._snapshots, self.lookups = snapshots, lookups
        self.review, self.estimator = Review(suggester, cache, lookups.analyser.model.id), Estimator(suggester)
        self._searcher, self._searcher_lock = Searcher(suggester, lookups), threading.Lock()

    def snapshot(self, pinned: bool = False) -> Snapshot:
        return self._snapshots.current(self.analyser.model, pinned)

    def save_cache(self) -> None:
        self.review.save()
        self.suggester.yardsticks.save()
        self.suggester.fits.save(lambda: self._snapshots.tables()[0])

    def prepare_search(self, scorer: Scorer, job: Job) -> None:
        """Measure the photos ahead of the first search by picture."""
        snapshot = scorer.statistics.snapshot
        if model := scorer.statistics.model:
            self.suggester.yardsticks.photos.of(model, snapshot.photos.ids, snapshot.features, job)

    def people(self) -> People | None:
        """Return who is recognised in which photo, or None while finding people is off."""
        tables = self._snapshots.with_faces()
        return self.suggester.recogniser.people(*tables) if tables else None

    def unfinished(self) -> np.ndarray:
        """Return the ids of the photos that need work."""
        photos, table = self._snapshots.tables()
        return photos.ids[self.suggester.fits.completeness(photos, table).needs_work]

    def shortfall(self, photo: int) -> Shortfall | None:
        """Return why a photo needs work, or None if it does not."""
        photos, table = self._snapshots.tables()
        found, (row,) = self.suggester.fits.completeness(photos, table), photos.positions([photo])
        if row < 0 or not found.needs_work[row]:
            return None
        usual, needed = found.measurement.usual_in_files, shipped_priors().completeness.well_begun
        return Shortfall(len(table.on(row)), float(found.effort[row] * usual), needed * usual)

    def embed_keywords(self, job: Job, long_lists: bool) -> bool:
        """Embed the owner's keywords. Returns whether the last answer had to do without some."""
        has_new = self.suggester.keyword_texts.embed_keywords(self._snapshots.tables()[1], job, long_lists)
        if is_better := has_new and self.suggester.fits.lacks_word_vectors():
            self.review.invalidate()
        return is_better

    @contextmanager
    def searcher(self, job: Job = UNWATCHED) -> Iterator[tuple[Searcher, Snapshot]]:
        """Hold the searcher, whose indexes only one thread at a time may use."""
        with holding(self._searcher_lock, job):
            yield self._searcher, self.snapshot()


class Engines:
    """The model, if there is one, and an engine for each kind of features that has been asked for."""

    def __init__(
        self, database: Database, thumbnails: Thumbnails, snapshots: Snapshots, folder: Path, encoder: Encodes | None
    ) -> None:
        self._database, self._thumbnails, self._snapshots, self._folder = database, thumbnails, snapshots, folder
        self.stopping, self.deferred = threading.Event(), threading.Event()
        self._lock = threading.Lock()
        self._use(encoder or (Encoder(folder) if install.is_installed(folder) else None))
        self.needs_repair = False
        if self.encoder and not encoder:
            self._look_for_flaws()

    def get(self, kind: str | None = None) -> Engine:
        """Return the engine for a kind of features; by default, for the best kind that is available."""
        with self._lock:
            kind = kind or next(iter(self._analysers))
            if kind not in self._engines:
                self._engines[kind] = self.new(kind, Cache(self._database))
            return self._engines[kind]

    def new(self, kind: str | None, cache: Cache | None = None) -> Engine:
        if (analyser := self._analysers.get(kind or next(iter(self._analysers)))) is None:
            raise ModelError("The model is not installed. Run: tagbrowser model install")
        texts = None
        if analyser.model.embeds_text and self.encoder:
            stopping = Job(cancelled=self.stopping.is_set)
            texts = TextVectors(self.encoder, analyser.model, self._database, stopping)
        suggester = Suggester(texts, None, cache, analyser.model.id, self.deferred if cache else None)
        return Engine(self._snapshots, suggester, CatalogLookups(self._database, self._thumbnails, analyser), cache)

    def unload(self) -> None:
        if unload := getattr(self.encoder, "unload", None):
            unload()

    def save_cache(self) -> None:
        """Store what has been computed, for the next process. A failure is ignored."""
        with suppress(TagbrowserError):
            for engine in list(self._engines.values()):
                engine.save_cache()
        self._snapshots.save_cache()

    def install(self, source: Path | None, job: Job, on_usable: Callable[[], None]) -> None:
        """Install the model's two towers. One that works is kept, and a damaged or flawed one is replaced."""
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
        self.needs_repair = False
        gc.collect()  # Windows cannot delete the token table while it is mapped
        install.uninstall(self._folder)

    def _look_for_flaws(self) -> None:
        """Note in the catalogue whether the model is flawed. It may have been repaired while another was open."""
        model, self.needs_repair = publisher.MODEL.id, flaws.is_flawed(self._folder)
        with self._database.read() as connection:
            was_flawed = outdated_vectors.is_model_flawed(connection, model)
        if was_flawed is None and not self.needs_repair:
            was_flawed = flaws.was_mended(self._folder)
        if self.needs_repair != bool(was_flawed):
            note = outdated_vectors.note_flawed if self.needs_repair else outdated_vectors.note_mended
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
