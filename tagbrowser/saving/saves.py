"""Writes unsaved edits to files."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from tagbrowser.catalog import field_values, journal, marks, photos, readings, troubles, withholding
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.marks import State
from tagbrowser.core import names as person_names
from tagbrowser.core.keyword_order import SAVED
from tagbrowser.media import disk, write
from tagbrowser.media.metadata import update
from tagbrowser.media.write import Plan
from tagbrowser.progress import Job
from tagbrowser.records import Problem, Reading, SaveReport, Scope, Wanted
from tagbrowser.saving import operations
from tagbrowser.saving.order import with_order
from tagbrowser.saving.runs import PhotoTask, commit, for_each, refreshed
from tagbrowser.settings import SaveOptions

_ALIAS = "It is a link to another photo of the library, which writing into it would change too."


Rankings = Mapping[int, Sequence[str]]  # each photo's keywords, the most relevant first


def save(
    database: Database, scope: Scope, options: SaveOptions, again: bool, rank: Callable[[list[int]], Rankings], job: Job
) -> SaveReport:
    """Save the unsaved photos. With `again`, keywords already in sidecars also go wherever else `options` puts them."""
    with operations.saving(database):
        with database.read() as connection:
            ids = photos.ids(connection, replace(scope, view="unsaved"))
            reordered = marks.with_unsaved_keywords(connection, ids)
            if again:
                ids = list({*ids, *photos.with_sidecar_keywords(connection, photos.ids(connection, scope))})
        job.report("Saving", 0, len(ids))
        work = partial(_save_one, options=options, again=again, rankings=rank(reordered))
        return for_each(database, ids, work, "Saving", job)


def _wanted_state(connection: Connection, photo: int, again: bool) -> Wanted:
    states, fields = marks.of_photos(connection, [photo])[photo], field_values.state(connection, photo)
    rules = withholding.rules(connection)
    # An interrupted save may have given the keywords' order to only some of the files.
    unfinished = {SAVED} & fields.values.keys() if troubles.has(connection, photo, "partial") else set()
    return Wanted(
        keywords=tuple(sorted(marks.held(states))),
        values=fields.values,
        changed=frozenset({*fields.unsaved, *unfinished, *(fields.edited if again else ())}),
        edited=frozenset(fields.edited),
        revised=frozenset({*fields.edited, *journal.changed_fields(connection, photo)}),
        overruled=frozenset(keyword for keyword, state in states.items() if state == State.OVERRULED),
        categories=rules.categories,
        private=rules.private,
        withheld=withholding.withheld(connection, [photo])[photo],
        mends_times=troubles.has(connection, photo, "shifting"),
    )


def _withheld(wanted: Wanted, reading: Reading) -> set[str]:
    """Return the keywords that would travel with the picture if they were not private or categories."""
    files = [each.lists for each in reading.sources]
    unruled = replace(wanted, private=frozenset(), categories=frozenset())
    return set(update.public_keywords(unruled, files)) - set(update.public_keywords(wanted, files))


def _drop_private_names(connection: Connection, photo: int) -> None:
    """Remove the private names that another program has put on faces. The keywords themselves stay."""
    if secret := withholding.private_names(connection, [photo], withholding.rules(connection)).get(photo):
        changes = person_names.without(field_values.of_photos(connection, [photo])[photo], secret)
        field_values.set_values(connection, [(photo, *change) for change in changes.items()])


def _is_alias(connection: Connection, photo: int, reading: Reading) -> bool:
    """Return whether the file is a link to another photo of the library, which a write through it would change."""
    if not os.path.islink(reading.path):
        return False
    twins, inode = readings.with_fingerprint(connection, reading.fingerprints), disk.inode(reading.path)
    return any(twin.id != photo and twin.inode == inode and not twin.missing for twin in twins)


def _save_one(task: PhotoTask, options: SaveOptions, again: bool, rankings: Rankings) -> Plan:
    photo = task.photo
    with refreshed(task) as (connection, reading):
        _drop_private_names(connection, photo)
        if not (again or photos.is_unsaved(connection, photo)):
            return Plan(())
        wanted = with_order(_wanted_state(connection, photo, again), reading, options, rankings.get(photo))
        is_alias = (options.embed or options.embed_all) and _is_alias(connection, photo, reading)
    plan = write.plan(reading, wanted, replace(options, embed=False, embed_all=False) if is_alias else options)
    plan = replace(plan, fallbacks=[Problem(reading.path, _ALIAS)]) if is_alias else plan

    def record_saved(connection: Connection) -> None:
        troubles.record(connection, photo, "partial", ())
        marks.close_overruled(connection, photo, but=wanted.overruled)
        if (withheld := _withheld(wanted, reading)) != wanted.withheld:
            withholding.set_withheld(connection, photo, withheld)
            withholding.review(connection, [photo])

    commit(task, plan, record_saved)
    return plan
