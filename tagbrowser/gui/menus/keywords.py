"""The Keywords menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from tagbrowser.gui.app.commands import Command, Commands
from tagbrowser.gui.dialogs.accept_all import AcceptAll
from tagbrowser.gui.dialogs.audit import Audit
from tagbrowser.gui.dialogs.hierarchy import Hierarchy
from tagbrowser.gui.menus.parts import Parts
from tagbrowser.records import Scope


def fill(commands: Commands, menu: QMenu, parts: Parts) -> None:
    session, workspace, review, tree = parts.session, parts.workspace, parts.workspace.review, parts.sidebar.keywords

    def choose_review() -> None:
        question = "Show the photos that are likely to deserve this keyword:"
        tree.ask_for_keyword("Review a keyword", question, workspace.start_review)

    def accept_all() -> None:
        is_narrowed = workspace.shows_photos() and (
            session.location.query or session.location.scope != Scope(session.location.folder)
        )
        shown = workspace.grid.results
        ids = tuple((shown.whole or shown).ids.tolist()) if is_narrowed else None
        AcceptAll(session, parts.window, Scope(session.location.folder, ids=ids)).open()

    def in_review() -> bool:
        return session.location.review is not None

    def flag(id_: str, text: str, name: str) -> Command:
        return Command(id_, text, partial(tree.toggle, name), when=tree.entry, checked=partial(tree.has_flag, name))

    def filter_keywords() -> None:
        parts.sidebar.filter.setFocus()
        parts.sidebar.filter.selectAll()

    commands.fill(
        menu,
        [
            Command("review", "&Review a keyword…", choose_review, ["R"]),
            Command(
                "accept-rest",
                "Accept those ticked",
                review.accept_ticked,
                ["Return", "Enter"],
                in_review,
                only_in=workspace.photos,
            ),
            Command(
                "accept-only",
                "Accept those ticked, and reject all others seen",
                partial(review.accept_ticked, True),
                ["Shift+Return", "Shift+Enter"],
                in_review,
                only_in=workspace.photos,
            ),
        ],
        [
            Command("accept-all", "&Accept confident suggestions…", accept_all, ["Ctrl+Shift+A"]),
            Command("audit", "&Check keywords…", lambda: Audit(session, parts.window).open(), ["Ctrl+Shift+C"]),
            Command("hierarchy", "Propose a &hierarchy…", lambda: Hierarchy(session, parts.window).open()),
        ],
        [
            Command("filter", "&Find in the keyword list", filter_keywords, ["Ctrl+L"]),
            Command(
                "review-this",
                "Review this keyword",
                lambda: workspace.start_review(tree.current_key() or ""),
                when=tree.entry,
            ),
            Command("rename", "Re&name keyword…", tree.rename, ["F2"], tree.entry),
            Command("merge", "&Merge keyword into…", tree.merge, when=tree.entry),
            Command("nest", "Nest keyword &under…", tree.move_under, when=tree.entry),
            Command("synonyms", "&Synonyms…", tree.edit_synonyms, when=tree.entry),
            flag("never", "Ne&ver suggest keyword", "never_suggest"),
            flag("private", "Keep out of e&xported files", "is_private"),
            flag("category", "Use only as a cate&gory", "is_category"),
            Command("delete", "&Delete keyword…", tree.delete, when=tree.entry),
        ],
    )
