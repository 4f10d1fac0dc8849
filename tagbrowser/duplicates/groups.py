"""Joining pairs of copies into groups."""

import os
import re
from collections.abc import Collection, Mapping
from functools import cache
from itertools import product

from tagbrowser.catalog import copies, photos, troubles
from tagbrowser.catalog.database import Database
from tagbrowser.duplicates import integrity, keeper, owners_work
from tagbrowser.media import disk, names, pages
from tagbrowser.records import Duplicates, Photo

_COUNTER = re.compile(r"(\d{3,})")


def are_distinct(one: Photo, other: Photo, shots: Mapping[int, float]) -> bool:
    """Return whether metadata rules out a copy: a RAW and its JPEG, or two exposures, even within one second."""
    if names.is_raw(one.path) != names.is_raw(other.path):
        return True
    if one.is_video or other.is_video:  # one frame says nothing of the rest
        return one.fingerprint != other.fingerprint
    if one.id not in shots or other.id not in shots or one.fingerprint == other.fingerprint:
        return False
    fractions = {one.facts.subsecond, other.facts.subsecond} - {None}
    exposures = zip(*(vars(each.facts.exposure).values() for each in (one, other)), strict=True)
    return (
        shots[one.id] != shots[other.id]
        or len(fractions) > 1
        or any(a and b and abs(a / b - 1) > 0.05 for a, b in exposures)  # programs round them, or drop some
        or (size(one) == size(other) and _are_numbered_in_turn(one, other))
    )


def size(photo: Photo) -> tuple[int, int]:
    return photo.facts.width or 0, photo.facts.height or 0


def _are_numbered_in_turn(one: Photo, other: Photo) -> bool:
    first, second = (_COUNTER.split(names.stem(os.path.basename(each.path))) for each in (one, other))
    steps = (abs(int(a) - int(b)) for a, b in zip(first[1::2], second[1::2], strict=True))
    return first[::2] == second[::2] and any(0 < step < 100 for step in steps)


def copy_groups(
    database: Database, findings: integrity.Findings, reaching: Collection[int] | None = None
) -> list[Duplicates]:
    """List the groups of copies that include any of `reaching`, each with the copy to keep first.

    The most alike pairs are joined first, and a reduced copy joins only one larger picture: without metadata it
    resembles every frame of a burst, or every page of one layout, and must not unite them.
    """
    with database.read() as connection:
        pairs, unlike = copies.pairs(connection), copies.told_apart(connection)
        known = {photo.id: photo for photo in photos.fetch(connection, {id_ for pair in pairs for id_ in pair})}
        shots = copies.shots(connection, known)
        undecodable = {id_ for id_, photo in known.items() if photo.problem and troubles.has(connection, id_, "decode")}
    apart = {frozenset((known[a].fingerprint, known[b].fingerprint)) for a, b in unlike if a in known and b in known}
    group = {id_: _Group(photo, shots) for id_, photo in known.items()}
    has_source: set[str] = set()

    def conflict(a: Photo, b: Photo) -> bool:
        return are_distinct(a, b, shots) or frozenset((a.fingerprint, b.fingerprint)) in apart

    for pair in pairs:
        small, large = sorted((group[id_] for id_ in pair), key=lambda each: len(each.members))
        lesser, greater = sorted((known[id_] for id_ in pair), key=keeper.pixels)
        is_reduced = keeper.pixels(lesser) < keeper.pixels(greater)
        if large is small or (is_reduced and lesser.fingerprint in has_source):
            continue
        across = product(large.distinct.values(), small.distinct.values())
        if lesser.fingerprint == greater.fingerprint or not any(conflict(a, b) for a, b in across):
            large.members += small.members
            large.distinct |= small.distinct
            group.update(dict.fromkeys((photo.id for photo in small.members), large))
            has_source |= {lesser.fingerprint} if is_reduced else set()
    found = (each.members for each in dict.fromkeys(group[id_] for id_ in sorted(group)))
    drive, listed, inspection = cache(disk.mount_point), cache(owners_work.listing), integrity.Inspection(findings)

    def is_wanted(some: list[Photo]) -> bool:
        return len(some) > 1 and (reaching is None or any(photo.id in reaching for photo in some))

    def ranked(some: list[Photo]) -> Duplicates:
        damaged = inspection.damaged(some) | {photo.id for photo in some if photo.id in undecodable}
        return keeper.ranked(some, damaged, drive, listed)

    return [ranked(some) for alike in filter(is_wanted, found) for some in filter(is_wanted, _by_later_pages(alike))]


def _by_later_pages(alike: list[Photo]) -> list[list[Photo]]:
    """Split a group of documents or animations whose first pictures match, but whose later ones differ."""
    found: dict[int | None, list[Photo]] = {}
    for photo in alike:
        found.setdefault(pages.digest(photo.path), []).append(photo)
    return list(found.values())


class _Group:
    def __init__(self, photo: Photo, shots: Mapping[int, float]) -> None:
        self.members = [photo]
        self.distinct = {(photo.fingerprint, shots.get(photo.id)): photo}  # identical ones are checked once
