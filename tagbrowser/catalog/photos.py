"""Lists, counts and fetches photos."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any

from tagbrowser.catalog import collections, marks
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, within
from tagbrowser.catalog.marks import IN_UNSAVED, IS_UNSAVED, State
from tagbrowser.catalog.troubles import CURRENT, HAS_MISSING_EDITS, OUTDATED
from tagbrowser.core import precedence
from tagbrowser.records import Exposure, Facts, Origin, Photo, Scope

RECORDED = "width, height, iso, time, f_number, focal_length, camera, lens, subsecond, turn, translations, duration"
_IN_FOLDERS = "photos JOIN folders ON folders.id = folder"
_ORIGINS: dict[State, Origin] = {State.FILE: "file", State.ACCEPTED: "accepted", State.IMPORTED: "imported"}
_VIEWS = {
    "all": "1",
    "untagged": "NOT EXISTS (SELECT 1 FROM marks WHERE photo = photos.id AND state > 0)",
    "unsaved": f"photos.id {IN_UNSAVED}",
    "overruled": f"photos.id IN (SELECT photo FROM marks WHERE state = {State.OVERRULED:d})",
    "problems": f"photos.id IN (SELECT photo FROM troubles WHERE {CURRENT})",
}


def _facts(row: Sequence[Any]) -> Facts:
    names = RECORDED.split(", ")[6:]
    upright = Facts(row[0], row[1], exposure=Exposure(*row[2:6]), **dict(zip(names, row[6:-1], strict=True)))
    return precedence.with_values(upright, json.loads(row[-1]))


def _matching(scope: Scope) -> tuple[str, Sequence[object]]:
    condition, values = within(scope.folder)
    clause = f"FROM {_IN_FOLDERS} WHERE missing = 0 AND {condition} AND {_VIEWS[scope.view]}"
    if scope.ids is None:
        return clause, values
    return f"{clause} AND photos.id {IN_LIST}", (*values, as_list(scope.ids))


def ids(connection: Connection, scope: Scope) -> list[int]:
    """List the photos in a scope, oldest first. Those with no date come last, by path."""
    clause, values = _matching(scope)
    sql = f"SELECT photos.id {clause} ORDER BY taken NULLS LAST, subsecond, path, name"
    return [row[0] for row in connection.execute(sql, values)]


def count(connection: Connection, scope: Scope) -> int:
    clause, values = _matching(scope)
    return connection.execute(f"SELECT count(*) {clause}", values).fetchone()[0]


def videos(connection: Connection, folder: str | None = None) -> list[int]:
    condition, values = within(folder)
    sql = f"SELECT photos.id FROM {_IN_FOLDERS} WHERE kind = 'video' AND NOT missing AND {condition}"
    return [photo for (photo,) in connection.execute(sql, values)]


def is_unsaved(connection: Connection, photo: int) -> bool:
    return bool(connection.execute(f"SELECT {IS_UNSAVED} FROM photos WHERE id = ?", (photo,)).fetchone()[0])


def count_unsaved_even_if_missing(connection: Connection, folder: str) -> int:
    condition, values = within(folder)
    unsaved = f"({HAS_MISSING_EDITS} OR NOT missing AND {_VIEWS['unsaved']})"
    sql = f"SELECT count(*) FROM {_IN_FOLDERS} WHERE {condition} AND {unsaved}"
    return connection.execute(sql, values).fetchone()[0]


def with_file(connection: Connection, path: str) -> list[int]:
    """Return the id of the photo that an image file belongs to, as a list of one or none."""
    folder, name = os.path.split(path)
    rows = connection.execute(
        f"SELECT photos.id, files FROM {_IN_FOLDERS} JOIN readings ON photo = photos.id"
        " WHERE path = ? AND missing = 0 AND instr(files, ?)",
        (os.fsencode(folder), json.dumps(name)),
    )
    return [photo for photo, files in rows if name in json.loads(files)]


def with_missing_edits(connection: Connection, folder: str | None) -> list[Photo]:
    """List the photos whose files are gone, and that have unsaved edits."""
    condition, values = within(folder)
    sql = f"SELECT photos.id FROM {_IN_FOLDERS} WHERE {HAS_MISSING_EDITS} AND {condition} ORDER BY path, name"
    return fetch(connection, [photo for (photo,) in connection.execute(sql, values)], missing=True)


def fetch(connection: Connection, wanted: Iterable[int], missing: bool = False) -> list[Photo]:
    """Fetch photos in the order given: those that are present, or with `missing` those whose files are gone."""
    wanted = [int(id_) for id_ in wanted]
    states, collected = marks.of_photos(connection, wanted), collections.of_photos(connection, wanted)
    rows = connection.execute(
        "SELECT photos.id, kind, iif(latitude IS NULL, '', coalesce(place, '')), path, files, fingerprint,"
        " offline OR EXISTS (SELECT 1 FROM troubles WHERE troubles.photo = photos.id AND stage = 'away'),"
        f" {IS_UNSAVED},"
        " (SELECT reason FROM troubles WHERE troubles.photo = photos.id AND stage IN ('read', 'decode', 'away')),"
        f" (SELECT reason FROM troubles WHERE troubles.photo = photos.id AND stage IN {OUTDATED}),"
        " (SELECT reason FROM troubles WHERE troubles.photo = photos.id AND stage IN ('save', 'partial')"
        " ORDER BY stage DESC),"
        f" {RECORDED}, fields FROM {_IN_FOLDERS}"
        f" JOIN readings ON readings.photo = photos.id WHERE (missing > 0) = ? AND photos.id {IN_LIST}",
        (missing, as_list(wanted)),
    )
    found = {}
    for id_, kind, place, folder, names, fingerprint, offline, unsaved, problem, outdated, save_error, *facts in rows:
        files = tuple(os.path.join(os.fsdecode(folder), name) for name in json.loads(names))
        own = sorted(states[id_].items(), key=lambda mark: mark[0].casefold())
        found[id_] = Photo(
            id=id_,
            path=files[0],
            files=files,
            fingerprint=fingerprint,
            facts=_facts(facts),
            keywords={keyword: _ORIGINS.get(state, "typed") for keyword, state in own if state > 0},
            rejected=tuple(keyword for keyword, state in own if state == State.REJECTED),
            unsaved=bool(unsaved),
            offline=bool(offline),
            problem=problem,
            save_error=save_error if unsaved else None,
            overruled=tuple(keyword for keyword, state in own if state == State.OVERRULED),
            outdated=outdated,
            collections=tuple(collected[id_].values()),
            kind=kind,
            place=place,
        )
    return [found[id_] for id_ in wanted if id_ in found]


def fingerprints(connection: Connection) -> set[str]:
    """Return the fingerprints of the photos that are present, and of the missing ones with unsaved edits."""
    sql = f"SELECT fingerprint FROM photos WHERE NOT missing OR {HAS_MISSING_EDITS}"
    return {each for (each,) in connection.execute(sql)}


def fingerprints_by_id(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    return dict(connection.execute(f"SELECT id, fingerprint FROM photos WHERE id {IN_LIST}", (as_list(ids),)))


def with_sidecar_keywords(connection: Connection, among: Iterable[int]) -> list[int]:
    sidecars = "SELECT 1 FROM json_each(sources) WHERE key LIKE '%.xmp' AND json_type(value, '$.keywords') = 'array'"
    sql = f"SELECT photo FROM readings WHERE photo {IN_LIST} AND EXISTS ({sidecars})"
    return [photo for (photo,) in connection.execute(sql, (as_list(among),))]


def second_files(connection: Connection) -> list[tuple[int, str]]:
    """List each photo's partner files by name, such as the RAW of a RAW+JPEG pair."""
    rows = connection.execute("SELECT photo, files FROM readings WHERE instr(files, ',')")
    return [(photo, name) for photo, files in rows for name in json.loads(files)[1:]]
