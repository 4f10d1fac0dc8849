"""Graded relevance for NDCG: a CSV with the columns file, keyword and relevance."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagbrowser.core.keywords import clean
from tagbrowser.datasets.items import file_key, malformed
from tagbrowser.datasets.sheets import rows
from tagbrowser.errors import InputError
from tagbrowser.ranking.tag_filter import spelling

COLUMNS = ("file", "keyword", "relevance")


@dataclass(frozen=True)
class Graded:
    where: str  # the first line about this photo
    grades: dict[str, int]  # by the keyword's `spelling`


def read_relevance(path: Path) -> dict[str, Graded]:
    """Read the grades, by `file_key`. They are the paper's: from 0, irrelevant, to 4, very relevant."""
    found: dict[str, Graded] = {}
    for where, row in rows(path, COLUMNS):
        file, keyword, relevance = map(row.__getitem__, COLUMNS)
        if not file or not clean(keyword):
            raise malformed(where, "The file and the keyword cannot be empty.")
        grade, grades = _grade(relevance, where), found.setdefault(file_key(file), Graded(where, {})).grades
        if grades.setdefault(spelling(clean(keyword)), grade) != grade:
            raise malformed(where, f"“{keyword}” already has another relevance for {file}.")
    if not found:
        raise InputError(f"{path} has no rows below its header.")
    return found


def _grade(text: str, where: str) -> int:
    with suppress(ValueError):
        if (grade := float(text.replace(",", "."))) in range(5):
            return int(grade)
    raise malformed(where, f"The relevance must be a whole number from 0 to 4, not “{text[:40]}”.")
