"""The dialog that edits the title, caption, rights, place and time of the selected photos."""

import os

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFormLayout, QLineEdit

from tagbrowser.core import fields, moments
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.panel.preview import Preview
from tagbrowser.gui.widgets import kit
from tagbrowser.gui.widgets.field_entry import FieldEntry
from tagbrowser.progress import Job
from tagbrowser.records import Step

_ROWS = {
    "title": ("&Title", ""),
    "caption": ("&Caption", "Shift+Enter starts a new line"),
    "creator": ("C&reator", ""),
    "copyright": ("C&opyright", "© {year} and your name"),
    "sublocation": ("&Location", ""),
    "city": ("C&ity", ""),
    "state": ("&State or region", ""),
    "country": ("Co&untry", ""),
    "position": ("&Position", "Such as 56.41,-5.47"),
    "taken": ("Ta&ken", "Such as 1987, 1987-06 or 1987-06-14 12:00"),
}
_PRESET = ("creator", "copyright")


def apply_preset(session: Session) -> None:
    library, ids = session.library, session.selection.tolist()

    def change() -> Step | None:
        if not (preset := library.preset()):
            raise InputError("There is no preset yet. Keep one under Photo › Describe.")
        return library.set_fields(ids, preset)

    session.edit(change)


class Describe(Dialog):
    """Sets only the fields that the user changes."""

    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace.window(), "Describe", 780)
        self._session, self._workspace = session, workspace
        self._ids: list[int] = []
        self.entries = {
            name: FieldEntry(fields.FIELDS[name].label, hint, 3 if name == "caption" else 1)
            for name, (_, hint) in _ROWS.items()
        }
        self.shift = QLineEdit(placeholderText="Such as -01:30:00 or +365d")
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, entry in self.entries.items():
            form.addRow(_ROWS[name][0], entry)
            entry.entered.connect(self.accept)
        form.addRow("S&hift the clock by", self.shift)
        self.picture, self.subject = Preview(session, workspace.grid.images), kit.ElidedLabel("strong")
        self.picture.setFixedSize(260, 220)
        self.error_label = kit.label(role="bad", wrap=True)
        self.use_preset = kit.button("Use the pr&eset", self._use_preset)
        self._take_preset({})
        session.look_up(session.library.preset, then=self._take_preset, key=self.use_preset)
        keep = kit.button("Keep creator and copyright as preset", self._keep_preset, "quiet")
        self.add_buttons("Apply")
        self.add_action("Apply and go on (Ctrl+Enter)", self.go_on)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self.go_on)
        side = kit.column(self.picture, self.subject, 1, self.use_preset, keep)
        self.lay_out(kit.row(side, (kit.holder(form), 1), spacing=12), self.error_label)
        self.entries["caption"].setFocus(Qt.FocusReason.OtherFocusReason)
        self._load()

    def _load(self) -> None:
        session = self._session
        ids = self._ids = session.selection.tolist()
        self.picture.show_photo(session.current if session.current in ids else ids[0])
        self.shift.clear()
        self.error_label.clear()
        for entry in self.entries.values():
            entry.start_over()

        def work(job: Job) -> tuple[str, dict[str, str | None]]:
            name = "".join(os.path.basename(photo.path) for photo in session.library.photos(ids[:1]))
            return counted(len(ids)) if ids[1:] else name, session.library.common_fields(ids, list(_ROWS))

        def done(answer: tuple[str, dict[str, str | None]]) -> None:
            self.subject.setText(answer[0])
            for name, value in answer[1].items():
                self.entries[name].show_value(value.replace("T", " ") if value and name == "taken" else value)

        session.lanes["records"].submit(work, done, key=self)

    def _take_preset(self, values: dict[str, str]) -> None:
        self._preset = values
        self.use_preset.setEnabled(bool(values))

    def _use_preset(self) -> None:
        for name, value in self._preset.items():
            self.entries[name].setPlainText(value)

    def _keep_preset(self) -> None:
        values = {name: text for name in _PRESET if (text := self.entries[name].toPlainText().strip())}
        session, status = self._session, "Kept the preset" if values else "Cleared the preset"
        session.cancel(self.use_preset)
        keep = session.library.set_preset
        session.lanes["edits"].submit(lambda job: keep(values), lambda _: session.show_status(status))
        self._take_preset(values)

    def _apply(self) -> bool:
        values = {name: text for name, entry in self.entries.items() if (text := entry.change()) is not None}
        try:
            for name, text in values.items():
                fields.checked(name, text)
            shift = moments.duration(self.shift.text()) if self.shift.text().strip() else None
            if shift and "taken" in values:
                raise InputError("Either set the capture time or shift it.")
        except InputError as error:
            self.error_label.setText(str(error))
            return False
        if values or shift:
            self._session.edit(self._session.library.set_fields, self._ids, values, shift)
        return True

    def go_on(self) -> None:
        if self._apply():
            before = self._session.current
            self._workspace.advance()
            if self._session.current == before or self._workspace.large.is_comparing:
                super().accept()
            else:
                self._load()

    def accept(self) -> None:
        if self._apply():
            super().accept()
