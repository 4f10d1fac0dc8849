"""Stores collections and saved searches, which are never written to files."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from tagbrowser.catalog import preferences
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision, within
from tagbrowser.catalog.marks import IS_REJECTED
from tagbrowser.core.text import caseless
from tagbrowser.records import PhotoCollection

IN_SET = " / "  # in a name, it follows the set that the collection is in


def listed(connection: Connection) -> list[PhotoCollection]:
    rows = connection.execute(
        "SELECT id, name, query, iif(query IS NULL, (SELECT count(*) FROM members JOIN photos ON photos.id = photo"
        " WHERE collection = collections.id AND NOT missing), NULL) FROM collections WHERE name NOT NULL"
    )
    return sorted((PhotoCollection(*row) for row in rows), key=lambda each: caseless(each.name))


def named(connection: Connection, name: str) -> PhotoCollection | None:
    """Find a collection or saved search by its name in any letter case. Its `photos` are not counted."""
    rows = connection.execute("SELECT id, name, query FROM collections WHERE name NOT NULL")
    return next((PhotoCollection(*row) for row in rows if caseless(row[1]) == caseless(name)), None)


def meant(connection: Connection, name: str) -> list[PhotoCollection]:
    """Find the collection of this name; or else the only one of that name in a set; or else all in the set."""
    if exact := named(connection, name):
        return [exact]
    rows = connection.execute("SELECT id, name, query FROM collections WHERE name NOT NULL")
    names = {PhotoCollection(*row): caseless(IN_SET + row[1]) for row in rows}
    endings = [each for each, full in names.items() if full.endswith(caseless(IN_SET + name))]
    in_set = [each for each, full in names.items() if full.startswith(caseless(IN_SET + name + IN_SET))]
    return endings if len(endings) == 1 else in_set


def members(connection: Connection, collection: int) -> list[int]:
    return [photo for (photo,) in connection.execute("SELECT photo FROM members WHERE collection = ?", (collection,))]


def of_photos(connection: Connection, ids: Iterable[int]) -> defaultdict[int, dict[int, str]]:
    """Return, by photo, the ids and names of the collections that it is in."""
    sql = "SELECT photo, id, name FROM members JOIN collections ON id = collection WHERE name NOT NULL"
    found = defaultdict[int, dict[int, str]](dict)
    for photo, collection, name in connection.execute(f"{sql} AND photo {IN_LIST}", (as_list(ids),)):
        found[photo][collection] = name
    return found


def reserve(connection: Connection, query: str | None) -> int:
    """Return the id for a new collection or saved search, which stays hidden until it is given a name."""
    return connection.execute("INSERT INTO collections (query) VALUES (?) RETURNING id", (query,)).fetchall()[0][0]


def searches(connection: Connection) -> list[tuple[int, str | None, str]]:
    """List the id, name and query of every saved search. A deleted one has no name, and is kept for undo."""
    return connection.execute("SELECT id, name, query FROM collections WHERE query NOT NULL").fetchall()


def set_query(connection: Connection, collection: int, query: str) -> None:
    connection.execute("UPDATE collections SET query = ? WHERE id = ?", (query, collection))
    next_revision(connection)


def names_in_folder(connection: Connection, folder: str) -> list[str]:
    """Name the collections that have photos in a folder or below it."""
    condition, values = within(folder)
    rows = connection.execute(
        "SELECT DISTINCT collections.name FROM collections JOIN members ON collection = collections.id"
        " JOIN photos ON photos.id = photo JOIN folders ON folders.id = folder"
        f" WHERE collections.name NOT NULL AND NOT missing AND {condition}",
        values,
    )
    return sorted((name for (name,) in rows), key=caseless)


def of_suspects(connection: Connection) -> PhotoCollection | None:
    """Return the collection “Perhaps rejected by mistake” from format 6, while any photo in it is rejected."""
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
    """Add and remove members. Each row is a photo, a collection, and whether the photo is in it."""
    if rows:
        connection.executemany("DELETE FROM members WHERE photo = ?1 AND collection = ?2 AND NOT ?3", rows)
        connection.executemany("INSERT OR IGNORE INTO members SELECT ?2, ?1 WHERE ?3", rows)
        next_revision(connection)


def inherit(connection: Connection, heir: int, other: int) -> bool:
    """Put `heir` into each collection that `other` is in, and return whether that changed anything."""
    sql = "INSERT OR IGNORE INTO members SELECT collection, ? FROM members WHERE photo = ?"
    return connection.execute(sql, (heir, other)).rowcount > 0
