"""The part of the side panel that edits the title, caption, rights, place and time of the selected photos."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QFormLayout, QFrame, QLineEdit, QScrollArea, QWidget

from tagbrowser.core import fields, formatting, moments, precedence
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.draft_patterns import DraftPatterns
from tagbrowser.gui.panel.contents import MAX_SUGGESTED_FOR
from tagbrowser.gui.panel.drafts import DraftRow
from tagbrowser.gui.widgets import kit
from tagbrowser.gui.widgets.field_entry import FieldEntry
from tagbrowser.library.keywording import DRAFTED
from tagbrowser.records import Step

_ROWS = {
    "title": ("Title", ""),
    "caption": ("Caption", "Shift+Enter starts a new line"),
    "creator": ("Creator", ""),
    "copyright": ("Copyright", "© {year} and your name"),
    "sublocation": ("Location", ""),
    "city": ("City", ""),
    "state": ("Region", ""),
    "country": ("Country", ""),
    "position": ("Position", "A town, or as a map gives it"),
    "taken": ("Taken", "Such as 14 June 1975, 1970s or Summer ’89"),
}
_PRESET = ("creator", "copyright")


def apply_preset(session: Session) -> None:
    library, ids = session.library, session.selection.tolist()

    def change() -> Step | None:
        if not (preset := library.preset()):
            raise InputError("There is no preset yet. Keep one under Photo › Describe.")
        return library.set_fields(ids, preset)

    session.edit(change)


class Describe(QScrollArea):
    """Sets only the fields that the user changes, as soon as they press Enter or turn to anything else."""

    left = Signal()
    advanced = Signal()  # the user wants the next photo

    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session, self._preset = session, dict[str, str]()
        self._ids: list[int] = []
        self._is_loaded = False
        self.entries = {
            name: FieldEntry(fields.FIELDS[name].label, hint, 3 if name == "caption" else 1)
            for name, (_, hint) in _ROWS.items()
        }
        self.drafts = {name: DraftRow(session, name, self.entries[name]) for name in DRAFTED}
        self.shift = QLineEdit(placeholderText="Such as -01:30:00 or +365d")
        self.shift.setAccessibleName("Shift the clock by")
        self.error_label = kit.label(role="bad", wrap=True)
        self.use_preset = kit.button("Use the preset", self._use_preset, "quiet")
        self._lay_out()
        for entered in (self.shift.returnPressed, *(entry.entered for entry in self.entries.values())):
            entered.connect(self._finish)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self._go_on).setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._apply_if_left)
        session.selection_changed.connect(self._start_over)
        session.keywords_changed.connect(self._load)
        session.photos_changed.connect(self._load)
        self._start_over()

    def _lay_out(self) -> None:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow, verticalSpacing=3)
        for name, entry in self.entries.items():
            form.addRow(kit.label(_ROWS[name][0], "dim"), entry)
            if name in self.drafts:
                form.addRow(self.drafts[name])
        form.addRow(kit.label("Shift clock", "dim"), self.shift)
        keep = kit.button("Keep as preset", self._keep_preset, "quiet")
        keep.setToolTip("Keep the creator and the copyright")
        patterns = kit.button("Drafts…", lambda: DraftPatterns(self._session, self.window()).open(), "quiet")
        buttons = kit.row(self.use_preset, keep, 1, patterns, spacing=0)
        self.setWidget(kit.holder(kit.column(self.error_label, form, buttons, 1)))

    def start_typing(self) -> None:
        self.entries["caption"].setFocus()
        self._session.show_status("Tab goes to the next field. Enter applies, Ctrl+Enter goes on, Esc takes back.")

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._reset()
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _start_over(self) -> None:
        self.apply()
        self._ids = self._session.selection.tolist()
        self.setEnabled(bool(self._ids))
        self._reset()

    def _reset(self) -> None:
        self._is_loaded = False
        self.shift.clear()
        self._show_error("")
        for entry in self.entries.values():
            entry.start_over()
        self._show_drafts({})
        self._load()

    def _load(self) -> None:
        session, library, ids = self._session, self._session.library, self._ids
        session.cancel(self)
        if ids and self.isVisible():
            session.look_up(library.common_fields, ids, [*_ROWS, "period"], then=self._show_values, key=self)
            session.look_up(library.preset, then=self._take_preset, key=self.use_preset)
            drafted = ids if len(ids) <= MAX_SUGGESTED_FOR else []
            session.lanes["studies"].submit(
                lambda job: library.keywording.drafts(drafted, job=job), self._show_drafts, key=self
            )

    def _show_values(self, values: Mapping[str, str | None]) -> None:
        period = precedence.capture_period({name: values[name] or "" for name in ("taken", "period")}) or ""
        shown = {name: values[name] for name in _ROWS} | ({"taken": formatting.period(period)} if "/" in period else {})
        for name, value in shown.items():
            show = self.entries[name].refresh if self._is_loaded else self.entries[name].show_value
            show(value.replace("T", " ") if value and name == "taken" else value)
        self._is_loaded = True

    def _show_drafts(self, drafts: Mapping[int, Mapping[str, str]]) -> None:
        for name, row in self.drafts.items():
            row.show_texts({photo: texts[name] for photo, texts in drafts.items() if name in texts}, len(self._ids))

    def _show_error(self, text: str) -> None:
        self.error_label.setText(text)
        self.error_label.setVisible(bool(text))
        self.verticalScrollBar().setValue(0)

    def _take_preset(self, values: dict[str, str]) -> None:
        self._preset = values
        self.use_preset.setEnabled(bool(values))

    def _use_preset(self) -> None:
        for name, value in self._preset.items():
            self.entries[name].setPlainText(value)
        self.apply()

    def _keep_preset(self) -> None:
        values = {name: text for name in _PRESET if (text := self.entries[name].toPlainText().strip())}
        session, status = self._session, "Kept the preset" if values else "Cleared the preset"
        session.cancel(self.use_preset)
        keep = partial(session.library.set_preset, values)
        session.lanes["edits"].submit(lambda job: keep(), lambda _: session.show_status(status))
        self._take_preset(values)

    def _changes(self) -> tuple[dict[str, str], timedelta | None, list[str]]:
        """Return the valid changes, the shift of the clock, and what is wrong with the rest."""
        values, shift, errors = {}, None, []
        for name, text in ((name, entry.change()) for name, entry in self.entries.items()):
            try:
                if text is not None:
                    fields.checked(name, text)
                    values[name] = text
            except InputError as error:
                errors.append(str(error))
        try:
            shift = moments.duration(self.shift.text()) if self.shift.text().strip() else None
        except InputError as error:
            errors.append(str(error))
        if shift and "taken" in values:
            shift, errors = None, [*errors, "Either set the capture time or shift it."]
        return values, shift, errors

    def apply(self) -> None:
        """Apply what was typed and is valid, and report the rest."""
        values, shift, errors = self._changes()
        if values or shift:
            self._session.edit(self._session.library.set_fields, self._ids, values, shift)
            self._session.cancel(self)  # what is being read is from before this edit
            self._is_loaded = True
        for name in values:
            self.entries[name].settle()
        if shift:
            self.shift.clear()
        if errors:
            self._session.notify(f"Not applied: {' '.join(errors)}", "describing")

    def _apply_if_left(self, old: QWidget | None, new: QWidget | None) -> None:
        if old and new and self.isAncestorOf(old) and not self.isAncestorOf(new):
            self.apply()

    def _apply_if_valid(self) -> bool:
        self._show_error(" ".join(errors := self._changes()[2]))
        if not errors:
            self._session.withdraw("describing")
            self.apply()
        return not errors

    def _finish(self) -> None:
        if self._apply_if_valid():
            self.left.emit()

    def _go_on(self) -> None:
        field, before = self.focusWidget(), self._session.current
        if self._apply_if_valid():
            self.advanced.emit()
            if field and self._session.current != before:
                field.setFocus()
            else:
                self.left.emit()
