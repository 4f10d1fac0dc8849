"""The base class of dialogs, and dialogs that ask for a confirmation or a line of text."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget

from tagbrowser.core import keywords
from tagbrowser.errors import InputError
from tagbrowser.gui.widgets import kit
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.gui.widgets.keyword_entry import KeywordEntry


class Dialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, width: int = 460) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def add_buttons(self, verb: str | None, leave: str = "Cancel") -> QPushButton:
        """Add a button that rejects and, with `verb`, one that accepts. Return the default button."""
        button = self.buttons.addButton(leave, QDialogButtonBox.ButtonRole.RejectRole)
        if verb:
            button = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
            button.setProperty("primary", True)
        button.setDefault(True)
        return button

    def add_action(self, text: str, action: Callable[[], object]) -> QPushButton:
        """Add a button that neither accepts nor rejects the dialog."""
        self.buttons.addButton(button := kit.button(text, action), QDialogButtonBox.ButtonRole.ActionRole)
        return button

    def lay_out(self, *parts: kit.Part) -> None:
        self.setLayout(kit.column(*parts, self.buttons, margin=16, spacing=10))


class Confirmation(Dialog):
    def __init__(self, parent: QWidget, title: str, text: str, verb: str) -> None:
        super().__init__(parent.window(), title)
        self.text, self.button = kit.label(text, wrap=True), self.add_buttons(verb)
        self.lay_out(self.text)
        self.button.setFocus()


def confirm(parent: QWidget, title: str, text: str, verb: str, then: Callable[[], object]) -> None:
    dialog = Confirmation(parent, title, text, verb)
    dialog.accepted.connect(then)
    dialog.open()


def ask_text(
    parent: QWidget, title: str, question: str, completions: Completions, then: Callable[[str], object], text: str = ""
) -> None:
    """Ask for a line of text, and pass it to `then`. If that raises InputError, the dialog stays open and shows it."""
    dialog = Dialog(parent.window(), title)
    entry, error_label = KeywordEntry(question, completions), kit.label(role="bad", wrap=True)
    entry.setText(text)
    entry.selectAll()

    def answer() -> None:
        try:
            then(entry.text())
        except InputError as error:
            error_label.setText(str(error))
        else:
            dialog.accept()

    dialog.add_buttons("OK")
    dialog.buttons.accepted.disconnect()
    dialog.buttons.accepted.connect(answer)
    entry.entered.connect(answer)
    entry.dismissed.connect(dialog.reject)
    dialog.lay_out(kit.label(question, wrap=True), entry, error_label)
    entry.setFocus()
    dialog.open()


def one_keyword(typed: str) -> str:
    words = keywords.parse_typed(typed)
    if len(words) != 1:
        raise InputError("Type one keyword. If it has a comma in it, put it in quotes.")
    return words[0]
