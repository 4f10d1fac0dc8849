"""A line for typing keywords, with completion."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QStyledItemDelegate

from tagbrowser.core import keywords
from tagbrowser.gui.widgets import kit
from tagbrowser.gui.widgets.completion import Completions, split_last

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class KeywordEntry(kit.Entry):
    """Tab or the arrows complete. Enter takes the text as typed, so that a new word is never replaced by an old one."""

    entered = Signal()
    dismissed = Signal()
    completed = Signal()

    def __init__(self, name: str, completions: Completions) -> None:
        super().__init__(maxLength=100000)
        self.setAccessibleName(name)
        self.completions, self._finished = completions, ""
        self._offered = QStringListModel(self)
        self._completer = QCompleter(self._offered, self, maxVisibleItems=10)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self)
        self._completer.activated.connect(self._complete)
        popup = self._completer.popup()
        assert popup is not None
        self.popup = popup
        popup.setAccessibleName("Completions")
        popup.setObjectName("completions")
        popup.setItemDelegate(QStyledItemDelegate(popup))  # the usual one ignores the style sheet
        popup.installEventFilter(self)
        self.textEdited.connect(self._offer)

    def offers(self) -> tuple[str, list[str]]:
        """Return the finished part of the text, and the completions for the rest."""
        finished, typed = split_last(self.text())
        return finished, [keywords.as_typed(keyword) for keyword in self.completions.matching(typed)]

    def _offer(self) -> None:
        self._finished, found = self.offers()
        self._offered.setStringList(found)
        if found and self.isUndoAvailable():  # with all typing undone, the next Undo must reach the window
            self._completer.complete()
            self.popup.setCurrentIndex(self.popup.rootIndex())
        else:
            self.popup.hide()

    def _complete(self, keyword: str) -> None:
        text = self._finished + keyword
        with QSignalBlocker(self):  # can be undone like typing, but opens no new list
            self.selectAll()
            self.insert(text)
        self.popup.hide()
        self.completed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Handle Tab, Enter and the comma in the list of completions, which has the keyboard while it is open."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        chosen = self.popup.currentIndex()
        if event.key() == Qt.Key.Key_Tab:
            self._complete(chosen.data() if chosen.isValid() else self._offered.stringList()[0])
            return True
        if chosen.isValid() and (event.key() in _ENTER or event.text() == ","):
            self._complete(chosen.data())
            self.keyPressEvent(event)
            return True
        if event.key() in _ENTER:
            self.popup.hide()
            self.entered.emit()
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER:
            self.entered.emit()
        elif event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.popup.isVisible():
            self.popup.hide()
        else:
            self.dismissed.emit()
