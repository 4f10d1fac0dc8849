"""Telling a moved photo from a copy. It is a move only when the old place no longer holds the picture."""

import os
from collections.abc import Container, Sequence
from functools import cache

from tagbrowser.catalog import folders, readings
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.readings import Known, Seen
from tagbrowser.media import places
from tagbrowser.media.read import read_group
from tagbrowser.media.scan import FileGroup, list_folder, stem_groups
from tagbrowser.records import Reading


class Moves:
    """For the length of one scan. Each old place is looked at once, however many copies there are."""

    def __init__(self, database: Database, offline: Sequence[str]) -> None:
        self._database = database
        with database.read() as connection:
            inodes = folders.roots(connection)
        self._offline = [root for root in offline if not places.has_left_its_drive(root, inodes.get(root))]
        self._deleted = [root for root in offline if root not in self._offline]
        self._leavers: dict[str, list[Known]] = {}
        self._groups = cache(_groups_by_name)

    def origin(self, seen: Seen, taken: Container[int]) -> Known | None:
        """The photo that `seen` was before it moved, if any. Those in `taken` are accounted for."""
        fingerprint = seen.reading.fingerprint
        if not fingerprint:
            return None
        if fingerprint not in self._leavers:
            twins = self._with_fingerprint(seen.reading)
            if not twins:
                return None
            self._leavers[fingerprint] = [twin for twin in twins if twin.id not in taken and self._may_have_left(twin)]
        name = os.path.basename(seen.reading.path)

        def is_renamed(known: Known) -> bool:
            return known.inode is not None and known.inode == seen.inode

        # Out of reach is not gone: this may be the backup of an unplugged drive. Only the very same file will do.
        candidates = [
            known
            for known in self._leavers[fingerprint]
            if known.id not in taken and (known.missing or is_renamed(known) or not self._is_offline(known))
        ]
        return max(candidates, key=lambda known: (is_renamed(known), known.files[0] == name), default=None)

    def edited_origin(self, seen: Seen, taken: Container[int]) -> Known | None:
        """The photo that `seen` was before it was both edited and moved, as by a lossless turn on its way."""
        if seen.reading.shot is None:
            return None
        with self._database.read() as connection:
            shots = readings.shot_at(connection, seen.reading.shot, os.path.basename(seen.reading.path), seen.inode)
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
        path = os.path.join(known.folder, known.files[0])
        occupant = next(reading for reading in read_group(group) if path in reading.files)
        if known.shows(occupant):
            return False
        # A new picture of the same moment is the photo itself, edited, with a copy of the original kept elsewhere.
        return not known.is_same_moment(occupant) or bool(self._with_fingerprint(occupant))


def _groups_by_name(folder: str) -> dict[str, FileGroup | None] | None:
    """Empty if the folder is gone. None stands for a folder or file that is there, but out of reach."""
    listing = list_folder(folder)
    if not listing.readable:
        return {} if places.is_gone(folder) else None
    if places.spelled(folder) != folder:
        return {}
    away = dict.fromkeys(os.path.basename(problem.path) for problem in listing.problems)
    return away | {name: group for group in stem_groups(listing) for name in group.images}
