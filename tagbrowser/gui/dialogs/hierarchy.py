"""The dialog that proposes parents for keywords and synonyms to merge, and carries out those that the user ticks."""

from collections.abc import Iterable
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
        library = session.library
        session.lanes["studies"].submit(
            lambda job: (library.propose_hierarchy(job), library.keywording.propose_merges(job)),
            lambda answer: self._show(*answer),
            key=self,
        )

    def _add_group(self, title: str, proposals: Iterable[Nesting]) -> None:
        top = QTreeWidgetItem(self.tree, [title])
        top.setFlags(top.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        for each in proposals:
            text = " → ".join(map(wording.path_of, (each.keyword, each.parent))) if each.merges else each.keyword
            self._rows.append((each, QTreeWidgetItem(top, [text, each.reason])))
            self._rows[-1][1].setCheckState(0, Qt.CheckState.Checked if each.is_sure else Qt.CheckState.Unchecked)

    def _show(self, found: list[Nesting], merges: list[Nesting]) -> None:
        if merges:
            self._add_group("Merge, and keep the old word as a synonym", merges)
        final = {keyword: path.rpartition("|")[0] for keyword, path in hierarchy.moves(found).items()}
        found.sort(key=lambda each: final[each.keyword].casefold())
        for parent, children in groupby(found, lambda each: final[each.keyword]):
            self._add_group(wording.path_of(parent), children)
        self.tree.expandAll()
        self.about.setText(
            "Each ticked keyword goes under the one above it, on every photo. One undo takes them all back."
            if found or merges
            else "Nothing to propose: no flat keyword has a parent in the vocabulary, or one that it always goes with."
        )
        self._count()

    def _chosen(self) -> list[Nesting]:
        return [each for each, item in self._rows if item.checkState(0) == Qt.CheckState.Checked]

    def _count(self) -> None:
        chosen = self._chosen()
        merged = {each.keyword for each in chosen if each.merges}
        nested = {each.keyword for each in chosen} - merged
        self.nest.setText(f"Nest {counted(len(nested), 'keyword')}" + f" and merge {len(merged):,}" * bool(merged))
        self.nest.setEnabled(bool(chosen))

    def accept(self) -> None:
        self._session.edit(self._session.library.nest, self._chosen())
        super().accept()
