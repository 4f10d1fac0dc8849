"""The sidebar as a whole, kept up to date as the library changes."""

import time

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from tagbrowser.core.snapshot import KeywordTable
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.sidebar import summary
from tagbrowser.gui.sidebar.keyword_tree import KeywordTree
from tagbrowser.gui.sidebar.summary import Counts, Node, Words
from tagbrowser.gui.sidebar.tree import CountTree
from tagbrowser.gui.widgets import kit
from tagbrowser.progress import Job

VIEWS = {
    "all": "All photos",
    "untagged": "No keywords",
    "unfinished": "Needs work",
    "review": "To review",
    "people": "People",
    "duplicates": "Duplicates",
    "unsaved": "Unsaved",
    "overruled": "Overruled keywords",
    "problems": "Problems",
}
_SOONEST, _LATEST = 50, 1500  # milliseconds


class Sidebar(QWidget):
    counted = Signal(object)
    words_changed = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(minimumWidth=180)
        self._session = session
        self.counts = Counts({}, 0, 0, [], (), ())
        self.views, self.folders = CountTree("Views"), CountTree("Folders", open_levels=2)
        self.views.setRootIsDecorated(False)
        self.keywords = KeywordTree(session)
        self.filter = kit.SearchField(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter keywords")
        self._show_counts(self.counts)
        self.views.ensurePolished()
        self.views.setMaximumHeight(len(VIEWS) * self.views.sizeHintForRow(0) + 4)
        folders = kit.holder(kit.column(kit.label("Folders", "heading"), self.folders, margin=8))
        heading = kit.row(kit.label("Keywords", "heading"), self.filter)
        words = kit.holder(kit.column(heading, self.keywords, margin=8))
        self.split = kit.split(Qt.Orientation.Vertical, (folders, 200), (words, 300))
        self.setLayout(kit.column(kit.column(self.views, margin=8), (self.split, 1), spacing=0))

        self._recount_soon = kit.delayed(_SOONEST, self._recount, self)
        self._table: KeywordTable | None = None  # that the keyword tree was made from
        self.filter.textChanged.connect(self.keywords.set_filter)
        self.filter.left.connect(self.keywords.setFocus)
        self.filter.returnPressed.connect(self.keywords.setFocus)
        session.keywords_changed.connect(self.recount)
        session.photos_changed.connect(self.recount)

    def recount(self) -> None:
        """Soon, and never put off by a stream of further changes."""
        if not self._recount_soon.isActive():
            self._recount_soon.start()

    def _recount(self) -> None:
        library, folder, lane = self._session.library, self._session.location.folder, self._session.lanes["counts"]
        if lane.is_busy():
            self.recount()
            return
        started = time.monotonic()

        def words(job: Job) -> Words | None:
            before, self._table = self._table, library.keyword_table()
            return None if before is self._table else summary.words(library)

        def done(found: Words | None) -> None:
            # In a large library counting takes a while, and must leave most of the time to other work.
            self._recount_soon.setInterval(min(max(round(2000 * (time.monotonic() - started)), _SOONEST), _LATEST))
            if found:
                self.keywords.show_words(found)
                self.words_changed.emit(found)

        lane.submit(lambda job: summary.counts(library, folder), self._show_counts)
        lane.submit(words, done)

    def _show_counts(self, counts: Counts) -> None:
        self.counts = counts
        self.views.show_nodes([Node(view, None, label, counts.views.get(view)) for view, label in VIEWS.items()])
        self.folders.show_nodes(counts.folder_nodes)
        self.counted.emit(counts)
