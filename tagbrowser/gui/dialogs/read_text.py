"""The text that was read in one photo, to copy, or to accept as a keyword or a caption."""

from collections.abc import Sequence

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from tagbrowser.core import keywords
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import drawing, kit
from tagbrowser.records import Step, TextLine

_ABOUT = "As it was read, so check it. It is written to no file unless you accept it. Select a part to use only that."
_NO_NESTING = str.maketrans("|<>", "   ")  # on a sign these are arrows and bars


def joined(lines: Sequence[TextLine], separator: str = "\n") -> str:
    return separator.join(line.text for line in lines)


class ReadText(Dialog):
    def __init__(self, session: Session, parent: QWidget, photo: int, lines: Sequence[TextLine]) -> None:
        super().__init__(parent, "Text in this photo", 460)
        self._session, self._photo = session, photo
        self.text = QPlainTextEdit(joined(lines), tabChangesFocus=True)
        self.text.setAccessibleName("Text in this photo")
        self.about = kit.label(drawing.estimated(_ABOUT), "estimate", wrap=True)
        self.copy_button = kit.button("Copy", self._copy)
        self.keywords_button = kit.button("Add as keywords", self._add_keywords)
        self.caption_button = kit.button("Add to the caption", self._add_to_caption)
        self.add_buttons(None, "Close")
        self.lay_out(
            self.about, (self.text, 1), kit.row(self.copy_button, self.keywords_button, self.caption_button, 1)
        )

    def _chosen(self) -> list[str]:
        """Return the lines that are selected, or else all of them."""
        text = self.text.textCursor().selectedText() or self.text.toPlainText()
        return [line.strip() for line in text.splitlines() if line.strip()]

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(self._chosen()))
        self.accept()

    def _add_keywords(self) -> None:
        try:
            words = [word for line in self._chosen() for word in keywords.parse_typed(line.translate(_NO_NESTING))]
        except InputError as error:
            self.about.setText(str(error))
        else:
            self._session.edit(self._session.library.add, [self._photo], words)
            self.accept()

    def _add_to_caption(self) -> None:
        library, ids, chosen = self._session.library, [self._photo], self._chosen()

        def change() -> Step | None:
            old = library.common_fields(ids, ["caption"])["caption"]
            return library.set_fields(ids, {"caption": "\n".join(filter(None, (old, " ".join(chosen))))})

        self._session.edit(change)
        self.accept()
