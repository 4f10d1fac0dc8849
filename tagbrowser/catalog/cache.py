"""Results that are slow to compute from the catalogue, stored in a folder beside it. They may be deleted at any time.

An entry is a record of plain values and arrays. The file names no class: the reader says which record it expects.
It is used only if it is whole, this very program wrote it, and the catalogue holds its token. The token shows that
the entry comes from this catalogue's own past, which a revision alone would not after a restore.
"""

import json
import logging
import os
import shutil
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from msgspec import msgpack
from scipy.sparse import csr_array

from tagbrowser.catalog import preferences
from tagbrowser.catalog.database import Database
from tagbrowser.core import bundled
from tagbrowser.core.files import replacing
from tagbrowser.core.snapshot import read_only
from tagbrowser.errors import CatalogError

# From this many photos, computing things anew is a wait that a user notices.
LARGE = 10_000

T = TypeVar("T")
_NO_BULK = np.zeros(0, np.uint8)

log = logging.getLogger(__name__)


def folder(catalog: Path) -> Path:
    return catalog.with_name(f"{catalog.name}.cache")


class Cache:
    """Entries by name. Beside its record, each may have a `bulk` array that is read into the caller's own buffer."""

    def __init__(self, database: Database) -> None:
        self._database, self._folder = database, folder(database.path)

    def load(self, name: str, record: type[T], bulk: np.ndarray = _NO_BULK) -> T | None:
        """Return the entry, or None if there is no usable one. Its bulk fills the start of `bulk`."""
        with self._database.read() as connection:
            token = preferences.get(connection, f"cache {name}")
        try:
            with self._path(name).open("rb") as file:
                return _read(file, [token, _program_stamp()], record, bulk) if token else None
        except FileNotFoundError:
            return None
        except Exception as error:  # damage can show as any of them
            log.info("The cache “%s” will be made anew: %r", name, error)
            return None

    def save(self, name: str, value: object, bulk: np.ndarray = _NO_BULK) -> None:
        """Store an entry. A failure is only logged."""
        token = os.urandom(12).hex()
        try:
            self._folder.mkdir(exist_ok=True)
            draft = self._path(name).with_suffix(".draft")
            draft.unlink(missing_ok=True)
            with replacing(self._path(name), draft, durable=False) as file:
                _write(file, [token, _program_stamp()], value, bulk)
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
        """Return the entry's file. Only a name's first word goes into it, since the rest may be any model's id."""
        return self._folder / f"{name.split()[0]}-{zlib.crc32(name.encode()):08x}"


@cache
def _program_stamp() -> list[object]:
    """Return a value that changes with any upgrade, and with any edit to a checkout."""
    sources = [*Path(bundled.__file__).parents[1].rglob("*.py"), *bundled.resource("").iterdir()]
    files = [Path(sys.executable)] if getattr(sys, "frozen", False) else sources
    return [np.__version__, sum(stat.st_mtime_ns + stat.st_size for stat in map(os.stat, files))]


def _write(file: BinaryIO, stamp: list[object], value: object, bulk: np.ndarray) -> None:
    """Write a line of JSON that lists the parts; the record as MessagePack; its arrays; and the bulk."""
    arrays: list[np.ndarray] = []

    def encode(part: csr_array | np.ndarray) -> object:
        if isinstance(part, csr_array):
            return part.data, part.indices, part.indptr, list(map(int, part.shape))
        if part.dtype == object:  # of str
            return part.tolist()
        arrays.append(part)
        return len(arrays) - 1

    body = np.frombuffer(msgpack.encode(value, enc_hook=encode), np.uint8)
    parts = [np.ascontiguousarray(part) for part in (body, *arrays, bulk)]
    listing = [(part.dtype.str, part.shape, zlib.crc32(part.ravel().data)) for part in parts]
    file.write(json.dumps([stamp, listing]).encode() + b"\n")
    file.writelines(part.ravel().data for part in parts)


def _read(file: BinaryIO, stamp: list[object], record: type[T], bulk: np.ndarray) -> T | None:
    found, listing = json.loads(file.readline(1_000_000))
    if found != stamp:
        return None
    parts = [np.empty(shape, dtype) for dtype, shape, _ in listing[:-1]] + [bulk[: listing[-1][1][0]]]
    for part, (_, _, checksum) in zip(parts, listing, strict=True):
        raw = part.ravel().view(np.uint8).data
        if file.readinto(raw) != len(raw) or zlib.crc32(raw) != checksum:  # type: ignore[attr-defined]
            return None
    arrays = parts[1:-1]

    def decode(kind: type, stored: Any) -> object:
        if kind is csr_array:
            return csr_array(tuple(arrays[at] for at in stored[:3]), shape=tuple(stored[3]))
        return read_only(arrays[stored] if isinstance(stored, int) else np.array(stored, object))

    return msgpack.decode(parts[0].data, type=record, dec_hook=decode)
