"""The search field, with one chip for the folder that is searched and one for the example picture of `similar:`."""

import os
import re

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QToolButton, QWidget

from tagbrowser.gui.app.location import UNSEARCHABLE, VIEWS, filters_in
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs import pixels
from tagbrowser.gui.jobs.images import pixmap_of
from tagbrowser.gui.widgets import icons, kit, wording
from tagbrowser.gui.widgets.search_entry import SearchEntry

_PHOTO_IDS = re.compile(r"\d{1,18}(?:\+\d{1,18})*")
_CHIP_WIDTH = 120


class SearchBox(QWidget):
    searched = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._example = session, ""  # a leading `similar:` filter, shown as a chip
        self.entry = SearchEntry()
        self.scope = kit.tool("folder", "Look in all photos", session.look_everywhere, "in")
        self.example = kit.tool("image", "Stop looking for similar photos", self._drop_example, "like")
        self.example.setIconSize(QSize(32, 22))
        self.example.setStyleSheet("padding: 1px")
        for chip in (self.scope, self.example):
            chip.setProperty("chosen", True)
            chip.hide()
        self.setLayout(kit.row(self.example, (self.entry, 1), self.scope, spacing=4))
        self._typing = kit.delayed(400, self._search, self)
        self.entry.textEdited.connect(lambda: self._typing.start())
        self.entry.completed.connect(lambda: self._typing.start())
        self.entry.entered.connect(self._enter)
        session.moved.connect(self._sync)

    def _query(self) -> str:
        return f"{self._example} {self.entry.text().strip()}".strip()

    def _search(self) -> None:
        """Search while the user types, except in the middle of a filter, which would be reported as a mistake."""
        if self._query() != self._session.location.query and not self.entry.awaits_value():
            self.searched.emit(self._query())

    def _enter(self) -> None:
        self._typing.stop()
        self.searched.emit(self._query())
        self.entry.dismissed.emit()

    def _drop_example(self) -> None:
        self.searched.emit(self.entry.text())

    def _label(self, chip: QToolButton, text: str) -> None:
        chip.setText(f"{wording.literal(kit.elided(self, text, _CHIP_WIDTH))}  ×")
        chip.setVisible(bool(text))

    def _sync(self) -> None:
        at = self._session.location
        view = "" if at.view in ("all", *UNSEARCHABLE) else VIEWS[at.view]
        folder = at.folder and (os.path.basename(at.folder) or at.folder)
        where = ", ".join(filter(None, (at.subset.title if at.subset else "", view, folder)))
        self._label(self.scope, where and f"in {where}")
        self.scope.setToolTip(wording.tooltip(view, at.folder or "", "Click to look in all photos."))
        self.scope.setAccessibleName(f"In {where}. Look in all photos")
        if self._query() != at.query and not self._typing.isActive():
            leading = ((value, stop) for value, start, stop in filters_in(at.query, "similar") if start == 0)
            example, stop = next(leading, ("", 0))
            self._example = at.query[:stop]
            self.entry.setText(at.query[stop:].lstrip())
            self.example.setVisible(bool(example))
            if example:
                self._show_example(example)

    def _show_example(self, example: str) -> None:
        """Fill the chip for the value of a `similar` filter: the ids of photos, or a path."""
        ids = list(map(int, example.split("+"))) if _PHOTO_IDS.fullmatch(example) else []
        self._label(self.example, f"like these {len(ids):,}" if ids[1:] else "like this")
        self._session.lanes["disk"].submit(
            lambda job: pixels.of_example(self._session.library, ids, example),
            lambda made: self.example.setIcon(QIcon(pixmap_of(made))),
            key=self,
            failed=lambda error: self.example.setIcon(icons.icon("image")),  # the search reports the error
        )
