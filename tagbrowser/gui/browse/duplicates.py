"""The Duplicates view: each group of copies is a section of the grid, under this bar. Nothing here deletes a file."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal

from tagbrowser.gui.app.location import DUPLICATES
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.canvas import plain_results, sections_of
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.widgets import kit
from tagbrowser.records import CopyFile, Duplicates, Results, Scope, Step

_KINDS = {"identical": "Identical pictures", "copy": "Edited copies"}


def as_results(groups: Sequence[Duplicates]) -> Results:
    sections = sections_of((_KINDS[group.kind], len(group.ids)) for group in groups)
    return plain_results(np.array([id_ for group in groups for id_ in group.ids]), *sections)


def _is_spared(group: Duplicates, file: CopyFile) -> bool:
    """Tell whether a copy must not be rejected.

    A flag that is saved into a link would land in the file to keep, and an unreachable file may be the better picture.
    """
    return file.is_link or (file.size is None and group.kind != "identical")


class DuplicatesBar(kit.Bar):
    trash_wanted = Signal()

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__()
        self._session, self._grid = session, grid
        self.title, self.hint = kit.ElidedLabel("strong"), kit.ElidedLabel()
        self.buttons = (
            kit.button("Gather keywords and stars", self.gather),
            kit.button("Reject the others", self.reject),
        )
        self.trash = kit.button("Trash the rejected…", self.trash_wanted.emit)
        self.buttons[0].setToolTip(
            "Give the one to keep the others’ keywords, stars and collections, and what else it lacks"
        )
        self.buttons[1].setToolTip("Flag them as rejected. No file is deleted.")
        words = kit.holder(kit.column(self.title, self.hint, spacing=0))
        self.setLayout(kit.row((words, 1), *self.buttons, self.trash, margin=8))
        session.moved.connect(lambda: self.setVisible(self.is_on))
        session.keywords_changed.connect(self._choose_again)
        grid.results_changed.connect(self._mark_first)
        grid.selection_changed.connect(self._count)

    @property
    def is_on(self) -> bool:
        return self._session.location.view == DUPLICATES and self._session.location.shows_results

    def _mark_first(self) -> None:
        self._session.lanes["counts"].cancel(self)
        results = self._grid.results
        firsts = frozenset(results.ids[[s.start for s in results.sections]].tolist()) if self.is_on else None
        self._grid.show_copies(firsts, self._grid.copy_files if self.is_on else {})
        self._choose_again()

    def _choose_again(self) -> None:
        """Mark the photo to keep in each group again, since flags affect that. The photos stay in place."""
        session, scope = self._session, self._session.location.scope

        def done(groups: list[Duplicates]) -> None:
            files = {id_: file for group in groups for id_, file in zip(group.ids, group.files, strict=True)}
            self._grid.show_copies(frozenset(group.ids[0] for group in groups), files)

        if self.is_on:
            session.lanes["counts"].submit(lambda job: session.library.duplicates(scope, bursts=False), done, key=self)

    def _chosen(self) -> list[set[int]]:
        """List the groups that have a selected photo."""
        grid = self._grid
        sections = (each for each in grid.results.sections if grid.selected[each.start : each.stop].any())
        return [set(grid.results.ids[each.start : each.stop].tolist()) for each in sections] if self.is_on else []

    def _count(self) -> None:
        chosen = len(self._chosen())
        self.title.setText(f"{chosen:,} of {len(self._grid.results.sections):,} groups selected")
        for button in self.buttons:
            button.setEnabled(chosen > 0)

    def _keeper_first(self, chosen: list[set[int]], to_reject: bool = False) -> list[list[int]]:
        """List each group's shown photos, the one to keep first. It is looked up again, as a flag may be new."""
        shown = set[int]().union(*chosen)
        groups = self._session.library.duplicates(Scope(ids=tuple(shown)), bursts=False)
        members = (
            [
                id_
                for id_, file in zip(each.ids, each.files, strict=True)
                if id_ in shown and not (to_reject and _is_spared(each, file))
            ]
            for each in groups
        )
        return [ids for ids in members if ids]

    def gather(self) -> None:
        chosen = self._chosen()
        self._session.edit(lambda: self._session.library.gather(self._keeper_first(chosen)))

    def reject(self) -> None:
        chosen, library = self._chosen(), self._session.library

        def change() -> Step | None:
            others = [id_ for ids in self._keeper_first(chosen, to_reject=True) for id_ in ids[1:]]
            return library.set_fields(others, {"flag": "reject"})

        self._session.edit(change)
