"""Lightroom's keyword list: one keyword a line, indented under its parent, with [categories] and {synonyms}."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tagbrowser import keywords
from tagbrowser.errors import InputError
from tagbrowser.records import Keyword
from tagbrowser.textfiles import read_text, replacing

MAX_BYTES = 20_000_000  # the largest commercial vocabularies are about 2 MB
_OPTIONS_HEADER = "include on export"
_INDENT = " \t\u00a0"


def read(path: Path) -> list[Keyword]:
    entries: dict[str, Keyword] = {}
    above: list[tuple[int, str]] = []  # the indent and path of each open level
    text = read_text(path, MAX_BYTES)
    if text[:40].lstrip('"').casefold().startswith(_OPTIONS_HEADER):
        raise InputError(f"{path} is a table of keyword options. Export the keywords as a plain list (.txt) instead.")
    for number, line in enumerate(text.split("\n"), 1):
        try:
            _read_line(line, entries, above)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not entries:
        raise InputError(f"{path} holds no keywords.")
    return list(entries.values())


def _read_line(line: str, entries: dict[str, Keyword], above: list[tuple[int, str]]) -> None:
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
        owner = next((path for depth, path in reversed(above) if depth < indent), None)
        if owner is None:
            raise InputError(f"The synonym {name} must be indented below its keyword.")
        synonyms = (*entries[owner].synonyms, keywords.checked(name[1:-1]))
        entries[owner] = replace(entries[owner], synonyms=tuple(dict.fromkeys(synonyms)))
        return
    closed = None
    while above and above[-1][0] >= indent:
        closed = above.pop()[0]
    if closed is not None and closed != indent and above:
        raise InputError("The indentation matches no level above it. Indent with tabs only.")
    is_category = name.startswith("[") and name.endswith("]")
    name = keywords.checked(name[1:-1] if is_category else name)
    path = keywords.checked(f"{above[-1][1]}|{name}") if above else name
    entries.setdefault(path, Keyword(path, is_category=is_category, listed=True))
    above.append((indent, path))


def write(path: Path, entries: Iterable[Keyword]) -> None:
    by_path = {entry.path: entry for entry in entries}
    paths = {*by_path, *(parent for child in by_path for parent in keywords.ancestors(child))}
    with replacing(path) as file:
        for keyword in sorted(paths, key=lambda each: [(level.casefold(), level) for level in keywords.levels(each)]):
            entry = by_path.get(keyword) or Keyword(keyword)
            indent, name = "\t" * keyword.count(keywords.SEPARATOR), keywords.leaf(keyword)
            file.write(f"{indent}[{name}]\n" if entry.is_category else f"{indent}{name}\n")
            file.writelines(f"{indent}\t{{{synonym}}}\n" for synonym in entry.synonyms)
