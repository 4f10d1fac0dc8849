"""Checks the places that items are to go to: whether they are in the library, and whether their names are free."""

import os
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from tagbrowser.catalog import folders
from tagbrowser.catalog.database import Connection
from tagbrowser.errors import InputError
from tagbrowser.media import disk, names, scan
from tagbrowser.records import FileOperation, Transfer


def is_in_library(connection: Connection, folder: str) -> bool:
    """Return whether a refresh would reach this folder, which need not exist yet."""
    root = max((each for each in folders.roots(connection) if disk.is_inside(folder, each)), key=len, default=None)
    if root is None or any(disk.is_inside(folder, each) for each in folders.excluded(connection)):
        return False
    return all(map(scan.is_scanned_folder, PurePath(folder).relative_to(root).parts))


def to_open(connection: Connection, folder: str) -> str | None:
    """Return the folder if it has to be opened to take photos. Raises InputError if the library leaves it out."""
    if is_in_library(connection, folder):
        return None
    if any(disk.is_inside(folder, root) for root in folders.roots(connection)):
        raise InputError(f"{folder} is not part of the library: it is hidden, or was removed. Open it first.")
    return folder


def offline_reason(offline: Collection[str], *places: str) -> str | None:
    away = (root for root in offline for each in places if disk.is_inside(each, root))
    return next((f"{root} is offline. Connect its drive." for root in away), None)


def clashes(
    files: Mapping[FileOperation, Sequence[Transfer]], is_replay: bool, leaving: Container[str] = ()
) -> Iterator[tuple[FileOperation, str]]:
    """Find the items whose names are taken in their target, or that a scan would group with a stranger's files.

    It groups the target's files together with the arriving ones, as a scan would. Each file in an item's group must
    then come from the place and the stem that the item comes from. The paths in `leaving` count as gone.
    """
    by_target = defaultdict(list)
    for move in files:
        by_target[os.path.dirname(move.after)].append(move)
    for target, moves in by_target.items():
        listing = scan.list_folder(target)
        staying = [entry for entry in listing.entries if os.path.join(target, entry[0]) not in leaving]
        origins = defaultdict[str, set[tuple[str, str]]](set)  # by name, the folders and stems that would bring one
        sources = defaultdict[str, set[str]](set)
        for name, *_ in staying:
            origins[names.folded(name)].add((target, names.folded(names.shared_stem(name))))
            sources[names.folded(name)].add(os.path.join(target, name))
        arriving, homes = {}, defaultdict(set)
        for move in moves:
            for each in files[move]:
                name = os.path.basename(each.after)
                arriving[name] = (name, 0, 0, 0)
                homes[each.before].add(_home(move))
                sources[names.folded(name)].add(each.before)
                origins[names.folded(name)].add(_home(move))
        merged = scan.stem_groups(replace(listing, entries=(*staying, *arriving.values())))
        groups = {name: group for group in merged for name in group.images}
        for move in moves:
            group, own = groups[os.path.basename(move.after)], [os.path.basename(each.after) for each in files[move]]
            others: Sequence[str] = ()
            if not is_replay:
                others = (*group.images, *group.sidecars, *group.takeout, *group.neighbours)
            elif set(group.images) <= set(own):  # an undo may return it to namesakes, with their own sidecars
                others = group.sidecars
            kin = {home for each in files[move] for home in homes[each.before]}  # with those that share its files
            taken = (name for name in own if len(sources[names.folded(name)]) > 1)
            foreign = (name for name in others if not origins[names.folded(name)] <= kin)
            if clash := next(taken, None) or next(foreign, None):
                is_there = any(os.path.dirname(path) == target for path in sources[names.folded(clash)])
                yield move, f"Its name is taken: {clash} {'is already' if is_there else 'would also be'} in {target}."


def _home(move: FileOperation) -> tuple[str, str]:
    folder, name = os.path.split(move.before)
    return ("" if move.kind == "untrash" else folder), names.folded(names.shared_stem(name))
