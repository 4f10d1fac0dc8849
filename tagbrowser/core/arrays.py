"""Checks on the arrays that a researcher passes in. NumPy would turn most of these mistakes into a wrong answer."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from tagbrowser.errors import InputError


def numbers(values: Any, name: str, dtype: type = np.float64) -> np.ndarray:
    try:
        if not np.iscomplexobj(values):
            return np.asarray(values, dtype)
    except (TypeError, ValueError):
        pass
    raise InputError(f"The {name} must be an array of real numbers.")


def finite(values: Any, name: str, length: int) -> np.ndarray:
    found = numbers(values, name)
    if found.shape != (length,):
        raise InputError(f"The {name} must have the shape ({length},), not {found.shape}.")
    if len(broken := np.flatnonzero(~np.isfinite(found))):
        raise InputError(f"The {name} must be finite, but number {broken[0]} is {found[broken[0]]}.")
    return found


def rows(given: Any, count: int) -> np.ndarray:
    """Return row numbers, from row numbers or a mask."""
    found = np.asarray(given)
    if found.dtype == bool:
        return np.flatnonzero(mask(found, count, "A mask of rows"))
    if found.ndim != 1 or (found.size and found.dtype.kind not in "iu"):
        raise InputError("Rows must be a list of whole numbers, or a mask.")
    found = found.astype(np.intp)
    if len(outside := found[(found < 0) | (found >= count)]):
        raise InputError(f"There is no row {outside[0]} among {count:,} photos.")
    return found


def mask(given: Any, count: int, name: str = "`present`") -> np.ndarray:
    """Return a boolean mask of `count` photos. None selects them all."""
    found = np.ones(count, bool) if given is None else np.asarray(given)
    if found.shape != (count,) or not np.isin(found, (0, 1)).all():
        raise InputError(f"{name} needs one True or False for each of the {count:,} photos.")
    return found.astype(bool)


def ones(tags: Any) -> csr_array:
    """Convert any (photos, tags) matrix to a sparse one of float32 ones."""
    try:
        table = csr_array(tags if issparse(tags) else numbers(tags, "tags"))
    except ValueError as error:
        raise InputError("The tags must be a matrix with a row for each photo.") from error
    if not np.isfinite(table.data).all() or (table.data < 0).any():
        raise InputError("The tags must be 0 where a photo lacks one and above 0 where it has it: not NaN or -1.")
    return (table != 0).astype(np.float32)
