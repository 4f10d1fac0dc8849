"""In Compare, each frame's faces, enlarged from the original, in the same order under every frame."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QPoint, QRect
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from tagbrowser.core.regions import Box
from tagbrowser.errors import MediaError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs import pixels
from tagbrowser.gui.jobs.images import pixmap_of
from tagbrowser.gui.widgets import drawing
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import Photo

_MOST_FACES = 8
_SIDE, _LARGEST = 320, 6000  # pixels: of an enlarged face, and of the picture that it is cut from
_IN_PLACE = 0.5  # the overlap of a face's boxes in two frames of one pose
_TALLEST = 200  # points
_MARGIN = 0.65  # from a face's middle to the edge of its cut-out, in sizes of the face


def _boxes(library: Library, ids: Sequence[int]) -> dict[int, list[Box]]:
    """Return each frame's largest faces from the left. A face that has turned away gets another frame's box."""
    found: dict[int, list[Box]] = {id_: [] for id_ in ids}
    for face in library.faces(ids):
        found[face.photo] += [] if face.is_ignored else [Box(*face.box)]
    fullest = max(found.values(), key=len)
    for own in found.values():
        lacking = [box for box in fullest if not any(box.overlap(other) > _IN_PLACE for other in own)]
        is_same_group = bool(own) and len(own) + len(lacking) == len(fullest)
        own[:] = sorted(sorted(own + lacking * is_same_group, key=lambda box: -box.area)[:_MOST_FACES])
    return found


def _cut_out(library: Library, photo: Photo, boxes: Sequence[Box]) -> list[pixels.Pixels]:
    try:
        picture = library.picture(photo, min(round(_SIDE / min(box.width for box in boxes)), _LARGEST))
    except MediaError:
        return []
    (width, height), found = picture.size, []
    for box in boxes:
        x, y, reach = (
            box.centre[0] * width,
            box.centre[1] * height,
            _MARGIN * max(box.width * width, box.height * height),
        )
        found.append(pixels.of_picture(picture.crop((x - reach, y - reach, x + reach, y + reach)), (_SIDE, _SIDE)))
    return found


class FaceStrip(QObject):
    def __init__(self, session: Session, view: QWidget) -> None:
        super().__init__(view)
        self._session, self._view = session, view
        self._ids: Sequence[int] = ()
        self.faces: dict[int, list[tuple[Box, QPixmap]]] = {}
        session.files_changed.connect(lambda: self._load(self._ids))

    def show(self, ids: Sequence[int]) -> None:
        if ids != self._ids:
            self._load(ids)

    def _load(self, ids: Sequence[int]) -> None:
        library, self._ids = self._session.library, ids
        self.faces = {id_: self.faces[id_] for id_ in ids if id_ in self.faces}

        def work(job: Job) -> dict[int, list[tuple[Box, pixels.Pixels]]]:
            boxes, found = _boxes(library, ids), {}
            for photo in (each for each in library.photos(ids) if boxes[each.id] and not each.is_video):
                job.check()
                found[photo.id] = list(zip(boxes[photo.id], _cut_out(library, photo, boxes[photo.id]), strict=False))
            return found

        def done(found: dict[int, list[tuple[Box, pixels.Pixels]]]) -> None:
            self.faces = {id_: [(box, pixmap_of(made)) for box, made in own] for id_, own in found.items()}
            self._view.update()

        if ids and library.indexing.finds_faces:
            self._session.lanes["playing"].submit(work, done, key=self)
        else:
            self._session.lanes["playing"].cancel(self)

    def height(self, pane: QRect) -> int:
        """Return the height of the strip at the foot of each pane, which is 0 if there are no faces."""
        most = max(map(len, self.faces.values()), default=0)
        return most and min(pane.width() // most, pane.height() // 3, _TALLEST)

    def _cells(self, photo: int, pane: QRect) -> list[tuple[QRect, Box, QPixmap]]:
        side, own = self.height(pane), self.faces.get(photo, [])
        left = pane.center().x() - side * len(own) // 2
        return [(QRect(left + at * side, pane.bottom() - side, side, side), *each) for at, each in enumerate(own)]

    def paint(self, painter: QPainter, photo: int, pane: QRect) -> None:
        for cell, _, pixmap in self._cells(photo, pane):
            drawing.picture(painter, cell.adjusted(2, 4, -2, 0), pixmap)

    def face_at(self, photo: int, pane: QRect, point: QPoint) -> Box | None:
        return next((box for cell, box, _ in self._cells(photo, pane) if cell.contains(point)), None)
