"""Moves a database's write-ahead log into its file, in a way that is safe with every version of SQLite.

Before 3.51.3, a commit that comes just as another connection starts a checkpoint can be lost, and corrupt the file:
https://sqlite.org/wal.html#walresetbug. SQLite's automatic checkpoints run without the write lock, so they are turned
off, and ours holds that lock. `wal_checkpoint(TRUNCATE)` takes it by itself, and so does the last connection to close.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

LOG_BYTES = 16_000_000  # about the 1,000 pages at which SQLite would make a checkpoint


def take_over(connection: sqlite3.Connection) -> None:
    """Leave a new connection's checkpoints to `make_if_due`."""
    connection.execute("PRAGMA wal_autocheckpoint = 0")
    # A log that starts again is cut back to this size, so one that is any longer is due.
    connection.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")


def make_if_due(connection: sqlite3.Connection, path: Path) -> None:
    """Make a checkpoint if the log is long. It waits for nobody, and after a failure the next commit tries again."""
    with suppress(OSError, sqlite3.OperationalError):
        if os.path.getsize(f"{os.path.realpath(path)}-wal") > LOG_BYTES:
            # A connection cannot make a checkpoint inside its own transaction, so a second one holds the lock.
            with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as guard:
                guard.execute("BEGIN IMMEDIATE")  # fails if another process is writing, which then does this itself
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
