"""The undo history. Each edit is applied in the same transaction that records its rows before and after."""

import json
import os
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from tagbrowser.catalog import collections, faces, field_values, keyword_list, marks, withholding
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision
from tagbrowser.catalog.marks import Marks, State
from tagbrowser.core import actions
from tagbrowser.core.names import FIELDS as NAMING_FIELDS
from tagbrowser.records import Action, FileOperation, Keyword, Step

STEPS_KEPT = 5000
_OF_PHOTOS = {
    "step_marks": "keyword, before, after",
    "step_values": "field, before, after, was_edited",
    "step_members": "collection, before, after",
}
_NO_MARKS: Mapping[int, Marks] = {}


def apply(
    connection: Connection,
    action: Action,
    before: Mapping[int, Marks] = _NO_MARKS,
    after: Mapping[int, Marks] = _NO_MARKS,
    entries: Iterable[Keyword] = (),
    count_rejections: bool = True,
    values: Iterable[tuple[int, str, str, str]] = (),
    groups: Collection[tuple[int, int, int]] = (),
    names: Collection[tuple[int, str | None, str | None]] = (),
    members: Collection[tuple[int, int, bool, bool]] = (),
    files: Collection[FileOperation] = (),
) -> Step | None:
    """Apply an edit as one step, or return None if it changes nothing. The photos' marks go from `before` to `after`.

    `entries` are keywords with new synonyms or flags. Without `count_rejections`, the step's count of photos leaves out
    those where only a rejection changes.

    A row ends with its state before and after. It starts with a photo and a field in `values`, a face in `groups`, a
    collection in `names`, and a photo and a collection in `members`. `files` are operations that the caller has done.
    """
    values = [row for row in values if row[2] != row[3]]
    changes = [
        (photo, keyword, old, new)
        for photo, states in after.items()
        for keyword in dict.fromkeys(keyword for keyword, _ in sorted(states.items() ^ before[photo].items()))
        if (old := before[photo].get(keyword, State.NONE)) != (new := states.get(keyword, State.NONE))
    ]
    described = {entry.path: keyword_list.details(entry) for entry in entries}
    ids = keyword_list.ids(connection, [*(change[1] for change in changes), *described])
    stored = {path: keyword_list.stored_details(connection, ids[path]) for path in described}
    redescribed = [(ids[path], stored[path], now) for path, now in described.items() if stored[path] != now]
    if not (changes or redescribed or values or groups or names or members or files):
        return None
    photos = {photo for photo, _, *states in changes if count_rejections or max(states) > 0}
    photos |= {row[0] for rows in (values, members) for row in rows} | {each.photo for each in files if each.photo}
    step = begin(connection, action, len(photos))
    add_rows(connection, step, "marks", [(photo, ids[word], int(old), int(new)) for photo, word, old, new in changes])
    add_rows(connection, step, "values", [(*row, False) for row in values])
    add_rows(connection, step, "faces", groups)
    add_rows(connection, step, "keywords", redescribed)
    add_rows(connection, step, "names", names)
    add_rows(connection, step, "members", members)
    add_files(connection, step, files)
    connection.execute(
        "UPDATE step_values SET was_edited = 1 WHERE step = ? AND EXISTS (SELECT 1 FROM field_marks"
        " WHERE photo = step_values.photo AND field = step_values.field AND is_edited)",
        (step,),
    )
    return replay(connection, history(connection, 1)[0], undo=False)


def begin(connection: Connection, action: Action, photos: int) -> int:
    """Start an empty step, and return its id. Steps that were undone can then no longer be redone."""
    connection.execute("DELETE FROM notes WHERE step IN (SELECT id FROM steps WHERE undone)")
    connection.execute("DELETE FROM steps WHERE undone")
    sql = "INSERT INTO steps (action, photos, made) VALUES (?, ?, ?) RETURNING id"
    ((step,),) = connection.execute(sql, (_dumps(action), photos, time.time())).fetchall()
    connection.execute(f"DELETE FROM steps WHERE id <= (SELECT id FROM steps ORDER BY id DESC LIMIT {STEPS_KEPT}, 1)")
    return step


def is_newest(connection: Connection, step: int, action: Action) -> bool:
    """Return whether a step is the last, and not undone. The id alone is not enough: a rollback frees it for reuse."""
    return [(each.id, each.action, each.undone) for each in history(connection, 1)] == [(step, action, False)]


def amend(connection: Connection, step: int, action: Action, photos: int) -> None:
    """Update a step that has grown."""
    sql = "UPDATE steps SET (action, photos, made) = (?, ?, ?) WHERE id = ?"
    connection.execute(sql, (_dumps(action), photos, time.time(), step))


def _dumps(action: Action) -> str:
    return json.dumps({name: value for name, value in vars(action).items() if value})


def add_rows(connection: Connection, step: int, table: str, rows: Collection[tuple[object, ...]]) -> None:
    if first := next(iter(rows), None):
        connection.executemany(f"INSERT INTO step_{table} VALUES ({step}{', ?' * len(first)})", rows)


def add_files(connection: Connection, step: int, files: Iterable[FileOperation]) -> None:
    rows = [(f.photo or None, f.kind, *map(os.fsencode, (f.before, f.after)), json.dumps(f.renamed)) for f in files]
    add_rows(connection, step, "files", rows)


def is_in_force(connection: Connection, step: int) -> bool:
    return connection.execute("SELECT 1 FROM steps WHERE id = ? AND NOT undone", (step,)).fetchone() is not None


def touch(connection: Connection, ids: Iterable[int]) -> None:
    """Record that these photos have just been changed, which `heirs` goes by."""
    sql = f"UPDATE lives SET changed = ? WHERE photo {IN_LIST}"
    connection.execute(sql, (next_revision(connection), as_list(ids)))


def next_step(connection: Connection, undo: bool) -> Step | None:
    """Return the step that an undo, or else a redo, would replay."""
    clause = "WHERE NOT undone ORDER BY id DESC LIMIT 1" if undo else "WHERE undone ORDER BY id LIMIT 1"
    return next(iter(_steps(connection, clause)), None)


def file_operations(connection: Connection, step: int, undo: bool) -> list[FileOperation]:
    """Return the work on files that undoing, or else redoing, a step calls for."""
    sql = "SELECT operation, photo, before, after, renamed FROM step_files WHERE step = ? ORDER BY rowid"
    found = [
        FileOperation(kind, photo or 0, os.fsdecode(before), os.fsdecode(after), tuple(map(tuple, json.loads(renamed))))
        for kind, photo, before, after, renamed in connection.execute(sql, (step,))
    ]
    return [each.reversed() for each in found] if undo else found


def with_changed_field(connection: Connection, step: int, name: str) -> list[int]:
    sql = "SELECT photo FROM step_values WHERE step = ? AND field = ?"
    return [photo for (photo,) in connection.execute(sql, (step, name))]


def share(connection: Connection, photo: int, heir: int) -> None:
    """Make the steps that changed `photo` apply to `heir` too, which has taken over its work."""
    for table, columns in _OF_PHOTOS.items():
        connection.execute(
            f"INSERT OR IGNORE INTO {table} SELECT step, ?, {columns} FROM {table}"
            " WHERE step IN (SELECT id FROM steps) AND photo = ?",
            (heir, photo),
        )


def unshare(connection: Connection, heir: int) -> None:
    """Remove a photo from every step."""
    for table in _OF_PHOTOS:
        connection.execute(f"DELETE FROM {table} WHERE step IN (SELECT id FROM steps) AND photo = ?", (heir,))


def changed_fields(connection: Connection, photo: int) -> dict[str, bool]:
    """Return the photo's fields that steps have changed, undone ones aside, and whether any replaced a value."""
    sql = (
        "SELECT field, max(before != '') FROM step_values JOIN steps ON id = step"
        " WHERE photo = ? AND NOT undone GROUP BY field"
    )
    return dict(connection.execute(sql, (photo,)))


def taken_off(connection: Connection, but: Iterable[int]) -> tuple[set[tuple[int, str]], set[tuple[int, int]]]:
    """Return the keywords, and the collections by id, that steps other than those in `but` have taken off photos."""
    of_steps, listed = f"before > 0 AND after = 0 AND step NOT {IN_LIST}", (as_list(but),)
    of_steps += " AND step IN (SELECT id FROM steps WHERE NOT undone)"
    words = connection.execute(
        f"SELECT photo, path FROM step_marks JOIN keywords ON id = keyword WHERE {of_steps}", listed
    )
    return set(words), set(connection.execute(f"SELECT photo, collection FROM step_members WHERE {of_steps}", listed))


def history(connection: Connection, limit: int) -> list[Step]:
    """List the latest steps, newest first."""
    return _steps(connection, f"ORDER BY id DESC LIMIT {limit:d}")


def _steps(connection: Connection, clause: str) -> list[Step]:
    return [_step(*row) for row in connection.execute(f"SELECT id, action, photos, made, undone FROM steps {clause}")]


def _step(id_: int, stored: str, photos: int, made: float, undone: int) -> Step:
    values = json.loads(stored)
    action = Action(**values | {name: tuple(values.get(name, ())) for name in ("names", "fields")})
    return Step(id_, actions.label(action), photos, datetime.fromtimestamp(made), bool(undone), action)


def replay(connection: Connection, step: Step, undo: bool) -> Step:
    """Undo or redo a step's changes to the catalogue. Its `file_operations` are the caller's to do."""
    side, other_side = ("before", "after") if undo else ("after", "before")

    def rows(sql: str) -> list[Any]:
        return connection.execute(sql, (step.id,)).fetchall()

    # Photos that have left the catalogue are passed over, and so is a keyword that another program has added since.
    sql = (
        f"SELECT photo, keyword, {side} FROM step_marks JOIN photos ON id = photo"
        f" LEFT JOIN marks USING (photo, keyword) WHERE step = ? AND ({other_side} > 0 OR coalesce(state, 0) <= 0)"
    )
    marks.set_states(connection, rows(sql))
    # So is a field that another program has changed since.
    sql = (
        f"SELECT photo, field, {side} FROM step_values JOIN photos ON id = photo"
        f" WHERE step = ? AND coalesce(json_extract(fields, '$.' || field), '') = {other_side}"
    )
    field_values.set_values(connection, values := rows(sql))
    if undo:
        connection.execute(
            "DELETE FROM field_marks WHERE on_disk IS NULL"
            " AND (photo, field) IN (SELECT photo, field FROM step_values WHERE step = ? AND NOT was_edited)",
            (step.id,),
        )
    rules = withholding.rules(connection)
    keyword_list.set_details(connection, rows(f"SELECT keyword, {side} FROM step_keywords WHERE step = ?"))
    renamed = {photo for photo, field, _ in values if field in NAMING_FIELDS} if rules.private else ()
    withholding.review_affected(connection, rules, renamed)
    faces.set_groups(connection, rows(f"SELECT face, {side} FROM step_faces WHERE step = ?"))
    collections.set_names(connection, rows(f"SELECT collection, {side} FROM step_names WHERE step = ?"))
    sql = f"SELECT photo, collection, {side} FROM step_members JOIN photos ON id = photo WHERE step = ?"
    collections.set_members(connection, rows(sql))
    of_step = " UNION ALL ".join(f"SELECT photo FROM {table} WHERE step = ?2" for table in _OF_PHOTOS)
    sql = f"UPDATE lives SET changed = ?1 WHERE photo IN ({of_step})"
    connection.execute(sql, (next_revision(connection), step.id))
    connection.execute("UPDATE steps SET undone = ? WHERE id = ?", (undo, step.id))
    connection.execute("UPDATE notes SET undone = ? WHERE step = ?", (undo, step.id))
    return replace(step, undone=undo)
