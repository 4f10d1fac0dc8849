"""The grid's mouse and keyboard."""

from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QUrl, Signal
from PySide6.QtGui import QDrag, QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid import tiles
from tagbrowser.gui.browse.grid.canvas import GridCanvas
from tagbrowser.gui.widgets import wording
from tagbrowser.records import Photo

Key = Qt.Key
Modifier = Qt.KeyboardModifier
PHOTO_IDS = "application/x-tagbrowser-ids"
_SCRUB_STEPS = 16
MAX_DRAGGED = 2000  # their paths are looked up while the pointer waits


class PhotoGrid(GridCanvas):
    activated = Signal()  # the current photo was double-clicked
    add_to_all = Signal()  # a header's link, after it has selected its section
    touched = Signal()  # the user has moved about, so the order must now stay as it is
    struck_changed = Signal()
    stack_clicked = Signal()  # the badge of the current photo's stack

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shift_anchor: int | None = None  # the photo that Shift extends from
        self._pressed: tuple[QPoint, int] | None = None
        self.verticalScrollBar().actionTriggered.connect(self.touched)
        self.viewport().setMouseTracking(True)

    def go_to(self, position: int, modifiers: Modifier = Modifier.NoModifier, scroll: bool = True) -> None:
        """Make a photo current and select it. Shift extends the selection, and Control leaves it as it is."""
        if (section := self.tiling.section_of(position)) in self.collapsed:
            self.set_collapsed(self.collapsed - {section})
        pivot = self.position_of(self._shift_anchor) if modifiers & Modifier.ShiftModifier else None
        if not modifiers & Modifier.ControlModifier:
            self.selected[:] = False
        if pivot is not None:
            span = slice(min(pivot, position), max(pivot, position) + 1)
            self.selected[span] = self.tiling.shown()[span]
        elif not modifiers & Modifier.ControlModifier:
            self.selected[position], self._shift_anchor = True, int(self.results.ids[position])
        self.position = position
        if scroll:
            self.reveal(position)
        self._on_selection_changed()

    def advance(self) -> None:
        """Go to the photo after the selection."""
        if len(selected := np.flatnonzero(self.selected)):
            self.go_to(self.tiling.beside(int(selected[-1]), 1))

    def select_all(self) -> None:
        self._select(self.tiling.shown())

    def select_none(self) -> None:
        self._select(np.zeros_like(self.selected))

    def select_positions(self, positions: np.ndarray) -> None:
        mask = np.zeros_like(self.selected)
        mask[positions] = True
        self.set_collapsed(self.collapsed - {self.tiling.section_of(at) for at in positions.tolist()})
        self._select(mask)
        if len(positions) and self.position is not None:
            self.reveal(self.position)

    def select_section(self, section: int | None = None) -> None:
        """Select a section, by default that of the current photo."""
        section = self._current_section() if section is None else section
        if section is not None:
            self.set_collapsed(self.collapsed - {section})
            span, positions = self.results.sections[section], np.arange(len(self.selected))
            self._select((span.start <= positions) & (positions < span.stop))

    def go_to_section(self, step: int) -> None:
        if (section := self._current_section()) is not None:
            target = min(max(section + step, 0), len(self.results.sections) - 1)
            self.go_to(self.results.sections[target].start)
            self.verticalScrollBar().setValue(self.tiling.top_of(target))
            self.touched.emit()

    def toggle_section(self, section: int | None = None) -> None:
        section = self._current_section() if section is None else section
        if section is not None and self.results.sections[section].label:
            self.set_collapsed(self.collapsed ^ {section})
            self.touched.emit()

    def toggle_all_sections(self) -> None:
        labelled = {at for at, section in enumerate(self.results.sections) if section.label}
        self.set_collapsed(set() if self.collapsed else labelled)
        self.touched.emit()

    def strike(self, ids: list[int]) -> None:
        """Strike these photos out, or tick them if all are struck out already."""
        self.set_ticked(ids, is_ticked=self.struck is not None and self.struck.issuperset(ids))

    def flip(self, ids: list[int]) -> None:
        """Strike these photos out, or tick them if none is ticked."""
        self.set_ticked(ids, is_ticked=(self.unticked | (self.struck or set())).issuperset(ids))

    def set_ticked(self, ids: list[int], is_ticked: bool) -> None:
        if self.struck is not None:
            self.struck = self.struck - set(ids) if is_ticked else self.struck | set(ids)
            self.unticked = self.unticked - set(ids)
            self.viewport().update()
            self._announce()
            self.struck_changed.emit()

    def _current_section(self) -> int | None:
        return None if self.position is None else self.tiling.section_of(self.position)

    def _select(self, mask: np.ndarray) -> None:
        self.selected = mask
        if mask.any() and (self.position is None or not mask[self.position]):
            self.position = int(np.argmax(mask))
        self.touched.emit()
        self._on_selection_changed()

    def _toggle(self, position: int) -> None:
        self.selected[position] ^= True
        self.position, self._shift_anchor = position, int(self.results.ids[position])
        self._on_selection_changed()

    def _target(self, key: int) -> int | None:
        shown = np.flatnonzero(self.tiling.shown()) if key in (Key.Key_Home, Key.Key_End) else ()
        if len(shown):
            return int(shown[0 if key == Key.Key_Home else -1])
        page = max(self.viewport().height() // self.tiling.cell_height, 1)
        rows = {Key.Key_Up: -1, Key.Key_Down: 1, Key.Key_PageUp: -page, Key.Key_PageDown: page}.get(Key(key), 0)
        position = self.position
        if not rows and key not in (Key.Key_Left, Key.Key_Right):
            return None
        if position is None:
            return 0
        for _ in range(abs(rows)):
            position = self.tiling.above_or_below(position, 1 if rows > 0 else -1)
        return position if rows else self.tiling.beside(position, 1 if key == Key.Key_Right else -1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        target = self._target(event.key()) if len(self.results.ids) else None
        if target is not None:
            if event.key() in (Key.Key_PageUp, Key.Key_PageDown) and self.position is not None:
                bar = self.verticalScrollBar()
                bar.setValue(bar.value() + self.cell(target).y() - self.cell(self.position).y())
            self.go_to(target, event.modifiers())
        elif event.key() == Key.Key_Space and self.position is not None:
            if self.struck is not None:
                self.flip(self.selected_ids().tolist())
            elif self._current_section() in self.collapsed:
                self.toggle_section()
            else:
                self._toggle(self.position)
        else:
            event.ignore()
            return
        self.touched.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, modifiers, self._pressed = event.position().toPoint(), event.modifiers(), None
        position = self.position_at(point)
        self.touched.emit()
        if event.button() != Qt.MouseButton.LeftButton:
            if position is not None and not self.selected[position]:
                self.go_to(position)
        elif (section := self.tiling.header_at(point.y() + self.verticalScrollBar().value())) is not None:
            self._click_header(section, point)
        elif position is None:
            self.select_none()
        elif self._is_on_stack(position, point):
            self.go_to(position)
            self.stack_clicked.emit()
        elif modifiers == Modifier.ControlModifier:
            self._toggle(position)
        else:
            self._click_tile(position, point, modifiers)

    def _is_on_stack(self, position: int, point: QPoint) -> bool:
        badge = tiles.stack_box(self.cell(position), self.caption)
        return int(self.results.ids[position]) in self.results.stacks and badge.contains(point)

    def _click_header(self, section: int, point: QPoint) -> None:
        if self.has_links and tiles.link_box(self.header_box(section), self.fontMetrics()).contains(point):
            self.select_section(section)
            self.add_to_all.emit()
        else:
            self.toggle_section(section)

    def _click_tile(self, position: int, point: QPoint, modifiers: Modifier) -> None:
        # A press on the selection may begin a drag, so it narrows the selection only on release.
        if modifiers or not self.selected[position] or self.struck is not None:
            self.go_to(position, modifiers, scroll=False)
        if self.struck is not None and modifiers:
            # The whole range gets the state of the photo that it began with.
            self.set_ticked(self.selected_ids().tolist(), self._shift_anchor not in self.struck | self.unticked)
        elif self.struck is not None:
            self.flip(self.selected_ids().tolist())
        elif not modifiers:
            self._pressed = (point, position)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._session.cancel(self)  # a drag that has not begun yet
        if self._pressed and self.position_at(event.position().toPoint()) == self._pressed[1]:
            self.go_to(self._pressed[1], scroll=False)
        self._pressed = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.struck is None and self.position_at(event.position().toPoint()) is not None and not event.modifiers():
            self.activated.emit()
        else:
            self.mousePressEvent(event)

    def _scrub(self, point: QPoint | None) -> None:
        """Show the moment of a video that is as far into it as the pointer is across its tile."""
        before, self.scrubbed = self.scrubbed, None
        if point is not None and (position := self.position_at(point)) is not None:
            photo, box = self.details.photos.get(int(self.results.ids[position])), self.cell(position)
            if photo and photo.facts.duration and not (photo.offline or photo.problem):
                step = (point.x() - box.x()) * _SCRUB_STEPS // box.width()
                self.scrubbed = photo.id, (step + 0.5) / _SCRUB_STEPS * photo.facts.duration
        if self.scrubbed != before:
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._scrub(event.position().toPoint())
        moved = (event.position().toPoint() - self._pressed[0]).manhattanLength() if self._pressed else 0
        if moved > QApplication.startDragDistance():
            self._pressed = None
            if np.count_nonzero(self.selected) > MAX_DRAGGED:
                self._session.show_status(f"At most {MAX_DRAGGED:,} photos can be dragged at once")
                return
            self._session.look_up(self._session.library.photos, self.selected_ids(), then=self._drag, key=self)

    def _drag(self, photos: list[Photo]) -> None:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for photo in photos for path in photo.files])
        data.setData(PHOTO_IDS, " ".join(str(photo.id) for photo in photos).encode())
        drag = QDrag(self)
        drag.setMimeData(data)
        if pixmap := self.images.get(self.current or 0):
            drag.setPixmap(pixmap.scaledToHeight(72, Qt.TransformationMode.SmoothTransformation))
        drag.exec(Qt.DropAction.CopyAction)  # never a move: the receiver must not take the originals away

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._scrub(None)
        if event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        asked = cast(QHelpEvent, event)
        position = self.position_at(asked.pos())
        if position is None or not (lines := tiles.describe(self.tile(position))):
            QToolTip.hideText()
        else:
            QToolTip.showText(asked.globalPos(), wording.tooltip(*lines), self.viewport(), self.cell(position))
        return True
