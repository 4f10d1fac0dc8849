"""The list of collections and saved searches, and the edits to them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent

from tagbrowser.core.text import caseless
from tagbrowser.editing.collections import checked
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PHOTO_IDS
from tagbrowser.gui.dialogs.prompts import ask_text, confirm
from tagbrowser.gui.sidebar.summary import Node
from tagbrowser.gui.sidebar.tree import CountTree
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.records import PhotoCollection
from tagbrowser.searching.query import quote_filter


class CollectionList(CountTree):
    """Each row's key is the query that shows its collection. The target is the collection that B adds to."""

    def __init__(self, session: Session) -> None:
        super().__init__("Collections")
        self._session = session
        self._listed: dict[str, PhotoCollection] = {}
        self.setRootIsDecorated(False)
        self.setDragDropMode(self.DragDropMode.DropOnly)

    def show_collections(self, listed: Sequence[PhotoCollection]) -> None:
        self._listed = {quote_filter("collection", each.name): each for each in listed}
        self.show_nodes([self._node(key, each) for key, each in self._listed.items()])
        self.setMinimumHeight((min(len(listed), 3) + 1) * (self.fontMetrics().height() + 6))  # with room to drop into

    def _node(self, key: str, each: PhotoCollection) -> Node:
        if each.query is not None:
            return Node(key, None, each.name, None, each.query, icon="search")
        if each.name == self._session.target:
            return Node(key, None, each.name, each.photos, "The target", icon="bookmark-plus")
        return Node(key, None, each.name, each.photos, icon="bookmark")

    def entry(self) -> PhotoCollection | None:
        return self._listed.get(self.current_key() or "")

    def shown(self) -> PhotoCollection | None:
        """Return the collection that the window shows, unless it is a saved search."""
        entry = self._listed.get(self._shown_key())
        return entry if entry and entry.query is None else None

    def _shown_key(self) -> str:
        name = self._session.location.collection([each.name for each in self._listed.values()])
        return quote_filter("collection", name) if name else ""

    def mark_shown(self) -> None:
        self.mark_only(self._shown_key())

    def set_target(self, name: str) -> None:
        known = {caseless(each.name): each.name for each in self._listed.values()}
        self._session.set_target(known.get(caseless(name), name))
        self.show_collections(list(self._listed.values()))

    def make_target(self) -> None:
        if (entry := self.entry()) and entry.query is None:
            self.set_target(entry.name)

    def toggle(self, ids: list[int]) -> None:
        """Add photos to the target collection, or take them out if all are in it already."""
        library, name = self._session.library, self._session.target
        self._session.edit(lambda: library.add_to_collection(name, ids) or library.remove_from_collection(name, ids))

    def take_out(self, ids: list[int], then: Callable[[], None]) -> None:
        if shown := self.shown():
            self._session.edit(self._session.library.remove_from_collection, shown.name, ids, then=then)

    def choose(self, ids: list[int]) -> None:
        """Ask for an existing or new collection, add the photos to it and make it the target."""
        names = [each.name for each in self._listed.values() if each.query is None]

        def add(typed: str) -> None:
            name = checked(typed)
            if any(v.query is not None and caseless(v.name) == caseless(name) for v in self._listed.values()):
                raise InputError(f"“{name}” is a saved search. Choose another name.")
            self.set_target(name)
            self._session.edit(self._session.library.add_to_collection, name, ids)

        title = "Add to a collection" if ids else "New collection"
        ask_text(self, title, "Its name, old or new:" if ids else "Its name:", Completions.of_names(names), add)

    def save_search(self) -> None:
        at = self._session.location
        query = f"{quote_filter('folder', at.folder)} {at.query}" if at.folder else at.query

        def save(typed: str) -> None:
            self._session.edit(self._session.library.save_search, checked(typed), query)

        question = f"It will show whatever this finds:\n{query}\n\nIts name:"
        ask_text(self, "Save this search", question, Completions(), save)

    def rename(self) -> None:
        if (entry := self.entry()) is None:
            return

        def follow(name: str) -> None:
            if entry.name == self._session.target:
                self.set_target(name)
            if self._session.location.collection([entry.name]) == entry.name:
                self.chosen.emit(quote_filter("collection", name))

        def rename(typed: str) -> None:
            name = checked(typed)
            self._session.edit(self._session.library.rename_collection, entry.name, name, then=lambda: follow(name))

        ask_text(self, "Rename collection", "New name:", Completions(), rename, entry.name)

    def delete(self) -> None:
        if entry := self.entry():
            change = partial(self._session.library.delete_collection, entry.name)
            text = f"Delete “{entry.name}”? Its photos stay in the library, and this can be undone."
            confirm(self, "Delete collection", text, "Delete", lambda: self._session.edit(change))

    def _under(self, event: QDropEvent) -> PhotoCollection | None:
        return self._listed.get(self.key_of(self.itemAt(event.position().toPoint())) or "")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(PHOTO_IDS))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        under = self._under(event)
        self.mark_only(quote_filter("collection", under.name) if under else "")
        event.setAccepted(under is None or under.query is None)

    def dropEvent(self, event: QDropEvent) -> None:
        """Add the dropped photos to a collection, or to a new one if they land on empty space."""
        ids = list(map(int, bytes(event.mimeData().data(PHOTO_IDS).data()).split()))
        if under := self._under(event):
            self._session.edit(self._session.library.add_to_collection, under.name, ids)
        else:
            self.choose(ids)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.mark_shown()
