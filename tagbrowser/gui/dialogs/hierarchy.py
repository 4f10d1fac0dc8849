"""The dialog that proposes parents for the keywords that have none, and nests those that the user ticks."""

from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.records import Nesting
from tagbrowser.suggesting import hierarchy


class Hierarchy(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Propose a hierarchy", 600)
        self._session, self._rows = session, list[tuple[Nesting, QTreeWidgetItem]]()
        self.about, self.tree = kit.label("Looking…", wrap=True), kit.table("Proposals", "Keyword", "Why")
        self.tree.setRootIsDecorated(True)
        self.tree.setColumnWidth(0, 280)
        self.nest = self.add_buttons("Nest")
        self.nest.setEnabled(False)
        self.lay_out(self.about, (self.tree, 1))
        self.resize(600, 560)
        self._count_soon = kit.delayed(0, self._count, self)
        self.tree.itemChanged.connect(lambda: self._count_soon.start())
        session.lanes["studies"].submit(session.library.propose_hierarchy, self._show, key=self)

    def _show(self, found: list[Nesting]) -> None:
        final = {keyword: path.rpartition("|")[0] for keyword, path in hierarchy.moves(found).items()}
        found.sort(key=lambda each: final[each.keyword].casefold())
        for parent, children in groupby(found, lambda each: final[each.keyword]):
            top = QTreeWidgetItem(self.tree, [wording.path_of(parent)])
            top.setFlags(top.flags() | Qt.ItemFlag.ItemIsAutoTristate)
            for each in children:
                self._rows.append((each, QTreeWidgetItem(top, [each.keyword, each.reason])))
                self._rows[-1][1].setCheckState(0, Qt.CheckState.Checked if each.is_sure else Qt.CheckState.Unchecked)
        self.tree.expandAll()
        self.about.setText(
            "Each ticked keyword goes under the one above it, on every photo. One undo takes them all back."
            if found
            else "Nothing to propose: no flat keyword has a parent in the vocabulary, or one that it always goes with."
        )
        self._count()

    def _chosen(self) -> list[Nesting]:
        return [each for each, item in self._rows if item.checkState(0) == Qt.CheckState.Checked]

    def _count(self) -> None:
        count = len(self._chosen())
        self.nest.setText(f"Nest {counted(count, 'keyword')}")
        self.nest.setEnabled(count > 0)

    def accept(self) -> None:
        self._session.edit(self._session.library.nest, self._chosen())
        super().accept()
