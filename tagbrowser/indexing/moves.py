"""Tells a moved photo from a copy. It is a move only when the old place no longer holds the picture."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from tagbrowser.catalog import folders, readings
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.readings import StampedReading, StoredPhoto
from tagbrowser.core import culling
from tagbrowser.media import disk
from tagbrowser.media.items import FolderItems, read_item
from tagbrowser.records import Reading

_MOST_TRIED = 8


def _is_same_file(known: StoredPhoto, seen: StampedReading) -> bool:
    """Compare inode and modification time. The inode alone says little, since a deleted file's is soon reused."""
    return known.inode is not None and known.inode == seen.inode and known.modified in (None, seen.modified)


def may_be_edited(known: StoredPhoto, reading: Reading) -> bool:
    """Return whether a reading may be an edited picture of the photo. Not so if it was rejected and then deleted."""
    return not known.shows(reading) and not (known.missing and known.is_rejected)


class _Twins:
    """The photos with one fingerprint that may have left their places, indexed so that thousands stay quick."""

    def __init__(self, twins: Sequence[StoredPhoto], may_have_left: Callable[[StoredPhoto], bool]) -> None:
        departed = [twin for twin in twins if may_have_left(twin)]
        self.has_one_in_place = len(departed) < len(twins)
        self.kept = {twin.modified for twin in twins if not twin.is_rejected}  # when the unrejected ones were modified
        self._by_clue: dict[object, deque[StoredPhoto]] = defaultdict(deque)
        for twin in sorted(departed, key=lambda twin: (twin.missing, twin.is_rejected)):
            for clue in self._clues(twin.inode, twin.modified, twin.files[0]):
                self._by_clue[clue].append(twin)

    @staticmethod
    def _clues(inode: str | None, modified: int | None, name: str) -> list[object]:
        return [("inode", inode), (modified, name), modified, name, ()]

    def like(self, seen: StampedReading, taken: Container[int]) -> Iterator[StoredPhoto]:
        """Yield the first few twins that share each clue (inode, time, name) with the reading."""
        for clue in self._clues(seen.inode, seen.modified, os.path.basename(seen.reading.path)):
            queue = self._by_clue.get(clue, deque())
            while queue and queue[0].id in taken:
                queue.popleft()
            yield from (twin for twin in islice(queue, _MOST_TRIED) if twin.id not in taken)


class Moves:
    """Finds where files came from, during one scan. Each old place is listed once, however many copies there are."""

    def __init__(self, database: Database, offline: Sequence[str]) -> None:
        self._database = database
        inodes = database.query(folders.roots)
        self._offline = [root for root in offline if not disk.is_gone_from_drive(root, inodes.get(root))]
        self._deleted = [root for root in offline if root not in self._offline]
        self._twins: dict[str, _Twins] = {}
        self._listed = cache(_listed)

    def origin(self, seen: StampedReading, here: Sequence[StoredPhoto], taken: Container[int]) -> StoredPhoto | None:
        """Return the photo that `seen` is, if any: one of those that had this picture `here`, or one that has moved.

        The photos in `taken` are matched already.
        """
        name, fingerprint = os.path.basename(seen.reading.path), seen.reading.fingerprint
        if not fingerprint or (here and not here[0].missing and _is_same_file(here[0], seen)):
            return next(iter(here), None)
        if fingerprint not in self._twins and (twins := self._with_fingerprint(seen.reading)):
            self._twins[fingerprint] = _Twins(twins, lambda twin: twin.id not in taken and self._may_have_left(twin))
        if (found := self._twins.get(fingerprint)) is None:
            return next(iter(here), None)

        def likelihood(known: StoredPhoto) -> tuple[bool, ...]:
            """Rank a candidate. Where nothing else tells two apart, the rejected one is taken to be deleted."""
            is_as_old = known.modified == seen.modified
            return (
                _is_same_file(known, seen) and (known in here or not known.missing),
                not known.missing,
                is_as_old,
                is_as_old and not known.is_rejected,
                known in here,
                known.inode is not None and known.inode == seen.inode,
                known.files[0] == name,
                not known.is_rejected,
            )

        candidates = (*here, *found.like(seen, taken))
        possible = (known for known in candidates if self._may_be(known, seen, found, known in here))
        return max(possible, key=likelihood, default=None)

    def _may_be(self, known: StoredPhoto, seen: StampedReading, twins: _Twins, is_here: bool) -> bool:
        if is_here and not known.missing:
            return True
        if not known.missing and self._is_offline(known) and (known.inode is None or known.inode != seen.inode):
            return False  # out of reach is not gone: this may be the backup of an unplugged drive
        is_as_old = known.modified in (None, seen.modified)
        was_there = known.gone is None or disk.change_time(seen.reading.path) <= known.gone
        if known.has_heir and not is_here:  # a new copy must not take the work from the one that has it now
            return was_there and _is_same_file(known, seen)
        if known.is_rejected and (known.missing or twins.kept) and not culling.is_rejected(seen.reading.values):
            # A rejected photo is there to be deleted. No other copy of its picture may pass for it.
            if not known.missing and known.modified is not None and twins.kept.isdisjoint((None, seen.modified)):
                return is_as_old
            return _is_same_file(known, seen) and (was_there or not twins.kept or (is_here and twins.has_one_in_place))
        # While a twin is still in its place, a newer file is a copy of that, and no deleted photo come back.
        return is_here or not known.missing or not twins.has_one_in_place or is_as_old

    def edited_origin(self, seen: StampedReading, taken: Container[int]) -> StoredPhoto | None:
        """Return the photo that `seen` was before it was both edited and moved, as by a lossless turn on its way."""
        if seen.reading.shot is None:
            return None
        name = os.path.basename(seen.reading.path)
        shots = self._database.query(readings.shot_at, seen.reading.shot, name, seen.inode)
        shots = [known for known in shots if may_be_edited(known, seen.reading)]
        free = (known for known in shots if known.id not in taken and (known.missing or not self._is_offline(known)))
        return next((known for known in free if known.missing or self._is_name_free(known)), None)

    def copied_from_deleted_roots(self, connection: Connection) -> list[StoredPhoto]:
        """List the photos of roots that are gone from their drives, where the catalogue has a copy of the photo."""
        paths = (path for root in self._deleted for path in folders.known(connection, root))
        stranded = [known for path in paths for known in readings.in_folder(connection, path) if not known.missing]
        twins = readings.with_fingerprint(connection, {known.fingerprint for known in stranded} - {""})
        copied = {twin.fingerprint for twin in set(twins) - set(stranded) if not twin.missing}
        return [known for known in stranded if known.fingerprint in copied]

    def _with_fingerprint(self, reading: Reading) -> list[StoredPhoto]:
        return self._database.query(readings.with_fingerprint, reading.fingerprints)

    def _is_name_free(self, known: StoredPhoto) -> bool:
        listed, name = self._listed(known.folder), known.files[0]
        return listed is None or (listed.listing.readable and name not in listed and name not in listed.out_of_reach)

    def _is_offline(self, known: StoredPhoto) -> bool:
        return any(disk.is_inside(known.folder, root) for root in self._offline)

    def _may_have_left(self, known: StoredPhoto) -> bool:
        if known.missing or self._is_offline(known) or self._is_name_free(known):
            return True
        listed = self._listed(known.folder)
        group = listed.group(known.files[0]) if listed and known.files[0] in listed else None
        if group is None or group.stamp == known.stamp:
            return False
        occupant = read_item(group, known.files[0])
        if known.shows(occupant):
            return False
        # A new picture of the same moment is the photo itself, edited, with a copy of the original kept elsewhere.
        return not known.is_same_moment(occupant) or bool(self._with_fingerprint(occupant))


def moved_folders(folder_moves: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Infer which whole folders have moved, innermost first, from the folders that photos left and reached."""
    targets = defaultdict(set)
    for old, new in folder_moves:
        while disk.is_gone(old):
            targets[old].add(new)
            if os.path.basename(old) != os.path.basename(new):
                break
            old, new = os.path.dirname(old), os.path.dirname(new)
    return [(old, min(targets[old])) for old in sorted(targets, key=len, reverse=True) if len(targets[old]) == 1]


def _listed(folder: str) -> FolderItems | None:
    """List a folder, or return None if it is gone."""
    listed = FolderItems(folder)
    is_there = disk.true_case(folder) == folder if listed.listing.readable else not disk.is_gone(folder)
    return listed if is_there else None
