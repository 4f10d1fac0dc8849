"""Labels in a CSV: a list of them in each photo's row, or a row for each label."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tagbrowser.core import keywords
from tagbrowser.datasets import sheets
from tagbrowser.datasets.changes import UNCHANGED, Change, Changes, Rewritten
from tagbrowser.datasets.items import SPLITS, Files, Item, labels_of, malformed
from tagbrowser.datasets.sheets import Record, Sheet
from tagbrowser.errors import InputError
from tagbrowser.exporting.spreadsheet import as_text
from tagbrowser.exporting.tables import as_cell

_ALIASES = sheets.FILE_ALIASES | dict.fromkeys(("keyword", "labels", "label", "tags", "tag", "class"), "keywords")
_OUR_EXPORT = {"folder", "file", "taken", "keywords"}
_Row = tuple[Record, Item]


def read(path: Path, files: Files, among: str) -> Iterator[Item]:
    return (item for _, item in _rows(sheets.read_sheet(path, ("file", "keywords"), _ALIASES), files, among))


def _rows(sheet: Sheet, files: Files, among: str) -> Iterator[_Row]:
    records, column = list(sheets.records(sheet, listing="keywords")), sheet.header.index("keywords")
    has_semicolons, is_ours = any(";" in each.cells[column] for each in records), set(sheet.header) == _OUR_EXPORT
    for record in records:
        where, row = record.where, dict(zip(sheet.header, record.cells, strict=True))
        cell, split = row["keywords"], row.get("split", "").lower()
        if "," in cell and not has_semicolons and not is_ours:
            raise malformed(
                where, f"Is “{cell[:60]}” one keyword? Put ; between keywords, or after one that has a comma."
            )
        if split not in SPLITS:
            raise malformed(where, f"The split must be train or test, not “{split[:40]}”.")
        file = files.require("/".join(filter(None, (row.get("folder"), row["file"]))), where, among)
        words = labels_of(keywords.parse_typed(cell) if is_ours else cell.split(";"), where)
        yield record, Item(file, words, where, SPLITS[split], group=row.get("group") or None)


def rewritten(path: Path, changes: Changes) -> Rewritten:
    """Return the file's text with the changes. Rows that they do not touch stay byte for byte."""
    sheet = sheets.read_sheet(path, ("file", "keywords"), _ALIASES)
    by_file: dict[str, list[_Row]] = defaultdict(list)
    for record, item in _rows(sheet, Files(changes.by_file), "the imported photos"):
        by_file[item.file].append((record, item))
    rows, lines = [row for some in by_file.values() for row in some], list(sheet.lines)
    is_long = len(rows) > len(by_file) and all(len(item.keywords) < 2 for _, item in rows)
    writer = _Writer(sheet, rows, list(by_file.values()))
    for file, some in by_file.items():
        if (change := changes.by_file[file]) != UNCHANGED:
            for record, text in writer.changed(some, change, is_long):
                lines[record.lines.start : record.lines.stop] = [text] + [""] * (len(record.lines) - 1)
    return Rewritten("".join(lines))


class _Writer:
    """Writes rows in the manner of one file."""

    def __init__(self, sheet: Sheet, rows: Sequence[_Row], photos: Sequence[Sequence[_Row]]) -> None:
        self._sheet, self._column = sheet, sheet.header.index("keywords")
        title = sheet.lines[sheet.skipped - 1]
        self._end = title[len(title.rstrip("\r\n")) :] or "\n"
        self._dialect = "unix" if title.lstrip("\ufeff").startswith('"') else "excel"  # the first quotes every cell
        self._between = "; " if any("; " in record.cells[self._column] for record, _ in rows) else ";"
        self._known = {label for _, item in rows for label in item.keywords}
        # A new row repeats what is said of the photo, but not what is said of one label, such as its box.
        self._is_of_photo = [
            name in ("file", "folder") or all(len({record.cells[at] for record, _ in some}) == 1 for some in photos)
            for at, name in enumerate(sheet.header)
        ]

    def changed(self, rows: Sequence[_Row], change: Change, is_long: bool) -> Iterator[tuple[Record, str]]:
        """Yield the new text of each of a photo's rows."""
        kept = [Change(change.replaced).applied(item.keywords) for _, item in rows]
        stays_named = any(kept) or bool(change.added)
        for at, ((record, item), labels) in enumerate(zip(rows, kept, strict=True)):
            is_last, text = at == len(rows) - 1, "".join(self._sheet.lines[line] for line in record.lines)
            labels = change.applied(item.keywords) if is_last and not is_long else labels
            if is_long and not labels:
                text = ""
            elif labels != list(item.keywords):
                text = self._line(record.cells, labels)
            if is_last and is_long:
                cells = [cell * is_of for cell, is_of in zip(record.cells, self._is_of_photo, strict=True)]
                more = [[label] for label in change.added] if stays_named else [[]]
                text += self._end * bool(more and text and text[-1] not in "\r\n")
                text += "".join(self._line(cells, each) for each in more)
            yield record, text

    def _line(self, cells: Sequence[str], labels: Sequence[str]) -> str:
        is_ours = set(self._sheet.header) == _OUR_EXPORT
        cell = as_cell(labels) if is_ours else _listed(labels, self._between)
        row: list[object] = list(cells)
        row[self._column] = cell if not labels or labels[0] in self._known else as_text(cell)
        text = io.StringIO()
        csv.writer(text, self._dialect, delimiter=self._sheet.delimiter, lineterminator="\r\n").writerow(row)
        return text.getvalue()[:-2] + self._end


def _listed(labels: Sequence[str], between: str = ";") -> str:
    if unfit := [label for label in labels if ";" in label]:
        raise InputError(f"A CSV of labels cannot hold “{unfit[0]}”, since ; separates them. Rename the keyword.")
    return between.join(labels) + ";" * (len(labels) == 1 and "," in labels[0])


def written(labels: Mapping[str, Sequence[str]]) -> str:
    """Return a new CSV, with a row for each photo."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(("file", "keywords"))
    for file, held in labels.items():
        writer.writerow((file if as_text(file) == file else f"./{file}", as_text(_listed(held))))
    return text.getvalue()
