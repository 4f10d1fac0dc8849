"""The dialog that changes the patterns by which titles and captions are drafted."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from tagbrowser.core import patterns
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit
from tagbrowser.suggesting.drafts import DEFAULT_PATTERNS, PLACEHOLDERS

_ABOUT = (
    f"You can use {', '.join(f'{{{name}}}' for name in PLACEHOLDERS)}. "
    "A part in square brackets is left out if the photo has nothing for it."
)


class DraftPatterns(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Drafts", 520)
        self._session = session
        self.entries = {name: QLineEdit(placeholderText=pattern) for name, pattern in DEFAULT_PATTERNS.items()}
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, entry in self.entries.items():
            form.addRow(f"&{name.capitalize()}", entry)
        self.error_label = kit.label(role="bad", wrap=True)
        self.add_buttons("OK")
        self.lay_out(form, kit.label(_ABOUT, "dim", wrap=True), self.error_label)
        session.look_up(session.library.keywording.patterns, then=self._show, key=self)

    def _show(self, stored: dict[str, str]) -> None:
        for name, entry in self.entries.items():
            entry.setText(entry.text() or stored[name])

    def accept(self) -> None:
        session, typed = self._session, {name: entry.text() for name, entry in self.entries.items()}
        try:
            for pattern in typed.values():
                patterns.check(pattern, PLACEHOLDERS)
        except InputError as error:
            self.error_label.setText(str(error))
            return
        change = session.library.keywording.set_patterns
        session.lanes["edits"].submit(lambda job: change(typed), lambda _: session.keywords_changed.emit())
        super().accept()
