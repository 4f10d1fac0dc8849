"""The Photo menu."""

from functools import partial

from PySide6.QtWidgets import QFileDialog

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.jobs import other_program
from tagbrowser.gui.menus import culling, keywording
from tagbrowser.gui.panel.describe import apply_preset
from tagbrowser.gui.widgets import file_manager
from tagbrowser.records import Photo


def fill(menu: Menu, window: WindowParts) -> None:
    session, workspace, panel = window.session, window.workspace, window.panel
    copies, has_selection = workspace.duplicates, window.has_selection

    def reveal() -> None:
        def done(found: list[Photo]) -> None:
            for photo in found:
                file_manager.reveal(photo.path)

        session.look_up(session.library.photos, [session.current or 0], then=done)

    def open_in(ask: bool) -> None:
        other_program.open_in(session, window, workspace.cull_targets(), ask)

    def turn(degrees: int) -> None:
        session.edit(session.library.turn, workspace.with_stacked(workspace.cull_targets()), degrees)

    def similar_to_file() -> None:
        if path := QFileDialog.getOpenFileName(window, "Find photos that look like")[0]:
            workspace.show_similar_to_file(path)

    def can_play() -> bool:
        photo = workspace.grid.details.photos.get(workspace.grid.current or 0)
        return session.location.shows_photos and photo is not None and photo.movie is not None

    def play() -> None:
        if not session.location.is_close_up:
            workspace.grid.activated.emit()
        workspace.large.player.toggle()

    keywording.fill(menu, window)
    menu.addSeparator()
    menu.add("play", "P&lay or pause", play, ["L"], can_play)
    menu.add("similar", "Find &similar", workspace.show_similar, ["S"], has_selection)
    menu.add("similar-file", "Find similar to a file…", similar_to_file)
    menu.add("open-in", "Op&en in your editor", partial(open_in, False), ["Ctrl+E"], workspace.cull_targets)
    menu.add("open-with", "Open in another program…", partial(open_in, True), when=workspace.cull_targets)
    menu.add("reveal", "Show in &file manager", reveal, ["Ctrl+R"], has_selection)
    menu.addSeparator()
    culling.fill(menu, window)
    menu.add("turn-left", "Turn left", partial(turn, 270), ["Ctrl+["], workspace.cull_targets)
    menu.add("turn-right", "Turn right", partial(turn, 90), ["Ctrl+]"], workspace.cull_targets)
    estimates = window.panel.about.accept
    menu.addSeparator()
    menu.add("describe", "&Describe", panel.start_describing, ["D"], has_selection)
    drafts = keywording.on_selection(session, session.library.keywording.accept_drafts)
    menu.add("accept-drafts", "Accept drafted titles and captions", drafts, ["Shift+Y"], has_selection)
    read = workspace.large.text
    menu.add("text", "Te&xt in this photo…", partial(read.open, window), ["Ctrl+T"], lambda: read.lines)
    menu.add("copy-text", "Copy the text in this photo", read.copy, ["Ctrl+Shift+T"], lambda: read.lines)
    menu.add("preset", "Apply your name and copyright", lambda: apply_preset(session), ["Shift+D"], has_selection)
    menu.add("clock", "Set the &clock…", panel.about.set_clock, when=has_selection)
    menu.add("web-map", "Open in a web map", workspace.map.open_in_web, when=has_selection)
    menu.add("accept-taken", "Accept estimated dates", partial(estimates, "taken"), when=has_selection)
    menu.add("accept-position", "Accept estimated positions", partial(estimates, "position"), when=has_selection)
    menu.addSeparator()
    menu.add("gather", "Gather the copies’ keywords and stars", copies.gather, ["K"], copies.isVisible)
    menu.add("reject-copies", "Reject the other copies", copies.reject, ["Shift+K"], copies.isVisible)
