"""The toolbar: navigation, the search field, and the controls for grouping, order and thumbnail size."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolBar, QToolButton, QWidget

from tagbrowser.gui.app.search_box import SearchBox
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.browser import Browser
from tagbrowser.gui.widgets import kit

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
_MODES = {"grid": ("layout-grid", "Grid"), "large": ("image", "Large view"), "compare": ("columns-2", "Compare")}


class Toolbar(QToolBar):
    arranged = Signal(object)  # new values for SearchOptions, by name
    commanded = Signal(str)  # by the command's id

    def __init__(self, session: Session, browser: Browser, saver: QWidget) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.toggleViewAction().setVisible(False)
        self._session, self._browser = session, browser
        self.buttons: dict[str, QToolButton] = {}
        opener = self._button("open", "folder-open", "Open folder")
        self.back = self._button("go-back", "chevron-left", "Back")
        self.forward = self._button("go-forward", "chevron-right", "Forward")
        self.box = SearchBox(session)
        self.search = self.box.entry
        modes = [self._button(mode, *look) for mode, look in _MODES.items()]
        for button in modes:
            button.setCheckable(True)
            button.clicked.connect(self._sync)
        self.grouping = kit.choices("Group", GROUPINGS, lambda value: self.arranged.emit({"grouping": value}))
        self.order = kit.choices("Sort", ORDERS, lambda value: self.arranged.emit({"order": value}))
        self.detail = kit.slider("Fewer or more clusters", -3, 3, 56)
        self.detail.setPageStep(1)
        self.detail.setTracking(False)
        self.tile = kit.slider("Thumbnail size", 110, 400, 56)
        self.tile.setSingleStep(30)
        parts = (
            kit.row(opener, self.back, self.forward, spacing=0),
            (self.box, 1),
            kit.row(*modes, self._button("map", "map", "Map"), spacing=0),
            kit.row(self.grouping, self.detail, spacing=5),
            self.order,
            kit.row(kit.label("size", "dim"), self.tile, spacing=5),
            self._button("deliver", "share", "Deliver copies", "Deliver"),
            saver,
        )
        self.buttons["map"].setCheckable(True)
        self.addWidget(kit.holder(kit.row(*parts, spacing=10)))
        self.detail.valueChanged.connect(self._set_detail)
        session.moved.connect(self._sync)

    def _button(self, command: str, icon: str, name: str, text: str = "") -> QToolButton:
        made = self.buttons[command] = kit.tool(icon, name, partial(self.commanded.emit, command), text)
        return made

    def _set_detail(self, detail: int) -> None:
        if detail != self._browser.options.detail:
            self.arranged.emit({"detail": detail})

    def _sync(self) -> None:
        options = self._browser.options
        self.back.setEnabled(bool(self._session.history.past))
        self.forward.setEnabled(bool(self._session.history.future))
        for mode in _MODES:
            self.buttons[mode].setChecked(self._session.location.mode == mode)
        self.grouping.setCurrentIndex(self.grouping.findData(options.grouping))
        self.order.setCurrentIndex(self.order.findData(options.order))
        self.detail.setValue(options.detail)
        self.detail.setEnabled(options.grouping == "clusters")
