"""The filter bar. It has no state of its own: its buttons show the query, and a choice rewrites the query."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from tagbrowser.core import keywords
from tagbrowser.errors import InputError
from tagbrowser.gui.app.location import DUPLICATES
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.widgets import icons, kit, wording
from tagbrowser.progress import Job
from tagbrowser.records import Facet
from tagbrowser.searching import facets, narrowing
from tagbrowser.searching.query import NONE, AnyOf, Filter, Term, parse

# By filter: its icon, its name, and whether it shows that name while nothing is chosen.
_BUTTONS = {
    "rating": ("star", "Stars", False),
    "flag": ("flag", "Flag", False),
    "label": ("tag", "Label", False),
    "orientation": ("ratio", "Orientation", False),
    "tone": ("contrast", "Colour or black and white", False),
    "date": ("calendar", "Date", True),
    "place": ("map-pin", "Place", True),
    "person": ("user", "Person", True),
    "camera": ("camera", "Camera", True),
    "lens": ("aperture", "Lens", True),
    "type": ("file-image", "Type", True),
}
_MAX_WIDTH = 110
_NAME = re.compile(r"\b[A-Za-z_]+:")


def _words(name: str, term: Term) -> str:
    """Word a filter's term for its button: as its menu does, or else by its value."""
    if fixed := next((words for text, words in facets.fixed(name).items() if parse(text) == term.node), None):
        return fixed
    if term.node == Filter(name, NONE) and name in facets.LACKING:
        return facets.LACKING[name]
    if isinstance(term.node, Filter):
        return keywords.leaf(term.node.value).lstrip("=")
    return _NAME.sub("", term.text)


def _clear_hover(button: QToolButton) -> None:
    """Clear a button's hover state. Qt does not tell it when the pointer leaves while its menu is open."""
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    button.update()


class FilterBar(QToolBar):
    searched = Signal(str)

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__("Filters", iconSize=QSize(16, 16))
        self.setObjectName("filters")
        self._session, self._grid = session, grid
        self._chosen: dict[str, list[Term]] = {}
        self.buttons: dict[str, QToolButton] = {}
        for name, (icon, title, _) in _BUTTONS.items():
            button = self.buttons[name] = kit.tool(icon, title)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setMenu(menu := QMenu(button))
            menu.aboutToShow.connect(partial(self._count, name, menu))
            menu.aboutToHide.connect(partial(_clear_hover, button))
            self.addWidget(button)
        if more := self.findChild(QToolButton, "qt_toolbar_ext_button"):
            more.setIcon(icons.icon("chevrons-right"))
            more.setAccessibleName("More filters")
        self.setFocusProxy(self.buttons["rating"])
        session.moved.connect(self._sync)
        grid.results_changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        at, self._chosen = self._session.location, {}
        self.setVisible(at.shows_results and at.view != DUPLICATES and not at.is_close_up)
        with suppress(InputError):  # the search reports a malformed query
            results = self._grid.results
            self._chosen = narrowing.chosen(results.plain_query if at.query and results.understood else at.query)
        for name, (_, title, is_named) in _BUTTONS.items():
            button, words = self.buttons[name], " ".join(_words(name, term) for term in self._chosen.get(name, ()))
            button.setText(wording.literal(kit.elided(self, words, _MAX_WIDTH)) or title * is_named)
            styles = Qt.ToolButtonStyle
            button.setToolButtonStyle(styles.ToolButtonTextBesideIcon if button.text() else styles.ToolButtonIconOnly)
            button.setAccessibleName(f"{title}: {words or 'any'}")
            button.setProperty("chosen", bool(words))
            button.style().polish(button)

    def _count(self, name: str, menu: QMenu) -> None:
        session, at = self._session, self._session.location

        def work(job: Job) -> tuple[str, list[Facet]]:
            rest = session.library.narrowed(at.query, name, job=job)
            return rest, session.library.facets(name, at.query, at.scope, job)

        def failed(error: Exception) -> None:
            menu.close()
            session.report(error)

        menu.clear()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.addAction("Counting…").setEnabled(False)
        session.lanes["studies"].submit(work, lambda found: self._fill(name, menu, *found), key=menu, failed=failed)

    def _fill(self, name: str, menu: QMenu, rest: str, found: Sequence[Facet]) -> None:
        nodes = [term.node for term in self._chosen.get(name, ())]
        nodes += [part for node in nodes if isinstance(node, AnyOf) for part in node.parts]

        def add(holder: QMenu, text: str, term: str) -> None:
            action = holder.addAction(text, partial(self.searched.emit, f"{rest} {term}"))
            action.setCheckable(True)
            action.setChecked(parse(term) in nodes if term else not nodes)

        menu.clear()
        add(menu, "Any", "")
        menu.addSeparator()
        holders, parents = dict[tuple[str, ...], QMenu]({(): menu}), {each.path[:-1] for each in found}
        width = max((len(f"{each.photos:,}") for each in found), default=0)
        for each in found:
            count = f"{each.photos:,}".rjust(width, "\N{FIGURE SPACE}")
            holder, text = holders[each.path[:-1]], f"{wording.literal(each.path[-1])}\t{count}  "
            if each.path in parents:
                holder = holders[each.path] = holder.addMenu(text)
            add(holder, f"All of {text}" if each.path in parents else text, each.term)
        if not found:
            menu.addAction("None of these photos has one").setEnabled(False)
        menu.setActiveAction(menu.actions()[0])
