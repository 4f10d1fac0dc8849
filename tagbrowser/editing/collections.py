"""Edits to collections and saved searches."""

from collections.abc import Callable, Collection

from tagbrowser.catalog import collections, journal, notes, photos
from tagbrowser.catalog.database import Connection
from tagbrowser.core import fields
from tagbrowser.errors import InputError
from tagbrowser.records import Action, PhotoCollection, Scope, Step

MAX_NAME = 200
Rewrite = Callable[[str], str]  # of a saved search's query


def checked(typed: str) -> str:
    """Return a collection's name in its normal form, or raise InputError."""
    name = " ".join(fields.plain(typed).split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"A collection needs a name, of at most {MAX_NAME} characters.")
    return name


def _existing(connection: Connection, name: str) -> PhotoCollection:
    if (found := collections.named(connection, checked(name))) is None:
        raise InputError(f"There is no collection “{checked(name)}”.")
    return found


def _members(connection: Connection, collection: PhotoCollection) -> set[int]:
    if collection.query is not None:
        raise InputError(f"“{collection.name}” is a saved search, so it has the photos that its search finds.")
    return set(collections.members(connection, collection.id))


def add(connection: Connection, name: str, ids: Collection[int]) -> Step | None:
    """Add photos to a collection, which is created if it is new."""
    old = collections.named(connection, name := checked(name))
    target = old or PhotoCollection(collections.reserve(connection, None), name)
    new = set(photos.ids(connection, Scope(ids=tuple(ids)))) - _members(connection, target)
    return journal.apply(
        connection,
        Action("add_to_collection" if new else "start_collection", (target.name,)),
        names=[] if old else [(target.id, None, name)],
        members=[(photo, target.id, False, True) for photo in new],
    )


def remove(connection: Connection, name: str, ids: Collection[int]) -> Step | None:
    target = _existing(connection, name)
    leaving = [(photo, target.id, True, False) for photo in _members(connection, target) & set(map(int, ids))]
    return journal.apply(connection, Action("remove_from_collection", (target.name,)), members=leaving)


def save_search(connection: Connection, name: str, query: str) -> Step | None:
    """Save a search, replacing any saved search of that name."""
    old = collections.named(connection, name := checked(name))
    if old and old.query is None:
        raise InputError(f"There is a collection “{old.name}” already. Choose another name.")
    new = (collections.reserve(connection, fields.plain(query)), None, name)
    names = [new, (old.id, old.name, None)] if old else [new]
    return journal.apply(connection, Action("save_search", (name,)), names=names)


def rewritten_searches(connection: Connection, rewrite: Rewrite) -> list[tuple[int, str | None, str | None]]:
    """Return the `names` for `journal.apply` that replace each saved search whose query `rewrite` changes."""
    rows: list[tuple[int, str | None, str | None]] = []
    for id_, name, query in collections.searches(connection):
        if name is not None and (new := rewrite(query)) != query:
            rows += [(collections.reserve(connection, new), None, name), (id_, name, None)]
    return rows


def rewrite_searches(connection: Connection, rewrite: Rewrite) -> None:
    """Rewrite the saved searches outside the undo history, for a change that has no undo."""
    for id_, _, query in collections.searches(connection):
        if (new := rewrite(query)) != query:
            collections.set_query(connection, id_, new)


def rename(connection: Connection, old: str, new: str, rewrite: Callable[[str, str, str], str]) -> Step | None:
    target, other = _existing(connection, old), collections.named(connection, new := checked(new))
    if other and other.id != target.id:
        raise InputError(f"There is a collection “{other.name}” already. Choose another name.")
    others = rewritten_searches(connection, lambda q: q if q == target.query else rewrite(q, target.name, new))
    names = [(target.id, target.name, new), *others] if new != target.name else []
    if step := journal.apply(connection, Action("rename_collection", (target.name, new)), names=names):
        notes.add(connection, notes.RENAMED_COLLECTIONS, {target.name: new})
    return step


def delete(connection: Connection, name: str) -> Step | None:
    target = _existing(connection, name)
    step = journal.apply(
        connection, Action("delete_collection", (target.name,)), names=[(target.id, target.name, None)]
    )
    notes.add(connection, notes.RENAMED_COLLECTIONS, {target.name: ""})
    return step
