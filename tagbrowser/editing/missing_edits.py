"""Drops or moves the unsaved edits of photos whose files are gone."""

from collections.abc import Collection

from tagbrowser.catalog import field_values, journal, marks, photos
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import Marks
from tagbrowser.core import culling
from tagbrowser.editing import changes
from tagbrowser.editing.regions import Rows
from tagbrowser.errors import InputError
from tagbrowser.records import Action, Step


def _as_last_read(connection: Connection, ids: Collection[int]) -> tuple[dict[int, Marks], Rows]:
    """Return the photos' marks as their files had them, and the rows that put their fields back likewise."""
    states = {photo: marks.as_last_read(connection, photo) for photo in ids}
    fields = ((photo, field_values.state(connection, photo)) for photo in ids)
    rows = [(p, name, each.values.get(name, ""), old) for p, each in fields for name, old in each.unsaved.items()]
    return states, rows


def drop(connection: Connection, ids: Collection[int]) -> Step | None:
    ids = [photo.id for photo in photos.fetch(connection, ids, missing=True)]
    states, values = _as_last_read(connection, ids)
    before = marks.of_photos(connection, ids)
    return journal.apply(connection, Action("drop_missing_edits"), before, states, values=values)


def move(connection: Connection, missing: int, target: int) -> Step | None:
    """Give `target` all the keywords of a missing photo, and the fields that the owner set on it."""
    if not (photos.fetch(connection, [missing], missing=True) and photos.fetch(connection, [target])):
        raise InputError("Keywords can be moved only from a missing photo, to one that is there.")
    before = marks.of_photos(connection, [missing, target])
    old = field_values.of_photos(connection, [missing, target])
    after, values = _as_last_read(connection, [missing])
    after[target] = dict(before[target])
    for keyword, state in before[missing].items():
        changes.carry_over(after[target], keyword, state)
    verdict = culling.REJECTION if culling.is_rejected(old[missing]) else ()  # a rejection was of that file alone
    edited = sorted(field_values.edited(connection, missing) - set(verdict))
    values += [(target, name, old[target].get(name, ""), old[missing].get(name, "")) for name in edited]
    return journal.apply(connection, Action("move_missing_edits"), before, after, values=values)
