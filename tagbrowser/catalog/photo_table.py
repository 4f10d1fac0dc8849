"""Loads the photos' facts into the columns of a `PhotoTable`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tagbrowser.catalog.database import Connection
from tagbrowser.core.snapshot import Labels, PhotoTable, read_only

_NO_LABELS = Labels(np.zeros(0, np.int32), ("",))
EMPTY = PhotoTable(
    ids=np.zeros(0, np.int64),
    names=[],
    folder=_NO_LABELS,
    taken=np.zeros(0),
    subsecond=np.zeros(0, np.float32),
    exposure=np.zeros((0, 4)),
    position=np.zeros((0, 2)),
    camera=_NO_LABELS,
    lens=_NO_LABELS,
    rating=np.zeros(0, np.int8),
    place=_NO_LABELS,
    aspect=np.zeros(0, np.float32),
    done=np.zeros(0, bool),
    texts={},
    zone=np.zeros(0, np.float32),
)
_CHUNK = 20_000
_SET_HERE = "SELECT photo FROM field_marks WHERE field = 'position' AND is_edited"
_TIMED_HERE = "SELECT photo FROM field_marks WHERE field = 'taken' AND is_edited"
_IS_UNPLACED = f"nullif(latitude IS NULL AND photos.id IN ({_SET_HERE}), 0)"


def _field(name: str) -> str:
    """Return SQL for a field that few photos have. Looking for its name first is much quicker than parsing JSON."""
    return f"iif(instr(fields, '\"{name}\":'), json_extract(fields, '$.{name}'), NULL)"


def updated(connection: Connection, table: PhotoTable, revision: int) -> PhotoTable:
    """Return `table` with the photos that were added or changed after `revision`."""
    changed = "AND photos.id IN (SELECT id FROM photos WHERE revision > ?)" if len(table) else "AND revision > ?"
    cursor = connection.execute(
        "SELECT photos.id, name, path, camera, lens, place,"
        " captions || coalesce(char(10) || translations, ''), mentions, taken_until,"
        f" {_field('label')}, {_field('flag')}, coalesce(rating, 0), {_IS_UNPLACED}, {_field('done')} NOT NULL,"
        " CASE kind WHEN 'video' THEN 1 WHEN 'live' THEN 0 END,"
        f" nullif(photos.id IN ({_TIMED_HERE}), 0),"
        " taken, iso, time, f_number, focal_length, latitude, longitude, 1.0 * width / height, coalesce(subsecond, 0),"
        " zone"
        f" FROM photos CROSS JOIN folders ON folders.id = folder WHERE NOT missing {changed} ORDER BY photos.id",
        (revision,),
    )
    while rows := cursor.fetchmany(_CHUNK):
        table = _with_photos(table, rows)
    return table


def _with_photos(table: PhotoTable, photos: list[tuple]) -> PhotoTable:
    """Return `table` with these rows added or replaced. A column that does not change is shared, not copied."""
    ids, names, folders, cameras, lenses, places, captions, mentions, untils, *rest = zip(*photos, strict=True)
    colours, flags, ratings, unplaced, done, videos, retimed, *numbers = rest
    all_ids = np.concatenate([table.ids, np.array(ids[len(table.rows(ids)) :], np.int64)])
    rows = np.searchsorted(all_ids, ids)
    values = np.array(numbers, float).T

    def column(old: np.ndarray, new: np.ndarray | Sequence[int]) -> np.ndarray:
        if len(old) == len(all_ids) and np.array_equal(old[rows], np.asarray(new, old.dtype), equal_nan=True):
            return old
        grown = np.zeros((len(all_ids), *old.shape[1:]), old.dtype)
        grown[: len(old)] = old
        grown[rows] = new
        return read_only(grown)

    def labels(old: Labels, new: Sequence[str | bytes | None]) -> Labels:
        codes = {name: code for code, name in enumerate(old.names)}
        code_of = {value: codes.setdefault(os.fsdecode(value or ""), len(codes)) for value in dict.fromkeys(new)}
        return Labels(column(old.codes, [code_of[value] for value in new]), tuple(codes))

    all_names = [*table.names, *[""] * (len(all_ids) - len(table))]
    decoded = os.fsdecode(b"\0".join(names)).split("\0")
    for row, name in zip(rows.tolist(), decoded, strict=True):
        all_names[row] = name

    def sparse(old: Mapping[int, Any], new: Sequence[Any]) -> Mapping[int, Any]:
        changed = {row: value for row, value in zip(rows.tolist(), new, strict=True) if old.get(row) != value}
        return {row: value for row, value in {**old, **changed}.items() if value is not None} if changed else old

    return PhotoTable(
        ids=column(table.ids, ids),
        names=table.names if all_names == table.names else all_names,
        folder=labels(table.folder, folders),
        taken=column(table.taken, values[:, 0]),
        subsecond=column(table.subsecond, values[:, 8]),
        exposure=column(table.exposure, values[:, 1:5]),
        position=column(table.position, values[:, 5:7]),
        aspect=column(table.aspect, values[:, 7]),
        camera=labels(table.camera, cameras),
        lens=labels(table.lens, lenses),
        rating=column(table.rating, ratings),
        done=column(table.done, done),
        place=labels(table.place, places),
        texts=sparse(table.texts, captions),
        mentions=sparse(table.mentions, mentions),
        taken_until=sparse(table.taken_until, untils),
        labels=sparse(table.labels, colours),
        flags=sparse(table.flags, flags),
        videos=sparse(table.videos, videos),
        unplaced=sparse(table.unplaced, unplaced),
        retimed=sparse(table.retimed, retimed),
        zone=column(table.zone, values[:, 9]),
    )
