"""A tree of names with counts. It is updated in place and in short slices, so that it never stalls the window."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from tagbrowser.gui.sidebar.summary import Node
from tagbrowser.gui.widgets import icons, kit, wording

_SLICE_SECONDS = 0.008


class CountTree(QTreeWidget):
    chosen = Signal(object)  # a key, picked with the mouse or Enter
    entered_row = Signal()

    def __init__(self, name: str, open_levels: int = 0) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setMinimumHeight(24)
        kit.flatten(self, name)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setMinimumSectionSize(10)
        self.nodes: dict[str, Node] = {}
        self.rows: dict[str, QTreeWidgetItem] = {}
        self._keys: dict[int, str] = {}
        self._open_levels = open_levels
        self._marked: str | None = None
        self._steps: Iterator[None] = iter(())
        self._next_slice = kit.delayed(0, self._run_slice, self)
        self.itemClicked.connect(self._click)

    def _click(self, item: QTreeWidgetItem) -> None:
        if self.selectedItems() == [item]:
            self.chosen.emit(self.key_of(item))

    def key_of(self, item: QTreeWidgetItem | None) -> str | None:
        return self._keys.get(id(item))

    def current_key(self) -> str | None:
        return self.key_of(self.currentItem())

    def mark(self, key: str) -> None:
        """Make the row with this key current, now or when it is added."""
        self._marked = None if key in self.rows else key
        if key in self.rows:
            flags = QItemSelectionModel.SelectionFlag
            self.setCurrentItem(self.rows[key], 0, flags.ClearAndSelect | flags.Rows)

    def mark_only(self, key: str) -> None:
        """Clear the selection, and then `mark` the row."""
        self.clearSelection()
        self.mark(key)

    def show_nodes(self, nodes: Sequence[Node]) -> None:
        """Update the tree. In `nodes`, parents must precede their children, and siblings must be in order."""
        widest = max((node.count or 0 for node in nodes), default=0)
        self.header().resizeSection(1, self.fontMetrics().horizontalAdvance(f"{widest:,}") + 12)
        self._steps = self._update(nodes)
        self._run_slice()

    def finished_updating(self) -> None:
        if self._marked is not None:
            self.mark(self._marked)

    def _run_slice(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        for _ in self._steps:
            if time.monotonic() > deadline:
                self._next_slice.start()
                return
        self.finished_updating()

    def _update(self, nodes: Sequence[Node]) -> Iterator[None]:
        wanted = {node.key: node for node in nodes}
        gone = [key for key, node in self.nodes.items() if key not in wanted or wanted[key].parent != node.parent]
        for key in gone:
            self._remove(key)
            yield
        siblings: Counter[str | None] = Counter()
        for node in nodes:
            if node.key not in self.rows:
                self._insert(node, siblings[node.parent])
            siblings[node.parent] += 1
            if self.nodes.get(node.key) != node:
                self._fill(self.rows[node.key], node)
                yield

    def _remove(self, key: str) -> None:
        if (item := self.rows.pop(key, None)) is None:
            return
        while item.childCount():
            self._remove(self._keys[id(item.child(item.childCount() - 1))])
        (item.parent() or self.invisibleRootItem()).removeChild(item)
        del self.nodes[key], self._keys[id(item)]

    def _insert(self, node: Node, place: int) -> None:
        item = self.rows[node.key] = QTreeWidgetItem()
        self._keys[id(item)] = node.key
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setForeground(1, Qt.GlobalColor.darkGray)
        (self.invisibleRootItem() if node.parent is None else self.rows[node.parent]).insertChild(place, item)
        depth, above = 0, node.parent
        while above is not None:
            depth, above = depth + 1, self.nodes[above].parent
        if depth < self._open_levels:
            item.setExpanded(True)

    def _fill(self, item: QTreeWidgetItem, node: Node) -> None:
        self.nodes[node.key] = node
        item.setText(0, node.label)
        if node.icon:
            item.setIcon(0, icons.icon(node.icon))
        item.setText(1, "" if node.count is None else f"{node.count:,}")
        item.setToolTip(0, wording.tooltip(*node.about.split("\n")) if node.about else "")
        item.setData(0, Qt.ItemDataRole.ForegroundRole, item.foreground(1) if node.is_dim else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current_key() is not None:
            self.chosen.emit(self.current_key())
            self.entered_row.emit()
        else:
            super().keyPressEvent(event)
