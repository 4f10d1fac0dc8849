"""`library.files`: operations on all of a photo's files. Each is one undo step."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from tagbrowser.catalog import journal, photos, trashed
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.core import patterns
from tagbrowser.core.files import AnyPath
from tagbrowser.editing import collections as collection_edits
from tagbrowser.errors import InputError
from tagbrowser.indexing import roots
from tagbrowser.indexing.scanning import IsGrowing
from tagbrowser.media import disk, scan
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Action, FileOperation, FilePlan, IndexReport, Scope, Step, TrashedPhoto
from tagbrowser.saving import moving, operations, renaming, targets, trashing
from tagbrowser.searching import rewriting

if TYPE_CHECKING:
    from tagbrowser.library.watching import Watcher


def follow_folder(connection: Connection, old: str, new: str) -> None:
    """Rewrite the saved searches that name a folder that has moved."""
    collection_edits.rewrite_searches(connection, lambda query: rewriting.after_folder_move(query, old, new))


class Files:
    """A `plan_…` method changes no file, and says what `apply` would do with its result."""

    def __init__(self, database: Database, scan: Callable[[str, Job, IsGrowing], IndexReport]) -> None:
        self._database, self._scan = database, scan

    def watch(self) -> "Watcher":
        """Start to notice what other programs do to the library's files."""
        from tagbrowser.library.watching import Watcher  # slow to import

        return Watcher(self._database, self._scan)

    def next_into_trash(self, undo: bool) -> Step | None:
        """Return the step that is next to undo, or else to redo, if doing that would move files to the trash."""
        with self._database.read() as connection:
            step = journal.next_step(connection, undo)
            return step if step and step.action.kind in (("import_card", "untrash") if undo else ("trash",)) else None

    def apply(self, plan: FilePlan, job: Job = UNWATCHED) -> Step | None:
        """Carry out a plan. What cannot be done is the step's `problems`, or an InputError if that is all of it."""
        return operations.apply(self._database, plan, follow_folder, job)

    def _plan(self, action: Action, wanted: list[FileOperation], job: Job) -> FilePlan:
        return replace(operations.plan(self._database, wanted, job), action=action)

    def plan_move(
        self, ids: Iterable[int], folder: AnyPath, job: Job = UNWATCHED, below: str | None = None
    ) -> FilePlan:
        """Plan to move photos into a folder, which is created, and opened, if need be.

        Photos in subfolders of `below` go into subfolders of the same names.
        """
        target = self._database.query(roots.known_spelling, folder)
        opens = self._database.query(targets.to_open, target)
        if os.path.lexists(target) and not disk.is_folder(target):
            raise InputError(f"{target} is not a folder.")
        wanted = self._database.query(moving.to_folder, ids, target, below)
        plan = self._plan(Action("move_files", file=os.path.basename(target) or target), wanted, job)
        return replace(plan, opens=opens if plan.batches else None)

    def plan_rename(self, ids: Iterable[int], pattern: str, job: Job = UNWATCHED) -> FilePlan:
        """Plan to rename photos by a pattern such as `{date}-{n}`. A name that is taken gets a number."""
        if not pattern.strip():
            raise InputError("Give a pattern for the names, such as {date}-{n}.")
        with self._database.read() as connection:
            as_taken = photos.fetch(connection, photos.ids(connection, Scope(ids=tuple(map(int, ids)))))
        return self._plan(Action("rename_files", (pattern,)), renaming.by_pattern(as_taken, pattern), job)

    def plan_folder_move(self, old: AnyPath, new: AnyPath, job: Job = UNWATCHED) -> FilePlan:
        """Plan to move or rename a folder, with every file in it, so that it is at `new`."""
        old, (parent, name) = self._database.query(roots.known_spelling, old), os.path.split(os.path.normpath(new))
        is_valid = name == os.path.basename(old) or patterns.is_valid_name(name)
        if not (is_valid and scan.is_scanned_folder(name)):
            raise InputError(f"“{name}” cannot be a folder's name on every system, or would hide the folder.")
        new = os.path.join(self._database.query(roots.known_spelling, parent or os.curdir), name)
        opens = self._database.query(targets.to_open, new)
        shown = name if os.path.dirname(old) == os.path.dirname(new) else new
        wanted = [FileOperation("move_folder", 0, old, new)] * (old != new)
        plan = self._plan(Action("move_folder", (os.path.basename(old),), file=shown), wanted, job)
        return replace(plan, opens=opens if plan.batches else None)

    def plan_trash(self, ids: Iterable[int], job: Job = UNWATCHED) -> FilePlan:
        """Plan to move those of these photos that are rejected, and no others, to the system's trash."""
        rejected = self._database.query(trashed.rejected, ids)
        return self._plan(Action("trash"), self._database.query(trashing.of_photos, "trash", rejected), job)

    def in_trash(self) -> list[TrashedPhoto]:
        """List the photos that can be brought back, the latest first."""
        return trashing.still_in_trash(self._database)

    def plan_bring_back(self, ids: Iterable[int], job: Job = UNWATCHED) -> FilePlan:
        """Plan to return photos from the trash to where they were, with all that the catalogue had of them."""
        return self._plan(Action("untrash"), self._database.query(trashing.of_photos, "untrash", ids), job)

    def move(self, ids: Iterable[int], folder: AnyPath, job: Job = UNWATCHED) -> Step | None:
        return self.apply(self.plan_move(ids, folder, job), job)

    def rename(self, ids: Iterable[int], pattern: str, job: Job = UNWATCHED) -> Step | None:
        return self.apply(self.plan_rename(ids, pattern, job), job)

    def trash(self, ids: Iterable[int], job: Job = UNWATCHED) -> Step | None:
        return self.apply(self.plan_trash(ids, job), job)

    def move_folder(self, old: AnyPath, new: AnyPath, job: Job = UNWATCHED) -> Step | None:
        return self.apply(self.plan_folder_move(old, new, job), job)

    def bring_back(self, ids: Iterable[int], job: Job = UNWATCHED) -> Step | None:
        return self.apply(self.plan_bring_back(ids, job), job)
