"""The commands for stars, labels and flags, on Lightroom's keys. With Shift, each then moves to the next photo."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from tagbrowser.core import culling
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.commands import Command, Commands
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.records import Step

_LABEL_KEYS = dict(zip(culling.LABELS, "6789", strict=False))
_AND_ON = ", then the next photo"


def fill(commands: Commands, menu: QMenu, window: WindowParts) -> None:
    session, workspace, review = window.session, window.workspace, window.workspace.review

    def mark(name: str, value: str, go_on: bool) -> None:
        ids, library = workspace.cull_targets(), session.library

        def change() -> Step | None:
            is_repeated = name == "label" and library.common_fields(ids, [name])[name] == value
            return library.set_fields(ids, {name: "" if is_repeated else value})

        session.edit(change)
        if go_on:
            workspace.advance()

    def command(name: str, value: str, text: str, key: str, go_on: bool) -> Command:
        id_, keys = f"{name}-{value.lower() or 'none'}{'-on' * go_on}", [f"{'Shift+' * go_on}{key}"] if key else []
        return Command(id_, text + _AND_ON * go_on, partial(mark, name, value, go_on), keys, window.has_selection)

    def flag(id_: str, text: str, key: str, value: str, in_review: Callable[[], None], go_on: bool = False) -> Command:
        def run() -> None:
            if session.location.review is None:
                mark("flag", value, go_on)
            else:
                in_review()

        return Command(id_, text, run, [key], window.has_selection)

    both = (False, True)
    pick_on = f"Pick{_AND_ON}; in a review, tick up to here"
    reject_on = f"Reject{_AND_ON}; in a review, strike out from here on"
    stars = [(str(count), counted(count, "star") if count else "No stars", str(count)) for count in range(6)]
    labels = [
        *((label, f"{label} label", _LABEL_KEYS.get(label, "")) for label in culling.LABELS),
        ("", "No label", ""),
    ]
    commands.fill(menu.addMenu("S&tars"), *([command("rating", *each, go_on) for each in stars] for go_on in both))
    commands.fill(
        menu.addMenu("&Label"), *([command("label", *each, on) for each in labels if each[2] or not on] for on in both)
    )
    commands.fill(
        menu.addMenu("Fla&g"),
        [
            flag("tick", "Pick; in a review, tick", "P", "pick", review.tick_selected),
            flag("strike", "Reject; in a review, strike out or bring back", "X", "reject", review.strike_selected),
            command("flag", "", "No flag", "U", False),
        ],
        [
            flag("tick-first", pick_on, "Shift+P", "pick", review.tick_up_to_here, go_on=True),
            flag("strike-rest", reject_on, "Shift+X", "reject", review.strike_from_here, go_on=True),
            command("flag", "", "No flag", "U", True),
        ],
    )
