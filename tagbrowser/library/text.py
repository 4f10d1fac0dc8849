"""`library.text`: the text in photos, such as signs, documents and race numbers."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from tagbrowser.catalog import texts
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.stores import Readable
from tagbrowser.core.files import AnyPath
from tagbrowser.library.indexing import Indexing
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import TextLine
from tagbrowser.runtime.engines import Engines
from tagbrowser.runtime.stages import Stages
from tagbrowser.runtime.text import TextReading, likeliest_first


class Text:
    """What is read is an estimate. It stays in the catalogue, and is written to no file."""

    def __init__(
        self, database: Database, engines: Engines, reading: TextReading, stages: Stages, indexing: Indexing
    ) -> None:
        self._database, self._engines, self._reading = database, engines, reading
        self._stages, self._indexing = stages, indexing

    @property
    def is_on(self) -> bool:
        return self._reading.reader is not None

    def install(self, source: AnyPath | None = None, job: Job = UNWATCHED) -> None:
        """Turn reading on, downloading its models unless the folder `source` has them. Photos then need `read`."""
        self._reading.install(Path(source) if source else None, job)

    def uninstall(self) -> None:
        """Turn reading off, and erase all that was read from the catalogue and its backups."""
        with self._indexing.lock():
            self._reading.uninstall()
            self._stages.erase("text")

    def read(
        self, folder: AnyPath | None = None, job: Job = UNWATCHED, first: Callable[[], Iterable[int]] = tuple
    ) -> int:
        """Read the analysed photos that are unread, and return how many. `Library.index` ends with this.

        Those that `first` gives come first, and then those that look likeliest to have text.
        """
        order = partial(likeliest_first, self._engines.get(), job)
        return self._stages.run_alone("text", self._readable(folder), order, first, job)

    def count_unread(self, folder: AnyPath | None = None) -> int:
        return self._stages.count_lacking("text", self._readable(folder))

    def lines(self, ids: Iterable[int]) -> dict[int, list[TextLine]]:
        """Return the lines in each photo, from the top down. A photo that has not been read is left out."""
        return self._database.query(texts.of_photos, ids) if self.is_on else {}

    def _readable(self, folder: AnyPath | None) -> Readable:
        return Readable(None if folder is None else self._indexing.folder_path(folder))
