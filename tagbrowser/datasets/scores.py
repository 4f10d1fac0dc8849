"""A researcher's own predictions: a matrix of scores by file and label, from a CSV or an .npz."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagbrowser.core import arrays, keywords
from tagbrowser.datasets import sheets
from tagbrowser.datasets.items import MAX_BYTES, malformed
from tagbrowser.datasets.vectors import read_arrays
from tagbrowser.errors import InputError


@dataclass(frozen=True, eq=False)
class Scores:
    source: Path
    paths: list[str]
    places: list[str]  # of each row, to name in an error
    labels: list[str]
    values: np.ndarray  # (paths, labels); higher is likelier


def read_scores(path: Path) -> Scores:
    found = _from_arrays(path) if path.suffix.lower() == ".npz" else _from_sheet(path)
    if not found.values.size:
        raise InputError(f"{path} has no scores. It needs a row for each photo and a column for each label.")
    if len(broken := np.argwhere(np.isnan(found.values) | np.isposinf(found.values))):  # -inf is the logarithm of 0
        row, column = broken[0]
        raise malformed(found.places[row], f"The score for “{found.labels[column]}” is {found.values[row, column]}.")
    return found


def _from_arrays(path: Path) -> Scores:
    held = read_arrays(path, "paths", "labels", "scores")
    paths, labels, values = held["paths"], held["labels"], arrays.numbers(held["scores"], f"scores of {path}")
    if paths.dtype.kind not in "US" or values.shape != (*paths.shape, *labels.shape) or values.ndim != 2:
        raise InputError(
            f"{path} needs a score for each of {paths.size:,} paths and {labels.size:,} labels, "
            f"not the shape {values.shape}."
        )
    places = [f"{path}, row {at}" for at in range(len(paths))]
    names = [keywords.clean(label) for label in labels.astype(str).tolist()]
    return Scores(path, list(map(os.fsdecode, paths.tolist())), places, names, values)


def _from_sheet(path: Path) -> Scores:
    # Only the first such column names the file: `photo` or `path` may well be a label too.
    sheet = sheets.read_sheet(path, (), fits=lambda names: _file_column(names) is not None, max_bytes=5 * MAX_BYTES)
    file = _file_column(sheet.header) or 0
    # pandas leaves its index unnamed, and a column without a single number, such as `split`, holds no scores.
    named = [at for at, name in enumerate(sheet.header) if name and at != file]
    texts = set(named)
    for record in sheets.records(sheet):
        if not (texts := {at for at in texts if _number(record.cells[at]) is None}):
            break
    columns = [at for at in named if at not in texts]
    labels, paths, places, values = [keywords.clean(sheet.titles[at]) for at in columns], [], [], []
    for record in sheets.records(sheet):
        paths.append(record.cells[file])
        places.append(record.where)
        values.append(_numbers([record.cells[at] for at in columns], labels, record.where))
    return Scores(path, paths, places, labels, np.array(values).reshape(len(paths), len(labels)))


def _file_column(names: list[str]) -> int | None:
    found = [at for at, name in enumerate(names) if name == "file"]
    found += [at for at, name in enumerate(names) if name in sheets.FILE_ALIASES]
    return found[0] if found and len(names) > 1 else None


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(cell.replace(",", ".").replace("−", "-"))
    return None


def _numbers(cells: list[str], labels: list[str], where: str) -> np.ndarray:
    with suppress(ValueError):
        return np.array(cells, float)
    if None in (found := list(map(_number, cells))):
        at = found.index(None)
        raise malformed(where, f"The score for “{labels[at]}” must be a number, not “{cells[at][:40]}”.")
    return np.array(found)
