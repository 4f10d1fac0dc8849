"""The table of the stages of analysis, and the operations that read it. A new stage is a new row."""

import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from tagbrowser.catalog import backups, photos, stores
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.stores import Readable, Store
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.threads import holding
from tagbrowser.duplicates import comparing, sharpness
from tagbrowser.duplicates.stacks import BurstCache
from tagbrowser.indexing import analysis, face_groups, scenes
from tagbrowser.indexing.analysers import Analyser
from tagbrowser.indexing.analysis import THUMBNAIL_SIZE
from tagbrowser.indexing.stage import FromLibrary, FromPicture, FromThumbnail, Plan, Stage, run_plan
from tagbrowser.progress import Job
from tagbrowser.records import Photo
from tagbrowser.vision.chroma import chroma
from tagbrowser.vision.faces.finder import Finder
from tagbrowser.vision.looks import look
from tagbrowser.vision.runtime import workers
from tagbrowser.vision.text.reader import Reader

_THUMBNAILS_AT_ONCE = 1000


def _decoding(table: list[Stage], name: str | None = None) -> list[Stage]:
    """Return the stages that are on and need the picture: the one of that name, or all that do not run alone."""
    return [s for s in table if isinstance(s.method, FromPicture) and (s.name == name if name else not s.runs_alone)]


class Stages:
    """The stages of one library. `analyser` returns the analyser of a kind of features, or of the default kind."""

    def __init__(
        self,
        database: Database,
        thumbnails: Thumbnails,
        analyser: Callable[[str | None], Analyser],
        finder: Callable[[], Finder | None] = lambda: None,
        reader: Callable[[], Reader | None] = lambda: None,
    ) -> None:
        self._reader = reader
        self._database, self._thumbnails, self._analyser, self._finder = database, thumbnails, analyser, finder
        self.bursts, self._comparing = BurstCache(), threading.Lock()

    def table(self, features: str | None = None) -> list[Stage]:
        """List the stages in the order in which they run. Faces are found only along with the default features."""
        analyser, finder = self._analyser(features), None if features else self._finder()
        model, database = analyser.model, self._database
        thumbnail = FromPicture(lambda picture, _: analysis.thumbnail_jpeg(picture), THUMBNAIL_SIZE)
        of_video = partial(scenes.vectors, model)
        vector = FromPicture(lambda picture, _: analyser.describe(picture), THUMBNAIL_SIZE, model.slack, of_video)
        faces = FromPicture(finder.find, finder.size, finder.model.slack, scenes.faces) if finder else None
        text = FromPicture(reader.read, reader.size, slack=2) if (reader := self._reader()) else None
        group_faces = partial(face_groups.group_new, database, Finder.model)
        bursts = FromLibrary(partial(sharpness.plan, database, self.bursts))
        copies = FromLibrary(partial(comparing.plan, database, self._thumbnails))
        return [
            Stage("thumbnails", "Analysing", thumbnail, self._thumbnails, made_with="features"),
            Stage("features", "Analysing", vector, stores.VECTORS, model.id),
            Stage("faces", "Analysing", faces, stores.FACES, Finder.model.id, after_commit=group_faces),
            Stage("tone", "Measuring colour", FromThumbnail(chroma), stores.CHROMAS, needs=("features",)),
            Stage("looks", "Looking for blur", FromThumbnail(look), stores.LOOKS, needs=("features",)),
            Stage("sharpness", "Choosing the sharpest", bursts, stores.SHARPNESS),
            Stage("copies", "Looking for copies", copies, stores.COPIES, model.id, needs=("features",)),
            Stage("text", "Reading text", text, stores.TEXTS, needs=("features",), runs_alone=True),
        ]

    def _lacking(self, table: list[Stage], stage: Stage, among: Readable | None = None) -> list[int]:
        if not isinstance(stage.store, Store):  # a thumbnail that is lacking is made when it is shown
            return []
        needs = [(s.store, s.version) for s in table if s.name in stage.needs and isinstance(s.store, Store)]
        return self._database.query(stores.lacking, stage.store, stage.version, stage.kinds, needs, among)

    def count_lacking(self, name: str | None = None, among: Readable = Readable()) -> int:  # noqa: B008
        """Count the photos that `analyse` would decode, or with a stage's name `run_alone`."""
        table = self.table()
        return len({id_ for stage in _decoding(table, name) for id_ in self._lacking(table, stage, among)})

    def run_alone(
        self,
        name: str,
        among: Readable,
        order: Callable[[Sequence[int]], Iterable[int]],
        first: Callable[[], Iterable[int]],
        job: Job,
    ) -> int:
        """Run a stage that `runs_alone`, if it is on, and return for how many photos."""
        table = self.table()
        lacking = {stage: self._lacking(table, stage, among) for stage in _decoding(table, name)}
        work = {stage: dict.fromkeys(order(ids)).keys() for stage, ids in lacking.items() if ids}
        return len(analysis.analyse(self._database, work, workers(), job, first))

    def analyse(
        self,
        features: str | None,
        among: Readable,
        only: Collection[int] | None,
        first: Callable[[], Iterable[int]],
        job: Job,
    ) -> int:
        """Run the stages that need the picture, and return for how many photos.

        One decoding serves all of them, except that a stage with `needs` makes a pass of its own afterwards.
        """
        table, analysed = self.table(features), set[int]()
        wanted, decoding = None if only is None else frozenset(only), _decoding(table)
        for together in [[s for s in decoding if not s.needs], *([s] for s in decoding if s.needs)]:
            every = {stage.name: self._lacking(table, stage, among) for stage in together}
            lacking = {
                name: {id_: None for id_ in ids if wanted is None or id_ in wanted}.keys()
                for name, ids in every.items()
            }
            work = {stage: lacking[stage.made_with or stage.name] for stage in together}
            analysed |= analysis.analyse(self._database, work, self._analyser(features).workers, job, first)
        return len(analysed)

    def measure_thumbnails(self, features: str | None, job: Job, name: str | None = None) -> None:
        """Run the stages that need only the thumbnail, or the one of that name."""
        for stage in (table := self.table(features)):
            if isinstance(stage.method, FromThumbnail) and name in (None, stage.name):
                compute = partial(self._from_thumbnail, stage.method)
                run_plan(self._database, stage, Plan(self._lacking(table, stage), compute, _THUMBNAILS_AT_ONCE), job)

    def _from_thumbnail(self, method: FromThumbnail, photo: Photo) -> object:
        return method.compute(analysis.thumbnail(self._database, self._thumbnails, photo))

    def compare(self, snapshot: Snapshot, job: Job) -> None:
        """Run the stages that need the whole library."""
        with holding(self._comparing, job):
            for stage in (table := self.table()):
                if isinstance(stage.method, FromLibrary):
                    plan = stage.method.plan(snapshot, partial(self._lacking, table, stage), job)
                    run_plan(self._database, stage, plan, job)

    def prune(self) -> None:
        """Delete what is still stored of photos that are gone, so that no picture of a deleted photo is kept."""
        with self._database.write(durable=False) as connection:
            for stage in self.table():
                if isinstance(stage.store, Store):
                    stores.prune(connection, stage.store)
        self._thumbnails.keep_only(self._database.query(photos.fingerprints))

    def erase(self, name: str) -> None:
        """Delete all results of a stage, from the backups too."""
        (stage,) = (stage for stage in self.table() if stage.name == name)
        if isinstance(stage.store, Thumbnails):
            stage.store.keep_only(())
        else:
            erase = partial(stores.erase, store=stage.store, version=stage.version)
            with self._database.connection() as connection:
                erase(connection)
            backups.change_all(self._database.path, erase)

    def disk_use(self) -> dict[str, int]:
        """Return the bytes taken by each stage that has a file of its own, outside the catalogue."""
        return {stage.name: stage.store.disk_use() for stage in self.table() if isinstance(stage.store, Thumbnails)}
