"""The Edit menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from tagbrowser.gui.app.commands import Command, Commands
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.history import History
from tagbrowser.gui.jobs import exchange


def fill(commands: Commands, menu: QMenu, window: WindowParts) -> None:
    session, workspace, grid = window.session, window.workspace, window.workspace.grid
    library, clipboard, filters = session.library, exchange.KeywordClipboard(session), workspace.filters
    has_photos = workspace.shows_photos

    def in_grid() -> bool:
        return workspace.page() is grid

    undo = partial(session.edit, library.undo, then=workspace.review.load, prefix="Undone: ")
    redo = partial(session.edit, library.redo, then=workspace.review.load, prefix="Redone: ")
    commands.fill(
        menu,
        [
            Command("undo", "&Undo", undo, ["Ctrl+Z"]),
            Command("redo", "&Redo", redo, ["Ctrl+Shift+Z", "Ctrl+Y"]),
            Command("history", "&History…", lambda: History(session, window).open(), ["Ctrl+Shift+H"]),
        ],
        [
            Command("copy", "&Copy keywords", clipboard.copy, ["Ctrl+C"], window.has_selection),
            Command("paste", "&Paste keywords", clipboard.paste, ["Ctrl+V"], window.has_selection),
        ],
        [
            Command("select-all", "Select &all", workspace.browser.select_all, ["Ctrl+A"], in_grid),
            Command("select-group", "Select the whole &group", grid.select_section, ["A"], in_grid),
            Command("select-none", "Select &none", grid.select_none, ["Ctrl+D"], in_grid),
        ],
        [
            Command("find", "&Search", window.toolbar.search.start_typing, ["Ctrl+F"]),
            Command("everywhere", "Look in a&ll photos", session.look_everywhere, ["Ctrl+Shift+F"], has_photos),
            Command("filters", "Go to the &filter bar", filters.setFocus, ["\\"], filters.isVisible),
        ],
    )
