"""The Collections menu."""

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.parts import WindowParts


def fill(menu: Menu, window: WindowParts) -> None:
    session, listed, targets = window.session, window.sidebar.collections, window.workspace.cull_targets

    def take_out() -> None:
        listed.take_out(targets(), window.workspace.browser.rearrange)

    def can_take_out() -> bool:
        return bool(listed.shown() and targets())

    def is_by_hand() -> bool:
        return (entry := listed.entry()) is not None and entry.query is None

    menu.add("collect", "Add to the &target collection, or take out", lambda: listed.toggle(targets()), ["B"], targets)
    menu.add("collect-in", "&Add to a collection…", lambda: listed.choose(targets()), ["Shift+B"], targets)
    menu.add("uncollect", "Take &out of the collection shown", take_out, when=can_take_out)
    menu.addSeparator()
    menu.add("new-collection", "&New collection…", lambda: listed.choose([]), ["Ctrl+N"])
    menu.add("save-search", "&Save this search…", listed.save_search, when=lambda: session.location.query)
    menu.addSeparator()
    menu.add("target", "&Make it the target", listed.make_target, when=is_by_hand)
    menu.add("rename-collection", "&Rename collection…", listed.rename, when=listed.entry)
    menu.add("delete-collection", "&Delete collection…", listed.delete, when=listed.entry)
