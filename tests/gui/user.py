"""Someone at the window, who has only a keyboard, a mouse and eyes."""

from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDrag, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QMenu

from tagbrowser.core import keywords
from tagbrowser.gui.app.commands import name_of

LEFT = Qt.MouseButton.LeftButton
NONE, SHIFT, CONTROL = (Qt.KeyboardModifier[name + "Modifier"] for name in ("No", "Shift", "Control"))


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.library, self.workspace, self.panel = window.session.library, window.workspace, window.panel
        self.grid = window.workspace.grid

    def wait(self):
        self.qtbot.waitUntil(self.window.is_settled, timeout=30_000)

    def close(self):
        """Close the window, which first finishes the edits."""
        self.window.close()
        self.qtbot.waitUntil(self.window.isHidden, timeout=30_000)

    def dragged(self):
        """Start to drag the current photo, and return the data that the system is given."""
        drags, viewport = [], self.grid.viewport()
        start = self.grid.cell(self.grid.position).center()
        with patch.object(QDrag, "exec", lambda drag, action: drags.append(drag)):
            QTest.mousePress(viewport, LEFT, NONE, start)
            QTest.mouseMove(viewport, start + QPoint(40, 0))
            self.wait()
            QTest.mouseRelease(viewport, LEFT, NONE, start)
        return drags[0].mimeData()

    def _keyboard(self):
        """Keys go where the system would send them."""
        window = self.dialog or self.window
        # With no window manager, nothing gives the keyboard back when a menu or dialog closes.
        if not QApplication.activePopupWidget() and QApplication.focusWindow() is not window.windowHandle():
            window.activateWindow()
            self.qtbot.waitUntil(lambda: QApplication.focusWindow() is window.windowHandle())
        return window.windowHandle()

    def press(self, *shortcuts, wait=True):
        for shortcut in shortcuts:
            combination = QKeySequence(shortcut)[0]
            QTest.keyClick(self._keyboard(), combination.key(), combination.keyboardModifiers())
            if wait:
                self.wait()

    def type(self, text, wait=True):
        for character in text:
            QTest.keyClick(self._keyboard(), character)
        if wait:
            self.wait()

    def click(self, widget, point=None, modifier=NONE):
        point = widget.mapTo(widget.window(), point or widget.rect().center())
        QTest.mouseClick(self._keyboard(), LEFT, modifier, point)
        self.wait()

    def click_button(self, text, within=None):
        buttons = (within or self.dialog or self.window).findChildren(QAbstractButton)
        (button,) = [each for each in buttons if each.text().startswith(text) and each.isVisible()]
        point = button.rect().center()
        point.setX(10)
        self.click(button, point)

    def click_row(self, tree, key):
        tree.scrollToItem(tree.rows[key])
        self.click(tree.viewport(), tree.visualItemRect(tree.rows[key]).center())

    def click_photo(self, name, modifier=NONE):
        position = self.shown().index(name)
        self.grid.reveal(position)
        self.click(self.grid.viewport(), self.grid.cell(position).center(), modifier)

    def menu(self, *names):
        holder = self.window.menuBar()
        # A menu ignores a click on the very spot where the pointer was when it opened.
        QTest.mouseMove(self.window.windowHandle(), QPoint(1, 1))
        for name in names:
            (action,) = [each for each in holder.actions() if name_of(each) == name]
            assert action.isEnabled(), name
            QTest.mouseClick(holder, LEFT, NONE, holder.actionGeometry(action).center())
            if holder := next((each for each in self.window.findChildren(QMenu) if each.menuAction() is action), None):
                self.qtbot.waitUntil(holder.isVisible)
        self.wait()

    @property
    def dialog(self):
        return next((each for each in reversed(self.window.findChildren(QDialog)) if each.isVisible()), None)

    def names(self, ids):
        return [Path(photo.path).name for photo in self.library.photos(ids)]

    def shown(self):
        return self.names(self.grid.results.ids)

    def selected(self):
        return self.names(self.grid.selected_ids())

    def offers(self):
        return [keywords.leaf(offer.keyword) for offer in self.panel.offers.list.offers]

    def number_of(self, name):
        return self.offers().index(name) + 1

    def choose(self, name):
        """Go to a suggestion by its number. Return then accepts it, and Delete rejects it."""
        self.press("Ctrl+J")
        self.qtbot.wait(QApplication.keyboardInputInterval())
        self.type(str(self.number_of(name)) if self.number_of(name) > 1 else "")

    def chips(self, kind="keyword"):
        return [chip.text for chip in self.panel.keywords.chips if chip.kind == kind]

    def notice(self):
        return self.workspace.notices.text.text() if self.workspace.notices.isVisible() else ""

    def search(self, query):
        self.press("Ctrl+F", "Backspace", wait=False)
        self.type(query)
        self.press("Return")

    def add(self, typed):
        self.press("Ctrl+K")
        self.type(typed)
        self.press("Return")
