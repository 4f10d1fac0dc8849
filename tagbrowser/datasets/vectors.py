"""A researcher's own features: an .npz with `paths` and `vectors`, as `tagbrowser export` writes it."""

import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagbrowser.core import arrays
from tagbrowser.core.models import Model
from tagbrowser.core.snapshot import Features
from tagbrowser.datasets.items import Files, malformed
from tagbrowser.errors import InputError


@dataclass(frozen=True, eq=False)
class Vectors:
    source: Path
    paths: list[str]
    vectors: np.ndarray
    kind: str  # which distance suits them


def read_arrays(path: Path, *needed: str, optional: str = "") -> dict[str, np.ndarray]:
    """Read some arrays of an .npz file."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return {name: archive[name] for name in (*needed, *{optional}.intersection(archive))}
    except KeyError as error:
        raise InputError(f"{path} needs the arrays {' and '.join(f'“{name}”' for name in needed)}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not an .npz of plain arrays. Write it with np.savez, and the paths as strings."
        ) from error


def read_vectors(path: Path) -> Vectors:
    held = read_arrays(path, "paths", "vectors", optional="kind")
    paths, vectors, kind = held["paths"], held["vectors"], str(held.get("kind", "model"))
    vectors = arrays.numbers(vectors, f"vectors of {path}", np.float32)
    if paths.dtype.kind not in "US" or paths.ndim != 1 or vectors.ndim != 2 or len(vectors) != len(paths):
        raise InputError(
            f"{path} needs one row of vectors for each path, not the shapes {paths.shape} and {vectors.shape}."
        )
    names = list(map(os.fsdecode, paths.tolist()))
    if len(broken := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise malformed(f"{path}, row {broken[0]}", f"The vector of {names[broken[0]]} is not all finite numbers.")
    return Vectors(path, names, vectors, kind if kind in ("hsv", "descriptors") else "model")


def in_order(given: Vectors, rows: dict[str, int], files: Files, needed: Sequence[str]) -> Features:
    """Arrange the vectors by `rows`. No file in `needed` may lack one: all methods are scored on the same photos."""
    count, width = max(rows.values()) + 1, given.vectors.shape[1]
    source = np.full(count, -1)
    for at, path in enumerate(given.paths):
        where = f"{given.source}, row {at}"
        if (row := rows.get(files.find(path, where) or "")) is not None:
            if source[row] >= 0 and not np.array_equal(given.vectors[at], given.vectors[source[row]]):
                raise malformed(where, f"{path} has another vector in row {source[row]}.")
            source[row] = at
    if lacking := [file for file in needed if source[rows[file]] < 0]:
        raise InputError(f"{given.source} has no vector for {len(lacking):,} of the photos, such as {lacking[0]}.")
    model = Model(given.source.stem, given.kind, width, is_embedding=given.kind == "model")
    return Features(model, given.vectors[source], source >= 0)
