"""The text that was read in photos. It is stored by fingerprint, with a folded copy for searching."""

from collections.abc import Iterable, Sequence

import msgspec

from tagbrowser.catalog.database import IN_LIST, Connection, as_list
from tagbrowser.core.text import fold_words
from tagbrowser.records import Photo, TextLine

_SURE = 0.9  # a line whose least certain character has this probability is taken as read


def put(connection: Connection, version: str, photo: Photo, lines: Sequence[TextLine]) -> None:
    sure, unsure = (
        "\n".join(fold_words(line.text).strip() for line in lines if (line.certainty >= _SURE) == is_sure)
        for is_sure in (True, False)
    )
    row = photo.fingerprint, sure, unsure, msgspec.msgpack.encode(lines)
    connection.execute("REPLACE INTO texts VALUES (?, ?, ?, ?)", row)


def of_photos(connection: Connection, ids: Iterable[int]) -> dict[int, list[TextLine]]:
    """Return the lines of those of the photos that have been read."""
    sql = f"SELECT id, lines FROM photos JOIN texts USING (fingerprint) WHERE id {IN_LIST}"
    rows = connection.execute(sql, (as_list(ids),))
    return {id_: msgspec.msgpack.decode(lines, type=list[TextLine]) for id_, lines in rows}


def containing(connection: Connection, parts: Sequence[str]) -> list[tuple[int, str, str]]:
    """List each photo whose text has any of these parts, spaces aside, with its sure and its unsure lines, folded."""
    condition = " OR ".join("instr(replace(replace(sure || unsure, ' ', ''), char(10), ''), ?)" for _ in parts)
    sql = f"SELECT id, sure, unsure FROM texts CROSS JOIN photos USING (fingerprint) WHERE {condition}"
    return connection.execute(sql, parts).fetchall()
