"""A researcher's own labels for a folder: a CSV, COCO's JSON, NUS-WIDE's tag files, or the folders' names."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from tagbrowser.clustering.sampling import spread
from tagbrowser.core import keywords
from tagbrowser.core.files import read_text
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.evaluation.datasets import nus_wide, sheets
from tagbrowser.evaluation.datasets.items import MAX_BYTES, Dataset, Files, Item, file_key, malformed
from tagbrowser.media import scan
from tagbrowser.progress import UNWATCHED

FOLDERS = "folders"
_ALIASES = {
    **dict.fromkeys(("filename", "file_name", "file name", "path", "filepath", "image", "photo"), "file"),
    **dict.fromkeys(("keyword", "labels", "label", "tags", "tag", "class"), "keywords"),
}
_SPLITS = {"test": True, "val": True, "valid": True, "validation": True, "train": False, "training": False, "": False}


def read_labels(folder: Path, labels: str, most: int) -> Dataset:
    there = [
        file_key(os.path.relpath(os.path.join(group.folder, name), folder))
        for listing in scan.walk(str(folder), UNWATCHED)
        for group in scan.stem_groups(listing)
        for name in group.images
    ]
    if not there:
        raise InputError(f"There are no photos in {folder}.")
    path, files, absent = Path(labels), Files(there), 0
    if labels == FOLDERS:
        items = list(_by_folder(sorted(there)))
    elif path.suffix.lower() == ".json" or nus_wide.is_tag_file(path):
        named = list(_coco(path, files) if path.suffix.lower() == ".json" else nus_wide.read(path, there))
        items = [item for item in named if item]  # few people have every photo of a public set
        absent = len(named) - len(items)
    else:
        items = list(_csv(path, files, f"the photos in {folder}"))
    if not (items := _joined(items)):
        if labels == FOLDERS:
            raise InputError(f"No photo in {folder} is in a subfolder.")
        raise InputError(f"{path} names no photo that is in {folder}.")
    notes = [f"Left out: {counted(absent)} that {path.name} names, but the folder lacks."] * bool(absent)
    if len(items) > most:
        notes.append(f"{most:,} of the {len(items):,} labelled photos are taken, evenly spread. --photos takes more.")
    chosen = tuple(items[at] for at in np.unique(spread(len(items), most)))
    return Dataset(folder.name or str(folder), folder, chosen, has_own_labels=True, notes=tuple(notes))


def _joined(items: Iterable[Item]) -> list[Item]:
    """Merge the items of each photo, which may have a row for each of its labels."""
    found: dict[str, Item] = {}
    for item in items:
        first = found.setdefault(item.file, item)
        if (first.hidden, first.group) != (item.hidden, item.group):
            raise malformed(item.where, f"{item.file} has another split or group above.")
        found[item.file] = replace(first, keywords=tuple(dict.fromkeys(first.keywords + item.keywords)))
    return list(found.values())


def _words(texts: Iterable[str], where: str) -> tuple[str, ...]:
    try:
        return tuple(keywords.checked(text) for text in texts if keywords.clean(text))
    except InputError as error:
        raise malformed(where, str(error)) from error


def _by_folder(files: list[str]) -> Iterator[Item]:
    """Label each photo by its folder's name. A folder called train or test further up gives its split."""
    for file in files:
        if parts := PurePosixPath(file).parts[:-1]:
            is_hidden = any(_SPLITS.get(part.lower()) for part in parts[:-1])
            yield Item(file, _words(parts[-1:], file), hidden=is_hidden, group=parts[-1])


def _csv(path: Path, files: Files, among: str) -> Iterator[Item]:
    rows = list(sheets.rows(path, ("file", "keywords"), _ALIASES, listing="keywords"))
    has_semicolons = any(";" in row["keywords"] for _, row in rows)
    for where, row in rows:
        cell, split = row["keywords"], row.get("split", "").lower()
        is_our_export = row.keys() == {"folder", "file", "taken", "keywords"}
        if "," in cell and not has_semicolons and not is_our_export:
            raise malformed(
                where, f"Is “{cell[:60]}” one keyword? Put ; between keywords, or after one that has a comma."
            )
        if split not in _SPLITS:
            raise malformed(where, f"The split must be train or test, not “{split[:40]}”.")
        file = files.require("/".join(filter(None, (row.get("folder"), row["file"]))), where, among)
        words = _words(keywords.parse_typed(cell) if is_our_export else cell.split(";"), where)
        yield Item(file, words, where, _SPLITS[split], group=row.get("group") or None)


def _coco(path: Path, files: Files) -> Iterator[Item | None]:
    try:
        whole = json.loads(read_text(path, 5 * MAX_BYTES), object_hook=_without_shapes)
    except (ValueError, RecursionError) as error:
        where = f"{path}, line {getattr(error, 'lineno', 1)}"
        raise malformed(where, f"This is not JSON ({getattr(error, 'msg', 'too large')}).") from error

    def entries(name: str, *keys: str) -> Iterator[tuple[str, list[str]]]:
        if not isinstance(whole, dict) or not isinstance(whole.get(name), list):
            raise malformed(
                str(path), f"COCO JSON needs the lists images, annotations and categories. “{name}” is missing."
            )
        for number, entry in enumerate(whole[name], 1):
            where = f"{path}, entry {number} of “{name}”"
            if not isinstance(entry, dict) or not all(type(entry.get(key)) in (str, int, float) for key in keys):
                raise malformed(where, f"It needs {' and '.join(keys)}.")
            yield where, [re.sub(r"^(\d+)\.0$", r"\1", str(entry[key]).strip()) for key in keys]

    def by_id(name: str, key: str) -> dict[str, tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        for where, (id_, value) in entries(name, "id", key):
            if found.setdefault(id_, (value, where))[0] != value:
                raise malformed(where, f"The id {id_} is used twice.")
        return found

    images, categories = by_id("images", "file_name"), by_id("categories", "name")
    held: dict[str, list[str]] = {id_: [] for id_ in images}
    for where, (image, category) in entries("annotations", "image_id", "category_id"):
        if image not in images or category not in categories:
            unknown = f"image {image}" if image not in images else f"category {category}"
            raise malformed(where, f"There is no {unknown}.")
        held[image].append(categories[category][0])
    for id_, (name, where) in images.items():
        yield Item(file, _words(dict.fromkeys(held[id_]), where), where) if (file := files.find(name, where)) else None


def _without_shapes(entry: dict[str, object]) -> dict[str, object]:
    """Drop the outlines, which would take nine tenths of the memory."""
    return {key: value for key, value in entry.items() if key not in ("segmentation", "keypoints", "bbox")}
