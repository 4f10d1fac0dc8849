"""What comparing the photos has found. All of it can be worked out again."""

from collections.abc import Iterable, Sequence

from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision

APART = -1.0  # in place of a likeness: they look alike, and were found to differ
_METHOD = "2:"  # Change it with the way of comparing. What another way found is not shown, and is compared again.
_CURRENT = f"EXISTS (SELECT 1 FROM compared WHERE photo = one AND model GLOB '{_METHOD}*')"
_BOTH_THERE = "JOIN photos AS a ON a.id = one JOIN photos AS b ON b.id = other WHERE NOT a.missing AND NOT b.missing"


def compared(connection: Connection, model: str) -> list[int]:
    return [photo for (photo,) in connection.execute("SELECT photo FROM compared WHERE model = ?", (_METHOD + model,))]


def forget_outdated(connection: Connection) -> None:
    connection.execute(f"DELETE FROM copies WHERE NOT {_CURRENT}")


def shots(connection: Connection, among: Iterable[int] | None = None) -> dict[int, float]:
    sql = "SELECT photo, shot FROM readings WHERE shot NOT NULL"
    return dict(
        connection.execute(sql)
        if among is None
        else connection.execute(f"{sql} AND photo {IN_LIST}", (as_list(among),))
    )


def record(connection: Connection, model: str, done: Sequence[int], found: Sequence[tuple[int, int, float]]) -> None:
    """`found` has two photos and their likeness. Those that have left the catalogue meanwhile are passed over."""
    connection.execute(
        f"INSERT OR REPLACE INTO compared SELECT id, ? FROM photos WHERE id {IN_LIST}", (_METHOD + model, as_list(done))
    )
    sql = "REPLACE INTO copies SELECT a.id, b.id, ?3 FROM photos AS a, photos AS b WHERE a.id = ?1 AND b.id = ?2"
    connection.executemany(sql, found)
    if found:  # an undated one may now have a clue to its date
        sql = f"UPDATE photos SET revision = ? WHERE taken IS NULL AND id {IN_LIST}"
        connection.execute(
            sql, (next_revision(connection), as_list(id_ for one, other, _ in found for id_ in (one, other)))
        )


def _identical(connection: Connection) -> list[tuple[int, int]]:
    return connection.execute(
        "SELECT first, id FROM photos JOIN (SELECT fingerprint, min(id) AS first FROM photos WHERE NOT missing"
        # The index alone tells which are repeated, which spares reading every photo.
        " AND fingerprint IN (SELECT fingerprint FROM photos WHERE fingerprint > '' GROUP BY 1 HAVING count(*) > 1)"
        " GROUP BY fingerprint) USING (fingerprint)"
        " WHERE NOT missing AND id != first"
    ).fetchall()


def pairs(connection: Connection) -> list[tuple[int, int]]:
    """The identical first, and then the likest."""
    alike = f"SELECT one, other FROM copies {_BOTH_THERE} AND likeness > 0 AND {_CURRENT} ORDER BY likeness DESC"
    return [*_identical(connection), *connection.execute(alike)]


def told_apart(connection: Connection) -> list[tuple[int, int]]:
    return connection.execute("SELECT one, other FROM copies WHERE likeness = ?", (APART,)).fetchall()


def pictures(connection: Connection) -> dict[int, int]:
    """For each photo that has identical ones, the first of them."""
    return {id_: first for first, id_ in _identical(connection)}


def sharpness(connection: Connection) -> dict[int, tuple[float, bool]]:
    """With whether it is that of the faces."""
    return {photo: (value, bool(on)) for photo, value, on in connection.execute("SELECT * FROM sharpness")}


def put_sharpness(connection: Connection, rows: Iterable[tuple[int, float, bool]]) -> None:
    connection.executemany("INSERT OR REPLACE INTO sharpness SELECT id, ?2, ?3 FROM photos WHERE id = ?1", rows)


def doubt(connection: Connection, photo: int) -> None:
    """Its picture has changed."""
    for table, column in (("compared", "photo"), ("sharpness", "photo"), ("copies", "one"), ("copies", "other")):
        connection.execute(f"DELETE FROM {table} WHERE {column} = ?", (photo,))
