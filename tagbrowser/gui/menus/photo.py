"""The Photo menu."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFileDialog

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.describe import Describe, apply_preset
from tagbrowser.gui.jobs import other_program
from tagbrowser.gui.menus import culling
from tagbrowser.gui.panel.suggestions import NUMBERED
from tagbrowser.gui.widgets import file_manager
from tagbrowser.records import Photo

# On a Mac, Option with a digit types a character, such as |. Qt calls its Control key Meta.
_ALT = "Meta" if sys.platform == "darwin" else "Alt"


def fill(menu: Menu, window: WindowParts) -> None:
    session, workspace, offers = window.session, window.workspace, window.panel.offers
    copies, has_selection, has_photos = workspace.duplicates, window.has_selection, workspace.shows_photos

    def reveal() -> None:
        def done(found: list[Photo]) -> None:
            for photo in found:
                file_manager.reveal(photo.path)

        session.look_up(session.library.photos, [session.current or 0], then=done)

    def open_in(ask: bool) -> None:
        other_program.open_in(session, window, workspace.cull_targets(), ask)

    def review_pointed() -> None:
        workspace.start_review(offers.last_pointed())

    def similar_to_file() -> None:
        if path := QFileDialog.getOpenFileName(window, "Find photos that look like")[0]:
            workspace.show_similar_to_file(path)

    def numbered(verb: str, act: Callable[[int], None], keys: str) -> None:
        rows = menu.submenu(f"&{verb}")
        for row in range(NUMBERED):
            run, applies, n = partial(act, row), partial(offers.has, row), row + 1
            rows.add(f"{verb.lower()}-{n}", f"{verb} suggestion {n}", run, [f"{keys}+{n}"], applies)

    menu.add("type", "Add &keywords", window.panel.entry.setFocus, ["Ctrl+K"], has_photos)
    menu.add("take-off", "Take a keyword &off", window.panel.focus_keywords, ["Ctrl+Shift+K"], has_selection)
    menu.add("next", "&Next photo that needs work", workspace.browser.go_to_unfinished, ["N"], has_photos)
    menu.add("suggestions", "&Go through the suggestions", offers.focus_list, ["Ctrl+J"], lambda: offers.has(0))
    menu.add(
        "accept-usual", "Accept your likely &usual words", offers.accept_usual, [f"{_ALT}+0"], offers.has_likely_usual
    )
    menu.add("similar", "Find &similar", workspace.show_similar, ["S"], has_selection)
    menu.add("similar-file", "Find similar to a file…", similar_to_file)
    menu.add("open-in", "Op&en in your editor", partial(open_in, False), ["Ctrl+E"], workspace.cull_targets)
    menu.add("open-with", "Open in another program…", partial(open_in, True), when=workspace.cull_targets)
    menu.add("reveal", "Show in &file manager", reveal, ["Ctrl+R"], has_selection)
    menu.addSeparator()
    culling.fill(menu, window)
    estimates = window.panel.about.accept
    menu.addSeparator()
    menu.add("describe", "&Describe…", lambda: Describe(session, workspace).open(), ["D"], has_selection)
    read = workspace.large.text
    menu.add("text", "Te&xt in this photo…", partial(read.open, window), ["Ctrl+T"], lambda: read.lines)
    menu.add("copy-text", "Copy the text in this photo", read.copy, ["Ctrl+Shift+T"], lambda: read.lines)
    menu.add("preset", "Apply your name and copyright", lambda: apply_preset(session), ["Shift+D"], has_selection)
    menu.add("accept-taken", "Accept estimated dates", partial(estimates, "taken"), when=has_selection)
    menu.add("accept-position", "Accept estimated positions", partial(estimates, "position"), when=has_selection)
    menu.addSeparator()
    menu.add("gather", "Gather the copies’ keywords and stars", copies.gather, ["K"], copies.isVisible)
    menu.add("reject-copies", "Reject the other copies", copies.reject, ["Shift+K"], copies.isVisible)
    menu.addSeparator()
    numbered("Accept", offers.accept, _ALT)
    numbered("Reject", offers.reject, f"{_ALT}+Shift")
    menu.addSeparator()
    menu.add("review-suggestion", "Review this suggestion on all photos", review_pointed, when=offers.last_pointed)
    menu.add("never-suggestion", "Never suggest this", offers.never_suggest, when=offers.last_pointed)
