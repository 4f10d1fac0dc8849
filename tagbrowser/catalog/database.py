"""Connections and transactions on one SQLite file."""

import errno
import json
import os
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from tagbrowser.catalog import checkpoints, locks
from tagbrowser.errors import Busy, CatalogError

Connection = sqlite3.Connection
_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

# Stands for a list of values in a query, however long: pass `as_list(values)` for it.
IN_LIST = "IN (SELECT value FROM json_each(?))"
_WAIT_SECONDS = 60  # for another writer
_ROOM_BYTES = 4_000_000


def as_list(ids: Iterable[int]) -> str:
    return json.dumps([int(id_) for id_ in ids])


def within(folder: str | None) -> tuple[str, tuple[bytes, ...]]:
    """Return an SQL condition and its values, for `folders.path` being in or below `folder`. None matches all."""
    if folder is None:
        return "1", ()
    prefix = os.fsencode(os.path.join(folder, ""))
    past = prefix[:-1] + bytes([prefix[-1] + 1])
    return "(folders.path = ? OR (folders.path >= ? AND folders.path < ?))", (os.fsencode(folder), prefix, past)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_corruption(error: sqlite3.Error) -> bool:
    # Damage to the header, or to stored text, has no code of its own.
    is_garbled = str(error).startswith(("unsupported file format", "Could not decode"))
    return is_garbled or _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """A pool of connections to one file. Any thread may use it, since each transaction has its own connection."""

    def __init__(self, path: Path, on_corruption: Callable[[], CatalogError]) -> None:
        self.path = path
        self.was_written = False
        self.is_new = not os.path.exists(path)
        self._on_corruption = on_corruption
        self._idle: list[Connection] = []
        self._pins = ExitStack()
        self._writer = threading.Lock()  # queues our own threads, which SQLite would make poll

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Lend a connection, and turn SQLite's errors into ones that the owner can act on."""
        try:
            connection = self._take()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
        except json.JSONDecodeError as error:
            raise self._on_corruption() from error
        except sqlite3.DatabaseError as error:
            if is_corruption(error):
                raise self._on_corruption() from error
            if not isinstance(error, sqlite3.OperationalError):
                raise
            if _code(error) == sqlite3.SQLITE_BUSY:
                raise Busy(f"Another program is holding {self.path}. Try again when it has finished.") from error
            if _code(error) == sqlite3.SQLITE_FULL or (_code(error) == sqlite3.SQLITE_IOERR and self._lacks_room()):
                raise CatalogError(
                    f"The disk that holds {self.path} is full. Free some space and try again: no earlier edit is lost."
                ) from error
            raise CatalogError(f"Cannot use {self.path}: {error}.") from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Open a read transaction, which sees one consistent state."""
        with self.connection() as connection:
            connection.execute("BEGIN")
            yield connection

    def query(self, function: Callable[[Connection, *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """Call a function that only reads, in a transaction of its own."""
        with self.read() as connection:
            return function(connection, *arguments)

    @contextmanager
    def write(self, durable: bool = True, is_news: bool = True) -> Iterator[Connection]:
        """Open a write transaction, and commit it at the end.

        With `durable=False` it is quicker, but a power cut may undo it: use that for what can be computed again. With
        `is_news=False`, the write triggers no backup.
        """
        with self._writer, self.connection() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            changes = connection.total_changes
            yield connection
            connection.commit()
            self.was_written |= is_news and connection.total_changes != changes
            checkpoints.make_if_due(connection, self.path)

    def change(self, function: Callable[[Connection, *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """Call a function that writes, in a durable transaction of its own."""
        with self.write() as connection:
            return function(connection, *arguments)

    def files(self) -> list[Path]:
        return [Path(f"{self.path}{ending}") for ending in ("", "-wal", "-shm")]

    def disk_use(self) -> int:
        return sum(path.stat().st_size for path in self.files() if path.exists())

    def pin(self) -> None:
        """Keep other processes from taking the catalogue for unused, and deleting its log, until `close`."""
        self._pins.enter_context(locks.pinned(self.path))

    def close(self) -> None:
        self._pins.close()
        while self._idle:
            self._idle.pop().close()

    def _lacks_room(self) -> bool:
        """Test whether the disk is full by writing to it, since SQLite reports most such failures as I/O errors."""
        try:
            with tempfile.TemporaryFile(dir=self.path.parent) as file:
                file.write(bytes(_ROOM_BYTES))
        except OSError as error:
            return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        return False

    def _take(self) -> Connection:
        try:
            return self._idle.pop()
        except IndexError:
            connection = sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync stops at the drive's cache
            checkpoints.take_over(connection)
        except BaseException:
            connection.close()  # Windows could not set a damaged file aside while it is open
            raise
        return connection


def start_log(connection: Connection) -> None:
    """Switch a file to write-ahead logging, so that readers never wait."""
    connection.execute("PRAGMA page_size = 16384")  # vectors and thumbnails would waste much of a 4 kB page
    connection.execute("PRAGMA journal_mode = WAL")


def revision(connection: Connection) -> int:
    return connection.execute("SELECT revision FROM counters").fetchone()[0]


def next_revision(connection: Connection) -> int:
    """Advance the revision, and return it. Changed rows are stamped with it, so that snapshots find them."""
    connection.execute("UPDATE counters SET revision = revision + 1")
    return revision(connection)


def next_generation(connection: Connection) -> None:
    """Tell snapshots that photos have left or come back, which the rows' revisions do not show."""
    connection.execute("UPDATE counters SET revision = revision + 1, generation = generation + 1")
