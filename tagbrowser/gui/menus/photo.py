"""The Photo menu."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QFileDialog, QMenu

from tagbrowser.gui.app.commands import Command, Commands
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.describe import Describe, apply_preset
from tagbrowser.gui.jobs import other_program
from tagbrowser.gui.menus import culling
from tagbrowser.gui.panel.suggestions import NUMBERED
from tagbrowser.gui.widgets import file_manager
from tagbrowser.records import Photo

# On a Mac, Option with a digit types a character, such as |. Qt calls its Control key Meta.
_ALT = "Meta" if sys.platform == "darwin" else "Alt"


def fill(commands: Commands, menu: QMenu, window: WindowParts) -> None:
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

    def numbered(id_: str, verb: str, act: Callable[[int], None], keys: str) -> Iterator[Command]:
        for row in range(NUMBERED):
            run, n = partial(act, row), row + 1
            yield Command(f"{id_}-{n}", f"{verb} suggestion {n}", run, [f"{keys}+{n}"], partial(offers.has, row))

    commands.fill(
        menu,
        [
            Command("type", "Add &keywords", window.panel.entry.setFocus, ["Ctrl+K"], has_photos),
            Command("take-off", "Take a keyword &off", window.panel.focus_keywords, ["Ctrl+Shift+K"], has_selection),
            Command("next", "&Next photo that needs work", workspace.browser.go_to_unfinished, ["N"], has_photos),
            Command("suggestions", "&Go through the suggestions", offers.focus_list, ["Ctrl+J"], lambda: offers.has(0)),
            Command(
                "accept-usual",
                "Accept your likely &usual words",
                offers.accept_usual,
                [f"{_ALT}+0"],
                offers.has_likely_usual,
            ),
            Command("similar", "Find &similar", workspace.show_similar, ["S"], has_selection),
            Command("similar-file", "Find similar to a file…", similar_to_file),
            Command("open-in", "Op&en in your editor", partial(open_in, False), ["Ctrl+E"], workspace.cull_targets),
            Command("open-with", "Open in another program…", partial(open_in, True), when=workspace.cull_targets),
            Command("reveal", "Show in &file manager", reveal, ["Ctrl+R"], has_selection),
        ],
    )
    menu.addSeparator()
    culling.fill(commands, menu, window)
    estimates = window.panel.about.accept
    commands.fill(
        menu,
        [
            Command("describe", "&Describe…", lambda: Describe(session, workspace).open(), ["D"], has_selection),
            Command(
                "preset", "Apply your name and copyright", lambda: apply_preset(session), ["Shift+D"], has_selection
            ),
            Command("accept-taken", "Accept estimated dates", partial(estimates, "taken"), when=has_selection),
            Command(
                "accept-position", "Accept estimated positions", partial(estimates, "position"), when=has_selection
            ),
        ],
        [
            Command("gather", "Gather the copies’ keywords and stars", copies.gather, ["K"], copies.isVisible),
            Command("reject-copies", "Reject the other copies", copies.reject, ["Shift+K"], copies.isVisible),
        ],
    )
    menu.addSeparator()
    commands.fill(menu.addMenu("&Accept"), numbered("accept", "Accept", offers.accept, _ALT))
    commands.fill(menu.addMenu("&Reject"), numbered("reject", "Reject", offers.reject, f"{_ALT}+Shift"))
    commands.fill(
        menu,
        [
            Command(
                "review-suggestion", "Review this suggestion on all photos", review_pointed, when=offers.last_pointed
            ),
            Command("never-suggestion", "Never suggest this", offers.never_suggest, when=offers.last_pointed),
        ],
    )
