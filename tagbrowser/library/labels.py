"""`library.labels`: a dataset's labels, imported as keywords and exported as they came."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tagbrowser.catalog import photos, withholding
from tagbrowser.catalog.database import Database
from tagbrowser.core.files import AnyPath
from tagbrowser.datasets import frames, imported, label_export, nus_wide
from tagbrowser.datasets.imported import Source
from tagbrowser.datasets.items import file_key
from tagbrowser.datasets.labels import FOLDERS, format_of, read_items
from tagbrowser.errors import InputError
from tagbrowser.exporting import tables
from tagbrowser.indexing import roots
from tagbrowser.records import LabelReport, Photo


class Labels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def import_from(self, folder: AnyPath, labels: Any) -> LabelReport:
        """Add labels to an indexed folder's photos as keywords, in one undo step.

        `labels` is a CSV, COCO or NUS-WIDE file, a DataFrame with the columns of such a CSV, or "folders".
        """
        if frames.is_frame(labels):
            with tempfile.TemporaryDirectory() as scratch:
                path = frames.stored(frames.as_sheet(labels), Path(scratch), "table.csv")
                return self._import(folder, str(path), Source(b"", "csv", ""))
        if labels == FOLDERS:
            return self._import(folder, FOLDERS, Source(b"", "folders", ""))
        path = Path(os.path.realpath(nus_wide.tag_file(Path(labels).expanduser())))
        return self._import(
            folder, str(path), Source(os.fsencode(path), format_of(str(path)), label_export.digest(path))
        )

    def _import(self, folder: AnyPath, labels: str, source: Source) -> LabelReport:
        root, found = self._photos_in(folder)
        ids = {file_key(os.path.relpath(path, root)): photo.id for photo in found for path in photo.files}
        items, remarks = read_items(Path(root), list(ids), labels)
        step = self._database.change(imported.take, source, items, ids)
        return LabelReport(len(items), step.photos if step else 0, tuple(remarks), step)

    def export_to(self, folder: AnyPath, path: AnyPath, like: AnyPath | None = None) -> LabelReport:
        """Write the labels as they are now, with all else in the imported file intact. Private keywords stay out.

        `like` names the imported file, if there were several. With no import, all keywords go into a new file.
        """
        (root, found), target = self._photos_in(folder), Path(path).expanduser()
        everything, ids = self._database.query(imported.current), {photo.id for photo in found}
        here, sources = [each for each in everything if each.photos & ids], [each.source for each in everything]
        if chosen := label_export.chosen(here, target, Path(like).expanduser() if like else None):
            held = self._public(self._database.query(photos.fetch, chosen.photos))
            return label_export.mended(chosen, held, target, sources)
        held = self._public(found)
        by_file = sorted((file_key(os.path.relpath(photo.path, root)), held[photo.id]) for photo in found)
        return label_export.fresh(dict(by_file), target, sources)

    def sources(self) -> list[str]:
        """List the files that labels were imported from, oldest first."""
        return [os.fsdecode(each.source.path) for each in self._database.query(imported.current) if each.source.path]

    def _public(self, found: Sequence[Photo]) -> dict[int, list[str]]:
        private = self._database.query(withholding.rules).private
        return {photo.id: tables.public(photo.keywords, private) for photo in found}

    def _photos_in(self, folder: AnyPath) -> tuple[str, list[Photo]]:
        scope = self._database.query(roots.scope_of, folder)
        if scope.folder is None or scope.ids is not None:
            raise InputError(f"{folder} is not a folder.")
        return scope.folder, self._database.query(photos.fetch, self._database.query(photos.ids, scope))
