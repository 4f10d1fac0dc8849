"""The vectors of photos and texts, stored as float16 under the id of the model that computed them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tagbrowser.catalog.database import Connection, as_list, next_revision
from tagbrowser.core.models import Model
from tagbrowser.core.snapshot import Features, SceneTable

_STORED = np.dtype("<f2")
_CHUNK = 2048


def as_stored(vector: np.ndarray) -> np.ndarray:
    """Round a vector as storing it and reading it back would."""
    return vector.astype(_STORED).astype(np.float32)


class OfVideo(NamedTuple):
    """A vector for a video as a whole, and the time and the vector of each of its scenes."""

    whole: np.ndarray
    scenes: Sequence[tuple[float, np.ndarray]]


def put(connection: Connection, model: str, photo: int, result: np.ndarray | OfVideo) -> None:
    vector, scenes = result if isinstance(result, OfVideo) else (result, ())
    sql = "INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)"
    connection.execute(sql, (photo, model, next_revision(connection), vector.astype(_STORED).tobytes()))
    rows = ((photo, model, at, each.astype(_STORED).tobytes()) for at, each in scenes)
    connection.executemany("INSERT INTO scenes VALUES (?, ?, ?, ?)", rows)


def scenes_since(connection: Connection, model: Model, revision: int) -> SceneTable:
    """Read the scenes of the videos whose vectors are newer than `revision`."""
    rows = connection.execute(
        "SELECT photo, at, scenes.vector FROM scenes CROSS JOIN features USING (photo, model)"
        " WHERE model = ? AND revision > ? ORDER BY photo, at",
        (model.id, revision),
    ).fetchall()
    vectors = np.frombuffer(b"".join(row[2] for row in rows), _STORED).reshape(-1, model.dimensions)
    photos, times = np.array([row[0] for row in rows], np.int64), np.array([row[1] for row in rows])
    return SceneTable(photos, times, Features(model, vectors.astype(np.float32), np.ones(len(rows), bool)))


def copy_from_twin(connection: Connection, photo: int, fingerprint: str) -> None:
    """Give a photo the vectors of an identical picture, which spares analysing it."""
    sql = "SELECT id FROM photos WHERE fingerprint = ? AND id != ? LIMIT 8"
    for twin in connection.execute(sql, (fingerprint, photo)).fetchall() if fingerprint else ():
        models = connection.execute(
            "INSERT OR IGNORE INTO features SELECT ?, model, (SELECT revision FROM counters), vector FROM features"
            " WHERE photo = ? RETURNING model",
            (photo, *twin),
        )
        sql = "INSERT INTO scenes SELECT ?, model, at, vector FROM scenes WHERE photo = ? AND model = ?"
        connection.executemany(sql, [(photo, *twin, *model) for model in models])


def since(
    connection: Connection, model: str, revision: int, also: Iterable[int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield chunks of photo ids and vectors: the vectors newer than `revision`, and those of the photos in `also`."""
    cursor = connection.execute(
        "SELECT photo, vector FROM features WHERE model = ?1 AND revision > ?2 UNION ALL SELECT photo, vector"
        " FROM json_each(?3) CROSS JOIN features ON photo = value WHERE model = ?1 AND revision <= ?2",
        (model, revision, as_list(also)),
    )
    while rows := cursor.fetchmany(_CHUNK):
        photos, vectors = zip(*rows, strict=True)
        yield np.array(photos), np.frombuffer(b"".join(vectors), _STORED).reshape(len(rows), -1)


def withdrawn(connection: Connection, model: str, revision: int) -> list[int]:
    """List the photos that have changed since `revision` and have no vector."""
    sql = """SELECT id FROM photos WHERE revision > ?
        AND NOT EXISTS (SELECT 1 FROM features WHERE photo = id AND model = ?)"""
    return [photo for (photo,) in connection.execute(sql, (revision, model))]


def texts_lacking(connection: Connection, model: str, texts: Iterable[str]) -> list[str]:
    sql = "SELECT 1 FROM text_features WHERE model = ? AND text = ?"
    return [text for text in dict.fromkeys(texts) if not connection.execute(sql, (model, text)).fetchone()]


def text_vectors(connection: Connection, model: str, texts: Iterable[str]) -> dict[str, np.ndarray]:
    sql = "SELECT vector FROM text_features WHERE model = ? AND text = ?"
    found = ((text, vector) for text in texts for (vector,) in connection.execute(sql, (model, text)))
    return {text: np.frombuffer(vector, _STORED) for text, vector in found}


def put_text_vectors(connection: Connection, model: str, vectors: Mapping[str, np.ndarray]) -> None:
    rows = [(model, text, vector.astype(_STORED).tobytes()) for text, vector in vectors.items()]
    connection.executemany("INSERT OR REPLACE INTO text_features VALUES (?, ?, ?)", rows)
