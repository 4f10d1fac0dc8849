"""The sidebar as a whole, kept up to date as the library changes."""

import time
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.gui.app.location import VIEWS
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.sidebar import summary
from tagbrowser.gui.sidebar.collections import CollectionList
from tagbrowser.gui.sidebar.folder_tree import FolderTree
from tagbrowser.gui.sidebar.keyword_tree import KeywordTree
from tagbrowser.gui.sidebar.summary import Counts, KeywordSummary, Node
from tagbrowser.gui.sidebar.tree import CountTree
from tagbrowser.gui.widgets import kit
from tagbrowser.progress import Job

_ICONS = {
    "all": "images",
    "untagged": "circle-dashed",
    "unfinished": "pencil-line",
    "review": "list-checks",
    "people": "users",
    "duplicates": "copy",
    "unsaved": "save",
    "overruled": "file-diff",
    "problems": "triangle-alert",
}
_PROBLEM_VIEWS = ("overruled", "problems")
_TABS = ("Folders", "Dates", "Places")
_MIN_DELAY, _MAX_DELAY = 50, 1500  # milliseconds


class Sidebar(QWidget):
    counted = Signal(object)
    words_changed = Signal(object)
    values_changed = Signal(object)  # of filters, for completion
    searched = Signal(object)  # a query, for the whole library

    def __init__(self, session: Session) -> None:
        super().__init__(minimumWidth=180)
        self._session = session
        self.counts = Counts({}, 0, 0, [], ())
        self.views, self.folders = CountTree("Views"), FolderTree()
        self.views.setRootIsDecorated(False)
        self.keywords = KeywordTree(session)
        self.filter = kit.SearchField(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter keywords")
        self.collections = CollectionList(session)
        self.browsed = {"date": CountTree("Dates"), "place": CountTree("Places")}
        self._browsed_from: dict[str, PhotoTable] = {}
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Browse by")
        self._pages = kit.pages(self.folders, *self.browsed.values())
        self.tabs.setProperty("flat", True)
        for title in _TABS:
            self.tabs.addTab(title)
        self._show_counts(self.counts)
        self.views.setSizeAdjustPolicy(CountTree.SizeAdjustPolicy.AdjustToContents)
        self.views.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        new = kit.tool("plus", "New collection", lambda: self.collections.choose([]))
        sections = (
            (self.tabs, self._pages, 190),
            (kit.row(kit.label("Collections", "heading"), 1, new), self.collections, 110),
            (kit.row(kit.label("Keywords", "heading"), self.filter), self.keywords, 280),
        )
        panes = ((kit.holder(kit.column(top, body, margin=6, spacing=3)), size) for top, body, size in sections)
        self.split = kit.split(Qt.Orientation.Vertical, *panes)
        for at in range(len(sections)):
            self.split.setStretchFactor(at, sections[at][2])
        self.setLayout(kit.column(kit.column(self.views, margin=6), (self.split, 1), spacing=0))

        self._recount_soon = kit.delayed(_MIN_DELAY, self._recount, self)
        self.filter.textChanged.connect(self.keywords.set_filter)
        self.filter.left.connect(self.keywords.setFocus)
        self.filter.returnPressed.connect(self.keywords.setFocus)
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        self.tabs.currentChanged.connect(self.recount)
        for tree in (self.collections, *self.browsed.values()):
            tree.chosen.connect(self.searched)
        session.moved.connect(self._sync)
        self.folders.drag_ended.connect(self._sync)
        session.keywords_changed.connect(self.recount)
        session.photos_changed.connect(self.recount)

    def _sync(self) -> None:
        at = self._session.location
        self._show_views()
        self.views.mark(at.view)
        self.folders.mark(at.folder or summary.ALL_FOLDERS)
        self.collections.mark_shown()
        for tree in self.browsed.values():
            tree.mark_only(at.query)
        self.recount()

    def recount(self) -> None:
        """Count again soon. Further calls do not postpone that, so a stream of changes cannot starve it."""
        if not self._recount_soon.isActive():
            self._recount_soon.start()

    def _recount(self) -> None:
        library, folder, lane = self._session.library, self._session.location.folder, self._session.lanes["counts"]
        if lane.is_busy():
            self.recount()
            return
        started = time.monotonic()

        def done(found: KeywordSummary) -> None:
            # In a large library counting takes a while, and must leave most of the time to other work.
            self._recount_soon.setInterval(min(max(round(2000 * (time.monotonic() - started)), _MIN_DELAY), _MAX_DELAY))
            if found is not self.keywords.words:
                self.keywords.show_words(found)
                self.words_changed.emit(found)

        lane.submit(lambda job: summary.counts(library, folder), self._show_counts)
        lane.submit(lambda job: summary.words(library, self.keywords.words), done)
        lane.submit(
            lambda job: summary.filter_values(library.catalog.tables()[0], library.collections()),
            self.values_changed.emit,
        )
        for name, tree in self.browsed.items():
            if self._pages.currentWidget() is tree:
                lane.submit(partial(self._browse, name), partial(self._show_browsed, tree))

    def _browse(self, name: str, job: Job) -> list[Node] | None:
        before, self._browsed_from[name] = self._browsed_from.get(name), self._session.library.catalog.tables()[0]
        if before is self._browsed_from[name]:
            return None
        return summary.facet_nodes(self._session.library.facets(name, job=job))

    def _show_browsed(self, tree: CountTree, nodes: list[Node] | None) -> None:
        if nodes is not None:
            tree.show_nodes(nodes or [Node("", None, "No photo has one", None, is_dim=True)])

    def _show_views(self) -> None:
        """List the views. Those for problems are listed only while they have photos or are open."""
        counts, here = self.counts.views, self._session.location.view
        shown = (view for view in VIEWS if view not in _PROBLEM_VIEWS or counts.get(view) or view == here)
        self.views.show_nodes([Node(view, None, VIEWS[view], counts.get(view), icon=_ICONS[view]) for view in shown])

    def _show_counts(self, counts: Counts) -> None:
        self.counts = counts
        self._show_views()
        self.collections.show_collections(counts.collections)
        self.folders.show_nodes(counts.folder_nodes)
        self.counted.emit(counts)
