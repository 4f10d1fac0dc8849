"""Collections and saved searches. They are in the catalogue only."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from tagbrowser.catalog import preferences
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision, within
from tagbrowser.catalog.marks import IS_REJECTED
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


def ids_of(connection: Connection, ids: Iterable[int]) -> defaultdict[int, set[int]]:
    """By photo, the collections that it is in."""
    sql = f"SELECT photo, id FROM members JOIN collections ON id = collection WHERE name NOT NULL AND photo {IN_LIST}"
    found = defaultdict[int, set[int]](set)
    for photo, collection in connection.execute(sql, (as_list(ids),)):
        found[photo].add(collection)
    return found


def reserve(connection: Connection, query: str | None) -> int:
    """The id for a new one, which exists once it has a name."""
    return connection.execute("INSERT INTO collections (query) VALUES (?) RETURNING id", (query,)).fetchall()[0][0]


def searches(connection: Connection) -> list[tuple[int, str | None, str]]:
    """The id, name and query of every saved search, and of those that an undo can bring back."""
    return connection.execute("SELECT id, name, query FROM collections WHERE query NOT NULL").fetchall()


def set_query(connection: Connection, collection: int, query: str) -> None:
    connection.execute("UPDATE collections SET query = ? WHERE id = ?", (query, collection))
    next_revision(connection)


def reaching(connection: Connection, folder: str) -> list[str]:
    """The names of the collections that have photos in a folder, or below it."""
    condition, values = within(folder)
    rows = connection.execute(
        "SELECT DISTINCT collections.name FROM collections JOIN members ON collection = collections.id"
        " JOIN photos ON photos.id = photo JOIN folders ON folders.id = folder"
        f" WHERE collections.name NOT NULL AND NOT missing AND {condition}",
        values,
    )
    return sorted((name for (name,) in rows), key=caseless)


def of_suspects(connection: Connection) -> PhotoCollection | None:
    """The collection that format 6 makes of photos that may have inherited a rejection, while any is still rejected."""
    row = connection.execute(
        "SELECT collections.id, collections.name, NULL, count(*) FROM collections"
        " JOIN members ON collection = collections.id JOIN photos ON photos.id = photo"
        f" WHERE collections.id = ? AND collections.name NOT NULL AND NOT missing AND {IS_REJECTED} GROUP BY 1",
        (preferences.get(connection, "suspects"),),
    ).fetchone()
    return row and PhotoCollection(*row)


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
