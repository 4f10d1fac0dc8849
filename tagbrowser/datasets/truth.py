"""A `photos` folder beside `truth.jsonl`, which has one JSON object a photo."""

import json
from pathlib import Path
from typing import Any

from tagbrowser.core import keywords
from tagbrowser.datasets.items import Dataset, Item, file_key, located_lines, malformed
from tagbrowser.errors import InputError
from tagbrowser.records import EXPOSURE_FIELDS, Exposure


def read_truth(folder: Path, first: int) -> Dataset:
    path = folder / "truth.jsonl"
    items: dict[str, Item] = {}
    for where, line in located_lines(path):
        try:
            item = _item(_parsed(line), where)
        except InputError as error:
            raise malformed(where, str(error)) from error
        if items.setdefault(item.file, item) is not item:
            raise malformed(where, f"{item.file} is listed twice.")
    if not items:
        raise InputError(f"{path} lists no photos.")
    if not (folder / "photos").is_dir():
        raise InputError(f"There is no folder “photos” beside {path}.")
    return Dataset(folder.name, (folder / "photos").resolve(), tuple(items.values())[:first])


def _parsed(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large")
        raise InputError(f"This is not JSON ({reason}). Put one object on each line.") from error
    if not isinstance(row, dict):
        raise InputError('Each line must be an object, such as {"file": "a.jpg", "keywords": ["sea"]}.')
    return row


def _item(row: dict[str, Any], where: str) -> Item:
    file, hidden, theme = row.get("file"), row.get("keywords_hidden"), row.get("theme")
    if not isinstance(file, str) or not file.strip():
        raise InputError("“file” must be the photo's path within the folder “photos”.")
    if "keywords" not in row:
        raise InputError("“keywords” is missing. Give [] for a photo that has none.")
    if hidden not in (True, False, None):
        raise InputError("“keywords_hidden” must be true or false.")
    if isinstance(theme, list | dict):
        raise InputError("“theme” must be one name or number.")
    group = "" if theme is None else f"{theme:.15g}" if isinstance(theme, float) else str(theme).strip()
    words, concepts, strict = (_words(row, name) for name in ("keywords", "concepts", "concepts_strict"))
    return Item(file_key(file), words, where, bool(hidden), concepts, strict, group or None, _exposure(row))


def _words(row: dict[str, Any], name: str) -> tuple[str, ...]:
    words = [] if row.get(name) is None else row[name]
    # A year is a common keyword, and tools that write JSON often drop its quotes.
    if not isinstance(words, list) or not all(type(word) in (str, int) for word in words):
        raise InputError(f'“{name}” must be a list of words, such as ["sea", "boat"].')
    return tuple(dict.fromkeys(keywords.checked(word) for word in map(str, words) if keywords.clean(word)))


def _exposure(row: dict[str, Any]) -> Exposure | None:
    given = row.get("exposure")
    if given is None:
        return None
    if not isinstance(given, dict) or not given.keys() <= set(EXPOSURE_FIELDS):
        raise InputError(f"“exposure” must be an object with any of {', '.join(EXPOSURE_FIELDS)}.")
    for name, value in given.items():
        if value is not None and not (type(value) in (int, float) and 0 < value < 1e9):
            raise InputError(f"The exposure's “{name}” must be a number above 0 or null, not {json.dumps(value)}.")
    return Exposure(**given)
