"""The numbered list of suggestions in its groups, each with its strength and its two buttons."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from tagbrowser.core import keywords
from tagbrowser.gui.panel.contents import Group, Offer
from tagbrowser.gui.widgets import drawing, kit, theme, wording

NUMBERED = 9  # with keys of their own
HEADINGS: dict[Group, str] = {"picture": "In the picture", "usual": "Your usual words", "more": "More"}
_BUTTON = 24
_ACCEPT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
_REJECT_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_STATES = {"open": "", "accepted": "accepted", "everywhere": "accepted", "rejected": "rejected"}


def row_height(view: QListWidget) -> int:
    return view.fontMetrics().height() + 8


def accept_box(row: QRect) -> QRect:
    return QRect(row.right() - 2 * _BUTTON, row.y(), _BUTTON, row.height())


def reject_box(row: QRect) -> QRect:
    return accept_box(row).translated(_BUTTON, 0)


def _paint_name(painter: QPainter, box: QRect, offer: Offer, colours: theme.Colours) -> None:
    name, metrics, font = keywords.leaf(offer.keyword), painter.fontMetrics(), QFont(painter.font())
    # Accepting files the keyword under this parent, so the parent is shown where there is room.
    parent = keywords.leaf(offer.keyword.rpartition(keywords.SEPARATOR)[0])
    used = metrics.horizontalAdvance(name) + (drawing.pill_width(metrics, "new") + 2 if offer.is_new else 0) + 6
    if parent and offer.state == "open" and used + 30 < box.width():
        drawing.text(painter, box.adjusted(used, 0, 0, 0), f"in {parent}", colours.dim)
    if offer.is_new and offer.state == "open":
        width = drawing.pill_width(metrics, "new") - 4
        x = min(box.x() + metrics.horizontalAdvance(name) + 6, box.right() - width)
        tag = QRect(x, box.y() + 3, width, box.height() - 6)
        drawing.rounded(painter, tag, None, drawing.pen(colours.line))
        drawing.text(painter, tag, "new", colours.dim, drawing.CENTRED)
        box = box.adjusted(0, 0, x - box.right() - 4, 0)
    font.setStrikeOut(offer.state == "rejected")
    painter.setFont(font)
    drawing.text(painter, box, name, {"open": colours.text, "rejected": colours.dim}.get(offer.state, colours.good))


class SuggestionList(QListWidget):
    accepted = Signal(int)  # a row, or -1 if none is current
    all_accepted = Signal(str)  # the likely words of a group
    rejected = Signal(int)
    pointed_at = Signal(int)  # -1: at none

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        kit.flatten(self, "Suggestions")
        self.setAccessibleDescription("Enter accepts a suggestion, and Delete rejects it.")
        self.offers: Sequence[Offer] = ()
        self.pointed = -1
        self.accept_all_keys: dict[Group, str] = {}
        self._early_row = 0  # chosen by keys while the list was still empty
        self._digits, self._digit_timer = "", QTimer(self, singleShot=True)
        self._selected, self.is_grouped = 1, True  # only the default method has groups, and probabilities
        self.setItemDelegate(kit.RowPainter(self, self._row_size, self._paint_row))
        self.currentRowChanged.connect(self._point)

    def _row_size(self, row: int) -> QSize:
        return QSize(100, row_height(self) * (2 if self.heading(row) else 1))

    def _paint_row(self, painter: QPainter, at: int) -> None:
        offer, row, metrics, colours = self.offers[at], self.row_box(at), self.fontMetrics(), theme.colours()
        if heading := self.heading(at):
            drawing.text(painter, row.translated(4, -row.height()), heading, colours.dim)
            drawing.text(painter, self.link_box(at), self.link(at), colours.accent, drawing.RIGHT)
        has_keys = self.hasFocus() and at == self.currentRow()  # the pointer may rest on another row
        if has_keys or at == self.pointed:
            drawing.rounded(painter, row, colours.raised, drawing.pen(colours.accent) if has_keys else None)
        drawing.text(painter, QRect(row.x(), row.y(), 22, row.height()), str(at + 1), colours.dim, drawing.CENTRED)
        strength = self.strength(offer)
        width = max(metrics.horizontalAdvance(strength), metrics.horizontalAdvance("99%")) + 4
        figure = QRect(accept_box(row).x() - width - 2, row.y(), width, row.height())
        drawing.text(painter, figure, strength, colours.dim, drawing.RIGHT)
        bar = QRect(figure.x() - 32, row.center().y() - 1, 30, 5)
        if offer.state == "open":
            drawing.rounded(painter, bar, colours.hover, radius=2)
            drawing.rounded(painter, bar.adjusted(0, 0, -round(26 * (1 - offer.strength)), 0), colours.accent, radius=2)
        _paint_name(painter, QRect(row.x() + 24, row.y(), bar.x() - row.x() - 30, row.height()), offer, colours)
        is_hovered = offer.state == "open" and at == self.pointed
        is_accepted = offer.state in ("accepted", "everywhere")
        drawing.tick(painter, accept_box(row), colours.good if is_accepted or is_hovered else colours.dim)
        drawing.cross(painter, reject_box(row), colours.bad if offer.state == "rejected" or is_hovered else colours.dim)

    def heading(self, row: int) -> str:
        """Return the title of a row's group if it is the first row of it, and otherwise ""."""
        if not (self.is_grouped and 0 <= row < len(self.offers)):
            return ""
        group = self.offers[row].group
        if row and self.offers[row - 1].group == group:
            return ""
        is_all_new = all(offer.is_new for offer in self.offers if offer.group == group)
        return "Also likely" if group == "usual" and is_all_new else HEADINGS[group]

    def link(self, row: int) -> str:
        group = self.offers[row].group
        likely = sum(offer.is_likely for offer in self.offers if offer.group == group) if self.heading(row) else 0
        return f"Accept {likely} likely  {self.accept_all_keys.get(group, '')}".strip() if likely else ""

    def start_at_top(self) -> None:
        self._early_row = 0
        self.setCurrentRow(0)

    def row_box(self, row: int) -> QRect:
        """Return a row's box, without any heading above it."""
        box = self.visualItemRect(self.item(row))
        return box.adjusted(0, box.height() - row_height(self), 0, 0)

    def link_box(self, row: int) -> QRect:
        box, width = self.row_box(row), self.fontMetrics().horizontalAdvance(self.link(row))
        return QRect(box.right() - width - 6, box.y() - box.height(), width, box.height())

    def strength(self, offer: Offer) -> str:
        if self._selected > 1:
            count = self._selected if offer.state == "everywhere" else len(offer.photos)
            return f"{count:,} of {self._selected:,}"
        if offer.state != "open":
            return _STATES[offer.state]
        return wording.percent(offer.strength) if self.is_grouped else f"{offer.score:.2f}"

    def show_offers(self, offers: Sequence[Offer], selected: int, is_probability: bool) -> None:
        while self.count() > len(offers):
            self.takeItem(self.count() - 1)
        self.offers, self._selected, self.is_grouped = offers, selected, is_probability
        self.pointed = self.pointed if self.pointed < len(offers) else -1
        for at, offer in enumerate(offers):
            item = self.item(at) or QListWidgetItem(self)
            new = "Not one of your keywords yet" if offer.is_new else ""
            seen = "" if offer.in_picture is None else f"{wording.percent(offer.in_picture)} that the picture shows it"
            wanted = f"{wording.percent(offer.score)} that you would add it" if is_probability else ""
            average = "On average:" if selected > 1 and is_probability else ""
            # The number comes first, so that typing it finds the row.
            spoken = (str(at + 1), self.heading(at), offer.keyword, self.strength(offer), new, _STATES[offer.state])
            item.setText(", ".join(filter(None, spoken)))
            item.setToolTip(wording.tooltip(wording.path_of(offer.keyword), average, seen, wanted, new))
        self.doItemsLayout()
        if offers and self.hasFocus() and self.currentRow() < 0:
            self.setCurrentRow(min(self._early_row, len(offers) - 1))

    def _point(self, row: int) -> None:
        if row != self.pointed:
            self.pointed = row
            self.viewport().update()
            self.pointed_at.emit(row)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(self.indexAt(event.position().toPoint()).row())

    def leaveEvent(self, event: QEvent) -> None:
        self._point(-1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        self._point(index.row())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            if accept_box(self.row_box(index.row())).contains(point):
                self.accepted.emit(index.row())
            elif reject_box(self.row_box(index.row())).contains(point):
                self.rejected.emit(index.row())
            elif self.link_box(index.row()).contains(point):
                self.all_accepted.emit(self.offers[index.row()].group)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Accept a row whose name was double-clicked. On a button, the first click has already acted."""
        point = event.position().toPoint()
        index = self.indexAt(point)
        if index.isValid() and self.row_box(index.row()).adjusted(0, 0, -2 * _BUTTON, 0).contains(point):
            self.accepted.emit(index.row())

    def event(self, event: QEvent) -> bool:
        """Take digits away from the window's shortcuts, so that they choose a row and give no stars."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_plain = not event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
            if is_plain and event.text().isdigit():
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ACCEPT_KEYS + _REJECT_KEYS:
            if not event.isAutoRepeat():
                row = self.currentRow() if self.offers else self._early_row
                (self.accepted if event.key() in _ACCEPT_KEYS else self.rejected).emit(row)
        elif not self.offers and event.text().isdecimal():
            self._early_row = self._early_digits(event.text()) - 1
        elif not self.offers and event.key() in _STEPS:
            self._early_row = max(self._early_row + _STEPS[event.key()], 0)
        else:
            super().keyPressEvent(event)

    def _early_digits(self, digit: str) -> int:
        """Return the number that has been typed, joining digits that come quickly as Qt's own search does."""
        self._digits = self._digits * self._digit_timer.isActive() + digit
        self._digit_timer.start(QApplication.keyboardInputInterval())
        return int(self._digits)
