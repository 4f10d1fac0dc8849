"""The dialog that lists the undo steps, and goes back or forward to one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from tagbrowser.core.actions import ON_FILES
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit
from tagbrowser.records import Step


class History(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "History", 600)
        self._session = session
        self._steps: list[Step] = []
        self.table = kit.table("Steps", "Step", "Photos", "When", stretch_first=True)
        self.table.setMinimumHeight(320)
        self.table.currentItemChanged.connect(self._name_button)
        self.go_button = self.add_buttons("Undo", "Close")
        self.note = kit.label(role="dim")
        self.lay_out(self.note, (self.table, 1))
        session.keywords_changed.connect(self._load)
        self._name_button()
        self._load()

    def _load(self) -> None:
        self._session.look_up(self._session.library.history, then=self._fill, key=self)

    def _fill(self, steps: list[Step]) -> None:
        row = max(self.table.currentIndex().row(), 0)
        self.table.clear()
        self._steps = steps
        self.note.setText("Newest first. The history outlasts a restart." if steps else "Nothing has been edited yet.")
        for step in self._steps:
            label = f"{step.label} (undone)" if step.undone else step.label
            item = QTreeWidgetItem(self.table, [label, f"{step.photos:,}", f"{step.when.day} {step.when:%b %H:%M}"])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            if step.undone:
                item.setForeground(0, Qt.GlobalColor.darkGray)
        if item_there := self.table.topLevelItem(row):
            self.table.setCurrentItem(item_there)
        self._name_button()

    def _distance(self) -> int:
        """Count the steps to undo up to and including the current row. A negative count is steps to redo."""
        row = self.table.currentIndex().row()
        if not 0 <= row < len(self._steps):
            return 0
        undone = sum(step.undone for step in self._steps)
        return row - undone + (row >= undone)

    def _name_button(self) -> None:
        distance = self._distance()
        self.go_button.setEnabled(distance != 0)
        self.go_button.setText("Redo up to this step" if distance < 0 else "Undo this and all after it")

    def accept(self) -> None:
        """Undo or redo up to the current row. The dialog stays open."""
        distance, library = self._distance(), self._session.library
        move, prefix = (library.undo, "Undone: ") if distance > 0 else (library.redo, "Redone: ")
        self.table.setFocus()
        self._steps = []  # they are out of date until the edit is done
        self._session.cancel(self)
        self._name_button()
        session, done = self._session, list[Step | None]()

        def go() -> Step | None:
            try:
                done.extend(move() for _ in range(abs(distance)))
            finally:  # also if a later step fails
                if on_files := [step for step in done if step and step.action.kind in ON_FILES]:
                    session.lanes["edits"].post(
                        lambda: session.files_changed.emit(None if on_files[1:] else on_files[0])
                    )
            return done[-1]

        session.edit(go, prefix=prefix)
