"""Collections and saved searches. They are in the catalogue only."""

from collections.abc import Collection, Iterable

from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision
from tagbrowser.core.text import caseless
from tagbrowser.records import PhotoCollection


def listed(connection: Connection) -> list[PhotoCollection]:
    rows = connection.execute(
        "SELECT id, name, query, iif(query IS NULL, (SELECT count(*) FROM members JOIN photos ON photos.id = photo"
        " WHERE collection = collections.id AND NOT missing), NULL) FROM collections WHERE name NOT NULL"
    )
    return sorted((PhotoCollection(*row) for row in rows), key=lambda each: caseless(each.name))


def named(connection: Connection, name: str) -> PhotoCollection | None:
    """In any letter case, and without its count."""
    rows = connection.execute("SELECT id, name, query FROM collections WHERE name NOT NULL")
    return next((PhotoCollection(*row) for row in rows if caseless(row[1]) == caseless(name)), None)


def members(connection: Connection, collection: int) -> list[int]:
    return [photo for (photo,) in connection.execute("SELECT photo FROM members WHERE collection = ?", (collection,))]


def of_photos(connection: Connection, ids: Iterable[int]) -> dict[int, list[str]]:
    sql = f"SELECT photo, name FROM members JOIN collections ON id = collection WHERE name NOT NULL AND photo {IN_LIST}"
    found: dict[int, list[str]] = {}
    for photo, name in connection.execute(sql, (as_list(ids),)):
        found.setdefault(photo, []).append(name)
    return found


def reserve(connection: Connection, query: str | None) -> int:
    """The id for a new one, which exists once it has a name."""
    return connection.execute("INSERT INTO collections (query) VALUES (?) RETURNING id", (query,)).fetchall()[0][0]


def set_names(connection: Connection, rows: Collection[tuple[int, str | None]]) -> None:
    if rows:
        connection.executemany("UPDATE collections SET name = ?2 WHERE id = ?1", rows)
        next_revision(connection)


def set_members(connection: Connection, rows: Collection[tuple[int, int, bool]]) -> None:
    """Each row is a photo, a collection, and whether it is in it."""
    if rows:
        connection.executemany("DELETE FROM members WHERE photo = ?1 AND collection = ?2 AND NOT ?3", rows)
        connection.executemany("INSERT OR IGNORE INTO members SELECT ?2, ?1 WHERE ?3", rows)
        next_revision(connection)


def inherit(connection: Connection, heir: int, other: int) -> bool:
    sql = "INSERT OR IGNORE INTO members SELECT collection, ? FROM members WHERE photo = ?"
    return connection.execute(sql, (heir, other)).rowcount > 0
