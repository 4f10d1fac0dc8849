"""Faces in the large view: their boxes, their names, and drawing one that was missed."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QPointF, QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from tagbrowser.core import keywords
from tagbrowser.core.regions import Box
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import ask_text, one_keyword
from tagbrowser.gui.widgets import drawing, theme
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.progress import Job
from tagbrowser.records import Face

_SMALLEST = 8  # points: a shorter drag is taken for an accident


class FaceBoxes(QObject):
    def __init__(self, session: Session, view: QWidget) -> None:
        super().__init__(view)
        self._session, self._view = session, view
        self.is_wanted: bool = session.settings.get("faces", True)
        self.completions = Completions()
        self.faces: list[Face] = []
        self.drawn: QRectF | None = None  # while the user drags
        self._photo: int | None = None
        self._picture = QRectF()
        session.keywords_changed.connect(self._load)
        session.photos_changed.connect(self._load)

    def is_available(self) -> bool:
        return self._session.library.indexing.finds_faces

    @property
    def is_on(self) -> bool:
        return self.is_wanted and self.is_available()

    def toggle(self) -> None:
        self.is_wanted = not self.is_wanted
        self._session.settings.put("faces", self.is_wanted)
        self._load()
        self._view.update()

    def _load(self) -> None:
        session, photo = self._session, self._photo
        if photo is None or not (self.is_on and self._view.isVisible()):
            self._photo, self.faces = None, []
            return

        def work(job: Job) -> list[Face]:
            return session.library.faces([photo]) if self.is_available() else []

        def done(faces: list[Face]) -> None:
            self.faces = faces
            self._view.update()

        session.lanes["records"].submit(work, done, key=self)

    def places(self) -> Iterator[tuple[Face, QRect, QRect, str]]:
        """Yield each face with its box, its label's box and its label."""
        whole, metrics = self._picture, self._view.fontMetrics()
        for face in (face for face in self.faces if face.photo == self._photo and self.is_on):
            left, top, width, height = face.box
            corner = whole.topLeft() + QPointF(left * whole.width(), top * whole.height())
            box = QRectF(corner.x(), corner.y(), width * whole.width(), height * whole.height()).toRect()
            words = keywords.leaf(face.name or face.guess or "?")
            label_width = drawing.pill_width(metrics, drawing.estimated(words))
            label = QRect(0, box.bottom() + 3, label_width, metrics.height() + 4)
            label.moveLeft(box.center().x() - label.width() // 2)
            yield face, box, label, words

    def paint(self, painter: QPainter, photo: int, picture: QRectF) -> None:
        self._picture, colours = picture, theme.colours()
        if photo != self._photo and self.is_on:
            self._photo = photo
            self._load()
        for face, box, label, words in self.places():
            is_estimate = not face.is_confirmed and (face.name or face.guess)
            drawing.rounded(painter, box, None, drawing.pen(colours.estimate if is_estimate else "#ffffff", 1.5))
            drawing.rounded(painter, label, colours.raised)
            if is_estimate:
                drawing.estimate(painter, label, words, colours, drawing.CENTRED)
            else:
                drawing.text(painter, label, words, colours.text, drawing.CENTRED)
        if self.drawn is not None:
            drawing.rounded(painter, self.drawn.normalized().toRect(), None, drawing.pen(colours.accent, 2))

    def click(self, point: QPointF) -> bool:
        """Ask for a name if the click was on a face's label, and return whether it was."""
        face = next((face for face, _, label, _ in self.places() if label.contains(point.toPoint())), None)
        if face:
            self._ask(face)
        return face is not None

    def end_drawing(self) -> None:
        drawn, whole, self.drawn = (self.drawn or QRectF()).normalized() & self._picture, self._picture, None
        self._view.update()
        if self._photo is not None and min(drawn.width(), drawn.height()) >= _SMALLEST:
            corners = (corner - whole.topLeft() for corner in (drawn.topLeft(), drawn.bottomRight()))
            box = Box.between(*(part for at in corners for part in (at.x() / whole.width(), at.y() / whole.height())))
            known = (face for face in self.faces if box.is_same_face(Box(*face.box)))
            self._ask(next(known, Face(None, self._photo, box)))

    def _ask(self, face: Face) -> None:
        session, name = self._session, face.name or face.guess

        def answer(typed: str) -> None:
            if name and not typed.strip():
                session.edit(session.library.name_faces, [], name, [face])
            else:
                session.edit(session.library.name_faces, [face], one_keyword(typed))

        question = "Who is this?" + (f" Leave it empty if it is not “{keywords.leaf(name)}”." if name else "")
        ask_text(self._view, "Name a face", question, self.completions, answer, keywords.as_typed(name or ""))
