"""What is slow to work out from the catalogue, kept in a folder beside it. Any of it may be deleted at any time.

An entry counts only if it is whole, this very program wrote it, and the catalogue holds its token. The token shows
that the entry comes from this catalogue's own past, which a revision alone would not after a restore.
"""

import io
import json
import logging
import os
import pickle
import shutil
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tagbrowser.catalog import preferences
from tagbrowser.catalog.database import Database
from tagbrowser.core import bundled
from tagbrowser.core.files import replacing
from tagbrowser.errors import CatalogError

# From this many photos, working things out anew is a wait that a user notices.
LARGE = 10_000

# A catalogue's folder may come from anyone, so an entry can name only classes that hold data and touch nothing.
_OWN = tuple(
    f"tagbrowser.{name}"
    for name in ("records", "core.snapshot", "core.packed", "core.models", "clustering.", "ranking.", "suggesting.")
)
_FOREIGN = {
    ("builtins", "list"),
    ("collections", "defaultdict"),
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    ("numpy._core.multiarray", "_reconstruct"),
    ("numpy._core.multiarray", "scalar"),
    ("numpy._core.numeric", "_frombuffer"),
    ("scipy.sparse._csr", "csr_array"),
}

Outside = Mapping[str, object]  # parts of a value that are not stored, by name
_NO_BULK = np.zeros(0, np.uint8)

log = logging.getLogger(__name__)


def folder(catalog: Path) -> Path:
    return catalog.with_name(f"{catalog.name}.cache")


class Cache:
    def __init__(self, database: Database) -> None:
        self._database, self._folder = database, folder(database.path)

    def load(self, name: str, outside: Outside | None = None, bulk: np.ndarray = _NO_BULK) -> Any:
        """None if there is no entry that counts. Its bulk is read into the start of `bulk`, which may be larger."""
        with self._database.read() as connection:
            token = preferences.get(connection, f"cache {name}")
        try:
            with self._path(name).open("rb") as file:
                return _read(file, [token, _program()], outside or {}, bulk) if token else None
        except FileNotFoundError:
            return None
        except Exception as error:  # damage can show as any of them
            log.info("The cache “%s” will be made anew: %r", name, error)
            return None

    def save(self, name: str, value: object, outside: Outside | None = None, bulk: np.ndarray = _NO_BULK) -> None:
        """A failure is only logged."""
        token = os.urandom(12).hex()
        try:
            self._folder.mkdir(exist_ok=True)
            draft = self._path(name).with_suffix(".draft")
            draft.unlink(missing_ok=True)
            with replacing(self._path(name), draft, durable=False) as file:
                _write(file, [token, _program()], value, outside or {}, bulk)
            with self._database.write(durable=False, is_news=False) as connection:
                preferences.put(connection, f"cache {name}", token)
        except (OSError, CatalogError) as error:
            log.info("The cache “%s” was not written: %s", name, error)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def disk_use(self) -> int:
        with suppress(OSError):
            return sum(path.stat().st_size for path in self._folder.iterdir())
        return 0

    def _path(self, name: str) -> Path:
        """A name has its kind first, and may go on with any model's id."""
        return self._folder / f"{name.split()[0]}-{zlib.crc32(name.encode()):08x}"


@cache
def _program() -> list[object]:
    """Changes with any upgrade, and with any edit to a checkout."""
    sources = [*Path(bundled.__file__).parents[1].rglob("*.py"), *bundled.resource("").iterdir()]
    files = [Path(sys.executable)] if getattr(sys, "frozen", False) else sources
    return [np.__version__, sum(stat.st_mtime_ns + stat.st_size for stat in map(os.stat, files))]


class _Pickler(pickle.Pickler):
    def __init__(self, file: BinaryIO, arrays: list[pickle.PickleBuffer], outside: Outside) -> None:
        super().__init__(file, 5, buffer_callback=arrays.append)
        self._names = {id(each): name for name, each in outside.items() if each is not None}

    def persistent_id(self, each: object) -> str | None:
        return self._names.get(id(each))


class _Unpickler(pickle.Unpickler):
    def __init__(self, parts: list[np.ndarray], outside: Outside) -> None:
        super().__init__(io.BytesIO(parts[0].data), buffers=parts[1:])
        self._outside = outside

    def persistent_load(self, name: str) -> object:
        return self._outside[name]

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _FOREIGN:
            return super().find_class(module, name)
        own = super().find_class(module, name) if module.startswith(_OWN) and "." not in name else None
        if not (isinstance(own, type) and own.__module__ == module):
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a cache")
        return own


def _write(file: BinaryIO, stamp: list[object], value: object, outside: Outside, bulk: np.ndarray) -> None:
    """A line of JSON, the pickle, and then its arrays and the bulk as they lie in memory."""
    body, arrays = io.BytesIO(), list[pickle.PickleBuffer]()
    _Pickler(body, arrays, outside).dump(value)
    parts = [body.getbuffer(), *(array.raw() for array in arrays), bulk.reshape(-1).view(np.uint8).data]
    file.write(json.dumps([stamp, [(part.nbytes, zlib.crc32(part)) for part in parts]]).encode() + b"\n")
    file.writelines(parts)


def _read(file: BinaryIO, stamp: list[object], outside: Outside, bulk: np.ndarray) -> Any:
    found, contents = json.loads(file.readline(1_000_000))
    if found != stamp or file.tell() + sum(size for size, _ in contents) != os.fstat(file.fileno()).st_size:
        return None
    parts = [np.fromfile(file, np.uint8, size) for size, _ in contents[:-1]]
    parts.append(bulk.reshape(-1).view(np.uint8)[: contents[-1][0]])
    file.readinto(parts[-1])  # type: ignore[attr-defined]
    if any(zlib.crc32(part.data) != checksum for part, (_, checksum) in zip(parts, contents, strict=True)):
        return None
    return _Unpickler(parts[:-1], outside).load()
