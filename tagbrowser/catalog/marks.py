"""Stores marks: for each photo and keyword, its `State` in the catalogue and whether the photo's files hold it.

A photo is unsaved while the two disagree, so there is no list of pending edits to fall out of step. It is also unsaved
while another field is, and while its files are known to need writing.
"""

import sys
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum

from tagbrowser.catalog import keyword_list
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision
from tagbrowser.core import culling, keyword_order

_PENDING = "(state > 0) != on_disk AND state != -2"  # spelled as in the index marks_unsaved, so that SQLite uses it
_CAUSES = (
    ("marks", _PENDING),
    ("field_marks", "on_disk NOT NULL"),
    ("troubles", "stage IN ('partial', 'hiding', 'leaking', 'shifting')"),
)
IN_UNSAVED = f"IN ({' UNION '.join(f'SELECT photo FROM {table} WHERE {test}' for table, test in _CAUSES)})"
IS_REJECTED = "(coalesce(rating, 0) = -1 OR coalesce(json_extract(fields, '$.flag'), '') = 'reject')"
# The photos with edits worth keeping once their files are gone. A rejection is not one: deleting has fulfilled it.
IN_EDITED = (
    f"IN (SELECT photo FROM marks WHERE {_PENDING} UNION SELECT photo FROM field_marks CROSS JOIN photos ON id = photo"
    f" WHERE on_disk NOT NULL AND NOT (field IN {culling.REJECTION} AND {IS_REJECTED}))"
)
# IN_UNSAVED for a few photos, without listing every unsaved one.
IS_UNSAVED = " OR ".join(f"EXISTS (SELECT 1 FROM {name} WHERE photo = photos.id AND {test})" for name, test in _CAUSES)


class OnDisk(IntEnum):
    OVERRULED = -1  # in a file, but a sidecar or another field decides against it
    COUNTED = 1


class State(IntEnum):
    """How a keyword stands to a photo. The photo has the keyword if the state is above zero."""

    OVERRULED = -2  # in a file, and neither taken nor dropped by the owner
    REJECTED = -1
    NONE = 0
    FILE = 1
    TYPED = 2
    ACCEPTED = 3
    TYPED_IN_BULK = 4  # on so many photos at once that it says nothing of how far each is keyworded
    IMPORTED = 5  # from another catalogue. Suggestions learn from it as they do from a file's.


_STATES = {state.value: state for state in State}
Marks = dict[str, State]


def held(marks: Mapping[str, State]) -> list[str]:
    """List the keywords that the photo has."""
    return [keyword for keyword, state in marks.items() if state > 0]


def of_photos(connection: Connection, ids: Iterable[int]) -> dict[int, Marks]:
    """Return the marks of each of these photos that the catalogue has."""
    listing, sql = (as_list(ids),), f"SELECT id FROM photos WHERE id {IN_LIST}"
    found: dict[int, Marks] = {id_: {} for (id_,) in connection.execute(sql, listing)}
    sql = f"SELECT photo, path, state FROM marks JOIN keywords ON id = keyword WHERE state != 0 AND photo {IN_LIST}"
    for photo, path, state in connection.execute(sql, listing):
        found[photo][sys.intern(path)] = _STATES[state]
    return found


def photos_marked(connection: Connection, keywords: Iterable[str]) -> set[int]:
    """Return the photos that have, reject or overrule any of these keywords."""
    sql = "SELECT photo FROM marks JOIN keywords ON id = keyword WHERE path = ? AND state != 0"
    return {photo for keyword in keywords for (photo,) in connection.execute(sql, (keyword,))}


def photos_on_disk(connection: Connection, keywords: Iterable[str]) -> set[int]:
    """Return the photos whose files hold any of these keywords."""
    sql = "SELECT photo FROM marks JOIN keywords ON id = keyword WHERE path = ? AND on_disk"
    return {photo for keyword in keywords for (photo,) in connection.execute(sql, (keyword,))}


def with_unsaved_keywords(connection: Connection, ids: Iterable[int]) -> list[int]:
    """List those of the photos whose keywords, or the order of them, are unsaved."""
    order = f"SELECT photo FROM field_marks WHERE on_disk NOT NULL AND field = '{keyword_order.PINNED}'"
    sql = f"SELECT photo FROM (SELECT photo FROM marks WHERE {_PENDING} UNION {order}) WHERE photo {IN_LIST}"
    return [photo for (photo,) in connection.execute(sql, (as_list(ids),))]


def on_disk(connection: Connection, photo: int) -> dict[str, OnDisk]:
    sql = "SELECT path, on_disk FROM marks JOIN keywords ON id = keyword WHERE photo = ? AND on_disk"
    return {path: OnDisk(flag) for path, flag in connection.execute(sql, (photo,))}


def as_last_read(connection: Connection, photo: int) -> Marks:
    """Return a photo's marks without the owner's unsaved edits."""
    states = {OnDisk.COUNTED: State.FILE, OnDisk.OVERRULED: State.OVERRULED}
    return {keyword: states[flag] for keyword, flag in on_disk(connection, photo).items()}


def set_on_disk(connection: Connection, photo: int, flags: Mapping[str, OnDisk]) -> None:
    connection.execute("UPDATE marks SET on_disk = 0 WHERE photo = ?", (photo,))
    sql = "INSERT INTO marks (photo, keyword, on_disk) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET on_disk = ?3"
    ids = keyword_list.ids(connection, sorted(flags))
    connection.executemany(sql, [(photo, id_, flags[path]) for path, id_ in ids.items()])
    connection.execute("DELETE FROM marks WHERE photo = ? AND state = 0 AND NOT on_disk", (photo,))


def set_states(connection: Connection, rows: Collection[tuple[int, int, int]]) -> None:
    """Store marks. Each row is a photo's id, a keyword's id and the new state."""
    if not rows:
        return
    sql = "INSERT INTO marks (photo, keyword, state) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET state = ?3"
    connection.executemany(sql, rows)
    cleared = [(photo, keyword) for photo, keyword, state in rows if not state]
    connection.executemany("DELETE FROM marks WHERE photo = ? AND keyword = ? AND NOT on_disk", cleared)
    sql = "INSERT OR REPLACE INTO marked SELECT value, ? FROM json_each(?)"
    connection.execute(sql, (next_revision(connection), as_list({row[0] for row in rows})))


def assign(connection: Connection, photo: int, states: Mapping[str, State]) -> None:
    """Change marks outside the undo history, as when files are read."""
    ids = keyword_list.ids(connection, states)
    set_states(connection, [(photo, ids[keyword], state) for keyword, state in states.items()])


def close_overruled(connection: Connection, photo: int, but: Collection[str]) -> None:
    """After a save, stop tracking the overruled keywords that the owner dropped. The image may still hold them."""
    flags = on_disk(connection, photo)
    if closed := {keyword for keyword, flag in flags.items() if flag == OnDisk.OVERRULED and keyword not in but}:
        set_on_disk(connection, photo, {keyword: flags[keyword] for keyword in flags.keys() - closed})


def decisions(connection: Connection, photo: int) -> Marks:
    """Return the marks that the owner set. NONE is a keyword that the files still hold, but the photo has lost."""
    sql = "SELECT path, state FROM marks JOIN keywords ON id = keyword WHERE photo = ? AND state NOT IN (?, ?)"
    return {path: _STATES[state] for path, state in connection.execute(sql, (photo, State.FILE, State.OVERRULED))}
