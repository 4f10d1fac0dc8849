"""How people grouped the photos of search results: a CSV with the columns query, assessor, file and group."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from tagbrowser.core.text import caseless
from tagbrowser.datasets import sheets
from tagbrowser.datasets.items import malformed
from tagbrowser.errors import InputError

COLUMNS = ("query", "assessor", "file", "group")
_ALIASES = {"person": "assessor", "annotator": "assessor", "cluster": "group", "path": "file", "filename": "file"}
# By query, assessor and file: the group, and the line that gave it.
Groupings = Mapping[str, Mapping[str, Mapping[str, tuple[str, str]]]]


def read_groupings(path: Path) -> Groupings:
    found: dict[str, dict[str, dict[str, tuple[str, str]]]] = defaultdict(lambda: defaultdict(dict))
    for where, row in sheets.rows(path, COLUMNS, _ALIASES):
        query, assessor, file, group = cells = [row[n] if n == "file" else _one_spelling(row[n]) for n in COLUMNS]
        if not all(cells):
            raise malformed(where, f"The {COLUMNS[cells.index('')]} is empty.")
        if found[query][assessor].setdefault(file, (group, where))[0] != group:
            raise malformed(where, f"{assessor} has put {file} in another group already.")
    if not found:
        raise InputError(f"{path} has no rows below its header.")
    return found


def _one_spelling(name: str) -> str:
    """Normalise a name, so that a difference in case, spacing or a final dot does not start a new group."""
    return caseless(unicodedata.normalize("NFKC", name)).removesuffix(".0").rstrip(".")
