"""How much colour each picture has, by fingerprint."""

from collections.abc import Iterable

from tagbrowser.catalog.database import Connection


def lacking(connection: Connection) -> list[int]:
    """Of the photos that have been analysed, and so have a thumbnail."""
    rows = connection.execute(
        "SELECT id FROM photos WHERE NOT missing AND fingerprint NOT IN (SELECT fingerprint FROM chromas)"
        " AND EXISTS (SELECT 1 FROM features WHERE photo = id)"
    )
    return [photo for (photo,) in rows]


def put(connection: Connection, rows: Iterable[tuple[str, float]]) -> None:
    connection.executemany("INSERT OR REPLACE INTO chromas VALUES (?, ?)", rows)


def of_photos(connection: Connection) -> list[tuple[int, float]]:
    return connection.execute("SELECT id, value FROM photos JOIN chromas USING (fingerprint)").fetchall()
