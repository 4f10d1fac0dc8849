"""CSV as spreadsheets save it: with any separator, and perhaps a title above the header."""

import csv
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagbrowser.core.files import read_text
from tagbrowser.datasets.items import MAX_BYTES, malformed

_TITLE_LINES = 20
FILE_ALIASES = dict.fromkeys(("filename", "file_name", "file name", "path", "filepath", "image", "photo"), "file")


@dataclass(frozen=True)
class Record:
    where: str
    cells: list[str]  # one for each column of the header
    lines: range  # of the file, from 0


@dataclass(frozen=True)
class Sheet:
    path: Path
    lines: list[str]  # as they are in the file, with their ends
    skipped: int  # the lines down to the header
    delimiter: str
    titles: list[str]  # as they are written
    header: list[str]  # in lower case, and without aliases


def read_sheet(
    path: Path,
    columns: Sequence[str],
    aliases: Mapping[str, str] = {},
    fits: Callable[[list[str]], bool] = bool,
    max_bytes: int = MAX_BYTES,
) -> Sheet:
    """Find the header: the first line that has each of `columns` once, and that `fits`."""
    lines = io.StringIO(read_text(path, max_bytes, verbatim=True), newline="").readlines()
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in ",;\t|":
            titles = [cell.strip() for cell in _split(line.removeprefix("\ufeff"), delimiter)]
            names = [title.casefold() for title in titles]
            names = [name if aliases.get(name) in names else aliases.get(name, name) for name in names]
            if all(names.count(name) == 1 for name in columns) and fits(names):
                return Sheet(path, lines, number, delimiter, titles, names)
    wanted = f"each of the columns {', '.join(columns)} once" if columns else "the column file, and others"
    raise malformed(f"{path}, line 1", f"Expected a header with {wanted}.")


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def records(sheet: Sheet, listing: str = "") -> Iterator[Record]:
    """Yield the rows that are not blank. The column `listing` may contain semicolons."""
    header, start = sheet.header, sheet.skipped
    reader = csv.reader(sheet.lines[start:], delimiter=sheet.delimiter, skipinitialspace=True, strict=True)
    last = max(at for at, name in enumerate(header) if name)
    try:
        for row in reader:
            where, cells = f"{sheet.path}, line {start + 1}", [cell.strip() for cell in row]
            if sheet.delimiter == ";" and header[last] == listing:
                cells[last:] = [";".join(filter(None, cells[last:]))]
            if any(cells[len(header) :]):
                raise malformed(
                    where, "There are more cells than in the header. Put quotes around a cell with a comma."
                )
            cells, stop = (cells + [""] * len(header))[: len(header)], sheet.skipped + reader.line_num
            pairs = zip(cells, sheet.titles, strict=True)  # joined files repeat the header
            if any(cell and cell.strip('\ufeff"').casefold() != title.casefold() for cell, title in pairs):
                yield Record(where, cells, range(start, stop))
            start = stop
    except csv.Error as error:
        raise malformed(f"{sheet.path}, line {start + 1}", f"This is not valid CSV ({error}).") from error


def rows(path: Path, columns: Sequence[str], aliases: Mapping[str, str] = {}) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's file and line, and its cells by column."""
    sheet = read_sheet(path, columns, aliases)
    return ((each.where, dict(zip(sheet.header, each.cells, strict=True))) for each in records(sheet))
