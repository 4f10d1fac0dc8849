"""A closer look at a photo that backs a suggestion or an estimate, without losing one's place in the grid."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tagbrowser.core import keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.panel import about, preview
from tagbrowser.gui.widgets import kit
from tagbrowser.records import Photo


class Peek(Dialog):
    def __init__(self, session: Session, parent: QWidget, photo: Photo, find_similar: Callable[[], None]) -> None:
        super().__init__(parent, about.title(photo), 640)
        self._picture = preview.Preview(session)
        self._picture.setMinimumHeight(420)
        self._picture.show_photo(photo.id)
        summary = kit.ElidedLabel("dim")
        summary.setText(" · ".join(about.summary(photo)))
        self.keywords = kit.label(", ".join(map(keywords.leaf, photo.keywords)) or "No keywords", wrap=True)
        self.add_buttons("Find similar", "Close")
        self.accepted.connect(find_similar)
        self.lay_out((self._picture, 1), summary, self.keywords)

    def done(self, result: int) -> None:
        self._picture.images.close()
        super().done(result)
