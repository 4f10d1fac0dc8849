"""Reads another tagbrowser catalogue, or a backup of one, in any format up to this version's."""

import json
import os
import posixpath
from collections import defaultdict
from pathlib import Path
from sqlite3 import Connection

from tagbrowser.catalog import baselines, collections, database, faces, folders, keyword_list, migrations, photos
from tagbrowser.catalog import preferences as stored_preferences
from tagbrowser.catalog.marks import State
from tagbrowser.catalog.portable import WRITTEN_IN
from tagbrowser.core import culling, moments
from tagbrowser.core.fields import FIELDS
from tagbrowser.core.regions import Box
from tagbrowser.errors import InputError
from tagbrowser.importing.contents import KEYWORD, Contents, FaceBox, Item, Work, slashed
from tagbrowser.importing.sources import common
from tagbrowser.progress import Job
from tagbrowser.records import Keyword, Omission
from tagbrowser.searching.query import Filter, located

# How to save and where to back up are asked again on each computer.
_PREFERENCES = ("preset", "drafts", "deliveries", "technical")
_DECIDED = frozenset(name for name, field in FIELDS.items() if field.is_copied) - {*culling.REJECTION, "digitised"}


def read(connection: Connection, path: Path, job: Job) -> Contents:
    if (version := migrations.version(connection)) > len(migrations.MIGRATIONS):
        raise InputError(f"{path} was made by a newer tagbrowser (format {version}). Install that to import it.")
    identity = stored_preferences.get(connection, "identity") or ""  # before a migration makes one up
    migrations.migrate(connection)
    total, roots = common.count_photos(connection, "photos", path), _roots(connection)
    (words, saved_words), (edited, unsaved) = _marks(connection), _field_marks(connection)
    members, ignored = collections.of_photos(connection, _ids(connection)), defaultdict(list)
    for photo, *box in connection.execute(faces.IGNORED_BOXES):
        ignored[photo].append(FaceBox("", Box(*box)))
    places, items = _places(connection, sorted(roots, key=len)), []
    rows = connection.execute(
        "SELECT id, folder, name, fingerprint, fields, shot, modified, sources FROM photos"
        " JOIN readings ON photo = id WHERE NOT missing"
    )
    for id_, folder, name, fingerprint, stored, shot, modified, sources in common.reporting(
        rows, "Reading the catalogue", total, job
    ):
        values = json.loads(stored)
        said = {"rating": str(culling.stars(values) or ""), "flag": culling.flag(values)}
        said |= dict.fromkeys(edited[id_] & _DECIDED, "") | {key: values[key] for key in values.keys() & _DECIDED}
        said = {key: value for key, value in said.items() if value or key in edited[id_]}
        times = (file.modified for file in baselines.loads(sources).values()) if '"modified"' in sources else ()
        item = Item(
            *places[folder],
            os.fsdecode(name),
            Work(words.get(id_, {}), said, sorted(members[id_].values()), ignored.get(id_, [])),
            () if shot is None else (moments.at(shot),),
            is_time_corrected="taken" in edited[id_],
            fingerprint=fingerprint,
            orientation=int(values.get("orientation") or 0) if "orientation" in unsaved[id_] else 0,
            saved=frozenset((said.keys() - unsaved[id_]).union(saved_words[id_])),
            saved_at=max([modified or 0, *times]),
        )
        items.append(item)
    omissions = [Omission("waiting", photo.path) for photo in photos.with_missing_edits(connection, None)]
    listed = {each.name: each.query for each in collections.listed(connection)}
    searches = common.searches(
        {name: query for name, query in listed.items() if query is not None}, _portable, omissions
    )
    return Contents(
        "tagbrowser",
        identity,
        roots,
        items,
        [entry for entry in keyword_list.entries(connection).values() if entry != Keyword(entry.path)],
        {name: None for name, query in listed.items() if query is None} | searches,
        omissions,
        {name: value for name in _PREFERENCES if (value := stored_preferences.get(connection, name)) is not None},
        database.revision(connection),
    )


def _ids(connection: Connection) -> list[int]:
    return [id_ for (id_,) in connection.execute("SELECT DISTINCT photo FROM members")]


def _roots(connection: Connection) -> dict[str, str | None]:
    """Return the opened folders. A backup on the photos' drive also knows the way to them from its own folder."""
    written_in = stored_preferences.get(connection, WRITTEN_IN)
    paths = map(slashed, folders.roots(connection))
    return {path: written_in and posixpath.relpath(f"/{path}", f"/{slashed(written_in)}") for path in paths}


def _places(connection: Connection, roots: list[str]) -> dict[int, tuple[str, str]]:
    """Return for each folder its innermost root, and its path below that."""
    found = {}
    for id_, stored in connection.execute("SELECT id, path FROM folders"):
        folder = slashed(os.fsdecode(stored))
        root = next((each for each in reversed(roots) if f"{folder}/".startswith(f"{each.rstrip('/')}/")), folder)
        found[id_] = root, folder[len(root) :].strip("/")
    return found


def _marks(connection: Connection) -> tuple[dict[int, dict[str, int]], dict[int, list[str]]]:
    """Return each photo's keywords with their states, and those on which its files agreed."""
    words, saved = defaultdict[int, dict[str, int]](dict), defaultdict(list)
    paths = {id_: (path, KEYWORD + path) for id_, path in connection.execute("SELECT id, path FROM keywords")}
    sql = f"SELECT photo, keyword, state, on_disk > 0 FROM marks WHERE state != {State.OVERRULED:d}"
    for photo, keyword, state, on_disk in connection.execute(sql):
        words[photo][paths[keyword][0]] = State.IMPORTED if state == State.FILE else state
        if on_disk == (state > 0):
            saved[photo].append(paths[keyword][1])
    return words, saved


def _field_marks(connection: Connection) -> tuple[dict[int, set[str]], dict[int, set[str]]]:
    """Return each photo's fields that the owner has set, and those that were unsaved."""
    edited, unsaved = defaultdict[int, set[str]](set), defaultdict[int, set[str]](set)
    for photo, name, on_disk, is_edited in connection.execute(
        "SELECT photo, field, on_disk, is_edited FROM field_marks"
    ):
        edited[photo].update([name] * is_edited)
        unsaved[photo].update([name] * (on_disk is not None))
    return edited, unsaved


def _portable(query: str) -> str:
    """Refuse a search for photos like some that it names by id, since ids mean other photos here."""
    terms = (token for token, _, _ in located(query) if isinstance(token, Filter))
    if any(term.name == "similar" and term.value.replace("+", "").isdigit() for term in terms):
        raise common.Inexpressible
    return query
