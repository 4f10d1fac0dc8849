"""CSV as spreadsheets save it: with any separator, and perhaps a title above the header."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tagbrowser.core.files import read_text
from tagbrowser.evaluation.datasets.items import MAX_BYTES, malformed

_TITLE_LINES = 20


def rows(
    path: Path, columns: Sequence[str], aliases: Mapping[str, str] = {}, listing: str = ""
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's file and line, and its cells by column. The column `listing` may contain semicolons."""
    lines = io.StringIO(read_text(path, MAX_BYTES)).readlines()
    skipped, delimiter, header = _header(path, lines, columns, aliases)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    last, where = max(at for at, name in enumerate(header) if name), f"{path}, line {skipped + 1}"
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if delimiter == ";" and header[last] == listing:
                cells[last:] = [";".join(filter(None, cells[last:]))]
            if any(cells[len(header) :]):
                raise malformed(
                    where, "There are more cells than in the header. Put quotes around a cell with a comma."
                )
            found = dict(zip(header, cells + [""] * len(header), strict=False))
            # Joined files repeat the header.
            if any(cells) and any(aliases.get(cell := found[name].casefold(), cell) != name for name in columns):
                yield where, found
            where = f"{path}, line {skipped + reader.line_num + 1}"
    except csv.Error as error:
        raise malformed(where, f"This is not valid CSV ({error}).") from error


def _header(
    path: Path, lines: list[str], columns: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """Find the header. Return its line number, the separator that it uses, and its cells."""
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in ",;\t|":
            cells = [cell.strip().strip('"').strip().casefold() for cell in line.split(delimiter)]
            cells = [cell if aliases.get(cell) in cells else aliases.get(cell, cell) for cell in cells]
            if all(cells.count(name) == 1 for name in columns):
                return number, delimiter, cells
    raise malformed(f"{path}, line 1", f"Expected a header with each of the columns {', '.join(columns)} once.")
