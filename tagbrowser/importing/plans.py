"""Works out what an import would change, and makes that change as one step."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tagbrowser.catalog import (
    baselines,
    collections,
    faces,
    field_values,
    journal,
    keyword_list,
    marks,
    notes,
    readings,
)
from tagbrowser.catalog import preferences as stored_preferences
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import Marks
from tagbrowser.core.fields import Values
from tagbrowser.core.regions import Box
from tagbrowser.core.snapshot import IGNORED, UNGROUPED
from tagbrowser.importing import faces as face_merge
from tagbrowser.importing import lists, matching, merging
from tagbrowser.importing.contents import Contents, Item, Taken, Work, path_of
from tagbrowser.importing.merging import PhotoMerge
from tagbrowser.progress import Job
from tagbrowser.records import Action, Difference, ImportReport, Keyword, Omission, SourceFolder, Step
from tagbrowser.searching import rewriting

_BATCH = 2000


@dataclass(frozen=True)
class Source:
    """Another catalogue, as it was read, and where its top folders are on this computer."""

    path: Path
    contents: Contents
    places: Mapping[str, str | None]
    given: Mapping[str, str]  # the old and the new folders that the owner has named

    @property
    def topic(self) -> str:
        return topic_of(self.contents.program, self.contents.identity)


def topic_of(program: str, identity: str) -> str:
    return f"import {program} {identity}"


@dataclass
class Plan:
    """The changes of one import. The merge fills it, photo by photo."""

    entries: Sequence[Keyword]
    collections: lists.CollectionChanges
    taken: Taken
    differences: list[Difference]
    omissions: list[Omission]
    matched: int
    before: dict[int, Marks] = field(default_factory=dict)
    after: dict[int, Marks] = field(default_factory=dict)
    values: list[tuple[int, str, str, str]] = field(default_factory=list)
    members: list[tuple[int, str, bool]] = field(default_factory=list)  # a photo, a collection, and whether it joins
    groups: dict[int, tuple[int, int]] = field(default_factory=dict)  # by face: before and after
    to_ignore: list[tuple[int, Box]] = field(default_factory=list)  # in photos that await their search for faces

    @property
    def changed(self) -> int:
        return len({*self.after, *(row[0] for rows in (self.values, self.members) for row in rows)})


def summary(source: Source) -> ImportReport:
    """Report what the other catalogue holds, without looking at this library."""
    contents, counts, sizes = source.contents, Counter[str](), Counter(item.root for item in source.contents.items)
    counts.update(name for item in contents.items for name, value in item.work.values.items() if value)
    counts["taken"] = sum(item.is_time_corrected and "taken" in item.work.values for item in contents.items)
    counts["keyworded"] = sum(max(item.work.keywords.values(), default=0) > 0 for item in contents.items)
    counts["faces"] = sum(bool(face.keyword) for item in contents.items for face in item.work.faces)
    counts["searches"] = sum(query is not None for query in contents.collections.values())
    counts["collections"] = len(contents.collections) - counts["searches"]
    counts["photos"], counts["keywords"] = len(contents.items), len(contents.keywords)
    folders = tuple(SourceFolder(root, sizes[root], place) for root, place in source.places.items())
    return ImportReport(contents.program, folders, dict(counts), list(contents.omissions))


def plan(connection: Connection, source: Source, keep_files: bool, job: Job) -> Plan:
    """Merge the other catalogue with this library, whose folders have been scanned. Nothing is changed."""
    contents, differences, omissions = source.contents, list[Difference](), list(source.contents.omissions)
    photos = readings.present(connection)
    items = matching.match(contents, source.places, photos, omissions)
    earlier, renames = notes.read(connection, source.topic, Taken), lists.Renames.read(connection)
    last, bases = earlier[-1] if earlier else Taken(), {id_: w for each in earlier for id_, w in each.photos.items()}
    here, paths = keyword_list.entries(connection), [each.path for each in contents.keywords]
    paths += {keyword for item in contents.items for keyword in item.work.keywords} if renames.keywords else ()
    definitions = {name: query and _in_new_folders(query, source) for name, query in contents.collections.items()}
    old, new = (renames.of_definitions(each, paths) for each in (last.collections, definitions))
    result = Plan(
        lists.merged_entries(last.keywords, contents.keywords, here, renames),
        lists.merged_collections(old, new, collections.listed(connection), differences, omissions),
        Taken({}, list(contents.keywords), definitions, contents.revision),
        differences,
        omissions,
        len(items),
    )
    due = {
        photo.id: photo.path for photo in photos if photo.id in items and items[photo.id].work != bases.get(photo.id)
    }
    here |= {entry.path: entry for entry in result.entries}
    private = {path for path, entry in here.items() if entry.is_private}
    merger = _Merger(connection, result, renames, private, notes.steps(connection, source.topic), keep_files)
    ids = list(due)
    for start in range(0, len(ids), _BATCH):
        job.report("Comparing", start, len(ids))
        merger.merge({id_: (due[id_], items[id_], bases.get(id_)) for id_ in ids[start : start + _BATCH]})
    return result


def _in_new_folders(query: str, source: Source) -> str:
    for root, place in source.places.items():
        query = rewriting.after_folder_move(query, root, place) if place and place != root else query
    return query


class _Merger:
    """Merges photos into a plan, a batch at a time."""

    def __init__(
        self,
        connection: Connection,
        result: Plan,
        renames: lists.Renames,
        private: set[str],
        own_steps: Sequence[int],
        keep_files: bool,
    ) -> None:
        self._connection, self._plan, self._renames = connection, result, renames
        self._private, self._keep_files = private, keep_files
        words, self._left = journal.taken_off(connection, own_steps)
        self._taken_off = defaultdict(list)
        for photo, keyword in words:
            self._taken_off[photo].append(keyword)

    def _files(self, photo: int) -> baselines.Baseline:
        return next(baselines.of_photos(self._connection, [photo]))[1]

    def merge(self, batch: Mapping[int, tuple[str, Item, Work | None]]) -> None:
        connection, result, renamed = self._connection, self._plan, self._renames.of_work
        states, stored = marks.of_photos(connection, batch), field_values.of_photos(connection, batch)
        edited, collected = field_values.edited_by_photo(connection, batch), collections.of_photos(connection, batch)
        boxed = [id_ for id_, (_, item, base) in batch.items() if item.work.faces or (base and base.faces)]
        framed = faces.framed(connection, {*boxed, *faces.with_names(connection, batch)})
        pictures, found = {id_: picture for id_, _, picture in framed}, faces.of_photos(connection, boxed)
        for id_, (path, item, base) in batch.items():
            files, old = partial(self._files, id_), stored[id_]
            merge = PhotoMerge(path, item, renamed(item.work), base and renamed(base), files, self._keep_files)
            after = merge.keywords(states[id_], self._taken_off.get(id_, ()))
            new: Values = (changes := merge.values(old, edited.get(id_, ())))
            if picture := pictures.get(id_):
                lost = [keyword for keyword in marks.held(states[id_]) if after.get(keyword, 0) <= 0]
                new = face_merge.named(merge, {**old, **new}, picture, after, lost, self._private, result.omissions)
                gained, gone = (
                    [face_merge.upright(face, picture, old) for face in some if not face.keyword]
                    for some in face_merge.changed(merge)
                )
                self._ignore(id_, gained, gone, found.get(id_))
            if after != states[id_]:
                result.before[id_], result.after[id_] = states[id_], after
            result.values += [(id_, name, old.get(name, ""), v) for name, v in new.items() if v != old.get(name, "")]
            self._collect(id_, merge, collected.get(id_, {}))
            if item.orientation and item.orientation != int(old.get("orientation") or item.orientation):
                # Only our own catalogues say that a turn is the owner's, and not just older than the file's.
                if item.fingerprint and "orientation" not in edited.get(id_, ()):
                    result.values.append((id_, "orientation", old["orientation"], str(item.orientation)))
                else:
                    result.omissions.append(Omission("turn", path_of(item)))
            result.differences += merge.differences
            if (remembered := merging.to_remember(item.work, base, changes)) != base:
                result.taken.photos[id_] = remembered

    def _collect(self, photo: int, merge: PhotoMerge, has: Mapping[int, str]) -> None:
        base, theirs = merge.base.collections if merge.base else (), merge.theirs.collections
        usable = self._plan.collections.usable
        for name in (name for name in (*theirs, *base) if name in usable and (name in theirs) != (name in base)):
            own = usable[name]
            if own and name in theirs and own.id not in has and (photo, own.id) in self._left:
                merge.note("collection", "", name, "kept")
            elif (name in theirs) != bool(own and own.id in has):
                self._plan.members.append((photo, name, name in theirs))

    def _ignore(
        self, photo: int, gained: Sequence[Box], gone: Sequence[Box], found: Sequence[tuple[int, int, Box]] | None
    ) -> None:
        self._plan.to_ignore += [(photo, box) for box in gained if found is None]
        for face, group, box in found or ():
            if any(map(box.is_same_face, gained)):
                self._plan.groups |= {face: (group, IGNORED)} if group != IGNORED else {}
            elif group == IGNORED and any(map(box.is_same_face, gone)):
                self._plan.groups[face] = group, UNGROUPED


def carry_out(connection: Connection, source: Source, result: Plan) -> Step | None:
    """Apply a plan that was made in this transaction, and note what the next import is to compare with."""
    changes = result.collections
    ids = {name: own.id for name, own in changes.usable.items() if own}
    names: list[tuple[int, str | None, str | None]] = [(each.id, each.name, None) for each in changes.deleted]
    for name, query in changes.created.items():
        ids[name] = collections.reserve(connection, query)
        names.append((ids[name], None, name))
    members = [(photo, ids[name], not joins, joins) for photo, name, joins in result.members]
    leaving = Counter(collection for _, collection, was_in, _ in members if was_in)
    names += [(each.id, each.name, None) for each in changes.abandoned if leaving[each.id] == each.photos]
    step = journal.apply(
        connection,
        Action("import_catalog", file=os.path.basename(source.path)),
        result.before,
        result.after,
        result.entries,
        values=result.values,
        groups=[(face, *pair) for face, pair in result.groups.items()],
        names=names,
        members=members,
    )
    faces.ignore_when_found(connection, notes.add(connection, source.topic, result.taken), result.to_ignore)
    for name, theirs in source.contents.preferences.items():
        own = stored_preferences.get(connection, name)
        both = theirs | own if isinstance(own, dict) and isinstance(theirs, dict) else own
        stored_preferences.put(connection, name, theirs if own is None else both)
    return step
