"""The Keywords menu."""

from collections.abc import Callable
from functools import partial

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.accept_all import AcceptAll
from tagbrowser.gui.dialogs.audit import Audit
from tagbrowser.gui.dialogs.hierarchy import Hierarchy
from tagbrowser.records import Scope


def fill(menu: Menu, window: WindowParts) -> None:
    session, workspace = window.session, window.workspace
    review, tree = workspace.review, window.sidebar.keywords

    def choose_review() -> None:
        question = "Show the photos that are likely to deserve this keyword:"
        tree.ask_for_keyword("Review a keyword", question, workspace.start_review)

    def accept_all() -> None:
        at, shown = session.location, workspace.grid.results
        is_narrowed = at.shows_photos and (at.query or not at.is_whole_folder)
        ids = tuple((shown.whole or shown).ids.tolist()) if is_narrowed else None
        AcceptAll(session, window, Scope(at.folder, ids=ids)).open()

    def in_review(id_: str, text: str, run: Callable[[], None], *keys: str) -> None:
        menu.add(id_, text, run, keys, lambda: session.location.review is not None, only_in=workspace.photos)

    def review_current() -> None:
        workspace.start_review(tree.current_key() or "")

    def flag(id_: str, text: str, name: str) -> None:
        menu.add(id_, text, partial(tree.toggle, name), when=tree.entry, checked=partial(tree.has_flag, name))

    accept_only = partial(review.accept_ticked, reject_others=True)
    menu.add("review", "&Review a keyword…", choose_review, ["R"])
    in_review("accept-rest", "Accept those ticked", review.accept_ticked, "Return", "Enter")
    in_review(
        "accept-only", "Accept those ticked, and reject all others seen", accept_only, "Shift+Return", "Shift+Enter"
    )
    menu.addSeparator()
    menu.add("accept-all", "&Accept confident suggestions…", accept_all, ["Ctrl+Shift+A"])
    menu.add("audit", "&Check keywords…", lambda: Audit(session, window).open(), ["Ctrl+Shift+C"])
    menu.add("hierarchy", "Propose a &hierarchy…", lambda: Hierarchy(session, window).open())
    menu.addSeparator()
    menu.add("filter", "&Find in the keyword list", window.sidebar.filter.start_typing, ["Ctrl+L"])
    menu.add("review-this", "Review this keyword", review_current, when=tree.entry)
    menu.add("rename", "Re&name keyword…", tree.rename, ["F2"], tree.entry)
    menu.add("merge", "&Merge keyword into…", tree.merge, when=tree.entry)
    menu.add("nest", "Nest keyword &under…", tree.move_under, when=tree.entry)
    menu.add("synonyms", "&Synonyms…", tree.edit_synonyms, when=tree.entry)
    flag("never", "Ne&ver suggest keyword", "never_suggest")
    flag("private", "Keep out of e&xported files", "is_private")
    flag("person", "Keyword is a &person", "is_person")
    flag("category", "Use only as a cate&gory", "is_category")
    menu.add("delete", "&Delete keyword…", tree.delete, when=tree.entry)
