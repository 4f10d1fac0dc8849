"""A text field for a value that several photos may not agree on."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

MIXED = "Mixed. Each keeps its own; Delete clears all."
CLEARED = "Will be cleared on all."


class FieldEntry(QPlainTextEdit):
    entered = Signal()
    draft_wanted = Signal()  # by the right arrow, while it is empty

    def __init__(self, name: str, hint: str, lines: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(1)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 13)
        if lines == 1:
            self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._hint, self._has_lines = hint, lines > 1
        self._shown, self._is_mixed, self._clears = "", False, False

    def start_over(self) -> None:
        self.clear()
        self.show_value("")

    def show_value(self, value: str | None) -> None:
        """Show the photos' value, or None if they differ. Text that was typed before it arrived is appended."""
        typed, self._is_mixed, self._clears = self.toPlainText(), value is None, False
        self.setPlainText(value or "")
        self._shown = self.toPlainText()
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.insertPlainText(typed)
        self.setPlaceholderText(MIXED if self._is_mixed else self._hint)

    def refresh(self, value: str | None) -> None:
        """Show the photos' value anew, unless the user has begun to change it."""
        if self.change() is None and (value is None, value or "") != (self._is_mixed, self._shown):
            self.clear()
            self.show_value(value)

    def settle(self) -> None:
        """Take the text for the photos' value, now that it has been applied."""
        self._shown, self._is_mixed, self._clears = self.toPlainText(), False, False
        self.setPlaceholderText(self._hint)

    def change(self) -> str | None:
        """Return the new value, or None to leave each photo's as it is."""
        text = self.toPlainText()
        return text if text.strip() != self._shown.strip() or self._clears else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_new_line = self._has_lines and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not is_new_line:
            self.entered.emit()
        elif event.key() == Qt.Key.Key_Delete and self._is_mixed and not (self.toPlainText() or event.isAutoRepeat()):
            self._clears = not self._clears
            self.setPlaceholderText(CLEARED if self._clears else MIXED)
        elif event.key() == Qt.Key.Key_Right and not self.toPlainText():
            self.draft_wanted.emit()
        else:
            super().keyPressEvent(event)
