"""`library.imports`: taking over the work in a catalogue of Lightroom, digiKam or tagbrowser."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from tagbrowser.catalog import backups, folders, locks, notes, portable, preferences
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.opening import open_catalog
from tagbrowser.core.files import AnyPath
from tagbrowser.errors import InputError
from tagbrowser.importing import locating, plans, usual_places
from tagbrowser.importing.contents import Taken
from tagbrowser.importing.plans import Source as Source
from tagbrowser.importing.sources import reading
from tagbrowser.indexing import scanning
from tagbrowser.library.indexing import Indexing
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import ImportReport
from tagbrowser.saving import runs


class Imports:
    """An import is `read`, `scan` and `apply`. `summary`, `compare` and `preview` change nothing."""

    def __init__(self, database: Database, indexing: Indexing, scan: Callable[[AnyPath, Job], object]) -> None:
        self._database, self._indexing, self._scan = database, indexing, scan

    def in_usual_places(self) -> list[Path]:
        """List the catalogues of Lightroom and digiKam that are where those programs put them."""
        return usual_places.catalogues()

    def backups_near(self, folder: AnyPath) -> list[Path]:
        """List the backups of other tagbrowser catalogues on a folder's drive, unless they have been imported."""

        def is_new(backup: Path) -> bool:
            state = portable.state_of(backup)
            taken = state and self._database.query(notes.read, plans.topic_of("tagbrowser", state[0]), Taken)
            return state is not None and not any(each.revision >= state[1] for each in taken or ())

        own = self._database.query(portable.own_name)
        return list(filter(is_new, portable.near(self._indexing.folder_path(folder), own)))

    def read(self, path: AnyPath, roots: Mapping[str, str] | None = None, job: Job = UNWATCHED) -> Source:
        """Read a catalogue, and look for its folders. `roots` maps folders as it has them to where they are now."""
        path = Path(path).expanduser().absolute()
        if path.exists() and path.samefile(self._database.path):
            raise InputError(f"{path} is the catalogue that is open.")
        with self._scratch() as scratch:
            return self.with_roots(Source(path, reading.read(path, scratch, job), {}, {}), roots or {})

    def with_roots(self, source: Source, roots: Mapping[str, str]) -> Source:
        """Look for a catalogue's folders again, given where more of them are."""
        given = {**source.given, **locating.checked(roots, source.contents.roots)}
        remembered = self._database.query(preferences.get, source.topic) or {}
        contents = locating.split_at(source.contents, {*remembered, *given})
        found = locating.locate(contents, source.path, given, remembered, list(self._database.query(folders.roots)))
        places = {root: place and self._indexing.folder_path(place) for root, place in found.items()}
        return Source(source.path, contents, places, given)

    def summary(self, source: Source) -> ImportReport:
        """Report what a catalogue holds, where its folders are, and what cannot be taken over."""
        return plans.summary(source)

    def folders(self, source: Source) -> list[str]:
        """List the folders that `scan` opens."""
        by_root = locating.by_root(source.contents.items)
        found = (locating.to_scan(place, by_root[root]) for root, place in source.places.items() if place)
        return sorted({folder for some in found for folder in some})

    def scan(self, source: Source, job: Job = UNWATCHED) -> None:
        """Add or refresh the catalogue's folders, without analysing their photos."""
        with self._indexing.lock():
            for folder in self.folders(source):
                self._scan(folder, job)

    def compare(self, source: Source, keep_files: bool = False, job: Job = UNWATCHED) -> ImportReport:
        """Report what `apply` would do."""
        return _report(source, self._database.query(plans.plan, source, keep_files, job))

    def preview(self, source: Source, keep_files: bool = False, job: Job = UNWATCHED) -> ImportReport:
        """Report what `scan` and `apply` would do, by scanning into a copy of this catalogue."""
        with self._scratch() as scratch:
            with self._database.connection() as connection:
                backups.write_copy(connection, copy := scratch / "catalog.sqlite")
            with closing(open_catalog(copy)) as trial:
                for folder in self.folders(source):
                    scanning.scan(trial, folder, job, lambda old, new: None)
                return _report(source, trial.query(plans.plan, source, keep_files, job))

    def apply(self, source: Source, keep_files: bool = False, job: Job = UNWATCHED) -> ImportReport:
        """Take over the work on the photos that this library has, as one undo step.

        With `keep_files`, a value in a photo's files wins over another in the catalogue.
        """
        with self._database.write() as connection:
            plan = plans.plan(connection, source, keep_files, job)
            job.report("Importing", 0, 0)
            step = plans.carry_out(connection, source, plan)
            remembered = preferences.get(connection, source.topic) or {}
            preferences.put(connection, source.topic, {**remembered, **source.given})
        return replace(_report(source, plan), step=runs.read_turned(self._database, step))

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """Lend a folder beside the catalogue, where a large copy has room. One that a kill has left is cleared."""
        catalog = self._database.path
        with locks.queued(catalog, "importing"):
            shutil.rmtree(scratch := catalog.with_name(f"{catalog.name}.importing"), ignore_errors=True)
            scratch.mkdir(mode=0o700)
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)


def _report(source: Source, plan: plans.Plan) -> ImportReport:
    omissions = list(dict.fromkeys(plan.omissions))
    return replace(
        plans.summary(source),
        omissions=omissions,
        matched=plan.matched,
        changed=plan.changed,
        differences=plan.differences,
    )
