"""A researcher's own labels for a folder: a CSV, COCO's JSON, NUS-WIDE's tag files, or the folders' names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np

from tagbrowser.clustering.sampling import spread
from tagbrowser.core.formatting import counted
from tagbrowser.datasets import coco, label_sheets, nus_wide
from tagbrowser.datasets.items import SPLITS, Dataset, Files, Item, file_key, labels_of, malformed
from tagbrowser.errors import InputError
from tagbrowser.media import scan
from tagbrowser.progress import UNWATCHED

FOLDERS = "folders"
Format = Literal["csv", "coco", "nus-wide", "folders"]


def format_of(labels: str) -> Format:
    if labels == FOLDERS:
        return "folders"
    path = Path(labels)
    return "coco" if path.suffix.lower() == ".json" else "nus-wide" if nus_wide.is_tag_file(path) else "csv"


def read_items(folder: Path, there: Sequence[str], labels: str) -> tuple[list[Item], list[str]]:
    """Return an item for each of the files `there` that has labels, and a note if others are named."""
    path, named = Path(labels), list[Item | None]()
    match format_of(labels):
        case "folders":
            named += _by_folder(sorted(there))
        case "coco":
            named += coco.read(path, Files(there))
        case "nus-wide":
            named += nus_wide.read(path, there)
        case "csv":
            named += label_sheets.read(path, Files(there), f"the photos in {folder}")
    if not (items := _joined(filter(None, named))):
        if labels == FOLDERS:
            raise InputError(f"No photo in {folder} is in a subfolder.")
        raise InputError(f"{path} names no photo that is in {folder}.")
    absent = sum(item is None for item in named)  # few people have every photo of a public set
    return items, [f"Left out: {counted(absent)} that {path.name} names, but the folder lacks."] * bool(absent)


def read_labels(folder: Path, labels: Sequence[str], most: int) -> Dataset:
    """Read one file of labels, or two: those of the photos to train on, and of those to test on."""
    there = [
        file_key(os.path.relpath(os.path.join(group.folder, name), folder))
        for listing in scan.walk(str(folder), UNWATCHED)
        for group in scan.stem_groups(listing)
        for name in group.images
    ]
    if not there:
        raise InputError(f"There are no photos in {folder}.")
    items, notes = read_items(folder, there, labels[0])
    if labels[1:]:
        tested, more = read_items(folder, there, labels[1])
        items, overlap = _in_two_parts(items, tested, labels)
        notes += more + overlap
    if len(items) > most:
        notes.append(f"{most:,} of the {len(items):,} labelled photos are taken, evenly spread. --photos takes more.")
    chosen = tuple(items[at] for at in np.unique(spread(len(items), most)))
    return Dataset(folder.name or str(folder), folder, chosen, has_own_labels=True, notes=tuple(notes))


def _in_two_parts(train: list[Item], test: list[Item], labels: Sequence[str]) -> tuple[list[Item], list[str]]:
    tested = {item.file for item in test}
    both = [item.file for item in train if item.file in tested]
    if len(both) == len(train):
        raise InputError(f"Every photo of {labels[0]} is also in {labels[1]}, so none is left to train on.")
    items = [replace(item, hidden=False) for item in train if item.file not in tested]
    items += [replace(item, hidden=True) for item in test]
    notes = [f"In both parts: {counted(len(both))}, such as {first}. Those are only tested on." for first in both[:1]]
    return items, notes


def _joined(items: Iterable[Item]) -> list[Item]:
    """Merge the items of each photo, which may have a row for each of its labels."""
    found: dict[str, Item] = {}
    for item in items:
        first = found.setdefault(item.file, item)
        if (first.hidden, first.group) != (item.hidden, item.group):
            raise malformed(item.where, f"{item.file} has another split or group above.")
        found[item.file] = replace(first, keywords=tuple(dict.fromkeys(first.keywords + item.keywords)))
    return list(found.values())


def _by_folder(files: list[str]) -> Iterator[Item]:
    """Label each photo by its folder's name. A folder called train or test further up gives its split."""
    for file in files:
        if parts := PurePosixPath(file).parts[:-1]:
            is_hidden = any(SPLITS.get(part.lower()) for part in parts[:-1])
            yield Item(file, labels_of(parts[-1:], file), hidden=is_hidden, group=parts[-1])
