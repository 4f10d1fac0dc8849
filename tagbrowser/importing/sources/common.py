"""What the readers share: trees of names, typed values, and saved searches."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

from tagbrowser.core import fields, keywords
from tagbrowser.core.text import caseless
from tagbrowser.errors import InputError
from tagbrowser.progress import Job
from tagbrowser.records import Omission
from tagbrowser.searching.query import parse, quote_filter

T = TypeVar("T")
MAX_PHOTOS = 2_000_000
_REPORT_EVERY = 2000


class Inexpressible(Exception):
    """Our search cannot say the same as this rule of another program's."""


def count_photos(connection: Connection, table: str, path: Path) -> int:
    if (count := connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]) > MAX_PHOTOS:
        raise InputError(f"{path} has more than {MAX_PHOTOS:,} photos, the limit for an import.")
    return count


def reporting(rows: Iterable[T], stage: str, total: int, job: Job) -> Iterator[T]:
    for done, row in enumerate(rows):
        if done % _REPORT_EVERY == 0:
            job.report(stage, done, total)
        yield row


def levels_by_id(rows: Iterable[tuple[Any, Any, Any]]) -> dict[int, list[str]]:
    """Turn rows of id, parent and name into the names from the top down. A loop gives more than are allowed."""
    nodes = {id_: (parent, name) for id_, parent, name in rows}

    def levels(node: int) -> list[str]:
        found: list[str] = []
        while node in nodes and len(found) <= keywords.MAX_LEVELS:
            node, name = nodes[node]
            found += [] if name is None and node not in nodes else [str(name or "")]
        return found[::-1]

    return {id_: levels(id_) for id_ in nodes}


def keyword_paths(rows: Iterable[tuple[Any, Any, Any]], omissions: list[Omission]) -> dict[int, str]:
    """Return each keyword's path by its id, and add those that cannot be one to `omissions`."""
    found = {}
    for id_, levels in levels_by_id(rows).items():
        try:
            names = [keywords.checked(level.replace(keywords.SEPARATOR, "/")) for level in levels]
            if names and not keywords.is_housekeeping(path := keywords.checked(keywords.SEPARATOR.join(names))):
                found[id_] = path
        except InputError:
            omissions.append(Omission("keyword", keywords.SEPARATOR.join(levels)[:200]))
    return found


@lru_cache(maxsize=4096)
def _value(name: str, text: str) -> str:
    return fields.normalised(fields.FIELDS[name], [text[: fields.MAX_LENGTH]]) or ""


def values(**given: object) -> dict[str, str]:
    """Normalise values for the fields of these names, and drop the empty and the invalid."""
    return {name: value for name, raw in given.items() if raw and (value := _value(name, str(raw)))}


def stars(rating: object) -> object:
    return rating if isinstance(rating, int | float) and rating >= 1 else None


def searches(
    given: Mapping[str, Any], translate: Callable[[Any], str], omissions: list[Omission]
) -> dict[str, str | None]:
    """Translate saved searches, and add those that ours cannot express to `omissions`."""
    found: dict[str, str | None] = {}
    for name, definition in given.items():
        try:
            parse(query := translate(definition))
            found[name] = query
        except (Inexpressible, InputError, LookupError, ValueError, TypeError, AttributeError, RecursionError):
            omissions.append(Omission("search", name))
    return found


def unique(name: str, taken: set[str]) -> str:
    """Number a collection's name if another differs from it only in letter case, or not at all."""
    names = (f"{name} ({number})" if number > 1 else name for number in range(1, len(taken) + 2))
    taken.add(caseless(found := next(each for each in names if caseless(each) not in taken)))
    return found


def any_of(terms: Iterable[str]) -> str:
    return _joined(terms, " OR ")


def all_of(terms: Iterable[str]) -> str:
    return _joined(terms, ", ")


def _joined(terms: Iterable[str], joint: str) -> str:
    if not (listed := list(dict.fromkeys(terms))):
        raise Inexpressible
    return listed[0] if len(listed) == 1 else f"({joint.join(listed)})"


def with_keywords(paths: Iterable[str], suits: Callable[[str], bool]) -> str:
    """Return a query for the keywords whose name, in lower case, `suits`, and for all below them."""
    found = {path for path in paths if suits(keywords.leaf(path).casefold())}
    return any_of(quote_filter("keyword", path) for path in sorted(found) if found.isdisjoint(keywords.ancestors(path)))
