"""The dialog that enlarges a photo behind a suggestion or an estimate, while the grid stays where it is."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tagbrowser.core import keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.panel import about, preview
from tagbrowser.gui.widgets import kit
from tagbrowser.records import Photo


class Peek(Dialog):
    def __init__(self, session: Session, parent: QWidget, photo: int, find_similar: Callable[[], None]) -> None:
        super().__init__(parent, "", 640)
        picture = preview.Preview(session)
        picture.setMinimumHeight(420)
        picture.show_photo(photo)
        self.summary, self.keywords = kit.ElidedLabel("dim"), kit.label(wrap=True)
        self.add_buttons("Find similar", "Close")
        self.accepted.connect(find_similar)
        self.lay_out((picture, 1), self.summary, self.keywords)
        session.look_up(session.library.photos, [photo], then=self._show, key=self)

    def _show(self, found: list[Photo]) -> None:
        for photo in found:
            self.setWindowTitle(about.title(photo))
            self.summary.setText(" · ".join(about.summary(photo)))
            self.keywords.setText(", ".join(map(keywords.leaf, photo.keywords)) or "No keywords")
