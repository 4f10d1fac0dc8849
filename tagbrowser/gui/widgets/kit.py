"""Factories for common widgets and layouts. Every label made here shows plain text, never HTML."""

from collections.abc import Callable, Mapping
from typing import TypeVar, cast

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QFrame,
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
    QStackedWidget,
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
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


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


class Bar(QFrame):
    """A strip above or below the photos. It starts hidden."""

    def __init__(self, role: str = "bar") -> None:
        super().__init__()
        self.hide()
        self.setProperty("role", role)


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
    widget = QTreeWidget()
    widget.setRootIsDecorated(False)
    widget.setUniformRowHeights(True)
    widget.setAccessibleName(name)
    widget.setHeaderLabels(headers)
    if stretch_first:
        widget.header().setStretchLastSection(False)
        widget.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        widget.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return widget


def progress_bar(name: str) -> QProgressBar:
    widget = QProgressBar(textVisible=False)
    widget.setAccessibleName(name)
    widget.setFixedWidth(110)
    return widget


def button(text: str, action: Callable[[], object], look: str = "") -> QPushButton:
    """Make a button that a click does not give the focus. `look` is "primary", "quiet" or empty."""
    widget = QPushButton(text, autoDefault=False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if look:
        widget.setProperty(look, True)
    widget.clicked.connect(lambda: action())
    return widget


def tool(icon: str, name: str, action: Callable[[], object] | None = None, text: str = "") -> QToolButton:
    """Make a flat button with an icon, a text or both."""
    styles = Qt.ToolButtonStyle
    widget = QToolButton(autoRaise=True)
    if icon:
        widget.setToolButtonStyle(styles.ToolButtonTextBesideIcon if text else styles.ToolButtonIconOnly)
        widget.setIcon(icons.icon(icon))
    widget.setText(text)
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def set_primary(widget: QPushButton, is_primary: bool) -> None:
    widget.setProperty("primary", is_primary)
    widget.style().polish(widget)


def slider(name: str, low: int, high: int, width: int) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(low, high)
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setFixedWidth(width)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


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
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def pages(*widgets: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for widget in widgets:
        stack.addWidget(widget)
    return stack


def split(orientation: Qt.Orientation, *panes: tuple[QWidget, int]) -> QSplitter:
    """Make a splitter from panes and their initial sizes. The largest pane grows with the window."""
    widget, sizes = QSplitter(orientation, childrenCollapsible=False, handleWidth=1), [size for _, size in panes]
    for at, (pane, size) in enumerate(panes):
        widget.addWidget(pane)
        widget.setStretchFactor(at, int(size == max(sizes)))
    widget.setSizes(sizes)
    return widget


def delayed(milliseconds: int, action: Callable[[], object], parent: QObject) -> QTimer:
    """Make a timer that runs `action` once, that long after it was last started."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.setObjectName(DELAYED)
    timer.timeout.connect(action)
    return timer


def elided(widget: QWidget, text: str, width: int) -> str:
    return widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)
