"""The search field, and how the photos are arranged."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolBar, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.browser import Browser
from tagbrowser.gui.widgets import kit, wording

GROUPINGS = {"clusters": "Clusters", "day": "By day", "folder": "By folder", "none": "No groups"}
ORDERS = {
    "best": "Best first",
    "oldest": "Oldest first",
    "newest": "Newest first",
    "name": "By name",
    "rating": "By rating",
    "label": "By label",
    "flag": "By flag",
}
_SEARCH_HELP = (
    "sunset beach      what photos show, and their keywords",
    '"old town"   -car   cat OR dog',
    "keyword:Places   folder:Mull   date:2015-05",
    "iso:<400   aperture:2.8   focal:24-70   rating:>=3   label:red   flag:pick",
    "camera:x100   lens:35mm   person:Anna   faces:>2",
)


class Toolbar(QToolBar):
    searched = Signal(str)
    arranged = Signal(object)  # new values for SearchOptions, by name

    def __init__(self, session: Session, browser: Browser, opener: QWidget, saver: QWidget) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.toggleViewAction().setVisible(False)
        self._session, self._browser = session, browser
        self.back, self.forward = kit.button("←", session.back, "quiet"), kit.button("→", session.forward, "quiet")
        for button, name in ((self.back, "Back"), (self.forward, "Forward")):
            button.setAccessibleName(name)
            button.setToolTip(name)
        self.search = kit.SearchField(clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.setMinimumWidth(160)
        self.search.setPlaceholderText("Search, such as: sunset iso:<400")
        self.search.setToolTip(wording.tooltip(*_SEARCH_HELP))
        self.grouping = kit.choices("Group", GROUPINGS, lambda value: self.arranged.emit({"grouping": value}))
        self.order = kit.choices("Sort", ORDERS, lambda value: self.arranged.emit({"order": value}))
        self.detail = kit.slider("Fewer or more clusters", -3, 3, 70)
        self.detail.setPageStep(1)
        self.detail.setTracking(False)
        self.tile = kit.slider("Thumbnail size", 110, 400, 70)
        self.tile.setSingleStep(30)
        detail = kit.row(kit.label("fewer", "dim"), self.detail, kit.label("more", "dim"), spacing=5)
        size = kit.row(kit.label("size", "dim"), self.tile, spacing=5)
        parts = (
            opener,
            kit.row(self.back, self.forward, spacing=0),
            (self.search, 1),
            self.grouping,
            detail,
            self.order,
            size,
            saver,
        )
        self.addWidget(kit.holder(kit.row(*parts, spacing=12)))

        self._typing = kit.delayed(400, self._search, self)
        self.search.textEdited.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._enter)
        self.detail.valueChanged.connect(self._set_detail)
        session.moved.connect(self._follow)

    def _search(self) -> None:
        self._typing.stop()
        if self.search.text().strip() != self._session.location.query:
            self.searched.emit(self.search.text())

    def _enter(self) -> None:
        self._typing.stop()
        self.searched.emit(self.search.text())
        self.search.left.emit()

    def _set_detail(self, detail: int) -> None:
        if detail != self._browser.options.detail:
            self.arranged.emit({"detail": detail})

    def _follow(self) -> None:
        options = self._browser.options
        self.back.setEnabled(bool(self._session.history.past))
        self.forward.setEnabled(bool(self._session.history.future))
        if self.search.text().strip() != self._session.location.query and not self._typing.isActive():
            self.search.setText(self._session.location.query)
        self.grouping.setCurrentIndex(self.grouping.findData(options.grouping))
        self.order.setCurrentIndex(self.order.findData(options.order))
        self.detail.setValue(options.detail)
        self.detail.setEnabled(options.grouping == "clusters")
