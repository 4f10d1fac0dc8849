"""Writing edits to files, and taking an embedded write back.

Each write is announced in the catalogue before a file is touched, so that after a kill `recover` can clear up
and tell our own half-recorded work from another program's edit.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from tagbrowser.catalog import field_values, journal, locks, marks, photos, readings, troubles, withholding, writes
from tagbrowser.catalog.arrivals import Arrivals
from tagbrowser.catalog.database import Connection, Database, next_revision
from tagbrowser.catalog.marks import State
from tagbrowser.catalog.readings import Known, Seen
from tagbrowser.core import names as person_names
from tagbrowser.errors import Busy, FileChanged, MediaError
from tagbrowser.media import atomic, names, places, write
from tagbrowser.media.metadata import update
from tagbrowser.media.read import read_group
from tagbrowser.media.scan import FileGroup, list_folder, regroup, stem_groups
from tagbrowser.media.write import FileWrite, Plan
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Problem, Reading, SaveReport, Scope, Wanted
from tagbrowser.settings import SaveOptions

_PARTIAL = "Only some of its files were written. Save again."
_ALIAS = "It is a link to another photo of the library, which writing into it would change too."
_RETRIES = 3  # when another program writes a file between our reading it and our replacing it


@dataclass(frozen=True)
class _Turn:
    """One photo of a run."""

    database: Database
    photo: int
    group: FileGroup
    arrivals: Arrivals


_Action = Callable[[_Turn], Plan]  # returns what it wrote


def save(database: Database, scope: Scope, options: SaveOptions, again: bool, job: Job) -> SaveReport:
    """With `again`, keywords that are already in sidecars also go wherever else `options` would put them."""
    with locks.exclusive(database.path, "saving"):
        _clear_up(database)
        with database.read() as connection:
            ids = photos.ids(connection, replace(scope, view="unsaved"))
            if again:
                ids = list({*ids, *photos.with_sidecar_keywords(connection, photos.ids(connection, scope))})
        return _for_each(database, ids, partial(_save_one, options=options, again=again), "Saving", job)


def revert(database: Database, ids: Sequence[int], job: Job) -> SaveReport:
    """Give photos the bytes that they had before we first wrote into them. Their keywords are then unsaved."""
    with locks.exclusive(database.path, "saving"):
        _clear_up(database)
        with database.read() as connection:
            written = writes.revertible(connection)
        return _for_each(database, [id_ for id_ in ids if id_ in written], _revert_one, "Reverting", job)


def catch_up(database: Database, ids: Iterable[int], job: Job = UNWATCHED) -> None:
    """Read those of the photos that an upgrade has left without their fields. One out of reach is passed over."""
    with database.read() as connection:
        outdated = readings.outdated(connection, ids)
    _for_each(database, outdated, _read_one, "Reading", job)


def recover(database: Database) -> None:
    with database.read() as connection:
        interrupted = writes.unfinished(connection)
    if interrupted:
        with suppress(Busy), locks.exclusive(database.path, "saving"):
            _clear_up(database)


def _writer(database: Database) -> str:
    return os.path.realpath(database.path)


def _clear_up(database: Database) -> None:
    with database.read() as connection:
        interrupted = writes.unfinished(connection)
    for paths in interrupted.values():
        for path in paths:
            atomic.discard_leftover(path, _writer(database))
    _for_each(database, list(interrupted), _settle, "Checking", UNWATCHED)


def _by_folder(database: Database, ids: Iterable[int]) -> dict[str, list[Known]]:
    found = defaultdict(list)
    with database.read() as connection:
        for known in readings.with_ids(connection, ids):
            found[known.folder].append(known)
    return found


def _for_each(database: Database, ids: Sequence[int], action: _Action, stage: str, job: Job) -> SaveReport:
    done, written, embedded, problems, fallbacks = 0, 0, 0, [], list[Problem]()
    arrivals = Arrivals()
    for folder, held in _by_folder(database, ids).items():
        listing = list_folder(folder)
        groups = {name: group for group in stem_groups(listing) for name in group.images}
        absent = "The file is no longer there." if listing.readable else "Its folder is offline or cannot be read."
        reasons = {os.path.basename(problem.path): problem.reason for problem in listing.problems}
        for known in held:
            job.report(stage, done, len(ids))
            failure = []
            try:
                if known.files[0] not in groups:
                    raise MediaError(reasons.get(known.files[0], absent))
                plan = _retried(action, _Turn(database, known.id, groups[known.files[0]], arrivals))
                written += bool(plan.writes)
                embedded += any(not file.source.is_sidecar for file in plan.writes)
                fallbacks += plan.fallbacks
            except MediaError as error:
                failure = [Problem(os.path.join(folder, known.files[0]), str(error))]
            with database.write() as connection:
                if readings.with_ids(connection, [known.id]):
                    troubles.record(connection, known.id, "save", failure)
            problems += failure
            done += 1
    if written:
        with database.write(durable=False) as connection:
            next_revision(connection)  # so that a window in another process counts the unsaved photos again
    return SaveReport(written, embedded, tuple(problems), tuple(fallbacks))


def _retried(action: _Action, turn: _Turn) -> Plan:
    for _ in range(_RETRIES):
        with suppress(FileChanged):
            return action(turn)
    return action(turn)


@contextmanager
def _refreshed(turn: _Turn) -> Iterator[tuple[Connection, Reading]]:
    """A transaction that has merged in whatever the files hold now, so that no other program's edit is written over."""
    database, photo, group = turn.database, turn.photo, turn.group
    while True:
        with database.read() as connection:
            known = next(iter(readings.with_ids(connection, [photo])), None)
        if known is None:
            raise MediaError("The photo was removed from the catalogue.")
        group = regroup(group)
        path = os.path.join(known.folder, known.files[0])
        reading = next((reading for reading in read_group(group) if path in reading.files), None)
        if reading is None:
            raise MediaError("The file is no longer there.")
        seen = Seen(reading, group.stamp, places.inode(reading.path))
        with database.write(durable=False) as connection:
            if not _is_still(connection, known, reading):
                raise MediaError("The picture has changed since it was last read. Refresh its folder, then save again.")
            if merged := readings.update(connection, known, seen, turn.arrivals):
                yield connection, merged
                return


def _is_still(connection: Connection, known: Known, reading: Reading) -> bool:
    """A new picture of the same moment is the photo, edited. Any other may be another photo that took its name."""
    if known.shows(reading):
        return True
    is_same_files = known.files == tuple(map(os.path.basename, reading.files)) and not known.missing
    is_unheard_of = not readings.with_fingerprint(connection, reading.fingerprints)
    return is_same_files and is_unheard_of and known.is_same_moment(reading)


def _read_one(turn: _Turn) -> Plan:
    with _refreshed(turn):
        return Plan(())


def _settle(turn: _Turn) -> Plan:
    """Record how far a write got."""
    with _refreshed(turn) as (connection, reading):
        reached = writes.end(connection, turn.photo, reading.sources)
        if any(reached) and not all(reached):
            troubles.record(connection, turn.photo, "partial", [Problem(reading.path, _PARTIAL)])
    return Plan(())


def _commit(turn: _Turn, plan: Plan) -> None:
    with turn.database.write() as connection:
        writes.begin(connection, turn.photo, {file.path: file.source for file in plan.writes})
        for file in plan.writes:
            if file.restore is not None:
                writes.keep_restore(connection, turn.photo, names.is_raw(file.path), file.restore)
    try:
        for path in plan.strays:
            atomic.set_aside(path)
        for file in plan.writes:
            write.commit(file, _writer(turn.database))
    finally:
        _settle(turn)


def _wanted(connection: Connection, photo: int, reading: Reading, again: bool) -> Wanted:
    states, fields = marks.of_photos(connection, [photo])[photo], field_values.standing(connection, photo)
    has, rules = set(marks.held(states)), withholding.rules(connection)
    return Wanted(
        # The owner's order stays; what is new comes after it.
        keywords=(*(keyword for keyword in reading.keywords if keyword in has), *sorted(has - set(reading.keywords))),
        values=fields.values,
        changed=frozenset({*fields.unsaved, *(fields.edited if again else ())}),
        edited=frozenset(fields.edited),
        revised=frozenset({*fields.edited, *journal.changed_fields(connection, photo)}),
        overruled=frozenset(keyword for keyword, state in states.items() if state == State.OVERRULED),
        categories=rules.categories,
        private=rules.private,
        withheld=withholding.withheld(connection, [photo])[photo],
        mends_times=troubles.has(connection, photo, "shifting"),
    )


def _withheld(wanted: Wanted, reading: Reading) -> set[str]:
    """The keywords that would travel with the picture, were they not private or categories."""
    files, unruled = (
        [each.lists for each in reading.sources],
        replace(wanted, private=frozenset(), categories=frozenset()),
    )
    return set(update.travelling(unruled, files)) - set(update.travelling(wanted, files))


def _drop_private_names(connection: Connection, photo: int) -> None:
    """Another program may have put one on a face since the owner made it private. The keyword itself stays."""
    if secret := withholding.private_names(connection, [photo], withholding.rules(connection)).get(photo):
        changes = person_names.without(field_values.of_photos(connection, [photo])[photo], secret)
        field_values.set_values(connection, [(photo, *change) for change in changes.items()])


def _is_alias(connection: Connection, photo: int, reading: Reading) -> bool:
    """Whether it is a link to the file of another photo of the library, which a write through it would change."""
    if not os.path.islink(reading.path):
        return False
    twins, inode = readings.with_fingerprint(connection, reading.fingerprints), places.inode(reading.path)
    return any(twin.id != photo and twin.inode == inode and not twin.missing for twin in twins)


def _save_one(turn: _Turn, options: SaveOptions, again: bool) -> Plan:
    photo = turn.photo
    with _refreshed(turn) as (connection, reading):
        _drop_private_names(connection, photo)
        wanted = _wanted(connection, photo, reading, again)
        if not (again or photos.is_unsaved(connection, photo)):
            return Plan(())
        is_alias = (options.embed or options.embed_all) and _is_alias(connection, photo, reading)
    plan = write.plan(reading, wanted, replace(options, embed=False, embed_all=False) if is_alias else options)
    plan = replace(plan, fallbacks=[Problem(reading.path, _ALIAS)]) if is_alias else plan
    _commit(turn, plan)
    with turn.database.write(durable=False) as connection:
        troubles.record(connection, photo, "partial", ())
        marks.close_overruled(connection, photo, but=wanted.overruled)
        if (withheld := _withheld(wanted, reading)) != wanted.withheld:
            withholding.set_withheld(connection, photo, withheld)
            withholding.review(connection, [photo])
    return plan


def _revert_one(turn: _Turn) -> Plan:
    with _refreshed(turn) as (connection, reading):
        written = [path for path in reading.files if names.extension(path) in names.EMBEDDABLE]
        own = {path: writes.restores(connection, turn.photo, names.is_raw(path)) for path in written}
        earlier = {path: writes.restores_of_lost_twins(connection, turn.photo, names.is_raw(path)) for path in written}
    files, failure = list[FileWrite](), None
    for path in written:
        try:
            files += filter(None, [_plan_revert(path, own[path], earlier[path])])
        except MediaError as error:
            failure = error  # the other half of a pair can still have its bytes back
    _commit(turn, Plan(files))
    with turn.database.write() as connection:
        for file in files:
            writes.drop_restores(connection, turn.photo, names.is_raw(file.path))
    if failure:
        raise failure
    return Plan(files)


def _plan_revert(path: str, own: Sequence[bytes], earlier: Iterable[Sequence[bytes]]) -> FileWrite | None:
    """A copy of a file that we wrote into holds that write too. A record applies only to the bytes that it made."""
    for records in earlier:
        with suppress(MediaError):
            planned = write.plan_revert(path, [*records, *own])
            if own or planned.changes_file:
                return planned
    return write.plan_revert(path, own) if own else None
