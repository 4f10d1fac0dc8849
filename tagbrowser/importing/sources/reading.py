"""Reads a catalogue of any known program from a copy, so that the original is never written to or locked."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from tagbrowser.catalog import migrations
from tagbrowser.errors import InputError
from tagbrowser.importing.contents import Contents
from tagbrowser.importing.sources import digikam, lightroom, own
from tagbrowser.progress import Job

_HEADER = b"SQLite format 3\0"
_PARTS = ("", "-wal", "-journal")  # the latest changes may be in a log, or half-made with a journal to take them back
_TRIES = 5
_NO_CATALOGUE = "{} is not a catalogue of Lightroom Classic (.lrcat), digiKam (digikam4.db) or tagbrowser."


def read(path: Path, scratch: Path, job: Job) -> Contents:
    """Read a catalogue, or raise `InputError`. The copy is made in the folder `scratch`."""
    try:
        _check_header(path)
        job.report("Copying the catalogue", 0, 0)
        _copy(os.path.realpath(path), copy := os.path.join(scratch, "catalogue"), job)
        with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
            return _read(connection, path, job)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (sqlite3.DatabaseError, ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is laid out in an unknown way: {error}.") from error


def _check_header(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(_NO_CATALOGUE.format(path))
    with path.open("rb") as file:
        start = file.read(len(_HEADER))
    if start != _HEADER:
        advice = " It is a ZIP archive, as Lightroom's backups are: unpack it first." * start.startswith(b"PK")
        raise InputError(_NO_CATALOGUE.format(path) + advice)


def _copy(source: str, target: str, job: Job) -> None:
    """Copy a database with its log, again and again until its program has not written during the copy."""

    def state() -> dict[str, tuple[int, int]]:
        found = {part: os.stat(source + part) for part in _PARTS if os.path.exists(source + part)}
        return {part: (status.st_size, status.st_mtime_ns) for part, status in found.items()}

    for _ in range(_TRIES):
        job.check()
        try:
            before = state()
            for part in _PARTS:
                Path(target + part).unlink(missing_ok=True)
                if part in before:
                    shutil.copyfile(source + part, target + part)
            if state() == before:
                return
        except FileNotFoundError:  # the log has just been closed
            continue
    raise InputError(f"{source} keeps changing. Wait until its program is idle, or close that, and try again.")


def _read(connection: sqlite3.Connection, path: Path, job: Job) -> Contents:
    connection.text_factory = lambda data: data.decode(errors="replace")
    connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = OFF")
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if migrations.is_catalog(connection):
        return own.read(connection, path, job)
    if {"Adobe_variablesTable", "Adobe_images"} <= tables:
        return lightroom.read(connection, path, job)
    if {"Settings", "AlbumRoots", "Images"} <= tables:
        return digikam.read(connection, path, job)
    raise InputError(_NO_CATALOGUE.format(path))
