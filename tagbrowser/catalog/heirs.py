"""Passes the owner's work from one photo to another (its heir): when two rows are one photo, or a photo has moved."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from tagbrowser.catalog import baselines, collections, field_values, journal, marks, readings, withholding
from tagbrowser.catalog.baselines import Baseline
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_generation
from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.core.fields import FIELDS

_HANDED_OVER = 2  # the value of `photos.missing` once a copy has taken over its work
_MOST_TRIED = 8  # copies of one photo, so that thousands of identical files take no quadratic time


def inherit(connection: Connection, heir: int, other: int) -> bool:
    """Copy the owner's decisions on `other` to `heir`, where it has none of its own. Return whether any were."""
    own = marks.decisions(connection, heir)
    taken_over = {keyword: state for keyword, state in marks.decisions(connection, other).items() if keyword not in own}
    marks.assign(connection, heir, taken_over)
    values, own_fields = field_values.of_photos(connection, [heir, other]), field_values.edited(connection, heir)
    fields = field_values.edited(connection, other) - own_fields
    field_values.set_values(connection, [(heir, name, values[other].get(name, "")) for name in sorted(fields)])
    if has_inherited := collections.inherit(connection, heir, other) or bool(taken_over or fields):
        journal.touch(connection, [heir])
    return has_inherited


def absorb(connection: Connection, keep: int, other: int) -> None:
    """Merge `other` into `keep` and delete it, since the two rows are one photo."""
    if inherit(connection, keep, other):
        journal.share(connection, other, keep)
    connection.execute("UPDATE restores SET photo = ? WHERE photo = ?", (keep, other))
    connection.execute("DELETE FROM photos WHERE id = ?", (other,))
    next_generation(connection)


def hand_to_copies(connection: Connection, gone: Iterable[StoredPhoto]) -> None:
    """Give the work on each deleted photo to a copy of it, where copying and deleting amount to a move.

    That is so only if the copy arrived after the photo's last change, and has not been changed itself. Otherwise they
    were two photos to the owner, and deleting one leaves the other alone. Deleting a rejected photo is never a move.
    """
    gone = [known for known in gone if known.fingerprint and not known.is_rejected]
    sql = f"SELECT photo, changed FROM lives WHERE changed AND photo {IN_LIST}"
    changed = dict(connection.execute(sql, (as_list(known.id for known in gone),)))
    unchanged = _unchanged_copies(connection, {known.fingerprint for known in gone if known.id in changed})
    for known in (known for known in gone if known.id in changed):
        namesakes, everyone = unchanged[known.fingerprint, known.files[0]], unchanged[known.fingerprint, ""]
        newer = [id_ for some in (namesakes, everyone) for id_ in _newest(some, changed[known.id])]
        files = dict(baselines.of_photos(connection, [known.id, *newer]))
        if heir := next((id_ for id_ in newer if _is_copy_of(files[id_], files[known.id])), None):
            _follow(connection, heir, known.id)
            (name,) = (each.files[0] for each in readings.with_ids(connection, [heir]))
            del unchanged[known.fingerprint, name][heir], everyone[heir]


def _unchanged_copies(connection: Connection, fingerprints: Iterable[str]) -> dict[tuple[str, str], dict[int, int]]:
    """Map (fingerprint, name) and (fingerprint, "") to unchanged photos' revisions of arrival, oldest first."""
    found: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    rows = connection.execute(
        "SELECT fingerprint, files, id, arrived FROM photos JOIN lives ON lives.photo = id"
        " JOIN readings ON readings.photo = id"
        f" WHERE NOT missing AND NOT changed AND fingerprint {IN_LIST} ORDER BY id",
        (json.dumps(list(fingerprints)),),
    )
    for fingerprint, files, id_, arrived in rows:
        found[fingerprint, json.loads(files)[0]][id_] = found[fingerprint, ""][id_] = arrived
    return found


def _newest(arrived: dict[int, int], after: int) -> Sequence[int]:
    """List the last few photos that arrived after a revision, newest first."""
    return [id_ for id_, _ in zip(reversed(arrived), range(_MOST_TRIED), strict=False) if arrived[id_] > after]


def _is_copy_of(copy: Baseline, original: Baseline) -> bool:
    """Return whether each file of `copy` says the same as a file of `original`. A sidecar may have stayed behind."""
    said = [(each.lists, each.stated) for each in original.values()]
    return all(each.is_stray or (each.lists, each.stated) in said for each in copy.values())


def _follow(connection: Connection, heir: int, other: int) -> None:
    """Give `heir` all that `other` had, as after a move, whether or not the heir's files hold it."""
    states = marks.of_photos(connection, [heir, other])
    marks.assign(connection, heir, dict.fromkeys(marks.held(states[heir]), marks.State.NONE) | states[other])
    values = field_values.of_photos(connection, [heir, other])
    names = sorted(name for name in values[heir].keys() | values[other].keys() if FIELDS[name].is_copied)
    differing = [name for name in names if values[heir].get(name) != values[other].get(name)]
    field_values.set_values(connection, [(heir, name, values[other].get(name, "")) for name in differing])
    inherit(connection, heir, other)
    withholding.set_withheld(connection, heir, withholding.withheld(connection, [other])[other])
    journal.touch(connection, [heir])
    journal.share(connection, other, heir)
    connection.execute("UPDATE photos SET missing = ? WHERE id = ?", (_HANDED_OVER, other))
    sql = "UPDATE lives SET (heir, handed) = (?1, (SELECT changed FROM lives WHERE photo = ?1)) WHERE photo = ?2"
    connection.execute(sql, (heir, other))


def take_back(connection: Connection, photo: int) -> None:
    """Reverse `hand_to_copies` for a photo that has turned up again, unless its heir has been changed since."""
    sql = "SELECT photo FROM lives WHERE (photo, changed) IN (SELECT heir, handed FROM lives WHERE photo = ?)"
    for (heir,) in connection.execute(sql, (photo,)).fetchall():
        states = dict.fromkeys(marks.of_photos(connection, [heir])[heir], marks.State.NONE)
        marks.assign(connection, heir, states | marks.as_last_read(connection, heir))
        in_files = field_values.state(connection, heir).unsaved
        field_values.set_values(connection, [(heir, *each) for each in in_files.items()])
        field_values.set_marks(connection, heir, {}, ())
        connection.execute("DELETE FROM members WHERE photo = ?", (heir,))
        journal.unshare(connection, heir)
        connection.execute("UPDATE lives SET changed = 0 WHERE photo = ?", (heir,))
    connection.execute("UPDATE lives SET (heir, handed) = (NULL, NULL) WHERE photo = ?", (photo,))
