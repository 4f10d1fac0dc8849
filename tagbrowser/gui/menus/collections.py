"""The Collections menu."""

from PySide6.QtWidgets import QMenu

from tagbrowser.gui.app.commands import Command, Commands
from tagbrowser.gui.app.parts import WindowParts


def fill(commands: Commands, menu: QMenu, window: WindowParts) -> None:
    listed, targets = window.sidebar.collections, window.workspace.cull_targets

    def take_out() -> None:
        listed.take_out(targets(), window.workspace.browser.rearrange)

    def is_by_hand() -> bool:
        return (entry := listed.entry()) is not None and entry.query is None

    commands.fill(
        menu,
        [
            Command(
                "collect",
                "Add to the &target collection, or take out",
                lambda: listed.toggle(targets()),
                ["B"],
                targets,
            ),
            Command("collect-in", "&Add to a collection…", lambda: listed.choose(targets()), ["Shift+B"], targets),
            Command(
                "uncollect", "Take &out of the collection shown", take_out, when=lambda: listed.shown() and targets()
            ),
        ],
        [
            Command("new-collection", "&New collection…", lambda: listed.choose([]), ["Ctrl+N"]),
            Command(
                "save-search", "&Save this search…", listed.save_search, when=lambda: window.session.location.query
            ),
        ],
        [
            Command("target", "&Make it the target", listed.make_target, when=is_by_hand),
            Command("rename-collection", "&Rename collection…", listed.rename, when=listed.entry),
            Command("delete-collection", "&Delete collection…", listed.delete, when=listed.entry),
        ],
    )
