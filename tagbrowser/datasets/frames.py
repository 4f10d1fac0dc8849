"""DataFrames and arrays in place of files, and tables as DataFrames. pandas is needed only by those who use it."""

import hashlib
import importlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tagbrowser.core import arrays
from tagbrowser.datasets.sheets import FILE_ALIASES
from tagbrowser.errors import InputError
from tagbrowser.exporting.targets import binary_export


def is_frame(given: object) -> bool:
    return hasattr(given, "columns") and hasattr(given, "to_csv")


def frame(rows: Sequence[Mapping[str, object]], columns: Sequence[str] | None = None) -> Any:
    """Return records as a DataFrame."""
    try:
        return importlib.import_module("pandas").DataFrame(rows, columns=columns)
    except ImportError as error:
        raise InputError("A DataFrame needs pandas, which is not installed.") from error


def _with_file_column(frame: Any) -> tuple[Any, Any]:
    """Return the frame, with its index as a column if that is what names the files, and the name of that column."""
    found = [name for name in frame.columns if str(name).casefold() in ("file", *FILE_ALIASES)]
    if texts := [name for name in found if frame[name].dtype.kind not in "biuf"]:
        return frame, "file" if "file" in texts else texts[0]
    if frame.index.dtype.kind in "biuf":
        raise InputError("A DataFrame needs a column “file”, or the files as its index.")
    return frame.rename_axis("file").reset_index(), "file"


def as_sheet(frame: Any) -> bytes:
    """Return a frame as CSV. A cell may hold a list of labels."""

    def joined(cell: object) -> object:
        return "".join(f"{each};" for each in cell) if isinstance(cell, list | tuple | set | np.ndarray) else cell

    return str(_with_file_column(frame)[0].map(joined).to_csv(index=False)).encode()


def as_arrays(given: Any, name: str) -> bytes:
    """Return a frame of numbers by file, or a mapping of arrays, as an .npz. A frame's numbers are called `name`."""
    if not isinstance(given, Mapping):
        frame, file = _with_file_column(given)
        values = frame.drop(columns=file)
        given = {"paths": frame[file], "labels": values.columns, name: values}
    held: dict[str, Any] = {
        key: arrays.numbers(value, name) if key == name else np.array([str(each) for each in value], str)
        for key, value in given.items()
        if key in ("paths", "labels", name)
    }
    np.savez(file := io.BytesIO(), **held)
    return file.getvalue()


def stored(data: bytes, folder: Path, name: str) -> Path:
    """Write the data under `name`, in a subfolder that its content names, so that nothing is ever replaced."""
    path = folder / f"given-{hashlib.sha256(data).hexdigest()[:8]}" / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}.") from error
    with binary_export(path) as file:
        file.write(data)
    return path
