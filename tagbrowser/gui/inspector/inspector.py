"""The Inspect panel as a whole."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QTabWidget, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.inspector.controls import Controls
from tagbrowser.gui.inspector.graph_page import Graph
from tagbrowser.gui.inspector.map import SimilarityMap
from tagbrowser.gui.inspector.rankings import Rankings
from tagbrowser.gui.inspector.sources import Sources
from tagbrowser.gui.widgets import kit


class Inspector(QWidget):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__()
        self.controls = Controls(session, workspace)
        self.rankings, self.graph = Rankings(session), Graph(session)
        self.map, self.sources = SimilarityMap(session, workspace), Sources(session, workspace.grid)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Inspect")
        self.tabs.setMinimumSize(QSize(300, 220))
        for page in (self.rankings, self.graph, self.map, self.sources):
            self.tabs.addTab(page, page.accessibleName())
        self.setLayout(kit.row(self.controls, (self.tabs, 1), spacing=0))
        self.graph.activated.connect(workspace.peek_at)
        self.sources.activated.connect(workspace.peek_at)

    def toggle(self) -> None:
        """Out of sight, a paper's method would go on making the suggestions unnoticed."""
        if self.isVisible():
            self.controls.reset()
        self.setVisible(not self.isVisible())
