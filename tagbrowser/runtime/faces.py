"""Turning finding people on and off, and confirming recognised faces."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.editing.regions import Placed
from tagbrowser.people.recognition import People
from tagbrowser.progress import Job
from tagbrowser.suggesting.priors import LIKELY
from tagbrowser.vision.faces.finder import Finder
from tagbrowser.vision.faces.publisher import FACE_MODELS


class Faces:
    def __init__(self, snapshots: Snapshots, folder: Path) -> None:
        self._snapshots, self._folder = snapshots, folder
        self._use(Finder(folder) if FACE_MODELS.is_installed(folder) else None)

    def current(self) -> Finder | None:
        """Return the finder, after checking whether another process has turned finding people on or off."""
        if FACE_MODELS.is_installed(self._folder) != bool(self.finder):
            self._use(None if self.finder else Finder(self._folder))
        return self.finder

    def install(self, source: Path | None, job: Job) -> None:
        FACE_MODELS.install(self._folder, source, job)
        self._use(Finder(self._folder))

    def uninstall(self) -> None:
        FACE_MODELS.uninstall(self._folder)
        self._use(None)

    def _use(self, finder: Finder | None) -> None:
        self.finder = finder
        self._snapshots.follow_faces(finder.model if finder else None)


def recognised(people: People | None, given: Mapping[str, Iterable[int]]) -> Placed:
    """Return the faces that giving these keywords confirms: those for which the name is a likely suggestion."""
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
