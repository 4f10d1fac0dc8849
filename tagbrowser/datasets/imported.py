"""What the catalogue remembers of each imported file of labels, and the import itself."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tagbrowser.catalog import marks, notes
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import State
from tagbrowser.datasets.items import Item
from tagbrowser.datasets.labels import Format
from tagbrowser.editing import changes
from tagbrowser.editing import photos as edits
from tagbrowser.records import Action, Step

_TOPIC = "imported labels"


@dataclass(frozen=True)
class Source:
    path: bytes  # as the system spells it; empty if the labels came from no file
    format: Format
    digest: str

    @property
    def name(self) -> str:
        return os.fsdecode(os.path.basename(self.path))


@dataclass(frozen=True)
class Entry:
    file: bytes  # below the dataset's folder, when it was imported
    photo: int
    labels: tuple[str, ...]
    others: tuple[str, ...]  # the keywords that the photo had before, which are no part of the dataset


@dataclass(frozen=True)
class Imported:
    source: Source
    entries: tuple[Entry, ...]
    keywords: dict[str, str]  # by label: the keyword that it has become, or "" if that was deleted

    @property
    def photos(self) -> set[int]:
        return {entry.photo for entry in self.entries}


def current(connection: Connection) -> list[Imported]:
    """List the imports, oldest first, in today's keywords. One is superseded by a later one of the same file."""
    found = notes.by_id(connection, _TOPIC, Imported)
    renames = notes.by_id(connection, notes.RENAMED_KEYWORDS, dict[str, str]) if found else {}
    latest: list[Imported] = []
    for id_, each in found.items():
        now = _renamed(each, [names for at, names in renames.items() if at > id_])
        latest = [*(other for other in latest if not _supersedes(each.source, each.photos, other)), now]
    return latest


def _supersedes(source: Source, photos: set[int], other: Imported) -> bool:
    is_same_file = (source.name, source.format) == (other.source.name, other.source.format)
    return is_same_file and not photos.isdisjoint(other.photos)


def _renamed(imported: Imported, renames: Sequence[Mapping[str, str]]) -> Imported:
    def now(keyword: str) -> str:
        for names in renames:
            keyword = names.get(keyword, keyword)
        return keyword

    if not renames:
        return imported
    entries = tuple(replace(each, others=tuple(map(now, each.others))) for each in imported.entries)
    return Imported(imported.source, entries, {label: now(each) for label, each in imported.keywords.items()})


def take(connection: Connection, source: Source, items: Sequence[Item], ids: Mapping[str, int]) -> Step | None:
    """Give photos their labels as keywords. Importing a file again takes only what has changed in it."""
    photos, earlier = {ids[item.file] for item in items}, current(connection)
    last = next((each for each in reversed(earlier) if _supersedes(source, photos, each)), None)
    had = {entry.photo: entry for entry in last.entries} if last else {}
    meant = _keywords_for(connection, (label for item in items for label in item.keywords), last)
    before, after = edits.marks_to_edit(connection, photos)
    items = [item for item in items if ids[item.file] in after]
    for item in items:
        states, old = after[photo := ids[item.file]], had[photo].labels if photo in had else ()
        kept = {meant[label] for label in item.keywords}
        for keyword in {meant[label] for label in old} - kept:
            changes.remove(states, keyword)
        for label in (label for label in item.keywords if label not in old):
            meant[label] = meant[label] or label
            changes.add(states, meant[label], State.IMPORTED)
    entries = []
    for item in items:
        own, photo = {meant[label] for label in item.keywords}, ids[item.file]
        others = had[photo].others if photo in had else marks.held(after[photo])
        entries.append(Entry(os.fsencode(item.file), photo, item.keywords, tuple(k for k in others if k not in own)))
    name = source.name.encode(errors="replace").decode() or "a table"
    step = edits.apply(connection, Action("import_labels", file=name), before, after)
    notes.add(connection, _TOPIC, Imported(source, tuple(entries), meant), has_step=step is not None)
    return step


def _keywords_for(connection: Connection, labels: Iterable[str], last: Imported | None) -> dict[str, str]:
    """Match labels with the owner's keywords: as the last import did, or else as if they were typed."""
    known = last.keywords if last else {}
    new = sorted(set(labels) - known.keys())
    return known | dict(zip(new, edits.resolved(connection, new), strict=True))
