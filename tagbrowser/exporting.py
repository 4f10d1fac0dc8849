"""Keywords and features as files for other programs. Nothing estimated is exported here."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tagbrowser.catalog import photos
from tagbrowser.catalog.database import Database
from tagbrowser.errors import InputError
from tagbrowser.records import Scope
from tagbrowser.snapshot import Snapshot
from tagbrowser.spreadsheet import write_csv

_BATCH = 2000


def _as_typed(keyword: str) -> str:
    return f'"{keyword}"' if "," in keyword or ";" in keyword else keyword


def keywords_csv(database: Database, scope: Scope, path: Path) -> None:
    def rows() -> Iterator[tuple[str, str, str, str]]:
        with database.read() as connection:
            ids = photos.ids(connection, scope)
            for start in range(0, len(ids), _BATCH):
                for photo in photos.fetch(connection, ids[start : start + _BATCH]):
                    taken = f"{photo.facts.taken:%Y-%m-%d %H:%M:%S}" if photo.facts.taken else ""
                    yield *os.path.split(photo.path), taken, ", ".join(map(_as_typed, photo.keywords))

    write_csv(path, ("folder", "file", "taken", "keywords"), rows())


def features_npz(snapshot: Snapshot, rows: np.ndarray, path: Path) -> None:
    """`paths` and `vectors` have a row a photo; `assigned` pairs a row with an index into `keywords`."""
    rows = rows[snapshot.features.present[rows]]
    table = snapshot.photos
    paths = [os.path.join(table.folder.names[table.folder.codes[row]], table.names[row]) for row in rows]
    try:
        with path.open("wb") as file:
            np.savez(
                file,
                kind=snapshot.features.kind,
                paths=np.array(paths, str),
                vectors=snapshot.features.vectors[rows],
                exposure=table.exposure[rows],
                keywords=np.array([entry.path for entry in snapshot.keywords.entries], str),
                assigned=np.column_stack(snapshot.keywords.assigned[rows].nonzero()),
            )
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
