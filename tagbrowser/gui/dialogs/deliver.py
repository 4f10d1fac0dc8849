"""The dialog that asks which photos to deliver, in what form and to which folder."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, filterfalse

import numpy as np
from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit

from tagbrowser.core.formatting import counted, refused
from tagbrowser.gui.app.location import filters_in
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.dialogs.delivery_form import DeliveryForm
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit
from tagbrowser.settings import DeliveryOptions

_COPIES = (
    "Upright and in sRGB, with the current keywords, synonyms, caption and rights, saved or not. "
    "No serial number, face region or private keyword goes along."
)
_ORIGINALS = (
    "The files as they are: with any position, serial number, face region and private keyword, and with what you "
    "removed only in a sidecar. Edits that you have not saved are left out."
)


def _selections(workspace: Workspace) -> list[tuple[str, list[int]]]:
    """List the sets of photos that can be delivered, each with its text. The selection comes first."""
    results, plain, with_stacks = workspace.grid.results, [], []
    for words, ids in (("selected", workspace.cull_targets()), ("shown", results.ids.tolist())):
        text = f"{counted(len(ids))} {words}"
        whole = ids if workspace.large.is_comparing else results.unstacked(np.array(ids, np.int64)).tolist()
        if under := len(whole) - len(ids):
            with_stacks.append((f"{text}, and {under:,} more under the covers of stacks", whole))
        if ids:
            plain.append((f"{text}, of stacks only the cover" if under else text, ids))
    return plain + with_stacks


def _new_folder(parents: Sequence[str], query: str) -> str:
    """Name a folder after the search, in the first of `parents` that exists.

    The folder does not exist yet, so that one client's photos do not join another's.
    """
    for _, start, stop in reversed(filters_in(query, "similar")):
        query = query[:start] + query[stop:]
    name = " ".join(re.findall(r"\b\w+\b(?!:)", query))[:60].strip() or "Photos"
    path = os.path.join(next(filter(os.path.isdir, parents), os.path.expanduser("~")), name)
    return next(filterfalse(os.path.lexists, (f"{path} {number}" if number > 1 else path for number in count(1))))


def _count_files(folder: str) -> int:
    try:
        return len(os.listdir(folder))
    except (OSError, ValueError):
        return 0


class Deliver(Dialog):
    def __init__(
        self, session: Session, workspace: Workspace, start: Callable[[list[int], str, DeliveryOptions], None]
    ) -> None:
        super().__init__(workspace.window(), "Deliver", 560)
        self._session = session
        self._settings, self._lane, self._start = session.settings, session.lanes["disk"], start
        self._selections, query = _selections(workspace), session.location.query
        self._parent_folder = os.path.expanduser("~")  # what a relative path starts from
        self._files_there = 0
        self.which = kit.choices("Photos", {}, lambda _: self._sync())
        self.which.addItems([text for text, _ in self._selections])
        # The grid selects its first photo by itself, so after a search that selection is not the default.
        if query and len(workspace.cull_targets()) == 1 and not workspace.grid.position:
            self.which.setCurrentIndex(1)
        self.folder, self.about = QLineEdit(), kit.label(role="dim", wrap=True)
        self.about.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.folder.setAccessibleName("Folder")
        rows = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        rows.addRow("&Photos", self.which)
        self.fields = DeliveryForm(session, rows, self)
        self.objections = kit.label(role="bad", wrap=True)
        self._check_soon = kit.delayed(150, self._check, self)
        label = kit.label("&To")
        label.setBuddy(self.folder)
        rows.addRow(label, kit.row((self.folder, 1), kit.button("&Choose…", self._choose)))
        self.deliver = self.add_buttons("Deliver")
        self.lay_out(rows, self.about, self.objections)
        self.fields.changed.connect(self._sync)
        self.folder.textChanged.connect(self._sync)
        self.folder.setFocus()
        self._sync()
        desktop = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DesktopLocation)
        parents = (self._settings.get("delivered in", ""), desktop)
        self._lane.submit(lambda job: _new_folder(parents, query), self._propose, key=self.folder)

    def _propose(self, folder: str) -> None:
        self._parent_folder = os.path.dirname(folder)
        self.folder.setText(self.folder.text() or folder)

    def _ids(self) -> list[int]:
        return self._selections[self.which.currentIndex()][1]

    def _choose(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Deliver to", self._parent_folder):
            self.folder.setText(folder)

    def _sync(self) -> None:
        self._check_soon.start()
        self.deliver.setText(f"Deliver {counted(len(self._ids()))}")
        self.deliver.setEnabled(bool(self.folder.text().strip()))
        self._explain(self._files_there)
        if self.deliver.isEnabled():
            folder = self._target()
            self._lane.submit(lambda job: _count_files(folder), self._explain, key=self)

    def _check(self) -> None:
        """Show beforehand what is wrong with the options, or what the agency would refuse."""
        work = partial(self._session.library.deliveries.refusals, self._ids(), self._target(), self.fields.options())
        self._session.lanes["studies"].submit(
            work,
            lambda problems: self._object("\n".join(refused(problems))),
            key=self.objections,
            failed=lambda error: self._object(self._session.explain(error)),
        )

    def _object(self, text: str) -> None:
        self.objections.setText(text)
        self.adjustSize()

    def _explain(self, files: int) -> None:
        self._files_there, there = files, "Nothing in the folder is replaced."
        if files:
            there = f"The folder has {counted(files, 'file')} already. None is replaced: a taken name is numbered."
        self.about.setText(f"{_ORIGINALS if self.fields.options().originals else _COPIES}\n{there}")

    def _target(self) -> str:
        return os.path.join(self._parent_folder, os.path.expanduser(self.folder.text().strip()))

    def accept(self) -> None:
        folder = self._target()
        self.fields.remember()
        self._settings.put("delivered in", os.path.dirname(os.path.normpath(folder)))
        self._start(self._ids(), folder, self.fields.options())
        super().accept()
