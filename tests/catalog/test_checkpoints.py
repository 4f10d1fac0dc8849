"""No checkpoint meets a commit, which SQLite before 3.51.3 cannot bear, and the log stays short all the same."""

import sqlite3
import sys
from contextlib import closing

import pytest

from tagbrowser.catalog import checkpoints
from tagbrowser.catalog.database import Database, start_log
from tagbrowser.errors import CatalogError

LIMIT, ROW = 300_000, 50_000


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "LOG_BYTES", LIMIT)
    path = tmp_path / "db"
    if sys.platform != "win32":  # SQLite keeps the log beside the real file
        (path := tmp_path / "link").symlink_to(tmp_path / "db")
    with closing(Database(path, CatalogError)) as opened:
        with opened.connection() as connection:
            start_log(connection)
            connection.execute("CREATE TABLE blobs (data)")
        yield opened


@pytest.fixture
def other(database):
    """Stands for another process."""
    with closing(sqlite3.connect(database.path, timeout=0, isolation_level=None)) as connection:
        yield connection


def add(database, rows=1):
    """Add rows one at a time, and list the log's size after each."""
    sizes = []
    for _ in range(rows):
        with database.write(durable=False) as connection:
            connection.execute("INSERT INTO blobs VALUES (randomblob(?))", (ROW,))
        sizes.append(database.path.with_name("db-wal").stat().st_size)
    return sizes


def test_nobody_can_write_while_a_checkpoint_starts(database, other):
    could_write = []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            try:
                other.executescript("BEGIN IMMEDIATE; ROLLBACK")
                could_write.append(True)
            except sqlite3.OperationalError:
                could_write.append(False)

    with database.connection() as connection:
        assert connection.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
        connection.set_trace_callback(try_to_write)
    add(database, 30)
    assert 3 < len(could_write) < 15 and not any(could_write)


def test_the_log_stays_short_and_shrinks_once_a_reader_lets_go(database, other):
    assert max(add(database, 40)) < LIMIT + 3 * ROW
    other.execute("BEGIN").execute("SELECT count(*) FROM blobs").fetchall()
    assert add(database, 20)[-1] > 20 * ROW
    other.rollback()
    assert add(database, 2)[-1] == LIMIT
    assert other.execute("SELECT count(*) FROM blobs").fetchone() == (62,)


def test_a_checkpoint_gives_way_to_a_writer(database, other):
    other.execute("INSERT INTO blobs VALUES (randomblob(?))", (2 * LIMIT,))
    other.execute("BEGIN IMMEDIATE")
    with database.connection() as connection:
        checkpoints.make_if_due(connection, database.path)
        assert database.path.stat().st_size < LIMIT
        other.rollback()
        checkpoints.make_if_due(connection, database.path)
        assert database.path.stat().st_size > 2 * LIMIT
