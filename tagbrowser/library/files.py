"""`library.files`: operations on all of a photo's files. Each is one undo step."""

import os
from collections.abc import Iterable

from tagbrowser.catalog.database import Database
from tagbrowser.core.files import AnyPath
from tagbrowser.indexing import roots
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Action, Step
from tagbrowser.saving import moving, operations


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def move(self, ids: Iterable[int], folder: AnyPath, job: Job = UNWATCHED) -> Step | None:
        """Move photos into a folder of the library on the same drive, which is created if need be.

        Photos that cannot move stay whole, and are the step's `problems`. If none can move, that is an InputError.
        """
        target = self._database.query(roots.known_spelling, folder)
        action = Action("move_files", file=os.path.basename(target) or target)
        return operations.apply(self._database, action, self._database.query(moving.to_folder, ids, target), job)
