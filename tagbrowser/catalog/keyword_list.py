"""Stores every keyword that the catalogue has met, with its synonyms and flags."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from tagbrowser.catalog.database import Connection, next_revision
from tagbrowser.records import Keyword

_PLAIN = "{}"


def details(entry: Keyword) -> str:
    """Encode a keyword's synonyms and flags as JSON. `entry` decodes that."""
    return json.dumps({name: value for name, value in asdict(entry).items() if value and name != "path"})


def entry(path: str, stored: str) -> Keyword:
    if stored == _PLAIN:
        return Keyword(path)
    values = json.loads(stored)
    return Keyword(path, **{**values, **{name: tuple(values.get(name, ())) for name in ("synonyms", "merged")}})


def ids(connection: Connection, keywords: Iterable[str]) -> dict[str, int]:
    """Return the id of each keyword, adding those that are new."""
    found = {}
    for keyword in dict.fromkeys(keywords):
        row = connection.execute("SELECT id FROM keywords WHERE path = ?", (keyword,)).fetchone()
        if row is None:
            sql = "INSERT INTO keywords (path, revision) VALUES (?, ?)"
            row = (connection.execute(sql, (keyword, next_revision(connection))).lastrowid,)
        found[keyword] = row[0]
    return found


def entries(connection: Connection) -> dict[str, Keyword]:
    return {path: entry(path, stored) for path, stored in connection.execute("SELECT path, details FROM keywords")}


def within(connection: Connection, branch: str) -> list[str]:
    """List a keyword and all below it."""
    sql = "SELECT path FROM keywords WHERE path = ?1 OR (path > ?1 || '|' AND path < ?1 || '}')"
    return [path for (path,) in connection.execute(sql, (branch,))]


def in_use(connection: Connection) -> list[str]:
    """List the owner's own keywords: those that are on a photo, or were put on their list."""
    rows = connection.execute(
        "SELECT path FROM keywords WHERE json_extract(details, '$.listed')"
        " OR EXISTS (SELECT 1 FROM marks WHERE keyword = id AND state > 0)"
    )
    return [path for (path,) in rows]


def stored_details(connection: Connection, keyword: int) -> str:
    return connection.execute("SELECT details FROM keywords WHERE id = ?", (keyword,)).fetchone()[0]


def set_details(connection: Connection, rows: Iterable[tuple[int, str]]) -> None:
    revision = next_revision(connection)
    sql = "UPDATE keywords SET details = ?, revision = ? WHERE id = ?"
    connection.executemany(sql, [(stored, revision, keyword) for keyword, stored in rows])
