"""The Edit menu."""

from functools import partial

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.history import History
from tagbrowser.gui.jobs import exchange


def fill(menu: Menu, window: WindowParts) -> None:
    session, workspace, grid = window.session, window.workspace, window.workspace.grid
    clipboard, filters = exchange.KeywordClipboard(session), workspace.filters
    has_photos = workspace.shows_photos

    def in_grid() -> bool:
        return workspace.page() is grid

    undo, redo = (partial(window.organiser.replay, each, workspace.review.load) for each in (True, False))
    menu.add("undo", "&Undo", undo, ["Ctrl+Z"])
    menu.add("redo", "&Redo", redo, ["Ctrl+Shift+Z", "Ctrl+Y"])
    menu.add("history", "&History…", lambda: History(session, window).open(), ["Ctrl+Shift+H"])
    menu.addSeparator()
    menu.add("copy", "&Copy keywords", clipboard.copy, ["Ctrl+C"], window.has_selection)
    menu.add("paste", "&Paste keywords", clipboard.paste, ["Ctrl+V"], window.has_selection)
    menu.addSeparator()
    menu.add("select-all", "Select &all", workspace.browser.select_all, ["Ctrl+A"], in_grid)
    menu.add("select-group", "Select the whole &group", grid.select_section, ["A"], in_grid)
    menu.add("select-none", "Select &none", grid.select_none, ["Ctrl+D"], in_grid)
    menu.addSeparator()
    menu.add("find", "&Search", window.toolbar.search.start_typing, ["Ctrl+F"])
    menu.add("everywhere", "Look in a&ll photos", session.look_everywhere, ["Ctrl+Shift+F"], has_photos)
    menu.add("filters", "Go to the &filter bar", filters.setFocus, ["\\"], filters.isVisible)
