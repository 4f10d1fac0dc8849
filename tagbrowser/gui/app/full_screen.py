"""Full-screen mode: the large view with the panels and bars hidden."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace


class FullScreen(QObject):
    """Hides the parts `around` the large view, until the user leaves that view or one of them gets the focus."""

    def __init__(self, session: Session, window: QMainWindow, workspace: Workspace, around: Sequence[QWidget]) -> None:
        super().__init__(window)
        self._session, self._window, self._workspace, self._around = session, window, workspace, around
        self.hidden: list[QWidget] = []
        session.moved.connect(self._sync)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._on_focus_changed)

    def toggle(self) -> None:
        if self.hidden:
            self.leave()
            return
        if not self._session.location.is_close_up:
            self._workspace.show_large()
        if self._session.location.is_close_up:
            self._workspace.focus_page()
            self.hidden = [part for part in self._around if part.isVisible()]
            self._window.setWindowState(self._window.windowState() | Qt.WindowState.WindowFullScreen)
        for part in self.hidden:
            part.hide()

    def leave(self) -> None:
        if self.hidden:
            self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowFullScreen)
        while self.hidden:
            self.hidden.pop().show()

    def _sync(self) -> None:
        if not self._session.location.is_close_up:
            self.leave()

    def _on_focus_changed(self, old: QWidget | None, new: QWidget | None) -> None:
        if new and any(part.isAncestorOf(new) for part in self.hidden):
            self.leave()
