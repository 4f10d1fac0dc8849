"""Which photos to deliver, in what form and to where."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count, filterfalse

import numpy as np
from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit, QSpinBox

from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit
from tagbrowser.settings import DeliveryOptions

_FORMS = {
    "sized": "JPEG copies, reduced",
    "full": "JPEG copies, full size",
    "originals": "The originals, with sidecars",
}
_COPIES = (
    "Upright and in sRGB, with the current keywords, synonyms, caption and rights, saved or not. "
    "No serial number, face region or private keyword goes along."
)
_ORIGINALS = (
    "The files as they are: with any position, serial number, face region and private keyword, and with what you "
    "removed only in a sidecar. Edits that you have not saved are left out."
)


class Deliver(Dialog):
    def __init__(
        self, session: Session, workspace: Workspace, start: Callable[[list[int], str, DeliveryOptions], None]
    ) -> None:
        super().__init__(workspace.window(), "Deliver", 560)
        self._memory, self._start, grid = session.memory, start, workspace.grid
        self._ids = {"selected": workspace.judged(), "shown": grid.results.ids.tolist()}
        texts = {name: f"{counted(len(ids))} {name}" for name, ids in self._ids.items() if ids}
        for name in list(texts) if not workspace.large.is_comparing else ():
            whole = grid.results.unstacked(np.array(self._ids[name])).tolist()
            if under := len(whole) - len(self._ids[name]):
                self._ids[f"{name}, whole"] = whole
                texts[f"{name}, whole"] = f"{texts[name]}, and {under:,} more under the covers of stacks"
                texts[name] += ", of stacks only the cover"
        self.which = kit.choices("Photos", texts, lambda _: self._follow())
        # The grid selects its first photo by itself, which says nothing about what the user wants.
        if session.location.query and len(self._ids["selected"]) == 1 and not grid.position:
            self.which.setCurrentIndex(1)
        self.form = kit.choices("Form", _FORMS, lambda _: self._follow())
        self.form.setCurrentIndex(max(self.form.findData(self._memory.get("delivered form", "")), 0))
        self.pixels = QSpinBox(minimum=16, maximum=65_500, singleStep=256, suffix=" pixels on the long side")
        self.pixels.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.pixels.setValue(self._memory.get("delivered size", 2048))
        self.location = QCheckBox("&Keep the GPS position")  # never remembered: it is easily forgotten
        self.folder, self.about = (
            QLineEdit(self._fresh_folder(session.location.query)),
            kit.label(role="dim", wrap=True),
        )
        self.about.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.folder.setAccessibleName("Folder")
        rows = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for label, field in (("&Photos", self.which), ("&As", self.form), ("&Size", self.pixels), ("", self.location)):
            rows.addRow(label, field)
        rows.addRow("To", kit.row((self.folder, 1), kit.button("&Choose…", self._choose)))
        self.deliver = self.add_buttons("Deliver")
        self.lay_out(rows, self.about)
        self.folder.textChanged.connect(self._follow)
        self.folder.setFocus()
        self._follow()

    def _base(self) -> str:
        desktop = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DesktopLocation)
        return next(filter(os.path.isdir, (self._memory.get("delivered in", ""), desktop)), os.path.expanduser("~"))

    def _fresh_folder(self, query: str) -> str:
        """So that one client's photos do not join another's."""
        name = " ".join(re.findall(r"\w+", re.sub(r"similar:\S+|\w+:", " ", query)))[:60].strip() or "Photos"
        paths = (os.path.join(self._base(), f"{name} {number}" if number > 1 else name) for number in count(1))
        return next(filterfalse(os.path.lexists, paths))

    def _choose(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Deliver to", self._base()):
            self.folder.setText(folder)

    def _follow(self) -> None:
        form = self.form.currentData()
        self.pixels.setEnabled(form == "sized")
        self.location.setEnabled(form != "originals")
        there = "Nothing in the folder is replaced."
        with suppress(OSError, ValueError):
            if files := len(os.listdir(self._target())):
                there = f"The folder has {counted(files, 'file')} already. None is replaced: a taken name is numbered."
        self.about.setText(f"{_ORIGINALS if form == 'originals' else _COPIES}\n{there}")
        self.deliver.setText(f"Deliver {counted(len(self._ids[self.which.currentData()]))}")
        self.deliver.setEnabled(bool(self.folder.text().strip()))

    def _target(self) -> str:
        return os.path.join(self._base(), os.path.expanduser(self.folder.text().strip()))

    def accept(self) -> None:
        form, folder = self.form.currentData(), self._target()
        for name, value in (
            ("form", form),
            ("size", self.pixels.value()),
            ("in", os.path.dirname(os.path.normpath(folder))),
        ):
            self._memory.put(f"delivered {name}", value)
        options = DeliveryOptions(
            self.pixels.value() if form == "sized" else None, self.location.isChecked(), form == "originals"
        )
        self._start(self._ids[self.which.currentData()], folder, options)
        super().accept()
