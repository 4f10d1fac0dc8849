"""The keyword tree, and the edits that reach every photo."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractItemView

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.core.text import fold
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import ask_keyword, ask_text, confirm
from tagbrowser.gui.sidebar.summary import Words
from tagbrowser.gui.sidebar.tree import CountTree
from tagbrowser.gui.widgets import wording
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.records import Keyword


class KeywordTree(CountTree):
    def __init__(self, session: Session) -> None:
        super().__init__("Keywords")
        self._session = session
        self.words = Words({}, (), Completions(), {})
        self._filter = ""
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragDrop)

    def show_words(self, words: Words) -> None:
        self.words = words
        self.show_nodes(words.nodes)

    def set_filter(self, text: str) -> None:
        self._filter = fold(text.strip())
        found = self._apply_filter()
        # A command acts on the current keyword, which must not be one that is hidden.
        if self._filter:
            self.setCurrentIndex(self.indexFromItem(self.rows[found[0]]) if found else self.rootIndex())

    def finished_updating(self) -> None:
        super().finished_updating()
        if self._filter:
            self._apply_filter()

    def _apply_filter(self) -> list[str]:
        found = [path for path, node in self.nodes.items() if self._filter in fold(f"{path}\n{node.about}")]
        above = {parent for path in found for parent in keywords.ancestors(path)}
        shown = above.union(found)
        for path, item in self.rows.items():
            if item.isHidden() == (path in shown):
                item.setHidden(path not in shown)
            if self._filter and path in above:
                item.setExpanded(True)
        return found

    def entry(self) -> Keyword | None:
        return self.words.entries.get(self.current_key() or "")

    def _rename(self, old: str, new: str) -> None:
        self._session.edit(partial(self._session.library.rename_keyword, old, new), lambda: self.mark(new))

    def nest(self, keyword: str, parent: str | None) -> None:
        """With None, it goes to the top level."""
        if parent is not None and keywords.is_within(parent, keyword):
            self._session.told.emit("A keyword cannot go inside itself")
        else:
            self._rename(keyword, keywords.SEPARATOR.join(filter(None, (parent, keywords.leaf(keyword)))))

    def rename(self) -> None:
        if entry := self.entry():
            question = "New name. Put a parent before it to nest it, as in Places > Mull."
            ask_keyword(self, "Rename keyword", question, Completions(), partial(self._rename, entry.path), entry.path)

    def merge(self) -> None:
        if entry := self.entry():
            question = f"Replace “{wording.path_of(entry.path)}” on every photo by:"
            ask_keyword(self, "Merge keyword", question, self.words.completions, partial(self._rename, entry.path))

    def move_under(self) -> None:
        if entry := self.entry():
            question = f"Put “{keywords.leaf(entry.path)}” under:"
            ask_keyword(self, "Nest keyword", question, self.words.completions, partial(self.nest, entry.path))

    def edit_synonyms(self) -> None:
        if (entry := self.entry()) is None:
            return

        def done(typed: str) -> None:
            described = replace(entry, synonyms=tuple(keywords.parse_typed(typed)), listed=True)
            self._session.edit(partial(self._session.library.describe_keyword, described))

        question = (
            f"Other words for “{keywords.leaf(entry.path)}”, with commas between. Search and completion know them."
        )
        ask_text(self, "Synonyms", question, Completions(), done, ", ".join(map(wording.as_typed, entry.synonyms)))

    def has_flag(self, flag: str) -> bool:
        return bool(getattr(self.entry(), flag, False))

    def toggle(self, flag: str) -> None:
        if entry := self.entry():
            flipped: dict[str, Any] = {flag: not self.has_flag(flag)}
            self._session.edit(partial(self._session.library.describe_keyword, replace(entry, **flipped)))

    def delete(self) -> None:
        if entry := self.entry():
            count = counted(self.nodes[entry.path].count or 0)
            text = f"Take “{wording.path_of(entry.path)}”, and any keyword under it, off {count}? This can be undone."
            change = partial(self._session.library.delete_keywords, [entry.path])
            confirm(self, "Delete keyword", text, "Delete", lambda: self._session.edit(change))

    def dropEvent(self, event: QDropEvent) -> None:
        """The tree changes when the catalogue has, so Qt must not move the row itself."""
        dragged, target = self.current_key(), self.key_of(self.itemAt(event.position().toPoint()))
        if event.source() is self and dragged is not None and dragged != target:
            if target is not None and self.dropIndicatorPosition() != QAbstractItemView.DropIndicatorPosition.OnItem:
                target = self.nodes[target].parent
            self.nest(dragged, target)
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.setState(QAbstractItemView.State.NoState)
        self.stopAutoScroll()
        self.viewport().update()
