"""Factories for common widgets and layouts. Every label made here shows plain text, never HTML."""

from collections.abc import Callable, Mapping
from typing import TypeVar, cast

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSlider,
    QSplitter,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from tagbrowser.gui.widgets import icons

DELAYED = "delayed"
Box = TypeVar("Box", bound=QBoxLayout)
# A number is a stretch; a pair is a widget with its stretch.
Part = QWidget | QLayout | int | tuple[QWidget, int]
Index = QModelIndex | QPersistentModelIndex


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """A one-line label that shortens its text rather than widen the window."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class Entry(QLineEdit):
    """A line edit that leaves Undo and Redo to the window, unless it has typing of its own to undo or redo."""

    def clear(self) -> None:
        """Clear the text and its undo history. Qt's own `clear` can be undone."""
        self.setText("")

    def start_typing(self) -> None:
        self.setFocus()
        self.selectAll()

    def event(self, event: QEvent) -> bool:
        is_shortcut = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if is_shortcut and self._is_for_the_window(cast(QKeyEvent, event)):
            event.ignore()
            return True
        return super().event(event)

    def _is_for_the_window(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Undo):
            return not self.isUndoAvailable()
        return event.matches(QKeySequence.StandardKey.Redo) and not self.isRedoAvailable()


class SearchField(Entry):
    """A line edit that emits `left` on Esc and Down, so that the focus can move to its results."""

    left = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Down):
            self.left.emit()
        else:
            super().keyPressEvent(event)


class RowPainter(QStyledItemDelegate):
    """A delegate that measures and paints a list's rows with two functions of the row's number."""

    def __init__(self, view: QWidget, size: Callable[[int], QSize], paint: Callable[[QPainter, int], None]) -> None:
        super().__init__(view)
        self._size, self._paint = size, paint

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size(index.row())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._paint(painter, index.row())
        painter.restore()


def table(name: str, *headers: str, stretch_first: bool = False) -> QTreeWidget:
    """Make a flat table. Its last column takes the spare width, or else its first."""
    made = QTreeWidget()
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setAccessibleName(name)
    made.setHeaderLabels(headers)
    if stretch_first:
        made.header().setStretchLastSection(False)
        made.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        made.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return made


def progress_bar(name: str) -> QProgressBar:
    made = QProgressBar(textVisible=False)
    made.setAccessibleName(name)
    made.setFixedWidth(110)
    return made


def button(text: str, action: Callable[[], object], look: str = "") -> QPushButton:
    """Make a button that a click does not give the focus. `look` is "primary", "quiet" or empty."""
    made = QPushButton(text, autoDefault=False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if look:
        made.setProperty(look, True)
    made.clicked.connect(lambda: action())
    return made


def tool(icon: str, name: str, action: Callable[[], object] | None = None, text: str = "") -> QToolButton:
    """Make a flat button with an icon and optional text."""
    styles = Qt.ToolButtonStyle
    made = QToolButton(autoRaise=True)
    made.setToolButtonStyle(styles.ToolButtonTextBesideIcon if text else styles.ToolButtonIconOnly)
    made.setIcon(icons.icon(icon))
    made.setText(text)
    made.setAccessibleName(name)
    made.setToolTip(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action:
        made.clicked.connect(lambda: action())
    return made


def set_primary(made: QPushButton, is_primary: bool) -> None:
    made.setProperty("primary", is_primary)
    made.style().polish(made)


def slider(name: str, low: int, high: int, width: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(low, high)
    made.setAccessibleName(name)
    made.setToolTip(name)
    made.setFixedWidth(width)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def choices(name: str, options: Mapping[str, str], chosen: Callable[[str], object]) -> QComboBox:
    """Make a drop-down list from values and their texts. `chosen` is called only for the user's own choices."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setToolTip(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for value, text in options.items():
        box.addItem(text, value)
    box.activated.connect(lambda: chosen(box.currentData()))
    return box


def flatten(view: QAbstractItemView, name: str) -> None:
    """Name a list or tree, and remove its frame and background so that it blends into its panel."""
    view.setProperty("flat", True)
    view.setAccessibleName(name)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)


def _filled(box: Box, parts: tuple[Part, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if isinstance(part, int):
            box.addStretch(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(*(part if isinstance(part, tuple) else (part, 0)))
    return box


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def split(orientation: Qt.Orientation, *panes: tuple[QWidget, int]) -> QSplitter:
    """Make a splitter from panes and their initial sizes. The largest pane grows with the window."""
    made, sizes = QSplitter(orientation, childrenCollapsible=False, handleWidth=1), [size for _, size in panes]
    for at, (pane, size) in enumerate(panes):
        made.addWidget(pane)
        made.setStretchFactor(at, int(size == max(sizes)))
    made.setSizes(sizes)
    return made


def delayed(milliseconds: int, action: Callable[[], object], parent: QObject) -> QTimer:
    """Make a timer that runs `action` once, that long after it was last started."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.setObjectName(DELAYED)
    timer.timeout.connect(action)
    return timer


def elided(widget: QWidget, text: str, width: int) -> str:
    return widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)
