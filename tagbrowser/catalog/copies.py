"""The results of comparing photos: pairs of copies, and the sharpness of bursts. All can be computed again."""

from collections.abc import Iterable, Sequence

from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision
from tagbrowser.records import Photo

APART = -1.0  # the likeness of two pictures that look alike, but differ in some spot
_METHOD = "2:"  # the version of the comparison. Results of another version are hidden, and computed again.
IS_COMPARED = f"EXISTS (SELECT 1 FROM compared WHERE photo = photos.id AND model = '{_METHOD}' || ?)"
_CURRENT = f"EXISTS (SELECT 1 FROM compared WHERE photo = one AND model GLOB '{_METHOD}*')"
_BOTH_THERE = "JOIN photos AS a ON a.id = one JOIN photos AS b ON b.id = other WHERE NOT a.missing AND NOT b.missing"


def forget_outdated(connection: Connection) -> None:
    connection.execute(f"DELETE FROM copies WHERE NOT {_CURRENT}")


def shots(connection: Connection, among: Iterable[int] | None = None) -> dict[int, float]:
    """Return by photo the time that its camera recorded."""
    sql = "SELECT photo, shot FROM readings WHERE shot NOT NULL"
    if among is None:
        return dict(connection.execute(sql))
    return dict(connection.execute(f"{sql} AND photo {IN_LIST}", (as_list(among),)))


def put(connection: Connection, model: str, photo: Photo, scores: Sequence[tuple[Photo, float | None]]) -> None:
    """Store a photo's likeness to others. With a likeness of None, for an unreadable file, it is compared again."""
    if all(likeness is not None for _, likeness in scores):
        connection.execute("REPLACE INTO compared VALUES (?, ?)", (photo.id, _METHOD + model))
    if found := [(photo.id, likeness, other.id, other.fingerprint) for other, likeness in scores if likeness]:
        sql = "REPLACE INTO copies SELECT ?, id, ? FROM photos WHERE id = ? AND fingerprint = ?"
        connection.executemany(sql, found)
        sql = f"UPDATE photos SET revision = ? WHERE taken IS NULL AND id {IN_LIST}"  # a copy is a clue to the date
        connection.execute(sql, (next_revision(connection), as_list([photo.id, *(row[2] for row in found)])))


def identical(connection: Connection) -> list[tuple[int, int]]:
    """Pair the first photo that has a picture with each later one that has the very same."""
    return connection.execute(
        "SELECT first, id FROM photos JOIN (SELECT fingerprint, min(id) AS first FROM photos WHERE NOT missing"
        # The index alone tells which are repeated, which spares reading every photo.
        " AND fingerprint IN (SELECT fingerprint FROM photos WHERE fingerprint > '' GROUP BY 1 HAVING count(*) > 1)"
        " GROUP BY fingerprint) USING (fingerprint)"
        " WHERE NOT missing AND id != first"
    ).fetchall()


def pairs(connection: Connection) -> list[tuple[int, int]]:
    """List the pairs of copies: identical pictures first, and then by falling likeness."""
    alike = f"SELECT one, other FROM copies {_BOTH_THERE} AND likeness > 0 AND {_CURRENT} ORDER BY likeness DESC"
    return [*identical(connection), *connection.execute(alike)]


def told_apart(connection: Connection) -> list[tuple[int, int]]:
    return connection.execute("SELECT one, other FROM copies WHERE likeness = ?", (APART,)).fetchall()


def sharpness(connection: Connection) -> dict[int, tuple[float, bool]]:
    """Return by photo its sharpness, and whether that was measured on faces."""
    return {photo: (value, bool(on)) for photo, value, on in connection.execute("SELECT * FROM sharpness")}


def put_sharpness(connection: Connection, version: str, photo: Photo, measured: tuple[float, bool]) -> None:
    connection.execute("REPLACE INTO sharpness VALUES (?, ?, ?)", (photo.id, *measured))
