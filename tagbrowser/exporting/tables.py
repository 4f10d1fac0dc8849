"""Exports photos' keywords as CSV, their features as NumPy arrays, and the keyword list."""

import os
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

import numpy as np

from tagbrowser.catalog import photos, withholding
from tagbrowser.catalog.database import Database
from tagbrowser.core import keywords, precedence, privacy
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.exporting.contents import KeywordSense
from tagbrowser.exporting.spreadsheet import write_csv
from tagbrowser.exporting.targets import binary_export, text_export
from tagbrowser.media import lightroom_list
from tagbrowser.progress import Job
from tagbrowser.records import Keyword, Scope

_BATCH = 2000


def public(paths: Iterable[str], private: Set[str]) -> list[str]:
    return [path for path in paths if not privacy.is_private(path, private)]


def as_cell(paths: Iterable[str]) -> str:
    """Join keywords so that `keywords.parse_typed` reads them back."""
    return ", ".join(keywords.as_typed(path, keywords.SEPARATOR) for path in paths)


def keywords_csv(database: Database, scope: Scope, path: Path, sense: KeywordSense, job: Job) -> None:
    def rows() -> Iterator[tuple[str, str, str, str]]:
        ids, private = database.query(photos.ids, scope), database.query(withholding.rules).private
        for start in range(0, len(ids), _BATCH):
            job.report("Exporting", start, len(ids))
            for photo in sense.in_order(database.query(photos.fetch, ids[start : start + _BATCH])):
                words = as_cell(public(photo.keywords, private))
                yield *os.path.split(photo.path), (precedence.iso_time(photo.facts) or "").replace("T", " "), words

    write_csv(path, ("folder", "file", "taken", "keywords"), rows())


def features_npz(snapshot: Snapshot, rows: np.ndarray, path: Path) -> None:
    """Write an archive in which `paths` and `vectors` have a row a photo, and `assigned` pairs rows with `keywords`."""
    rows = rows[snapshot.features.present[rows]]
    table, entries, assigned = snapshot.photos, snapshot.keywords.entries, snapshot.keywords.assigned[rows]
    paths = [os.path.join(table.folder.names[table.folder.codes[row]], table.names[row]) for row in rows]
    private = {entry.path for entry in entries if entry.is_private}
    words = public((entries[column].path for column in np.unique(assigned.indices)), private)
    columns = np.array([snapshot.keywords.column[word] for word in words], np.int64)
    with binary_export(path) as file:
        np.savez(
            file,
            kind=snapshot.features.kind,
            paths=np.array(paths, str),
            vectors=snapshot.features.vectors[rows],
            exposure=table.exposure[rows],
            keywords=np.array(words, str),
            assigned=np.column_stack(assigned[:, columns].nonzero()),
        )


def keyword_list_text(counts: dict[Keyword, int], path: Path) -> list[str]:
    """Write a Lightroom keyword list, and return a sentence for each kind of thing that it cannot hold."""
    entries = [e for e, count in counts.items() if count or e.listed or e.synonyms or e.is_private or e.is_category]
    with text_export(path) as file:
        return lightroom_list.write(file, entries)
