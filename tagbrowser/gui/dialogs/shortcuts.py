"""The dialog that lists every command with its keys, and changes them."""

from collections.abc import Sequence

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QKeySequenceEdit, QLineEdit, QTreeWidgetItem, QWidget

from tagbrowser.gui.app.commands import Commands, key_text, name_of
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit

_FIXED = (
    "Arrows, Home, End and the Page keys move. With Shift they select; with Ctrl they leave the selection alone, "
    "and Space adds to it. While typing keywords, commas separate them, quotes keep one whole, > nests, and Tab "
    "completes."
)


class Shortcuts(Dialog):
    def __init__(self, commands: Commands, parent: QWidget) -> None:
        super().__init__(parent, "Keyboard shortcuts", 560)
        self.resize(620, 600)
        self._commands = commands
        self._actions: Sequence[QAction] = list(commands.actions.values())
        self.filter = QLineEdit(placeholderText="Filter")
        self.filter.setAccessibleName("Filter commands")
        self.table = kit.table("Commands", "Command", "Keys", stretch_first=True)
        self.table.setMinimumHeight(160)
        self._rows = [QTreeWidgetItem(self.table, [name_of(action)]) for action in self._actions]
        self.editor = QKeySequenceEdit(maximumSequenceLength=1)
        self.editor.setAccessibleName("New keys")
        self.note = kit.ElidedLabel("dim")
        self.filter.textChanged.connect(self._narrow)
        self.table.itemActivated.connect(lambda: self.editor.setFocus())
        self.editor.editingFinished.connect(self._assign)
        close = self.add_buttons(None, "Close")
        close.setDefault(False)  # Enter picks a command
        close.setAutoDefault(False)
        none, reset = kit.button("None", lambda: self._bind(QKeySequence())), kit.button("Reset all", self._reset)
        change = kit.row(kit.label("New keys"), (self.editor, 1), none, reset)
        self.lay_out(kit.label(_FIXED, "dim", wrap=True), self.filter, (self.table, 1), change, self.note)
        self.table.setCurrentItem(self._rows[0])
        self._fill()

    def _fill(self) -> None:
        for row, action in zip(self._rows, self._actions, strict=True):
            row.setText(1, ", ".join(map(key_text, action.shortcuts())))

    def _narrow(self, text: str) -> None:
        for row in self._rows:
            row.setHidden(text.casefold() not in f"{row.text(0)} {row.text(1)}".casefold())
        if first := next((row for row in self._rows if not row.isHidden()), None):
            self.table.setCurrentItem(first)

    def _assign(self) -> None:
        if not (keys := self.editor.keySequence()).isEmpty():
            self.editor.clear()
            self._bind(keys)
            self.table.setFocus()

    def _bind(self, keys: QKeySequence) -> None:
        loser = self._commands.bind(self._actions[self.table.currentIndex().row()], keys)
        self.note.setText(f"Those keys were taken from “{name_of(loser)}”." if loser else "")
        self._fill()

    def _reset(self) -> None:
        self._commands.reset()
        self.note.clear()
        self._fill()
