"""Graded relevance for NDCG: a CSV with the columns file, keyword and relevance."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagbrowser.core.files import read_text
from tagbrowser.core.keywords import clean
from tagbrowser.errors import InputError
from tagbrowser.evaluation.datasets.items import MAX_BYTES, file_key, malformed
from tagbrowser.ranking.tag_filter import spelling

COLUMNS = ("file", "keyword", "relevance")
_TITLE_LINES = 20


@dataclass(frozen=True)
class Graded:
    where: str  # the first line about this photo
    grades: dict[str, int]  # by the keyword's `spelling`


def read_relevance(path: Path) -> dict[str, Graded]:
    """By `file_key`. Grades are the paper's: from 0, irrelevant, to 4, very relevant."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    places: dict[str, str] = {}
    for where, (file, keyword, relevance) in _rows(path):
        if not file or not clean(keyword):
            raise malformed(where, "The file and the keyword cannot be empty.")
        grade = _grade(relevance, where)
        places.setdefault(file_key(file), where)
        if grades[file_key(file)].setdefault(spelling(clean(keyword)), grade) != grade:
            raise malformed(where, f"“{keyword}” already has another relevance for {file}.")
    if not grades:
        raise InputError(f"{path} has no rows below its header.")
    return {file: Graded(places[file], graded) for file, graded in grades.items()}


def _grade(text: str, where: str) -> int:
    with suppress(ValueError):
        if (grade := float(text.replace(",", "."))) in range(5):
            return int(grade)
    raise malformed(where, f"The relevance must be a whole number from 0 to 4, not “{text[:40]}”.")


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    lines = io.StringIO(read_text(path, MAX_BYTES)).readlines()
    skipped, delimiter, header = _header(path, lines)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            where, cells = f"{path}, line {skipped + reader.line_num}", [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise malformed(
                    where, "There are more cells than in the header. Put quotes around a keyword with a comma."
                )
            cells += [""] * len(header)
            picked = [cells[header.index(name)] for name in COLUMNS]
            if any(cells) and tuple(map(str.casefold, picked)) != COLUMNS:  # joined files repeat the header
                yield where, picked
    except csv.Error as error:
        raise malformed(f"{path}, line {skipped + reader.line_num}", f"This is not valid CSV ({error}).") from error


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The number of the header's line, the separator that it uses, and its cells."""
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in ",;\t|":
            cells = [cell.strip().strip('"').strip().casefold() for cell in line.split(delimiter)]
            if all(cells.count(name) == 1 for name in COLUMNS):
                return number, delimiter, cells
    raise malformed(f"{path}, line 1", f"Expected a header with each of the columns {', '.join(COLUMNS)} once.")
