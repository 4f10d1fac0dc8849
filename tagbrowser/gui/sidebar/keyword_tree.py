"""The keyword tree, and the edits that reach every photo."""

from collections.abc import Callable, Collection, Mapping, Sequence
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
from tagbrowser.gui.dialogs.prompts import Confirmation, ask_text, confirm, one_keyword
from tagbrowser.gui.sidebar.summary import NO_KEYWORDS, KeywordSummary
from tagbrowser.gui.sidebar.tree import CountTree
from tagbrowser.gui.widgets import wording
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.records import Keyword


class KeywordTree(CountTree):
    def __init__(self, session: Session) -> None:
        super().__init__("Keywords")
        self._session = session
        self.words = NO_KEYWORDS
        self._filter = ""
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragDrop)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)

    def show_words(self, words: KeywordSummary) -> None:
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

    def entries(self) -> list[Keyword]:
        """List the selected keywords that pass the filter, or else the current one."""
        keys = [self.key_of(item) for item in self.selectedItems() if not item.isHidden()] or [self.current_key()]
        return [self.words.entries[key] for key in keys if key and key in self.words.entries]

    def _branches(self) -> list[str]:
        """List the selected paths, except those below another selected path."""
        paths = dict.fromkeys(entry.path for entry in self.entries())
        return [path for path in paths if paths.keys().isdisjoint(keywords.ancestors(path))]

    def _move(self, moves: dict[str, str]) -> None:
        """Rename keywords from old paths to new. Ask first if that would make a second keyword of the same name."""

        def move(chosen: dict[str, str]) -> None:
            self._session.edit(self._session.library.move_keywords, chosen, then=lambda: self.mark(min(moves.values())))

        if not (others := _namesakes(self.words.entries, moves)):
            move(moves)
            return
        lines = (
            f"You have “{wording.path_of(old)}”. This would also make “{wording.path_of(new)}”."
            for old, new in others.items()
        )
        dialog = Confirmation(self, "One keyword or two?", "\n".join(lines), "Move mine there")
        dialog.accepted.connect(partial(move, moves | others))
        dialog.add_action("Keep both", partial(move, moves)).clicked.connect(dialog.reject)
        dialog.open()

    def nest(self, paths: list[str], parent: str | None) -> None:
        """Put keywords under `parent`, or at the top level if that is None."""
        if parent is not None and any(keywords.is_within(parent, path) for path in paths):
            self._session.show_status("A keyword cannot go inside itself")
        elif paths:
            self._move({path: keywords.SEPARATOR.join(filter(None, (parent, keywords.leaf(path)))) for path in paths})

    def rename(self) -> None:
        if entry := self.entry():
            question = "New name. Put a parent before it to nest it, as in Places > Mull."

            def done(typed: str) -> None:
                self._move({entry.path: one_keyword(typed)})

            ask_text(self, "Rename keyword", question, Completions(), done, keywords.as_typed(entry.path))

    def merge(self) -> None:
        paths = [entry.path for entry in self.entries()]
        question = f"Replace {_named(paths)} on every photo by this, and keep what is replaced as a synonym:"
        self.ask_for_keyword("Merge keywords", question, lambda new: self._move(dict.fromkeys(paths, new)))

    def move_under(self) -> None:
        paths = self._branches()
        self.ask_for_keyword("Nest keywords", f"Put {_named(paths)} under:", partial(self.nest, paths))

    def ask_for_keyword(self, title: str, question: str, then: Callable[[str], None]) -> None:
        """Ask for one keyword. A bare name means the keyword in the tree that ends with it, if there is only one."""

        def done(typed: str) -> None:
            then(keywords.resolve(one_keyword(typed), self.words.entries))

        ask_text(self, title, question, self.words.completions, done)

    def edit_synonyms(self) -> None:
        if (entry := self.entry()) is None:
            return

        def done(typed: str) -> None:
            described = replace(entry, synonyms=tuple(keywords.parse_typed(typed)), listed=True)
            self._session.edit(self._session.library.describe_keyword, described)

        question = (
            f"Other words for “{keywords.leaf(entry.path)}”, with commas between. Search and completion know them."
        )
        ask_text(self, "Synonyms", question, Completions(), done, ", ".join(map(keywords.as_typed, entry.synonyms)))

    def has_flag(self, flag: str) -> bool:
        return {getattr(entry, flag) for entry in self.entries()} == {True}

    def toggle(self, flag: str) -> None:
        flipped: dict[str, Any] = {flag: not self.has_flag(flag)}
        entries = [replace(entry, **flipped) for entry in self.entries()]
        self._session.edit(partial(self._session.library.describe_keyword, *entries))

    def delete(self) -> None:
        paths = self._branches()
        photos = "every photo" if paths[1:] else counted(self.nodes[paths[0]].count or 0)
        text = f"Take {_named(paths)}, and any keyword below, off {photos}? This can be undone."
        session = self._session
        confirm(self, "Delete keywords", text, "Delete", lambda: session.edit(session.library.delete_keywords, paths))

    def dropEvent(self, event: QDropEvent) -> None:
        """Nest the dragged keywords. Qt must not move the rows: the tree is updated from the catalogue."""
        dragged, target = self._branches(), self.key_of(self.itemAt(event.position().toPoint()))
        if event.source() is self and target not in dragged:
            if target is not None and self.dropIndicatorPosition() != QAbstractItemView.DropIndicatorPosition.OnItem:
                target = self.nodes[target].parent
            self.nest(dragged, target)
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.setState(QAbstractItemView.State.NoState)
        self.stopAutoScroll()
        self.viewport().update()


def _named(paths: Sequence[str]) -> str:
    return f"“{wording.path_of(paths[0])}”" if len(paths) == 1 else f"{len(paths):,} keywords"


def _namesakes(existing: Collection[str], moves: Mapping[str, str]) -> dict[str, str]:
    """Map each existing keyword to a new parent of the same name that `moves` would create."""
    made = {
        keywords.leaf(path).casefold(): path
        for new in moves.values()
        for path in keywords.ancestors(new)
        if path not in existing
    }
    return {
        path: new
        for path in existing
        if (new := made.get(keywords.leaf(path).casefold())) and path not in moves and not keywords.is_within(new, path)
    }
