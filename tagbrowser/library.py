"""The one facade: what the window and the command line use, and the Python API."""

import logging
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Self

import numpy as np
from PIL.Image import Image

from tagbrowser import exporting, saving
from tagbrowser.catalog import backups, database, features, folders, journal, locks, photos, preferences, troubles
from tagbrowser.catalog.opening import open_catalog
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.editing import lightroom_list, tree
from tagbrowser.editing import photos as edits
from tagbrowser.engines import Engine, in_turns
from tagbrowser.errors import InputError, TagbrowserError
from tagbrowser.indexing import analysis, roots, scanning
from tagbrowser.indexing.analysers import Encodes, analyser
from tagbrowser.indexing.texts import TextVectors, prepare_starter
from tagbrowser.media import places
from tagbrowser.media.decode import decode
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import (
    Estimate,
    Finding,
    Folder,
    IndexReport,
    Keyword,
    Photo,
    Problem,
    Results,
    SaveReport,
    Scope,
    Section,
    Step,
    Suggestion,
)
from tagbrowser.settings import FeatureKind, SaveOptions, SearchOptions, SuggestOptions, locations
from tagbrowser.snapshot import Snapshot
from tagbrowser.suggesting import vocabulary
from tagbrowser.suggesting.audit import audit
from tagbrowser.suggesting.graph import TagGraph
from tagbrowser.vision import starter_vectors
from tagbrowser.vision.model import install
from tagbrowser.vision.model.encoder import Encoder

AnyPath = str | os.PathLike[str]
Ids = Sequence[int] | np.ndarray
EVERYTHING = Scope()


class Library:
    """A catalogue of photos. Photos are named by id. Any thread may call any method; all are synchronous.

    Failures that a user can act on are `TagbrowserError`s. `encoder` stands in for the installed model.
    """

    def __init__(self, catalog: AnyPath | None = None, *, encoder: Encodes | None = None) -> None:
        self.locations = locations(catalog)
        self._database = open_catalog(self.locations.catalog)
        self._thumbnails = Thumbnails(self.locations.catalog)
        self._snapshots = Snapshots(self._database)
        self._stopping = threading.Event()
        self._engines_lock = threading.Lock()
        self._use(encoder or (Encoder(self.locations.model) if install.is_installed(self.locations.model) else None))
        saving.recover(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def interrupt(self) -> None:
        """Ahead of `close`: make long work that takes no Job end soon, with `Cancelled`."""
        self._stopping.set()

    def close(self) -> None:
        self.back_up()
        self._thumbnails.close()
        self._database.close()

    # The catalogue

    def back_up(self) -> None:
        """Refresh today's backup if anything has changed. A failure is logged: it must not undo the user's job."""
        if self._database.was_written:
            self._database.was_written = False
            try:
                backups.back_up(self._database, date.today())
            except (TagbrowserError, OSError) as error:
                logging.getLogger(__name__).warning("No backup was made. %s", error)

    def copy_to(self, path: AnyPath) -> None:
        """Make a separate catalogue with the same contents."""
        with self._database.connection() as connection:
            if not backups.copy(connection, Path(path)):
                raise backups.note_damage(self.locations.catalog)

    @staticmethod
    def restore(catalog: AnyPath | None, backup: Path | None) -> None:
        """Put a backup in place of a catalogue that is not open; with None, start afresh. The old one is kept."""
        backups.restore(locations(catalog).catalog, backup)

    def only_window(self) -> AbstractContextManager[None]:
        """Held by the window, so that a second one on this catalogue gets `Busy`."""
        return locks.exclusive(self.locations.catalog, "showing")

    def revision(self) -> int:
        """Grows whenever any process changes photos, keywords or features."""
        with self._database.read() as connection:
            return database.revision(connection)

    def save_options(self) -> SaveOptions | None:
        """None until the user has chosen."""
        with self._database.read() as connection:
            stored = preferences.get(connection, "save")
        return SaveOptions(**stored) if stored else None

    def set_save_options(self, options: SaveOptions) -> None:
        with self._database.write() as connection:
            preferences.put(connection, "save", asdict(options))

    def offers_technical(self) -> bool:
        """Whether technical keywords that the owner habitually uses, such as a camera's name, are suggested."""
        with self._database.read() as connection:
            return preferences.get(connection, "technical") is not False

    def set_offers_technical(self, offered: bool) -> None:
        with self._database.write() as connection:
            preferences.put(connection, "technical", offered)

    def disk_use(self) -> dict[str, int]:
        """Bytes taken by the model, the thumbnails and the catalogue."""
        return {
            "model": install.disk_use(self.locations.model),
            "thumbnails": self._thumbnails.disk_use(),
            "catalogue": self.locations.catalog.stat().st_size,
        }

    def clear_thumbnails(self) -> None:
        self._thumbnails.keep_only(())

    # The model

    @property
    def has_model(self) -> bool:
        return self._encoder is not None

    def install_model(self, source: AnyPath | None = None, job: Job = UNWATCHED) -> None:
        """The only use of the network, and none with `source`. Photos then need `analyse`."""
        folder = self.locations.model
        if not install.is_installed(folder):
            install.install(folder, Path(source) if source else None, job)
        encoder = Encoder(folder)
        prepare_starter(encoder, folder, vocabulary.starter_texts(), job)
        self._use(encoder)

    def uninstall_model(self) -> None:
        self._use(None)
        starter_vectors.remove(self.locations.model)
        install.uninstall(self.locations.model)

    def _use(self, encoder: Encodes | None) -> None:
        with self._engines_lock:
            self._encoder = encoder
            self._engines: dict[str, Engine] = {}
            self._snapshots.release_vectors()

    def _engine(self, kind: FeatureKind | None = None) -> Engine:
        with self._engines_lock:
            kind = analyser(kind, self._encoder).kind
            if kind not in self._engines:
                self._engines[kind] = self.new_engine(kind)
            return self._engines[kind]

    def new_engine(self, kind: FeatureKind | None = None) -> Engine:
        """A suggester and a searcher that have learned nothing, for experiments on altered snapshots."""
        chosen, texts = analyser(kind, self._encoder), None
        if chosen.kind == "model" and self._encoder:
            stop = Job(cancelled=self._stopping.is_set)
            texts = TextVectors(self._encoder, self.locations.model, self._database, stop)
        return Engine(chosen, self._snapshots, texts)

    def _ready_engine(self, kind: FeatureKind | None, job: Job, scope: Scope = EVERYTHING) -> Engine:
        """Indexing computes only the default features. Others are computed when they are first asked for."""
        engine = self._engine(kind)
        if engine is not self._engine():
            self.analyse(scope.folder, job, features=kind)
        return engine

    # Folders

    def index(self, folder: AnyPath, job: Job = UNWATCHED) -> IndexReport:
        """Add or refresh a folder: `scan`, then `analyse`."""
        with self.only_indexer():
            report = self.scan(folder, job)
            analysed = self.analyse(folder, job, retry=True)
        return replace(report, analysed=analysed, problems=tuple(self.problems(folder)))

    def only_indexer(self) -> AbstractContextManager[None]:
        """Hold this around `scan`, so that a second process gets `Busy`."""
        return locks.exclusive(self.locations.catalog, "indexing")

    def folder_path(self, folder: AnyPath) -> str:
        """The catalogue's spelling of a folder, as `Scope` needs it."""
        return roots.known_spelling(self._database, folder)

    def scan(self, folder: AnyPath, job: Job = UNWATCHED) -> IndexReport:
        return scanning.scan(self._database, self.folder_path(folder), job)

    def analyse(
        self,
        folder: AnyPath | None = None,
        job: Job = UNWATCHED,
        *,
        features: FeatureKind | None = None,
        retry: bool = False,
        only: Collection[int] | None = None,
        first: Callable[[], Iterable[int]] = tuple,
    ) -> int:
        """Compute what is lacking, and return for how many photos. `first` gives the ids to put ahead of the rest."""
        chosen = self._engine(features).analyser
        ids = self._lacking(chosen.model, folder, retry)
        if only is not None:
            ids = sorted(set(ids).intersection(only))
        return analysis.analyse(self._database, self._thumbnails, chosen, ids, job, first)

    def _lacking(self, model: str, folder: AnyPath | None, retry: bool) -> list[int]:
        within = None if folder is None else self.folder_path(folder)
        with self._database.read() as connection:
            return features.lacking(connection, model, within, retry)

    def folders(self) -> list[Folder]:
        with self._database.read() as connection:
            return folders.listed(connection)

    def check_drives(self) -> None:
        """Bring `offline` up to date."""
        roots.check_drives(self._database)

    def relocate(self, old: AnyPath, new: AnyPath, job: Job = UNWATCHED) -> IndexReport:
        with self.only_indexer():
            roots.relocate(self._database, self.folder_path(old), self.folder_path(new))
            return self.scan(new, job)

    def forget(self, folder: AnyPath, *, discard_unsaved: bool = False) -> int:
        """Remove a folder from the catalogue. Its files are not touched."""
        with self.only_indexer():
            count = roots.forget(self._database, self.folder_path(folder), discard_unsaved)
        with self._database.read() as connection:
            self._thumbnails.keep_only(photos.fingerprints(connection))
        return count

    def problems(self, folder: AnyPath | None = None) -> list[Problem]:
        within = None if folder is None else self.folder_path(folder)
        with self._database.read() as connection:
            return troubles.listed(connection, within)

    # Photos

    def scope(self, path: AnyPath) -> Scope:
        """A folder with its subfolders, or one photo by any of its files."""
        with self._database.read() as connection:
            for spelling in places.spellings(path):
                if folders.known(connection, spelling):
                    return Scope(spelling)
                if found := photos.with_file(connection, spelling):
                    return Scope(os.path.dirname(spelling), ids=tuple(found))
        if places.is_gone(os.fspath(path)):
            raise InputError(f"There is no photo or folder {path}.")
        raise InputError(f"{path} is not in the catalogue. Index its folder first.")

    def ids(self, scope: Scope = EVERYTHING) -> list[int]:
        """Oldest first."""
        with self._database.read() as connection:
            return photos.ids(connection, scope)

    def count(self, scope: Scope = EVERYTHING) -> int:
        with self._database.read() as connection:
            return photos.count(connection, scope)

    def photos(self, ids: Iterable[int]) -> list[Photo]:
        with self._database.read() as connection:
            return photos.fetch(connection, ids)

    def thumbnail(self, photo: Photo) -> bytes:
        """An upright sRGB JPEG of at most 400 pixels a side."""
        return analysis.thumbnail(self._thumbnails, photo)

    def picture(self, photo: Photo, size: int | None = None) -> Image:
        """Upright sRGB, at most `size` pixels a side."""
        return decode(photo.path, size)

    def snapshot(self, features: FeatureKind | None = None, job: Job = UNWATCHED) -> Snapshot:
        """The whole library as arrays. Treat them as read-only."""
        return self._ready_engine(features, job).snapshot()

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._engine("model").embed_texts(texts)

    # Suggestions

    def suggest(
        self, ids: Ids, options: SuggestOptions | None = None, job: Job = UNWATCHED
    ) -> dict[int, list[Suggestion]]:
        """New keywords for each photo, best first."""
        return self._rank(ids, options or SuggestOptions(), job, own=False)

    def rank_keywords(
        self, ids: Ids, options: SuggestOptions | None = None, job: Job = UNWATCHED
    ) -> dict[int, list[Suggestion]]:
        """Each photo's own keywords, most relevant first."""
        return self._rank(ids, options or SuggestOptions(), job, own=True)

    def _rank(self, ids: Ids, options: SuggestOptions, job: Job, own: bool) -> dict[int, list[Suggestion]]:
        options = replace(options, technical=options.technical and self.offers_technical())
        engine = self._ready_engine(options.features, job)
        found: dict[int, list[Suggestion]] = {}
        for some in in_turns(np.asarray(ids), "Suggesting", job):
            with engine.suggester() as (suggester, snapshot):
                rows = snapshot.photos.rows(some)
                ranked = (suggester.rank_own if own else suggester.suggest)(snapshot, rows, options)
            found.update(zip(snapshot.photos.ids[rows].tolist(), ranked, strict=True))
        return found

    def backing(self, photo: int, keyword: str | None = None, count: int = 6) -> list[int]:
        """The photos most like this one that have the keyword, or any keyword."""
        with self._engine().suggester() as (suggester, snapshot):
            rows = [suggester.backing(snapshot, int(row), keyword, count) for row in snapshot.photos.rows([photo])]
        return snapshot.photos.ids[rows[0]].tolist() if rows else []

    def graph(self, photo: int, options: SuggestOptions, job: Job = UNWATCHED) -> TagGraph:
        with self._ready_engine(options.features, job).suggester() as (suggester, snapshot):
            rows = snapshot.photos.rows([photo])
            return suggester.graph(snapshot, int(rows[0]), options) if len(rows) else TagGraph()

    def likely(self, keyword: str, scope: Scope = EVERYTHING, floor: float = 0.05) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the photos that lack a keyword and may deserve it, best first, and their probabilities."""
        with self._engine().suggester() as (suggester, snapshot):
            rows = self._rows(snapshot, scope)
            scores = suggester.likelihood(snapshot, keyword)[rows]
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero((scores >= floor) & (scores > 0))]
        return snapshot.photos.ids[rows[order]], scores[order]

    def waiting(self, threshold: float, scope: Scope = EVERYTHING, job: Job = UNWATCHED) -> dict[str, list[int]]:
        """For each keyword, the photos where it is suggested at least this strongly. The longest list comes first."""
        found: dict[str, list[int]] = defaultdict(list)
        for some in in_turns(np.array(self.ids(scope)), "Looking for suggestions", job):
            with self._engine().suggester() as (suggester, snapshot):
                turn = suggester.waiting(snapshot, snapshot.photos.rows(some), threshold, Job(cancelled=job.cancelled))
            for keyword, rows in turn.items():
                found[keyword] += snapshot.photos.ids[rows].tolist()
        return {word: found[word] for word in sorted(found, key=lambda w: (-len(found[w]), w))}

    def audit(self, scope: Scope = EVERYTHING, job: Job = UNWATCHED) -> list[Finding]:
        """Proposals only: `fix` carries them out."""
        with self._engine().suggester() as (suggester, snapshot):
            return audit(suggester, snapshot, self._rows(snapshot, scope), job)

    # Search

    def browse(self, scope: Scope = EVERYTHING) -> Results:
        """Every photo, oldest first, in one section. It needs no features, so it is ready at once."""
        revision, ids = self.revision(), np.array(self.ids(scope), np.int64)
        sections = (Section("", 0, len(ids)),) if len(ids) else ()
        return Results(revision, ids, np.arange(1, len(ids) + 1), np.zeros(len(ids), bool), sections)

    def search(
        self, query: str = "", scope: Scope = EVERYTHING, options: SearchOptions | None = None, job: Job = UNWATCHED
    ) -> Results:
        options = options or SearchOptions()
        with self._ready_engine(options.features, job, scope).searcher() as (searcher, snapshot):
            return searcher.search(snapshot, self._rows(snapshot, scope), query, options, job)

    def estimates(self, ids: Ids, results: Results | None = None, job: Job = UNWATCHED) -> dict[int, Estimate]:
        """Guesses at missing keywords and exposure. With `results`, those that its clustering method made, if any."""
        if results is not None and results.estimates is not None:
            return {int(id_): results.estimates.get(int(id_), Estimate()) for id_ in ids}
        found: dict[int, Estimate] = {}
        for some in in_turns(np.asarray(ids), "Estimating", job):
            with self._engine().searcher() as (searcher, snapshot):
                rows = snapshot.photos.rows(some)
                found.update(zip(snapshot.photos.ids[rows].tolist(), searcher.estimates(snapshot, rows), strict=True))
        return found

    def similarity_map(self, ids: Ids) -> dict[int, tuple[float, float]]:
        """A place in the unit square for each photo, with similar ones close together."""
        with self._engine().searcher() as (searcher, snapshot):
            rows = snapshot.photos.rows(ids)
            points = searcher.similarity_map(snapshot, rows).tolist()
        return {id_: (x, y) for id_, (x, y) in zip(snapshot.photos.ids[rows].tolist(), points, strict=True)}

    def _rows(self, snapshot: Snapshot, scope: Scope) -> np.ndarray:
        table = snapshot.photos
        if scope.view != "all" or scope.ids is not None:
            return np.sort(table.rows(self.ids(scope)))
        if scope.folder is None:
            return np.arange(len(table))
        inside = np.array([places.is_inside(folder, scope.folder) for folder in table.folder.names])
        return np.flatnonzero(inside[table.folder.codes])

    # Edits. Each is one undo step, and returns None if it changed nothing.

    def add(self, ids: Collection[int], keywords: Sequence[str]) -> Step | None:
        return edits.add(self._database, ids, keywords)

    def remove(self, ids: Collection[int], keywords: Sequence[str]) -> Step | None:
        return edits.remove(self._database, ids, keywords)

    def reject(self, ids: Collection[int], keywords: Sequence[str]) -> Step | None:
        return self.decide({}, dict.fromkeys(keywords, ids))

    def decide(
        self, accepted: Mapping[str, Collection[int]], rejected: Mapping[str, Collection[int]] | None = None
    ) -> Step | None:
        """Accept and reject suggestions, each keyword on its own photos."""
        return edits.decide(self._database, accepted, rejected or {})

    def fix(self, findings: Sequence[Finding]) -> Step | None:
        return edits.fix(self._database, findings)

    def undo(self) -> Step | None:
        with self._database.write() as connection:
            return journal.undo(connection)

    def redo(self) -> Step | None:
        with self._database.write() as connection:
            return journal.redo(connection)

    def history(self, limit: int = 200) -> list[Step]:
        """Newest first, with the steps that can be redone."""
        with self._database.read() as connection:
            return journal.history(connection, limit)

    # The keyword list

    def keywords(self) -> dict[Keyword, int]:
        """The owner's keywords, and any other that they have said something about, with how many photos have each."""
        table = self._snapshots.tables()[1]
        counted = zip(table.entries, table.counts.tolist(), strict=True)
        return {entry: count for entry, count in counted if count or entry != Keyword(entry.path)}

    def starter_keywords(self) -> list[str]:
        return vocabulary.starter_keywords()

    def rename_keyword(self, old: str, new: str) -> Step | None:
        """Also merges, if `new` exists, and nests, if `new` is a longer path. Children go along."""
        return tree.rename(self._database, old, new)

    def delete_keywords(self, branches: Sequence[str]) -> Step | None:
        return tree.delete(self._database, branches)

    def describe_keyword(self, entry: Keyword) -> Step | None:
        return tree.describe(self._database, entry)

    def import_keywords(self, path: AnyPath) -> Step | None:
        """From a Lightroom keyword list."""
        return tree.import_entries(self._database, lightroom_list.read(Path(path)))

    def export_keywords(self, path: AnyPath) -> None:
        entries = [entry for entry, count in self.keywords().items() if count or entry.listed or entry.synonyms]
        lightroom_list.write(Path(path), entries)

    # Out of the catalogue

    def save(self, scope: Scope = EVERYTHING, options: SaveOptions | None = None, job: Job = UNWATCHED) -> SaveReport:
        """Write unsaved keywords. By default to sidecars, named as the user chose in the window."""
        options = options or replace(self.save_options() or SaveOptions(), embed=False)
        return saving.save(self._database, self.ids(replace(scope, view="unsaved")), options, job)

    def revert(self, scope: Scope, job: Job = UNWATCHED) -> SaveReport:
        """Give JPEGs that were saved into their original bytes back. The keywords stay here, as unsaved."""
        return saving.revert(self._database, self.ids(scope), job)

    def export_csv(self, path: AnyPath, scope: Scope = EVERYTHING) -> None:
        exporting.keywords_csv(self._database, scope, Path(path))

    def export_features(
        self, path: AnyPath, scope: Scope = EVERYTHING, features: FeatureKind | None = None, job: Job = UNWATCHED
    ) -> None:
        snapshot = self.snapshot(features, job)
        exporting.features_npz(snapshot, self._rows(snapshot, scope), Path(path))
