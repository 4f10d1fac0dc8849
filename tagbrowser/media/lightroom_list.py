"""Reads and writes Lightroom's keyword list: a keyword a line, under its parent, with [categories] and {synonyms}."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from tagbrowser.core import keywords
from tagbrowser.core.files import read_text
from tagbrowser.errors import InputError
from tagbrowser.records import Keyword

MAX_BYTES = 20_000_000  # the largest commercial vocabularies are about 2 MB
_OPTIONS_HEADER = re.compile(r'"?include on export"?[,;\t]"?export ', re.IGNORECASE)
_INDENT = " \t\u00a0"


def read(path: Path) -> list[Keyword]:
    entries: dict[str, Keyword] = {}
    parents: list[tuple[int, str]] = []  # the indent and path of each open level
    text = read_text(path, MAX_BYTES)
    if _OPTIONS_HEADER.match(text):
        raise InputError(f"{path} is a table of keyword options. Export the keywords as a plain list (.txt) instead.")
    for number, line in enumerate(text.split("\n"), 1):
        try:
            _read_line(line, entries, parents)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not entries:
        raise InputError(f"{path} holds no keywords.")
    return list(entries.values())


def _read_line(line: str, entries: dict[str, Keyword], parents: list[tuple[int, str]]) -> None:
    name = line.strip()
    if not keywords.clean(name):
        return
    if "\t" in name:
        raise InputError("There is a tab inside the keyword. A keyword list has one keyword a line.")
    if len(name) > 2 and name[0] == name[-1] == '"':  # as a spreadsheet saves a cell with a comma or a quote
        name = name[1:-1].replace('""', '"')
    # Editors turn tabs into spaces, so depth is relative to the lines above.
    indent = len(line[: len(line) - len(line.lstrip(_INDENT))].expandtabs(4))
    if name.startswith("{") and name.endswith("}"):
        owner = next((path for depth, path in reversed(parents) if depth < indent), None)
        if owner is None:
            raise InputError(f"The synonym {name} must be indented below its keyword.")
        synonyms = (*entries[owner].synonyms, keywords.checked(name[1:-1]))
        entries[owner] = replace(entries[owner], synonyms=tuple(dict.fromkeys(synonyms)))
        return
    closed = None
    while parents and parents[-1][0] >= indent:
        closed = parents.pop()[0]
    if closed is not None and closed != indent and parents:
        raise InputError("The indentation matches no level above it. Indent with tabs only.")
    is_category = name.startswith("[") and name.endswith("]")
    name = keywords.checked(name[1:-1] if is_category else name)
    path = keywords.checked(f"{parents[-1][1]}|{name}") if parents else name
    entries.setdefault(path, Keyword(path, is_category=is_category, listed=True))
    parents.append((indent, path))


def _is_writable(name: str) -> bool:
    """Tell whether a name can be written. The format has no way to escape its own brackets."""
    return (name[0], name[-1]) not in (("[", "]"), ("{", "}"))


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""')) if len(name) > 2 and name[0] == name[-1] == '"' else name


def write(file: TextIO, entries: Iterable[Keyword]) -> list[str]:
    """Write the list, and return a sentence for each kind of thing that it cannot hold."""
    by_path = {entry.path: entry for entry in entries}
    paths = {*by_path, *(parent for child in by_path for parent in keywords.ancestors(child))}
    private = {path for path, entry in by_path.items() if entry.is_private}
    bracketed = {p for p in paths if not (_is_writable(keywords.leaf(p)) or (p in by_path and by_path[p].is_category))}
    left_out = private | bracketed
    written = [path for path in paths if left_out.isdisjoint(keywords.lineage(path))]
    for keyword in keywords.in_tree_order(written):
        entry = by_path.get(keyword) or Keyword(keyword)
        indent, name = "\t" * keyword.count(keywords.SEPARATOR), keywords.leaf(keyword)
        file.write(f"{indent}[{name}]\n" if entry.is_category else f"{indent}{_quoted(name)}\n")
        file.writelines(f"{indent}\t{{{synonym}}}\n" for synonym in entry.public_synonyms)
    omissions = {
        "Left out, since they are private": private,
        "Left out, since a list would take their brackets for a category or a synonym": bracketed,
        "A list cannot say that these are never suggested": {
            p for p in written if p in by_path and by_path[p].never_suggest
        },
    }
    return [f"{cause}: {', '.join(f'“{path}”' for path in sorted(each))}." for cause, each in omissions.items() if each]
