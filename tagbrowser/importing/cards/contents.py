"""Reads what is on a card, and tells which of it the library has. Nothing here writes."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from tagbrowser.catalog import readings
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.core import precedence
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media import copies, disk, items, names, read, scan
from tagbrowser.media.items import ItemFile
from tagbrowser.media.live import LivePairs
from tagbrowser.progress import Job
from tagbrowser.records import Facts, Problem, Reading

_PREVIEWS = frozenset({"thmbnl", "avchdtn"})  # where Sony and Panasonic keep a small JPEG of each video
_SYSTEMS_OWN = frozenset({".ds_store", ".fseventsd", ".spotlight-v100", "system volume information", "thumbs.db"})


@dataclass(frozen=True, eq=False)
class Found:
    reading: Reading
    files: Sequence[ItemFile]
    size: int

    @property
    def facts(self) -> Facts:
        return precedence.with_values(self.reading.stored, self.reading.values)


@dataclass(frozen=True)
class Card:
    folder: str
    items: Sequence[Found]  # in the order taken
    unreadable: Sequence[Problem]
    others: Sequence[str]


def read_card(folder: str, job: Job) -> Card:
    if not disk.is_folder(folder):
        raise InputError(f"There is no folder {folder}. Is the card plugged in?")
    found, unreadable = list[Found](), list[Problem]()
    for listing in scan.walk(folder, job, lambda path: os.path.basename(path).lower() in _PREVIEWS):
        unreadable += listing.problems
        groups = scan.stem_groups(listing)
        for group in dict.fromkeys(map(LivePairs(listing, groups).complete, groups)):
            job.report("Reading", len(found), 0)
            for reading in read.read_group(group):
                files = items.files_of(reading)
                found.append(Found(reading, files, sum(disk.size(each.path) for each in files)))
    found.sort(key=_as_taken)
    listed = {each.path for item in found for each in item.files} | {each.path for each in unreadable}
    return Card(folder, found, unreadable, sorted(path for path in _all_files(folder) if path not in listed))


def _as_taken(item: Found) -> tuple[bool, str, float, str]:
    taken = precedence.iso_time(item.facts)
    return not taken, (taken or "")[:19], item.reading.stored.subsecond or 0, item.reading.path


def _all_files(folder: str) -> Iterator[str]:
    for place, _, files in os.walk(folder):
        for path in (os.path.join(place, name) for name in files if not name.startswith("._")):
            if _SYSTEMS_OWN.isdisjoint(part.lower() for part in PurePath(path).relative_to(folder).parts):
                yield path


def twins(connection: Connection, card: Card) -> dict[Found, list[StoredPhoto]]:
    """List, for each item, the photos in the catalogue that seem to be it, those that are present first."""
    found = {}
    unreadable = (
        readings.with_fingerprint(connection, [""]) if any(not each.reading.fingerprints for each in card.items) else []
    )
    for item in card.items:
        reading, name = item.reading, os.path.basename(item.reading.path)
        if reading.fingerprints:
            same = [
                each
                for each in readings.with_fingerprint(connection, reading.fingerprints)
                if each.shot == reading.shot
            ]
        else:
            same = [each for each in unreadable if not each.missing and disk.size(each.path) == disk.size(reading.path)]
        kinds = set(map(names.extension, reading.files))
        # The card itself may have been opened as a folder, and a JPEG alone is no copy of a pair.
        whole = (each for each in same if kinds <= set(map(names.extension, each.files)))
        elsewhere = (
            each for each in whole if not disk.is_inside(os.path.realpath(each.folder), os.path.realpath(card.folder))
        )
        found[item] = sorted(elsewhere, key=lambda each: (each.missing, each.files[0] != name))
    return found


def is_held(item: Found, twin: StoredPhoto) -> bool:
    """Tell by checksums whether a photo's files hold the item's images. An unreadable card is a MediaError."""
    for own in item.reading.files:
        expected = copies.checksum(own)
        others = (
            os.path.join(twin.folder, name) for name in twin.files if names.extension(name) == names.extension(own)
        )
        if not any(_holds(other, own, expected) for other in others):
            return False
    return True


def _holds(copy: str, original: str, expected: bytes) -> bool:
    """Tell whether a file is a copy of another, or was one until metadata was saved into it."""
    try:
        if os.path.samefile(copy, original):  # a link to the card
            return False
        return copies.checksum(copy) == expected or read.has_same_picture(copy, original)
    except (MediaError, OSError):
        return False
