"""The parts of the window that commands act on."""

from dataclasses import dataclass

from PySide6.QtWidgets import QMainWindow

from tagbrowser.gui.app.full_screen import FullScreen
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.app.toolbar import Toolbar
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.inspector.inspector import Inspector
from tagbrowser.gui.jobs.deliverer import Deliverer
from tagbrowser.gui.jobs.folders import Folders
from tagbrowser.gui.jobs.indexer import Indexer
from tagbrowser.gui.jobs.saver import Saver
from tagbrowser.gui.panel.side_panel import SidePanel
from tagbrowser.gui.sidebar.sidebar import Sidebar


@dataclass(frozen=True)
class Parts:
    window: QMainWindow
    session: Session
    workspace: Workspace
    sidebar: Sidebar
    panel: SidePanel
    toolbar: Toolbar
    inspector: Inspector
    indexer: Indexer
    folders: Folders
    saver: Saver
    deliverer: Deliverer
    full_screen: FullScreen

    def has_selection(self) -> bool:
        return len(self.session.selection) > 0
