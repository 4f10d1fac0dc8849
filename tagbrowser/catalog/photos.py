"""Questions about photos."""

import json
import os
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, cast

from tagbrowser.catalog import marks
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, within
from tagbrowser.catalog.marks import IN_UNSAVED, IS_UNSAVED, State
from tagbrowser.catalog.troubles import CURRENT
from tagbrowser.records import Exposure, Facts, Origin, Photo, Scope

FACT_COLUMNS = (
    "width, height, taken, iso, time, f_number, focal_length, latitude, longitude, camera, lens, rating, title, caption"
)
_EPOCH = datetime(1970, 1, 1)
_VIEWS = {
    "all": "1",
    "untagged": "NOT EXISTS (SELECT 1 FROM marks WHERE photo = photos.id AND state > 0)",
    "unsaved": f"photos.id {IN_UNSAVED}",
    "problems": f"photos.id IN (SELECT photo FROM troubles WHERE {CURRENT})",
}


def to_seconds(taken: datetime | None) -> float | None:
    return None if taken is None else (taken - _EPOCH).total_seconds()


def _facts(row: Sequence[Any]) -> Facts:
    taken = None if row[2] is None else _EPOCH + timedelta(seconds=row[2])
    return Facts(row[0], row[1], taken, Exposure(*row[3:7]), *row[7:])


def _matching(scope: Scope) -> tuple[str, Sequence[object]]:
    condition, values = within(scope.folder)
    clause = (
        f"FROM photos JOIN folders ON folders.id = folder WHERE missing = 0 AND {condition} AND {_VIEWS[scope.view]}"
    )
    return (
        (clause, values) if scope.ids is None else (f"{clause} AND photos.id {IN_LIST}", (*values, as_list(scope.ids)))
    )


def ids(connection: Connection, scope: Scope) -> list[int]:
    """Oldest first; photos with no date come last, by path."""
    clause, values = _matching(scope)
    return [
        row[0] for row in connection.execute(f"SELECT photos.id {clause} ORDER BY taken NULLS LAST, path, name", values)
    ]


def count(connection: Connection, scope: Scope) -> int:
    clause, values = _matching(scope)
    return connection.execute(f"SELECT count(*) {clause}", values).fetchone()[0]


def count_unsaved_even_if_missing(connection: Connection, folder: str) -> int:
    condition, values = within(folder)
    sql = f"SELECT count(*) FROM photos JOIN folders ON folders.id = folder WHERE {condition} AND {_VIEWS['unsaved']}"
    return connection.execute(sql, values).fetchone()[0]


def with_file(connection: Connection, path: str) -> list[int]:
    """The photo that this image file belongs to, as a list of one or none."""
    folder, name = os.path.split(path)
    rows = connection.execute(
        "SELECT photos.id, files FROM photos JOIN folders ON folders.id = folder JOIN readings ON photo = photos.id"
        " WHERE path = ? AND missing = 0 AND instr(files, ?)",
        (os.fsencode(folder), json.dumps(name)),
    )
    return [photo for photo, files in rows if name in json.loads(files)]


def fetch(connection: Connection, wanted: Iterable[int]) -> list[Photo]:
    """In the order asked for, without those that are gone."""
    wanted = [int(id_) for id_ in wanted]
    states = marks.of_photos(connection, wanted)
    rows = connection.execute(
        "SELECT photos.id, path, files, fingerprint,"
        " offline OR EXISTS (SELECT 1 FROM troubles WHERE troubles.photo = photos.id AND stage = 'away'),"
        f" {IS_UNSAVED},"
        " (SELECT reason FROM troubles WHERE troubles.photo = photos.id AND stage NOT IN ('save', 'partial')),"
        " (SELECT reason FROM troubles WHERE troubles.photo = photos.id AND stage IN ('save', 'partial')"
        " ORDER BY stage DESC),"
        f" {FACT_COLUMNS} FROM photos JOIN folders ON folders.id = folder JOIN readings ON readings.photo = photos.id"
        f" WHERE NOT missing AND photos.id {IN_LIST}",
        (as_list(wanted),),
    )
    found = {}
    for id_, folder, names, fingerprint, offline, unsaved, problem, save_error, *facts in rows:
        files = tuple(os.path.join(os.fsdecode(folder), name) for name in json.loads(names))
        own = sorted(states[id_].items(), key=lambda mark: mark[0].casefold())
        found[id_] = Photo(
            id=id_,
            path=files[0],
            files=files,
            fingerprint=fingerprint,
            facts=_facts(facts),
            keywords={keyword: cast(Origin, state.name.lower()) for keyword, state in own if state > 0},
            rejected=tuple(keyword for keyword, state in own if state == State.REJECTED),
            unsaved=bool(unsaved),
            offline=bool(offline),
            problem=problem,
            save_error=save_error if unsaved else None,
        )
    return [found[id_] for id_ in wanted if id_ in found]


def fingerprints(connection: Connection) -> set[str]:
    return {fingerprint for (fingerprint,) in connection.execute("SELECT fingerprint FROM photos WHERE NOT missing")}


def with_sidecar_keywords(connection: Connection, among: Iterable[int]) -> list[int]:
    rows = connection.execute(
        f"SELECT photo FROM readings WHERE photo {IN_LIST}"
        " AND EXISTS (SELECT 1 FROM json_each(sources) WHERE key LIKE '%.xmp' AND type = 'array')",
        (as_list(among),),
    )
    return [photo for (photo,) in rows]
