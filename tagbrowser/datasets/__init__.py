"""Datasets' files: labels, scores, vectors and groupings. A malformed one is refused with its name and line."""

from collections.abc import Sequence
from pathlib import Path

from tagbrowser.datasets.items import Dataset
from tagbrowser.datasets.labels import read_labels
from tagbrowser.datasets.mirflickr import read_mirflickr
from tagbrowser.datasets.truth import read_truth
from tagbrowser.errors import InputError


def read_dataset(folder: Path, first: int, labels: Sequence[str] = ()) -> Dataset:
    """Read the `first` photos of a dataset, in whichever layout it has. Any other folder is taken whole."""
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    if labels:
        return read_labels(folder, labels, first)
    if (folder / "truth.jsonl").exists():
        return read_truth(folder, first)
    for pictures in (folder, folder / "mirflickr"):
        if (pictures / "meta" / "tags_raw").is_dir() or (pictures / "meta" / "tags").is_dir():
            return read_mirflickr(pictures, first)
    return Dataset(folder.name or str(folder), folder, None)
