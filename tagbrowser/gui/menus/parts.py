"""The parts of the window that commands act on."""

from dataclasses import dataclass

from PySide6.QtWidgets import QMainWindow

from tagbrowser.gui.folders import Folders
from tagbrowser.gui.indexer import Indexer
from tagbrowser.gui.inspector.inspector import Inspector
from tagbrowser.gui.panel.side_panel import SidePanel
from tagbrowser.gui.saver import Saver
from tagbrowser.gui.session import Session
from tagbrowser.gui.sidebar.sidebar import Sidebar
from tagbrowser.gui.toolbar import Toolbar
from tagbrowser.gui.workspace import Workspace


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

    def has_selection(self) -> bool:
        return len(self.session.selection) > 0
