"""The list of files that were skipped or could not be read or saved, each with its reason."""

import os

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from tagbrowser.gui.widgets import file_manager, wording
from tagbrowser.records import Problem

_MAX_ROWS = 2000


class ProblemList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAccessibleName("Problems")
        self.setVisible(False)
        self.setHeaderLabels(["File", "Problem"])
        self.header().resizeSection(0, 220)
        self._problems: list[Problem] = []
        self._is_wanted = False
        self.itemActivated.connect(self._reveal)

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self.setVisible(is_wanted and bool(self._problems))

    def show_problems(self, problems: list[Problem]) -> None:
        if problems == self._problems:
            return
        self._problems = problems
        self.set_wanted(self._is_wanted)
        self.clear()
        for problem in problems[:_MAX_ROWS]:
            item = QTreeWidgetItem(self, [os.path.basename(problem.path), problem.reason])
            for column in (0, 1):
                item.setToolTip(column, wording.tooltip(problem.path, problem.reason))
        if more := len(problems[_MAX_ROWS:]):
            QTreeWidgetItem(self, [f"and {more:,} more", "The command tagbrowser index names them all."])

    def _reveal(self, item: QTreeWidgetItem) -> None:
        if (row := self.indexOfTopLevelItem(item)) < _MAX_ROWS:
            file_manager.reveal(self._problems[row].path)
