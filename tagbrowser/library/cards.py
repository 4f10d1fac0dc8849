"""`library.cards`: copying what is new from a memory card, or from any other folder."""

import os
from collections.abc import Callable
from dataclasses import replace

from tagbrowser.catalog import folders
from tagbrowser.catalog.database import Database
from tagbrowser.core import fields
from tagbrowser.core.files import AnyPath, make_folders
from tagbrowser.editing import photos as keyword_edits
from tagbrowser.errors import InputError
from tagbrowser.importing.cards import contents, placing, running
from tagbrowser.importing.cards.arrival import OnAdded
from tagbrowser.importing.cards.contents import Card as Card
from tagbrowser.indexing import analysis, roots
from tagbrowser.media import disk, volumes
from tagbrowser.media.decode import decode
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import CardReport
from tagbrowser.saving import targets
from tagbrowser.settings import CardOptions


class Cards:
    """`read` and `plan` change nothing. `copy` never changes the card."""

    def __init__(self, database: Database, scan: Callable[[AnyPath, Job], object]) -> None:
        self._database, self._scan = database, scan

    def plugged_in(self) -> list[str]:
        """List the drives that a camera has written to."""
        return [drive for drive in volumes.mounted() if disk.is_folder(os.path.join(drive, "DCIM"))]

    def read(self, source: AnyPath, job: Job = UNWATCHED) -> Card:
        return contents.read_card(disk.absolute_forms(source)[0], job)

    def thumbnail(self, path: str, size: int) -> bytes:
        """Return a small JPEG of a file on a card. It is not kept."""
        return analysis.thumbnail_jpeg(decode(path, size))

    def plan(self, card: Card, folder: AnyPath, options: CardOptions | None = None) -> CardReport:
        """Say what is new and where it would go, going by the catalogue. `copy` also compares the files."""
        return running.plan(self._database, card, *self._checked(card.folder, folder, options or CardOptions()))

    def copy(
        self,
        source: AnyPath,
        folder: AnyPath,
        options: CardOptions | None = None,
        job: Job = UNWATCHED,
        on_added: OnAdded = len,
    ) -> CardReport:
        """Copy what is new into a folder, which is created and opened if need be, and add it without analysing it.

        Photos appear in the catalogue as they are verified, and `on_added` then gets the ids of all so far.
        They are one undo step, which moves them to the trash.
        """
        folder, options = self._checked(disk.absolute_forms(source)[0], folder, options or CardOptions())
        card = self.read(source, job)
        if card.items:
            try:
                make_folders(folder)
            except OSError as error:
                raise InputError(f"Cannot create {folder}: {error.strerror}.") from error
            self._scan(folder, job)  # another program may have copied some of the card there
        return running.run(self._database, card, folder, options, job, on_added)

    def _checked(self, card: str, folder: AnyPath, options: CardOptions) -> tuple[str, CardOptions]:
        folder = self._database.query(roots.known_spelling, folder)
        second = options.second_copy and disk.absolute_forms(options.second_copy)[0]
        options = replace(options, second_copy=second, keywords=tuple(keyword_edits.as_sequence(options.keywords)))
        placing.check(card, folder, options)
        self._database.query(targets.to_open, folder)
        if away := targets.offline_reason(disk.unreachable(self._database.query(folders.roots)), folder):
            raise InputError(away)
        for keyword in options.keywords:
            keyword_edits.writable(keyword)
        return folder, replace(
            options, fields={name: fields.checked(name, text) for name, text in options.fields.items()}
        )
