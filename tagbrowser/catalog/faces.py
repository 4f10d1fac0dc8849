"""The detected faces and their groups. Their names are stored in each photo's regions, with its other fields.

A photo's faces are valid only while it has a row in `face_scans`, whose revision grows when any of them changes.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision
from tagbrowser.core import framing, names, region_forms
from tagbrowser.core.fields import Values
from tagbrowser.core.framing import Picture
from tagbrowser.core.regions import Box, DetectedFace
from tagbrowser.core.snapshot import IGNORED, UNGROUPED, positions

STORED = np.dtype("<f2")
_SAME_DETECTION = 0.8  # the least cosine between two detections of one face in one photo
_CHUNK = 4096
BOX = "box_left, box_top, width, height"
_HAS_NAMES = f"""(instr(fields, 'regions":') OR instr(fields, '"{names.PEOPLE}":'))"""


class Former(NamedTuple):
    """A face of the picture as it was before it changed."""

    name: str  # "" if no region named it
    box: Box
    vector: np.ndarray


def put(connection: Connection, model: str, photo: int, found: Sequence[DetectedFace]) -> None:
    """Replace a photo's faces. A face that was detected before keeps its id and its group."""
    old = connection.execute("SELECT id, face_group, vector FROM faces WHERE photo = ?", (photo,)).fetchall()
    connection.execute("DELETE FROM faces WHERE photo = ?", (photo,))
    for face in found:
        vector = face.vector.astype(STORED)
        alike = (row for row in old if len(row[2]) == vector.nbytes)
        same = next((row for row in alike if np.frombuffer(row[2], STORED) @ face.vector > _SAME_DETECTION), None)
        old = [row for row in old if row is not same]
        kept = same[:2] if same else (None, UNGROUPED)
        sql = "INSERT INTO faces VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)"
        id_ = connection.execute(sql, (*kept, photo, *face.box, vector.tobytes())).lastrowid
        connection.execute("INSERT INTO portraits VALUES (?, ?)", (id_, face.portrait))
    connection.execute("INSERT OR REPLACE INTO face_scans VALUES (?, ?, ?)", (photo, model, next_revision(connection)))
    _apply_ignored_boxes(connection, photo)


def ignore_when_found(connection: Connection, note: int, boxes: Iterable[tuple[int, Box]]) -> None:
    """Record where imported photos have faces to ignore, until they are searched for faces."""
    sql = "INSERT INTO ignored_boxes VALUES (?, ?, ?, ?, ?, ?)"
    connection.executemany(sql, ((note, photo, *box) for photo, box in boxes))


def _apply_ignored_boxes(connection: Connection, photo: int) -> None:
    """Ignore the faces that an import asked for, and add that to its step, so that undoing it takes this back too."""
    sql = f"SELECT step, undone, {BOX} FROM ignored_boxes JOIN notes ON id = note WHERE photo = ?"
    for step, is_undone, *box in connection.execute(sql, (photo,)).fetchall():
        for face, group, found in of_photos(connection, [photo])[photo]:
            if found.is_same_face(Box(*box)):
                sql = "INSERT OR IGNORE INTO step_faces SELECT id, ?, ?, ? FROM steps WHERE id = ?"
                connection.execute(sql, (face, group, IGNORED, step))
                set_groups(connection, [] if is_undone else [(face, IGNORED)])
        connection.execute("DELETE FROM ignored_boxes WHERE photo = ?", (photo,))


def of_photos(connection: Connection, photos: Iterable[int]) -> dict[int, list[tuple[int, int, Box]]]:
    """Return the id, group and box of each face in those of the photos that have been searched for faces."""
    sql = f"SELECT photo, id, face_group, {BOX} FROM face_scans LEFT JOIN faces USING (photo) WHERE photo {IN_LIST}"
    found: dict[int, list[tuple[int, int, Box]]] = {}
    for photo, id_, group, *box in connection.execute(sql, (as_list(photos),)):
        found.setdefault(photo, []).extend([(id_, group, Box(*box))] if id_ else [])
    return found


# The photo and box of each face that is ignored, or will be.
IGNORED_BOXES = (
    f"SELECT photo, {BOX} FROM faces WHERE face_group = {IGNORED}"
    f" UNION SELECT photo, {BOX} FROM ignored_boxes JOIN notes ON id = note WHERE NOT undone"
)


def remember_names(connection: Connection, photo: int, new: Values) -> None:
    """Note each face's name before a photo's picture changes, if its `new` fields leave the regions unmoved."""
    for _, values, picture in framed(connection, with_names(connection, [photo])):
        if any(values.get(form.field) != new.get(form.field) for form in region_forms.FORMS):
            connection.execute("UPDATE faces SET former_name = NULL WHERE photo = ?", (photo,))
            continue
        regions = framing.named(values, picture)
        for box in picture.faces:
            name = next((region.name for region in regions if region.box.is_same_face(box)), "")
            sql = "UPDATE faces SET former_name = ? WHERE photo = ? AND box_left = ? AND box_top = ?"
            connection.execute(sql, (name, photo, box.left, box.top))


def former(connection: Connection, photo: int) -> list[Former]:
    """Return the faces that `remember_names` noted since the last `put`."""
    sql = f"SELECT former_name, {BOX}, vector FROM faces WHERE photo = ? AND former_name NOT NULL"
    rows = connection.execute(sql, (photo,))
    return [Former(name, Box(*box), np.frombuffer(vector, STORED)) for name, *box, vector in rows]


def with_names(connection: Connection, photos: Iterable[int]) -> list[int]:
    """Select the photos that have regions, or a list of the people shown."""
    sql = f"SELECT id FROM photos WHERE id {IN_LIST} AND {_HAS_NAMES}"
    return [photo for (photo,) in connection.execute(sql, (as_list(photos),))]


def mentioning(connection: Connection, keys: Collection[str]) -> list[int]:
    """List the photos whose regions or people shown may have one of these names, as `names.key` spells them."""
    is_wanted = cache(lambda line: any(names.key(name) in keys for name in (line, *line.split(";"))))
    sql = f"SELECT id, mentions FROM photos WHERE mentions NOT NULL AND {_HAS_NAMES}"
    rows = connection.execute(sql) if keys else ()
    return [photo for photo, lines in rows if any(map(is_wanted, lines.split("\n")))]


def framed(connection: Connection, photos: Collection[int] | np.ndarray) -> Iterator[tuple[int, Values, Picture]]:
    """Yield each photo whose size is known, by id, with its fields and the picture that its regions refer to.

    A video has no such picture, so a name there is only a keyword.
    """
    boxes, listed = defaultdict(list), (as_list(photos),)
    sql = f"SELECT photo, {BOX} FROM faces JOIN face_scans USING (photo) WHERE photo {IN_LIST}"
    for photo, *box in connection.execute(sql, listed):
        boxes[photo].append(Box(*box))
    sql = (
        "SELECT id, width, height, turn, fields, json_array_length(files) > 1 + (kind = 'live')"
        f" FROM photos JOIN readings ON photo = id WHERE id {IN_LIST}"
        " AND width AND height AND kind != 'video' ORDER BY id"
    )
    for photo, width, height, turn, stored, is_paired in connection.execute(sql, listed):
        values = json.loads(stored)
        yield photo, values, Picture.of(width, height, turn, values, boxes[photo], bool(is_paired))


def portrait(connection: Connection, face: int) -> bytes:
    return next((jpeg for (jpeg,) in connection.execute("SELECT jpeg FROM portraits WHERE face = ?", (face,))), b"")


def count_scans(connection: Connection) -> int:
    return connection.execute("SELECT count(*) FROM face_scans").fetchone()[0]


def count_ungrouped(connection: Connection) -> int:
    sql = f"SELECT count(*) FROM faces JOIN face_scans USING (photo) WHERE face_group = {UNGROUPED}"
    return connection.execute(sql).fetchone()[0]


def for_grouping(connection: Connection, model: str, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the id, photo and group of each face as a (3, faces) array, and the faces' vectors."""
    sql = "SELECT id, photo, face_group, vector FROM faces JOIN face_scans USING (photo) WHERE model = ? ORDER BY id"
    rows = connection.execute(sql, (model,)).fetchall()
    return np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T, vectors(rows, dimensions)


def vectors(rows: Sequence[tuple], dimensions: int) -> np.ndarray:
    """Decode the vectors in the last column of these rows."""
    return np.frombuffer(b"".join(row[-1] for row in rows), STORED).reshape(-1, dimensions).astype(np.float32)


def vectors_of(connection: Connection, ids: np.ndarray, dimensions: int) -> np.ndarray:
    """Read these faces' vectors, with zeros for any that is gone. One pass over the table is quicker than lookups."""
    found, order = np.zeros((len(ids), dimensions), np.float32), np.argsort(ids)
    ascending = ids[order]
    sql = "SELECT id, vector FROM faces WHERE length(vector) = ?"
    cursor = connection.execute(sql, (dimensions * STORED.itemsize,))
    while rows := cursor.fetchmany(_CHUNK):
        places = positions(ascending, [row[0] for row in rows])
        found[order[places[places >= 0]]] = vectors(rows, dimensions)[places >= 0]
    return found


def groups_of(connection: Connection, faces: Iterable[int]) -> dict[int, int]:
    return dict(connection.execute(f"SELECT id, face_group FROM faces WHERE id {IN_LIST}", (as_list(faces),)))


def unused_group(connection: Connection) -> int:
    """Return a number above that of every group, including an emptied group that an undo may bring back."""
    sql = "SELECT max(face_group) AS n FROM faces UNION ALL SELECT max(max(before, after)) FROM step_faces"
    return connection.execute(f"SELECT max(coalesce(max(n), 0), 0) + 1 FROM ({sql})").fetchone()[0]


def set_groups(connection: Connection, rows: Collection[tuple[int, int]]) -> None:
    """Move faces into groups. Each row is a face's id and its group."""
    if rows:
        connection.executemany("UPDATE faces SET face_group = ?2 WHERE id = ?1", rows)
        connection.execute(
            f"UPDATE face_scans SET revision = ? WHERE photo IN (SELECT photo FROM faces WHERE id {IN_LIST})",
            (next_revision(connection), as_list(row[0] for row in rows)),
        )
