"""The Inspect panel as a whole."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QTabWidget, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.inspector.controls import Controls
from tagbrowser.gui.inspector.errors import RunErrors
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
        self.errors = RunErrors(session, workspace)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Inspect")
        self.tabs.setMinimumSize(QSize(300, 220))
        for page in (self.rankings, self.graph, self.map, self.sources, self.errors):
            self.tabs.addTab(page, page.accessibleName())
        self.setLayout(kit.row((self.tabs, 1), self.controls, spacing=0))
        self.graph.activated.connect(workspace.peek_at)
        self.errors.changed.connect(self.map.recolour)
        self.errors.opened.connect(self._show_errors)
        self.tabs.currentChanged.connect(lambda: self.controls.setHidden(self.tabs.currentWidget() is self.errors))
        self.sources.activated.connect(workspace.peek_at)

    def _show_errors(self) -> None:
        self.show()
        self.tabs.setCurrentWidget(self.errors)

    def toggle(self) -> None:
        """Show or hide the panel. Hiding resets the methods, or a paper's method would stay in use unnoticed."""
        if self.isVisible():
            self.controls.reset()
            self.errors.close_run()
        self.setVisible(not self.isVisible())
