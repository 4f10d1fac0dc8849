"""The line under a title or a caption that offers its draft."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.widgets import drawing, kit, wording
from tagbrowser.gui.widgets.field_entry import FieldEntry

_IN_TOOLTIP = 12
_ABOUT = "Drafted from the keywords, the place and the date, and not saved until you accept it."


class DraftRow(QWidget):
    """It keeps its height when there is no draft, so that the fields below stay in place."""

    def __init__(self, session: Session, name: str, entry: FieldEntry) -> None:
        super().__init__()
        self._session, self._name, self._entry = session, name, entry
        self._texts: Mapping[int, str] = {}
        self._selected = 0
        self.text, self.button = (
            kit.ElidedLabel("estimate"),
            kit.tool("check", f"Accept the drafted {name}", self.accept),
        )
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the right arrow does the same
        self.setLayout(kit.row((self.text, 1), self.button, spacing=2))
        self.setFixedHeight(self.button.sizeHint().height())
        entry.draft_wanted.connect(self._take)

    def show_texts(self, texts: Mapping[int, str], selected: int) -> None:
        self._texts, self._selected, some = texts, selected, list(texts.values())[:_IN_TOOLTIP]
        count = f"For {counted(len(texts))}: " * (selected > 1)
        self.text.setText(drawing.estimated(count + "; ".join(some)) if texts else "")
        self.text.setToolTip(wording.tooltip(*some, _ABOUT, "In the empty field, the right arrow takes it."))
        for part in (self.text, self.button):
            part.setVisible(bool(texts))

    def accept(self) -> None:
        texts = {photo: {self._name: text} for photo, text in self._texts.items()}
        self._session.edit(self._session.library.keywording.accept_these, texts)

    def _take(self) -> None:
        """Put one photo's draft into the field, where it can be changed. Several photos each get their own."""
        if self._selected == 1:
            self._entry.insertPlainText("".join(self._texts.values()))
        elif self._texts:
            self.accept()
