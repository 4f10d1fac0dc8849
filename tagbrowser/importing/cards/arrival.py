"""Gives verified copies their places and their rows in the catalogue, a few items at a time."""

import os
from collections.abc import Callable, Sequence
from functools import cache

from tagbrowser.catalog import field_values, folders, journal, marks, readings, transfers, trashed, withholding
from tagbrowser.catalog.arrivals import Arrivals
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.readings import StampedReading
from tagbrowser.core.files import sync, sync_folders
from tagbrowser.editing import fields as field_edits
from tagbrowser.editing import photos as keyword_edits
from tagbrowser.errors import MediaError
from tagbrowser.importing.cards import placing
from tagbrowser.importing.cards.staging import Staged
from tagbrowser.media import copies, disk, items, names
from tagbrowser.media.items import FolderItems
from tagbrowser.records import Action, FileOperation, Problem, Transfer
from tagbrowser.saving import operations, transferring
from tagbrowser.saving.renaming import Stems
from tagbrowser.settings import CardOptions

OnAdded = Callable[[Sequence[int]], object]  # gets the ids of all the photos that have arrived so far


class Arrival:
    """All that arrives joins one step, which is made with the first items: culling them then comes after it."""

    def __init__(
        self, database: Database, action: Action, destination: str, options: CardOptions, on_added: OnAdded
    ) -> None:
        self._on_added = on_added
        self._database, self._action, self._destination, self._options = database, action, destination, options
        self._step, self._in_step, self._arrivals = 0, 0, Arrivals()
        self._stems, self._filled = cache(Stems), set[str]()
        self.ids: list[int] = []

    def add(self, staged: Sequence[Staged]) -> list[Problem]:
        """Put items in place, each wholly or not at all, and return those that failed."""
        problems, ready, batches = [], [], []
        for each in staged:
            try:
                each.wait()
                batches.append([*self._second_copies(each), *self._first_copies(each)])
                ready.append(each)
            except MediaError as error:
                problems.append(Problem(each.placed.item.reading.path, str(error)))
        if not ready:
            return problems
        with operations.transferring_files(self._database):
            done = []
            for each, batch in zip(ready, self._database.change(transfers.announce, batches), strict=True):
                try:
                    for transfer in batch.transfers:
                        transferring.perform(transfer)
                    done.append((each, batch))
                except MediaError as error:
                    problems.append(Problem(each.placed.item.reading.path, str(error)))
            transferring.sync(transfer for _, batch in done for transfer in batch.transfers)
            listed = cache(FolderItems)
            seen = [_read(listed(self._folder(each)), each.placed.main) for each, _ in done]
            with self._database.write() as connection:
                self._record(connection, seen)
                transfers.withdraw(connection, (batch for _, batch in done))
        self._on_added(tuple(self.ids))
        return problems

    def _folder(self, staged: Staged) -> str:
        return os.path.normpath(os.path.join(self._destination, staged.placed.folder))

    def _first_copies(self, staged: Staged) -> list[Transfer]:
        found = []
        for file in staged.files:
            target = os.path.join(self._folder(staged), staged.placed.names[file.source])
            if not (target in self._filled and os.path.exists(target)):  # a JSON file that two photos share
                found.append(Transfer("rename", file.copies[0], target))
            self._filled.add(target)
        return found

    def _second_copies(self, staged: Staged) -> list[Transfer]:
        """Use the same names, unless other files have them. A file that an interrupted import has left there counts."""
        if not self._options.second_copy:
            return []
        folder, named = os.path.join(self._options.second_copy, staged.placed.folder), staged.placed.names
        there = [file for file in staged.files if os.path.lexists(os.path.join(folder, named[file.source]))]
        for file in there:  # whoever left it may not have flushed it
            sync(os.path.join(folder, named[file.source]))
        sync_folders([folder] if there else [])
        if any(copies.checksum(os.path.join(folder, named[file.source])) != file.checksum for file in there):
            there, named = (
                [],
                placing.named(staged.placed.item, self._stems(folder).take(names.stem(staged.placed.main))),
            )
        new = (file for file in staged.files if file not in there)
        return [Transfer("rename", file.copies[1], os.path.join(folder, named[file.source])) for file in new]

    def _record(self, connection: Connection, arrived: Sequence[StampedReading]) -> None:
        ids = [self._row(connection, seen) for seen in arrived]
        # The keywords and fields come with the photos, so an undo has nothing to take from them.
        _, _, after = keyword_edits.adding(connection, ids, self._options.keywords, is_bulk=True)
        for photo, states in after.items() if self._options.keywords else ():
            marks.assign(connection, photo, states)
        rows = field_edits.setting(connection, ids, self._options.fields)
        field_values.set_values(connection, [(photo, name, new) for photo, name, old, new in rows if old != new])
        if self._options.keywords or self._options.fields:
            journal.touch(connection, ids)
            withholding.review(connection, ids)
        if not journal.is_in_force(connection, self._step):
            self._step, self._in_step = journal.begin(connection, self._action, 0), 0
        self._in_step += len(ids)
        paths = (seen.reading.path for seen in arrived)
        journal.add_files(
            connection,
            self._step,
            (FileOperation("untrash", id_, path, path) for id_, path in zip(ids, paths, strict=True)),
        )
        journal.amend(connection, self._step, self._action, self._in_step)
        self.ids += ids

    def _row(self, connection: Connection, seen: StampedReading) -> int:
        """Add a photo. One whose files were lost gets them back, with all that the owner has done to it."""
        folders.invalidate(connection, os.path.dirname(seen.reading.path))
        for twin in readings.with_fingerprint(connection, seen.reading.fingerprints):
            is_lost = twin.missing and not (twin.has_heir or twin.is_rejected) and twin.shot == seen.reading.shot
            if (
                is_lost
                and not trashed.names(connection, [twin.id])
                and readings.update(connection, twin, seen, self._arrivals)
            ):
                return twin.id
        return readings.insert(connection, seen)


def _read(listed: FolderItems, name: str) -> StampedReading:
    reading = items.read_item(group := listed.group(name), name)
    return StampedReading(reading, group.stamp, disk.inode(reading.path))
