"""The main window's parts and their layout. Menu commands act on these, and `Window` connects them."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMainWindow

from tagbrowser.gui.app.full_screen import FullScreen
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.app.status_bar import StatusBar
from tagbrowser.gui.app.toolbar import Toolbar
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.inspector.inspector import Inspector
from tagbrowser.gui.jobs.backups import Backups
from tagbrowser.gui.jobs.cards import Cards
from tagbrowser.gui.jobs.deliverer import Deliverer
from tagbrowser.gui.jobs.folders import Folders
from tagbrowser.gui.jobs.importer import Importer
from tagbrowser.gui.jobs.indexer import Indexer
from tagbrowser.gui.jobs.organiser import Organiser
from tagbrowser.gui.jobs.saver import Saver
from tagbrowser.gui.jobs.watching import Watching
from tagbrowser.gui.panel.side_panel import SidePanel
from tagbrowser.gui.sidebar.sidebar import Sidebar
from tagbrowser.gui.widgets import kit


class WindowParts(QMainWindow):
    def build_parts(self, session: Session) -> None:
        self.session = session
        workspace = self.workspace = Workspace(session)
        self.sidebar, self.panel = Sidebar(session), SidePanel(session, workspace.grid, workspace.large.text)
        self.indexer = Indexer(session, lambda: [session.current or 0, *workspace.grid.visible_ids])
        self.folders, self.saver = Folders(session, self.indexer, self), Saver(session)
        self.importer, self.backups = Importer(session, self.indexer, self), Backups(session)
        self.toolbar, self.deliverer = Toolbar(session, workspace.browser, self.saver), Deliverer(session)
        self.cards, self.organiser, self.watching = Cards(session, self), Organiser(session, self), Watching(session)
        self.status = StatusBar(session, workspace, (self.cards.job, self.organiser.job, self.indexer, self.deliverer))
        self.inspector = Inspector(session, workspace)
        self._lay_out()
        around = self.sidebar, self.panel, self.toolbar, self.status, self.inspector, workspace.filmstrip
        self.full_screen = FullScreen(session, self, workspace, (*around, self.menuBar()))

    def _lay_out(self) -> None:
        self.resize((self.screen().availableSize() - QSize(8, 40)).boundedTo(QSize(1500, 940)))
        wide, high = self.width(), self.height()
        browsing = kit.split(Qt.Orientation.Horizontal, (self.sidebar, 220), (self.workspace, max(wide - 590, 360)))
        left = kit.split(Qt.Orientation.Vertical, (browsing, high - 300), (self.inspector, 260))
        whole = kit.split(Qt.Orientation.Horizontal, (left, wide - 370), (self.panel, 370))
        self.splitters = {
            "browsing": browsing,
            "left": left,
            "whole": whole,
            "sidebar": self.sidebar.split,
            "map width": self.workspace.split,
        }
        self.setCentralWidget(whole)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.inspector.hide()

    def has_selection(self) -> bool:
        return len(self.session.selection) > 0
