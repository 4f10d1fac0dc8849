"""Small JPEGs by fingerprint. They are stored in a file of their own, which can be lost without harm."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from tagbrowser.catalog.database import Database, start_log
from tagbrowser.errors import CatalogError


class _Damaged(CatalogError):
    pass


class Thumbnails:
    """A cache of thumbnails. Any database error counts as a miss, after which the thumbnail is made again."""

    def __init__(self, catalog: Path) -> None:
        self._database = Database(catalog.with_name(f"{catalog.name}.thumbnails"), _Damaged)
        self._ready = False

    def get(self, fingerprint: str) -> bytes | None:
        with self._ignoring_errors(), self._database.connection() as connection:
            row = connection.execute("SELECT jpeg FROM thumbnails WHERE fingerprint = ?", (fingerprint,)).fetchone()
            return row[0] if row else None
        return None

    def put(self, jpegs: Mapping[str, bytes]) -> None:
        with self._ignoring_errors(), self._database.write(durable=False) as connection:
            rows = [row for row in jpegs.items() if row[0]]
            connection.executemany("INSERT OR IGNORE INTO thumbnails VALUES (?, ?)", rows)

    def keep_only(self, fingerprints: Collection[str]) -> None:
        """Delete all other thumbnails, and give their space back."""
        with self._ignoring_errors():
            with self._database.write() as connection:
                stored = connection.execute("SELECT fingerprint FROM thumbnails").fetchall()
                unwanted = [row for row in stored if row[0] not in fingerprints]
                connection.executemany("DELETE FROM thumbnails WHERE fingerprint = ?", unwanted)
            with self._database.connection() as connection:
                connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def disk_use(self) -> int:
        return self._database.disk_use()

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _ignoring_errors(self) -> Iterator[None]:
        with suppress(CatalogError):
            self._create()
        try:
            yield
        except _Damaged:
            self.close()
            self._ready = False
            for path in self._database.files():
                with suppress(OSError):
                    path.unlink()
        except CatalogError:
            pass

    def _create(self) -> None:
        if not self._ready:
            with self._database.connection() as connection:
                connection.execute("PRAGMA page_size = 16384")  # setting auto_vacuum fixes it for good
                connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                start_log(connection)
                connection.execute("CREATE TABLE IF NOT EXISTS thumbnails (fingerprint TEXT UNIQUE, jpeg BLOB)")
            self._ready = True
