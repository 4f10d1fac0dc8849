"""Reads what has changed under a folder into the catalogue. Decoding the pixels is left to `analysis`."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from tagbrowser.catalog import field_values, folders, heirs, photos, readings, troubles
from tagbrowser.catalog.arrivals import Arrivals
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.readings import StampedReading, StoredPhoto
from tagbrowser.errors import InputError
from tagbrowser.indexing import roots, tracks
from tagbrowser.indexing.moves import Moves, may_be_edited, moved_folders
from tagbrowser.indexing.pairs import Pairs, is_same_shot
from tagbrowser.media import disk
from tagbrowser.media.live import LivePairs
from tagbrowser.media.read import read_group
from tagbrowser.media.scan import FileGroup, Listing, regroup, stem_groups, walk
from tagbrowser.progress import Job
from tagbrowser.records import IndexReport, Problem, Scope

_COMMIT_SECONDS = 0.25
_PLACES_AT_ONCE = 2000


@dataclass(frozen=True)
class _Match:
    seen: StampedReading
    known: StoredPhoto | None  # None: a new photo
    joined: Sequence[StoredPhoto] = ()  # a RAW or a movie that was on its own until its JPEG came


IsGrowing = Callable[[str, int], bool]  # takes a file's path and time of modification


def scan(
    database: Database, folder: str, job: Job, on_moved: Callable[[str, str], None], is_growing: IsGrowing | None = None
) -> IndexReport:
    """Bring the catalogue into step with a folder and all below it.

    It is safe to stop anywhere: a folder counts as read only at the end, and a photo as soon as it is committed.
    `on_moved` is told the old and the new path of each folder that turns out to have been moved or renamed.
    A photo with a file that `is_growing` is left as it was, for the next scan.
    """
    offline = roots.check_drives(database)
    _refuse_if_absent(database, folder, offline)
    roots.open_root(database, folder)
    _renew_places(database, job)
    unvisited = database.query(folders.known, folder)
    unplugged = [root for root in offline if not disk.is_inside(folder, root)]
    out_of_reach = list(unplugged)
    reader = _Reader(database, out_of_reach, job, is_growing)
    try:
        for listing in walk(folder, job, database.query(roots.is_left_out)):
            if listing.folder in unplugged:  # the empty mount point of a drive
                continue
            before = unvisited.pop(listing.folder, None)
            if not listing.readable:
                out_of_reach.append(listing.folder)
            out_of_reach += [problem.path for problem in listing.problems if problem.path in unvisited]
            if before is None or before.stamp != listing.stamp or before.offline or not listing.readable:
                reader.read(listing)
    finally:
        reader.commit()
    in_reach = (path for path in unvisited if not any(disk.is_inside(path, away) for away in out_of_reach))
    counts = reader.finish({path: unvisited[path].id for path in in_reach})
    roots.drop_emptied_roots(database, unplugged)
    for old, new in moved_folders(reader.folder_moves):
        on_moved(old, new)
    with database.read() as connection:
        problems = tuple(troubles.listed(connection, folder))
        return IndexReport(photos.count(connection, Scope(folder)), problems=problems, **counts)


def _renew_places(database: Database, job: Job) -> None:
    total = database.query(field_values.count_stale_places)
    for done in range(0, total, _PLACES_AT_ONCE):
        job.report("Naming places", done, total)
        database.change(field_values.renew_places, _PLACES_AT_ONCE)


def _refuse_if_absent(database: Database, folder: str, offline: Sequence[str]) -> None:
    if disk.is_folder(folder) and folder not in offline:
        return
    count = database.query(photos.count, Scope(folder))
    if count:
        raise InputError(
            f"{folder} is offline. Its {count:,} photos and their keywords are kept. "
            "Connect its drive, or relocate the folder if it has moved."
        )
    if not disk.is_folder(folder):
        raise InputError(f"There is no folder {folder}." if disk.is_gone(folder) else f"{folder} is not a folder.")


class _Reader:
    """Matches the files of changed folders with the catalogue's photos."""

    def __init__(self, database: Database, out_of_reach: Sequence[str], job: Job, is_growing: IsGrowing | None) -> None:
        self._database, self._job, self._is_growing = database, job, is_growing
        self._out_of_reach = out_of_reach
        self._moves = Moves(database, out_of_reach)
        self._pairs, self._arrivals = Pairs(), Arrivals()
        self._matched: set[int] = set()
        self._unmatched: list[StoredPhoto] = []
        self._batch: list[_Match] = []
        self._last_commit = time.monotonic()
        # New pictures under a known name, or of a known shot. Each is an edit, unless the old one turns up elsewhere.
        self._replaced: list[tuple[StampedReading, list[StoredPhoto]]] = []
        self._read: dict[str, tuple[str | None, Sequence[Problem]]] = {}  # by folder: its stamp and problems
        self._counts: Counter[str] = Counter()
        self.folder_moves: set[tuple[str, str]] = set()  # the folders that photos have moved from and to

    def read(self, listing: Listing) -> None:
        self._read[listing.folder] = (listing.stamp if listing.readable else None, listing.problems)
        if not listing.readable:
            return
        by_name = defaultdict(list)
        known = self._database.query(readings.in_folder, listing.folder)
        for photo in sorted(known, key=lambda photo: photo.missing):
            for name in photo.files:
                by_name[name].append(photo)

        def as_read(group: FileGroup) -> list[StoredPhoto]:
            """Return the group's photos if none of its files has changed."""
            found = ((p for p in by_name[name] if p.stamp == group.stamp and not p.missing) for name in group.images)
            same = [photo for each in found for photo in islice(each, 1)]
            return same if len(same) == len(group.images) else []

        groups = stem_groups(listing)
        live, settled = LivePairs(listing, groups), {group: as_read(group) for group in groups}
        changed = dict.fromkeys(live.complete(group) for group, same in settled.items() if not same)
        involved = {name for group in changed for name in group.images}
        self._matched.update(p.id for group, same in settled.items() if group.images[0] not in involved for p in same)
        growing = self._growing(listing)
        problems = (*listing.problems, *tracks.read(self._database, listing, growing))
        self._read[listing.folder] = (None if growing else listing.stamp, problems)
        for group in changed:
            if growing and not growing.isdisjoint((*group.images, *group.sidecars, *group.takeout)):
                self._matched.update(photo.id for name in group.images for photo in by_name[name] if not photo.missing)
                continue
            if same := as_read(group):
                self._matched.update(photo.id for photo in same)
                continue
            if any(by_name[name] for name in group.images):
                group = regroup(group)  # a save may have added a sidecar since the folder was listed
            for reading in read_group(group):
                here = [photo for path in reading.files for photo in by_name[os.path.basename(path)]]
                self._match(StampedReading(reading, group.stamp, disk.inode(reading.path)), here)
            if time.monotonic() - self._last_commit > _COMMIT_SECONDS:
                self.commit()
                self._job.report("Reading", self._counts.total(), 0)
            self._job.check()
        self._keep_those_away(listing, by_name)
        self._unmatched += [photo for photo in known if photo.id not in self._matched]

    def _growing(self, listing: Listing) -> set[str]:
        if self._is_growing is None:
            return set()
        return {
            name for name, _, time, _ in listing.entries if self._is_growing(os.path.join(listing.folder, name), time)
        }

    def _keep_those_away(self, listing: Listing, by_name: Mapping[str, list[StoredPhoto]]) -> None:
        """Keep the photos whose files are listed but out of reach, such as in the cloud, from counting as gone."""
        for problem in listing.problems:
            for photo in by_name.get(os.path.basename(problem.path), ()):
                if photo.id not in self._matched and not photo.missing:
                    self._matched.add(photo.id)
                    self._database.change(readings.mark_away, photo, problem)

    def _match(self, seen: StampedReading, here: list[StoredPhoto]) -> None:
        free = [photo for photo in here if photo.id not in self._matched]
        known = self._moves.origin(seen, [photo for photo in free if photo.shows(seen.reading)], self._matched)
        if known or not (free or self._moves.edited_origin(seen, self._matched)):
            self._add(seen, known, free)
        else:
            self._replaced.append((seen, free))

    def _add(self, seen: StampedReading, known: StoredPhoto | None, here: Sequence[StoredPhoto]) -> None:
        companions = [os.path.basename(path) for path in seen.reading.files[1:]]
        joined = {photo for photo in here if photo != known and photo.files[0] in companions and not photo.missing}
        match = _Match(seen, known, tuple(joined) if known else ())
        self._matched.update(photo.id for photo in (known, *match.joined) if photo)
        self._batch.append(match)

    def commit(self) -> None:
        batch, self._batch = self._batch, []
        with self._database.write(durable=False) as connection:
            for match in batch:
                seen, known = match.seen, match.known
                folder = os.path.dirname(seen.reading.path)
                if known is None:
                    photo = readings.insert(connection, seen)
                    self._matched.add(photo)
                    self._pairs.note(photo, None, seen.reading)
                    self._counts["added"] += 1
                elif readings.update(connection, known, seen, self._arrivals):
                    self._count(known, seen)
                    if known.missing:
                        heirs.take_back(connection, known.id)
                    self._pairs.note(known.id, known, seen.reading)
                    for other in match.joined:
                        heirs.absorb(connection, known.id, other.id)
                if not seen.is_complete:
                    self._read[folder] = (None, *self._read[folder][1:])
        self._last_commit = time.monotonic()

    def _count(self, known: StoredPhoto, seen: StampedReading) -> None:
        if not any(os.path.join(known.folder, name) in seen.reading.files for name in known.files):
            self._counts["moved"] += 1
            self.folder_moves.add((known.folder, os.path.dirname(seen.reading.path)))
        elif known.missing:
            self._counts["added"] += 1
        elif known.stamp is not None or seen.is_complete:
            self._counts["changed"] += 1

    def finish(self, vanished: dict[str, int]) -> Counter[str]:
        """Settle what needed the whole scan: replaced pictures, parted pairs and deleted photos. Return the counts."""
        for seen, here in self._replaced:
            free = [photo for photo in here if photo.id not in self._matched]
            edited = (photo for photo in free if may_be_edited(photo, seen.reading))
            known = next((photo for photo in edited if is_same_shot(photo, seen.reading)), None)
            self._add(seen, known or self._moves.edited_origin(seen, self._matched), free)
        self.commit()
        self._counts["edited_elsewhere"] = self._arrivals.count
        with self._database.write() as connection:
            gone = [*self._unmatched, *(photo for path in vanished for photo in readings.in_folder(connection, path))]
            gone = [photo for photo in gone if photo.id not in self._matched]
            joined = self._pairs.hand_over(connection, gone)
            gone = [photo for photo in gone if photo.id not in joined and not photo.missing]
            gone += self._moves.copied_from_deleted_roots(connection)
            self._counts["gone"] = readings.mark_missing(connection, gone)
            heirs.hand_to_copies(connection, gone)
            folders.drop_empty(connection, vanished.values())
            for path, (stamp, problems) in self._read.items():
                folders.finish(connection, folders.ensure(connection, path), stamp, problems)
                if path not in self._out_of_reach and disk.is_volume(path):
                    folders.add_root(connection, path, disk.inode(path))
            for path in self._out_of_reach:
                folders.set_offline(connection, path, True)
        return self._counts
