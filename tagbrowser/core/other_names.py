"""The other names of countries, regions and towns: München for Munich, and Cologne for Köln."""

import gzip
from collections.abc import Callable
from functools import cache, lru_cache

from tagbrowser.core.bundled import resource
from tagbrowser.core.keywords import SEPARATOR
from tagbrowser.core.text import fold_words


def key(name: str) -> str:
    return " ".join(fold_words(name).split())


@cache
def _table() -> bytes:
    """Each line is a place's path, and then the `key` of each of its other names between tabs."""
    return gzip.decompress(resource("place-names.txt.gz").read_bytes())


@lru_cache(maxsize=256)
def known_as(name: str) -> tuple[str, ...]:
    """Return the paths of the places that have this among their other names."""
    table, wanted, found, at = _table(), f"\t{key(name)}\t".encode(errors="replace"), [], 0
    while (at := table.find(wanted, at + 1)) >= 0:
        start = table.rfind(b"\n", 0, at) + 1
        found.append(table[start : table.index(b"\t", start)].decode())
    return tuple(found)


def within(name: str) -> Callable[[str], bool]:
    """Return a test of whether a path is in a place that has this among its other names."""
    starts = tuple(path + SEPARATOR for path in known_as(name))
    return lambda path: (path + SEPARATOR).startswith(starts)
