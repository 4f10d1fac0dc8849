"""Finding people, while the owner has it turned on."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from tagbrowser.catalog import backups, faces
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.editing.regions import Placed
from tagbrowser.people.recognition import People
from tagbrowser.progress import Job
from tagbrowser.suggesting.priors import LIKELY
from tagbrowser.vision.faces import install
from tagbrowser.vision.faces.finder import Finder


class Faces:
    def __init__(self, database: Database, snapshots: Snapshots, folder: Path) -> None:
        self._database, self._snapshots, self._folder = database, snapshots, folder
        self._use(Finder(folder) if install.is_installed(folder) else None)

    def current(self) -> Finder | None:
        """Another process may have turned it off, after which no face may be stored."""
        if self.finder and not install.is_installed(self._folder):
            self._use(None)
        return self.finder

    def install(self, source: Path | None, job: Job) -> None:
        install.install(self._folder, source, job)
        self._use(Finder(self._folder))

    def uninstall(self) -> None:
        self._use(None)
        install.uninstall(self._folder)
        with self._database.connection() as connection:
            faces.erase(connection)
        backups.change_all(self._database.path, faces.erase)

    def _use(self, finder: Finder | None) -> None:
        self.finder = finder
        self._snapshots.follow_faces(finder.model if finder else None)


def recognised(people: People | None, given: Mapping[str, Iterable[int]]) -> Placed:
    """The faces that these keywords confirm: those for which the name was, or would have been, a likely suggestion."""
    if people is None:
        return []
    return [
        (photo, people.faces.box(match.face), keyword)
        for keyword, ids in given.items()
        if people.is_person(keyword)
        for photo, matches in people.matches(ids).items()
        for match in matches
        if match.keyword == keyword and match.probability >= LIKELY and not match.is_on_photo and match.face >= 0
    ]
