"""Plans and runs the import of a card. Run again, it carries on where it stopped."""

import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

from tagbrowser.catalog import folders, locks
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.core.files import sync, sync_folders
from tagbrowser.errors import MediaError
from tagbrowser.importing.cards import contents, placing
from tagbrowser.importing.cards.arrival import Arrival, OnAdded
from tagbrowser.importing.cards.contents import Card, Found
from tagbrowser.importing.cards.placing import Placed
from tagbrowser.importing.cards.staging import Staged, staging
from tagbrowser.media import copies, disk
from tagbrowser.media.items import FolderItems
from tagbrowser.progress import Job
from tagbrowser.records import Action, CardItem, CardReport, Problem
from tagbrowser.saving import targets
from tagbrowser.settings import CardOptions

_SHOW_SECONDS = 0.5  # between two groups of items that appear in the library
_Twins = Mapping[Found, Sequence[StoredPhoto]]


def _new(twins: _Twins) -> list[Found]:
    return [item for item, same in twins.items() if all(each.missing and not each.is_rejected for each in same)]


def _present(same: Sequence[StoredPhoto]) -> list[StoredPhoto]:
    return [each for each in same if not each.missing]


def _report(card: Card, twins: _Twins, placed: Sequence[Placed], destination: str) -> CardReport:
    goals = {each.item: os.path.normpath(os.path.join(destination, each.folder, each.main)) for each in placed}
    found, others = [], set(card.others)
    for item, same in twins.items():
        known, paths = _present(same), tuple(each.path for each in item.files)
        made = CardItem(paths[0], paths, item.size, "new", goals.get(item), item.reading.kind == "video")
        if item not in goals:
            made = replace(made, status="known", target=known[0].path) if known else replace(made, status="thrown_away")
            others.update(
                path for path in paths if known and path not in item.reading.files and not _is_beside(path, known[0])
            )
        found.append(made)
    return CardReport(found, card.unreadable, sorted(others))


def _is_beside(sidecar: str, twin: StoredPhoto) -> bool:
    """Tell whether the library's photo has a companion of the same kind, which may have been edited since."""
    ending = os.path.splitext(sidecar)[1]
    starts = (os.path.join(twin.folder, start) for name in twin.files for start in (name, os.path.splitext(name)[0]))
    return any(os.path.exists(start + ending) for start in starts)


def plan(database: Database, card: Card, destination: str, options: CardOptions) -> CardReport:
    twins = database.query(contents.twins, card)
    placed = placing.place(_new(twins), destination, options)
    drives = Counter(disk.mount_point(each) for each in (destination, options.second_copy) if each)
    size = sum(each.item.size for each in placed)
    lacking = max(size * times - copies.free_space(drive) for drive, times in drives.items())
    return replace(_report(card, twins, placed, destination), lacking_room=max(lacking, 0))


def run(
    database: Database, card: Card, destination: str, options: CardOptions, job: Job, on_added: OnAdded
) -> CardReport:
    """Copy what is new, and then verify the library's copies of the rest. One that fails that is copied too."""
    action = Action("import_card", file=os.path.basename(card.folder) or card.folder)
    with locks.exclusive(database.path, "filling"):
        arrival, twins = Arrival(database, action, destination, options, on_added), database.query(contents.twins, card)
        placed = placing.place(_new(twins), destination, options)
        left = _copy(database, placed, [destination, options.second_copy], arrival, job)
        unheld, unchecked = _check_known(database, twins, job)
        again = placing.place(unheld, destination, options)
        left += unchecked + _copy(database, again, [destination, options.second_copy], arrival, job)
    report = _report(card, twins, [*placed, *again], destination)
    left = [*report.left, *left]
    return replace(report, left=left, copied=arrival.ids, is_verified=bool(report.items) and not left)


def _copy(
    database: Database, placed: Sequence[Placed], destinations: Sequence[str | None], arrival: Arrival, job: Job
) -> list[Problem]:
    """Copy items, and return those that failed. If it is cancelled, those that were copied stay."""
    total, done, shown, reached = sum(each.item.size for each in placed), 0, 0.0, 0
    waiting, problems = list[Staged](), list[Problem]()

    def on_block(size: int) -> None:
        nonlocal done
        job.report("Copying", done := done + size, total, "bytes")

    if not placed:
        return []
    try:
        with staging(list(filter(None, destinations)), os.path.realpath(database.path), on_block) as stage:
            try:
                for reached, each in enumerate(placed):  # noqa: B007
                    try:
                        waiting.append(stage(each))
                    except copies.Unwritable:
                        raise
                    except MediaError as error:
                        problems.append(Problem(each.item.reading.path, str(error)))
                    if time.monotonic() - shown > _SHOW_SECONDS and (ready := list(takewhile(_is_checked, waiting))):
                        del waiting[: len(ready)]
                        problems += arrival.add(ready)
                        shown = time.monotonic()
            finally:
                problems += arrival.add(waiting)
    except copies.Unwritable as error:
        problems += [Problem(each.item.reading.path, str(error)) for each in placed[reached:]]
    return problems


def _is_checked(staged: Staged) -> bool:
    return staged.is_checked


def _check_known(database: Database, twins: _Twins, job: Job) -> tuple[list[Found], list[Problem]]:
    """Return the items that the library turns out not to hold, and those that could not be checked."""
    known = {item: present for item, same in twins.items() if (present := _present(same))}
    offline, unheld, problems = disk.unreachable(database.query(folders.roots)), [], []
    total, done, listings = sum(item.size for item in known), 0, cache(FolderItems)
    for item, present in known.items():
        job.report("Checking what you have", done, total, "bytes")
        done += item.size
        try:
            for twin in present:
                _sync_files(twin, listings(twin.folder))
            if any(contents.is_held(item, twin) for twin in present):
                continue
            if away := targets.offline_reason(offline, *(twin.folder for twin in present)):
                problems.append(Problem(item.reading.path, f"Your copy could not be checked. {away}"))
            else:
                unheld.append(item)
        except MediaError as error:
            problems.append(Problem(item.reading.path, str(error)))
    sync_folders(twin.folder for present in known.values() for twin in present)
    return unheld, problems


def _sync_files(photo: StoredPhoto, listed: FolderItems) -> None:
    """Write a photo's files out to the disk. Another program may have copied them from the card a moment ago."""
    if photo.files[0] in listed:
        group = listed.group(photo.files[0])
        for name in {*photo.files, *group.sidecars, *group.takeout}:
            sync(os.path.join(photo.folder, name))
