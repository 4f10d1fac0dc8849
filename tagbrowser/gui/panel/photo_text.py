"""The text that was read in the current photo: a line in the side panel, and outlines in the large view."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QApplication, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.read_text import ReadText, joined
from tagbrowser.gui.widgets import drawing, kit, theme, wording
from tagbrowser.records import TextLine

_MOST_IN_TOOLTIP = 30  # lines


class CurrentText(QObject):
    """Keeps the lines of the current photo. They are None while it is unread."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.photo: int | None = None
        self.lines: Sequence[TextLine] | None = None
        self.is_outlined: bool = session.settings.get("outlines", True)
        self._retry = kit.delayed(1000, self._load, self)
        session.selection_changed.connect(self._load)
        session.photos_changed.connect(self._load)
        session.indexing_advanced.connect(self._load_if_unread)

    @property
    def is_on(self) -> bool:
        return self._session.library.text.is_on

    @property
    def summary(self) -> str:
        """The lines in one, the clearest first."""
        return joined(sorted(self.lines or (), key=lambda line: -round(line.certainty, 1)), " · ")[:300]

    def _load_if_unread(self) -> None:
        if self.is_on and self.lines is None and not self._retry.isActive():
            self._retry.start()

    def _load(self) -> None:
        session, photo = self._session, self._session.current
        if photo != self.photo or not self.is_on:
            self._show(photo, None)
        if photo is not None and self.is_on:
            session.look_up(
                session.library.text.lines, [photo], then=lambda found: self._show(photo, found.get(photo)), key=self
            )

    def _show(self, photo: int | None, lines: Sequence[TextLine] | None) -> None:
        self.photo, self.lines = photo, lines
        self.changed.emit()

    def copy(self) -> None:
        QApplication.clipboard().setText(joined(self.lines or ()))
        self._session.show_status("The text is copied")

    def open(self, parent: QWidget) -> None:
        if self.photo is not None and self.lines:
            ReadText(self._session, parent, self.photo, self.lines).open()

    def toggle_outlines(self) -> None:
        self.is_outlined = not self.is_outlined
        self._session.settings.put("outlines", self.is_outlined)
        self.changed.emit()

    def paint(self, painter: QPainter, photo: int, picture: QRectF) -> None:
        """Outline each line on the photo, which is drawn in `picture`."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        pens = QPen(QColor(0, 0, 0, 110), 3), QPen(QColor(theme.colours().estimate), 1.5, Qt.PenStyle.DotLine)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for line in self.lines or () if self.is_outlined and photo == self.photo else ():
            corners = (QPointF(x * picture.width(), y * picture.height()) for x, y in line.corners)
            outline = QPolygonF([picture.topLeft() + corner for corner in corners])
            for pen in pens:  # the dark one keeps it visible on a bright sign
                painter.setPen(pen)
                painter.drawPolygon(outline)


class TextRow(QWidget):
    """It keeps its place for as long as reading text is on."""

    def __init__(self, current: CurrentText) -> None:
        super().__init__()
        self._current = current
        self.found, self.none = kit.ElidedLabel("estimate"), kit.ElidedLabel("dim")
        self.button = kit.button("Text…", lambda: current.open(self), "quiet")
        self.setLayout(kit.row((self.found, 1), (self.none, 1), self.button))
        current.changed.connect(self._sync)
        if not current.is_on:
            self.hide()

    def _sync(self) -> None:
        current, lines = self._current, self._current.lines
        self.setVisible(current.is_on)
        self.found.setText(drawing.estimated(current.summary))
        self.found.setToolTip(wording.tooltip(*(line.text for line in (lines or ())[:_MOST_IN_TOOLTIP])))
        self.none.setText("" if current.photo is None else "Text not read yet" if lines is None else "No text")
        self.found.setVisible(bool(lines))
        self.none.setVisible(not lines)
        self.button.setEnabled(bool(lines))
