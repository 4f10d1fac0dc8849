"""Telling a moved photo from a copy. It is a move only when the old place no longer holds the picture."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from tagbrowser.catalog import folders, readings
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.readings import Known, Seen
from tagbrowser.core import culling
from tagbrowser.media import places
from tagbrowser.media.items import FolderItems, read_item
from tagbrowser.media.scan import FileGroup
from tagbrowser.records import Reading

_MOST_TRIED = 8


def _is_very_file(known: Known, seen: Seen) -> bool:
    """A file system gives a deleted file's inode to the next new one, so that alone says little."""
    return known.inode is not None and known.inode == seen.inode and known.modified in (None, seen.modified)


def may_be_edited(known: Known, reading: Reading) -> bool:
    """Whether this may be a new picture of the photo. A rejected one that is gone has been deleted."""
    return not known.shows(reading) and not (known.missing and known.is_rejected)


class _Twins:
    """The photos with one fingerprint that may have left their places, indexed so that thousands stay quick."""

    def __init__(self, twins: Sequence[Known], may_have_left: Callable[[Known], bool]) -> None:
        leavers = [twin for twin in twins if may_have_left(twin)]
        self.has_stayer = len(leavers) < len(twins)
        self.kept = {twin.modified for twin in twins if not twin.is_rejected}  # their modification times
        self._by_clue: dict[object, deque[Known]] = defaultdict(deque)
        for twin in sorted(leavers, key=lambda twin: (twin.missing, twin.is_rejected)):
            for clue in self._clues(twin.inode, twin.modified, twin.files[0]):
                self._by_clue[clue].append(twin)

    @staticmethod
    def _clues(inode: str | None, modified: int | None, name: str) -> list[object]:
        return [("inode", inode), (modified, name), modified, name, ()]

    def like(self, seen: Seen, taken: Container[int]) -> Iterator[Known]:
        """The first few that share each clue with it."""
        for clue in self._clues(seen.inode, seen.modified, os.path.basename(seen.reading.path)):
            queue = self._by_clue.get(clue, deque())
            while queue and queue[0].id in taken:
                queue.popleft()
            yield from (twin for twin in islice(queue, _MOST_TRIED) if twin.id not in taken)


class Moves:
    """For the length of one scan. Each old place is looked at once, however many copies there are."""

    def __init__(self, database: Database, offline: Sequence[str]) -> None:
        self._database = database
        with database.read() as connection:
            inodes = folders.roots(connection)
        self._offline = [root for root in offline if not places.has_left_its_drive(root, inodes.get(root))]
        self._deleted = [root for root in offline if root not in self._offline]
        self._twins: dict[str, _Twins] = {}
        self._groups = cache(_groups_by_name)

    def origin(self, seen: Seen, here: Sequence[Known], taken: Container[int]) -> Known | None:
        """The photo that `seen` was, if any: one of those that had this picture `here`, or one that has moved.

        Those in `taken` are accounted for.
        """
        name, fingerprint = os.path.basename(seen.reading.path), seen.reading.fingerprint
        if not fingerprint or (here and not here[0].missing and _is_very_file(here[0], seen)):
            return next(iter(here), None)
        if fingerprint not in self._twins and (twins := self._with_fingerprint(seen.reading)):
            self._twins[fingerprint] = _Twins(twins, lambda twin: twin.id not in taken and self._may_have_left(twin))
        if (found := self._twins.get(fingerprint)) is None:
            return next(iter(here), None)

        def likelihood(known: Known) -> tuple[bool, ...]:
            """Where nothing tells two apart, it is the rejected one that was deleted."""
            is_as_old = known.modified == seen.modified
            return (
                _is_very_file(known, seen) and (known in here or not known.missing),
                not known.missing,
                is_as_old,
                is_as_old and not known.is_rejected,
                known in here,
                known.inode is not None and known.inode == seen.inode,
                known.files[0] == name,
                not known.is_rejected,
            )

        possible = (
            known for known in (*here, *found.like(seen, taken)) if self._may_be(known, seen, found, known in here)
        )
        return max(possible, key=likelihood, default=None)

    def _may_be(self, known: Known, seen: Seen, twins: _Twins, is_here: bool) -> bool:
        if is_here and not known.missing:
            return True
        if not known.missing and self._is_offline(known) and (known.inode is None or known.inode != seen.inode):
            return False  # out of reach is not gone: this may be the backup of an unplugged drive
        is_as_old = known.modified in (None, seen.modified)
        was_there = known.gone is None or places.changed(seen.reading.path) <= known.gone
        if known.has_heir and not is_here:  # a new copy must not take the work from the one that has it now
            return was_there and _is_very_file(known, seen)
        if known.is_rejected and (known.missing or twins.kept) and not culling.is_rejected(seen.reading.values):
            # A rejected photo is there to be deleted. No other copy of its picture may pass for it.
            if not known.missing and known.modified is not None and twins.kept.isdisjoint((None, seen.modified)):
                return is_as_old
            return _is_very_file(known, seen) and (was_there or not twins.kept or (is_here and twins.has_stayer))
        # While a twin is still in its place, a newer file is a copy of that, and no deleted photo come back.
        return is_here or not known.missing or not twins.has_stayer or is_as_old

    def edited_origin(self, seen: Seen, taken: Container[int]) -> Known | None:
        """The photo that `seen` was before it was both edited and moved, as by a lossless turn on its way."""
        if seen.reading.shot is None:
            return None
        with self._database.read() as connection:
            shots = readings.shot_at(connection, seen.reading.shot, os.path.basename(seen.reading.path), seen.inode)
        shots = [known for known in shots if may_be_edited(known, seen.reading)]
        free = (known for known in shots if known.id not in taken and (known.missing or not self._is_offline(known)))
        return next((known for known in free if known.missing or self._is_vacant(known)), None)

    def copied_from_deleted_roots(self, connection: Connection) -> list[Known]:
        """The photos of an opened folder that is gone from its drive, of which a copy is in the catalogue."""
        paths = (path for root in self._deleted for path in folders.known(connection, root))
        stranded = [known for path in paths for known in readings.in_folder(connection, path) if not known.missing]
        twins = readings.with_fingerprint(connection, {known.fingerprint for known in stranded} - {""})
        copied = {twin.fingerprint for twin in set(twins) - set(stranded) if not twin.missing}
        return [known for known in stranded if known.fingerprint in copied]

    def _with_fingerprint(self, reading: Reading) -> list[Known]:
        with self._database.read() as connection:
            return readings.with_fingerprint(connection, reading.fingerprints)

    def _is_vacant(self, known: Known) -> bool:
        groups = self._groups(known.folder)
        return groups is not None and known.files[0] not in groups

    def _is_offline(self, known: Known) -> bool:
        return any(places.is_inside(known.folder, root) for root in self._offline)

    def _may_have_left(self, known: Known) -> bool:
        if known.missing or self._is_offline(known) or self._is_vacant(known):
            return True
        groups = self._groups(known.folder)
        group = groups[known.files[0]] if groups else None
        if group is None or group.stamp == known.stamp:
            return False
        occupant = read_item(group, known.files[0])
        if known.shows(occupant):
            return False
        # A new picture of the same moment is the photo itself, edited, with a copy of the original kept elsewhere.
        return not known.is_same_moment(occupant) or bool(self._with_fingerprint(occupant))


def moved_folders(ways: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """From the folders that photos left and reached: each that is gone, with where all of it went. Innermost first."""
    targets = defaultdict(set)
    for old, new in ways:
        while places.is_gone(old):
            targets[old].add(new)
            if os.path.basename(old) != os.path.basename(new):
                break
            old, new = os.path.dirname(old), os.path.dirname(new)
    return [(old, min(targets[old])) for old in sorted(targets, key=len, reverse=True) if len(targets[old]) == 1]


def _groups_by_name(folder: str) -> dict[str, FileGroup | None] | None:
    """Empty if the folder is gone. None stands for a folder or file that is there, but out of reach."""
    listed = FolderItems(folder)
    if not listed.listing.readable:
        return {} if places.is_gone(folder) else None
    return dict.fromkeys(listed.out_of_reach) | listed.groups if places.spelled(folder) == folder else {}
