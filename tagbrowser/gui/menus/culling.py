"""The commands for stars, labels and flags, on Lightroom's keys. With Shift, each then moves to the next photo."""

from collections.abc import Callable
from functools import partial

from tagbrowser.core import culling
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.records import Step

_LABEL_KEYS = dict(zip(culling.LABELS, "6789", strict=False))
_AND_ON = ", then the next photo"


def fill(menu: Menu, window: WindowParts) -> None:
    session, workspace, review = window.session, window.workspace, window.workspace.review

    def mark(name: str, value: str, go_on: bool) -> None:
        ids, library = workspace.cull_targets(), session.library

        def change() -> Step | None:
            is_repeated = name == "label" and library.common_fields(ids, [name])[name] == value
            return library.set_fields(ids, {name: "" if is_repeated else value})

        session.edit(change)
        if go_on:
            workspace.advance()

    def add(to: Menu, name: str, value: str, text: str, key: str, go_on: bool) -> None:
        id_, keys = f"{name}-{value.lower() or 'none'}{'-on' * go_on}", [f"{'Shift+' * go_on}{key}"] if key else []
        if key or not go_on:
            to.add(id_, text + _AND_ON * go_on, partial(mark, name, value, go_on), keys, window.has_selection)

    def flag(id_: str, text: str, key: str, value: str, in_review: Callable[[], None], go_on: bool) -> None:
        def run() -> None:
            if session.location.review is None:
                mark("flag", value, go_on)
            else:
                in_review()

        flags.add(id_, text, run, [key], window.has_selection)

    stars, labels, flags = map(menu.submenu, ("S&tars", "&Label", "Fla&g"))
    for go_on in (False, True):
        stars.addSeparator()
        for count in range(6):
            add(stars, "rating", str(count), counted(count, "star") if count else "No stars", str(count), go_on)
        labels.addSeparator()
        for label in (*culling.LABELS, ""):
            add(labels, "label", label, f"{label or 'No'} label", _LABEL_KEYS.get(label, ""), go_on)
    flag("tick", "Pick; in a review, tick", "P", "pick", review.tick_selected, False)
    flag("strike", "Reject; in a review, strike out or bring back", "X", "reject", review.strike_selected, False)
    add(flags, "flag", "", "No flag", "U", False)
    flags.addSeparator()
    flag("tick-first", f"Pick{_AND_ON}; in a review, tick up to here", "Shift+P", "pick", review.tick_up_to_here, True)
    reject_on = f"Reject{_AND_ON}; in a review, strike out from here on"
    flag("strike-rest", reject_on, "Shift+X", "reject", review.strike_from_here, True)
    add(flags, "flag", "", "No flag", "U", True)
