"""The Photo menu's commands for the keywords and suggestions in the side panel."""

import sys
from collections.abc import Callable
from functools import partial

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.panel.contents import Group
from tagbrowser.gui.panel.suggestions import NUMBERED
from tagbrowser.records import Step

# On a Mac, Option with a digit types a character, such as |. Qt calls its Control key Meta.
_ALT = "Meta" if sys.platform == "darwin" else "Alt"


def on_selection(session: Session, change: Callable[[list[int]], Step | None]) -> Callable[[], None]:
    return lambda: session.edit(change, session.selection.tolist())


def fill(menu: Menu, window: WindowParts) -> None:
    session, workspace, panel, offers = window.session, window.workspace, window.panel, window.panel.offers
    keywording, pointed = session.library.keywording, panel.keywords.current_keyword
    has_selection, has_photos = window.has_selection, workspace.shows_photos

    def review_pointed() -> None:
        workspace.start_review(offers.last_pointed())

    def on_list(act: Callable[..., None], *arguments: object) -> Callable[[], None]:
        def run() -> None:
            panel.show_suggestions()
            act(*arguments)

        return run

    def likely(id_: str, text: str, group: Group, key: str) -> None:
        menu.add(id_, text, on_list(offers.accept_likely, group), [key], partial(offers.has_likely, group))

    def finish() -> None:
        panel.own.mark_done(True)
        workspace.advance()

    def numbered(verb: str, act: Callable[[int], None], keys: str) -> None:
        rows = menu.submenu(f"&{verb}")
        for row in range(NUMBERED):
            run, applies, n = on_list(act, row), partial(offers.may_have, row), row + 1
            rows.add(f"{verb.lower()}-{n}", f"{verb} suggestion {n}", run, [f"{keys}+{n}"], applies)

    menu.add("type", "Add &keywords", window.panel.entry.setFocus, ["Ctrl+K"], has_photos)
    menu.add("take-off", "Take a keyword &off, or move it", panel.focus_keywords, ["Ctrl+Shift+K"], has_selection)
    order = menu.submenu("Order of the keywords")
    order.add("pin", "Pin this keyword first, or unpin it", lambda: panel.own.toggle_pin(pointed()), when=pointed)
    order.add("by-relevance", "By relevance", on_selection(session, keywording.unpin), when=has_selection)
    order.add(
        "as-in-files", "As in the photo’s file", on_selection(session, keywording.pin_as_in_files), when=has_selection
    )
    menu.add("done", "Done, and go on", finish, ["Q"], has_selection)
    menu.add("not-done", "Not done", partial(panel.own.mark_done, False), ["Shift+Q"], has_selection)
    menu.add("next", "&Next photo that needs work", workspace.browser.go_to_unfinished, ["N"], has_photos)
    menu.add(
        "suggestions",
        "&Go through the suggestions",
        on_list(offers.focus_list),
        ["Ctrl+J"],
        partial(offers.may_have, 0),
    )
    menu.add(
        "more-suggestions",
        "&More suggestions",
        on_list(offers.toggle_more),
        ["M"],
        has_photos,
        lambda: offers.shows_more,
    )
    likely("accept-picture", "Accept the likely words in the picture", "picture", "Y")
    likely("accept-more", "Accept the likely words under More", "more", "Shift+M")
    likely("accept-usual", "Accept your likely &usual words", "usual", f"{_ALT}+0")
    numbered("Accept", offers.accept, _ALT)
    numbered("Reject", offers.reject, f"{_ALT}+Shift")
    menu.add("review-suggestion", "Review this suggestion on all photos", review_pointed, when=offers.last_pointed)
    menu.add("never-suggestion", "Never suggest this", offers.never_suggest, when=offers.last_pointed)
