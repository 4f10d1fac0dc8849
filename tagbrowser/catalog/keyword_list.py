"""Every keyword that the catalogue has met, with what the owner has said about it."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from tagbrowser.catalog.database import Connection, next_revision
from tagbrowser.records import Keyword

_PLAIN = "{}"


def details(entry: Keyword) -> str:
    return json.dumps({name: value for name, value in asdict(entry).items() if value and name != "path"})


def entry(path: str, stored: str) -> Keyword:
    if stored == _PLAIN:
        return Keyword(path)
    values = json.loads(stored)
    return Keyword(path, **{**values, **{name: tuple(values.get(name, ())) for name in ("synonyms", "merged")}})


def ids(connection: Connection, keywords: Iterable[str]) -> dict[str, int]:
    """The id of each keyword, giving one to those that are new."""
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


def described(connection: Connection) -> list[Keyword]:
    """Those that the owner has said something about."""
    return [
        entry(*row) for row in connection.execute("SELECT path, details FROM keywords WHERE details != ?", (_PLAIN,))
    ]


def within(connection: Connection, branch: str) -> list[str]:
    """This keyword, and all below it."""
    sql = "SELECT path FROM keywords WHERE path = ?1 OR (path > ?1 || '|' AND path < ?1 || '}')"
    return [path for (path,) in connection.execute(sql, (branch,))]


def in_use(connection: Connection) -> list[str]:
    """The owner's own words: those on a photo, or put on their list."""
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
