"""Every command, in its menu, with its default keys."""

import sys
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from PySide6.QtWidgets import QMainWindow, QMenu

from tagbrowser.gui import exchange, file_manager, widgets
from tagbrowser.gui.commands import Command, Commands
from tagbrowser.gui.dialogs.accept_all import AcceptAll
from tagbrowser.gui.dialogs.audit import Audit
from tagbrowser.gui.dialogs.history import History
from tagbrowser.gui.dialogs.preferences import Preferences
from tagbrowser.gui.dialogs.prompts import Dialog, ask_keyword
from tagbrowser.gui.dialogs.shortcuts import Shortcuts
from tagbrowser.gui.folders import Folders
from tagbrowser.gui.indexer import Indexer
from tagbrowser.gui.inspector.inspector import Inspector
from tagbrowser.gui.panel.side_panel import SidePanel
from tagbrowser.gui.panel.suggestions import NUMBERED
from tagbrowser.gui.saver import Saver
from tagbrowser.gui.session import Session
from tagbrowser.gui.sidebar.sidebar import VIEWS, Sidebar
from tagbrowser.gui.toolbar import GROUPINGS, ORDERS, Toolbar
from tagbrowser.gui.workspace import Workspace
from tagbrowser.records import Scope

# On a Mac, Option with a digit types a character, such as |. Qt calls its Control key Meta.
_ALT = "Meta" if sys.platform == "darwin" else "Alt"
_ABOUT = (
    "Keyword a photo library offline, in your own words. MIT licence.\n\n"
    "It grows from two papers: Li, Ma, Asano and Yoshikawa, “Tag Quality Improvement for Social Image Hosting "
    "Website” (2013), and Hirota, Fukuta, Yokoyama and Ishikawa, “A Robust Clustering Method for Missing Metadata in "
    "Image Search Results” (2012). The model is Google’s SigLIP 2 (Apache-2.0). Place names are from GeoNames (CC BY)."
)


@dataclass(frozen=True)
class Parts:
    """What the commands act on."""

    window: QMainWindow
    session: Session
    workspace: Workspace
    sidebar: Sidebar
    panel: SidePanel
    toolbar: Toolbar
    inspector: Inspector
    indexer: Indexer
    folders: Folders
    saver: Saver

    def has_selection(self) -> bool:
        return len(self.session.selection) > 0


def build_menus(parts: Parts) -> Commands:
    commands, bar = Commands(parts.session.memory, parts.window), parts.window.menuBar()
    menus = {name: bar.addMenu(f"&{name}") for name in ("File", "Edit", "Photo", "Keywords", "View", "Help")}
    # The list of shortcuts is in the order of filling: the keys used most come first.
    for name, fill in (("Photo", _photo), ("Keywords", _keywords), ("Edit", _edit), ("View", _view), ("File", _file)):
        fill(commands, menus[name], parts)
    commands.fill(
        menus["Help"],
        [
            Command("shortcuts", "&Keyboard shortcuts", lambda: Shortcuts(commands, parts.window).open(), ["?", "F1"]),
            Command("log", "Show the &log", lambda: file_manager.reveal(str(parts.session.library.locations.log))),
            Command("about", "&About tagbrowser", lambda: _about(parts.window)),
        ],
    )
    commands.context_menu(parts.workspace.grid, "large", "similar", "type", "copy", "paste", "select-group", "reveal")
    commands.context_menu(parts.sidebar.folders, "refresh", "relocate", "forget")
    commands.context_menu(
        parts.sidebar.keywords, "review-this", "rename", "merge", "nest", "synonyms", "never", "delete"
    )
    commands.context_menu(parts.panel.offers.list, "review-suggestion", "never-suggestion")
    return commands


def _about(window: QMainWindow) -> None:
    dialog = Dialog(window, "About tagbrowser")
    dialog.add_buttons(None, "Close")
    dialog.lay_out(widgets.label(f"tagbrowser {version('tagbrowser')}", "title"), widgets.label(_ABOUT, wrap=True))
    dialog.open()


def _file(commands: Commands, menu: QMenu, parts: Parts) -> None:
    session, window, folders, banner = parts.session, parts.window, parts.folders, parts.workspace.banner
    chosen = parts.sidebar.folders.current_key

    def refresh() -> None:
        parts.workspace.browser.follow_next_change()
        folders.refresh(chosen() or None)

    def uninstall() -> None:
        parts.indexer.run(lambda job: session.library.uninstall_model())

    def lacks_model() -> bool:
        return not session.library.has_model

    commands.fill(menu, [Command("open", "&Open folder…", folders.choose, ["Ctrl+O"])])
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(folders.fill_recent, recent))
    commands.fill(
        menu,
        [
            Command("refresh", "Re&fresh folder", refresh, ["F5"]),
            Command("pause", "Pause or resume indexing", parts.indexer.toggle_pause, when=parts.indexer.isVisible),
            Command("relocate", "Relocate folder…", lambda: folders.relocate(chosen() or ""), when=chosen),
            Command("forget", "Remove folder from the catalogue…", lambda: folders.remove(chosen() or ""), when=chosen),
        ],
        [
            Command("save", "&Save keywords to files", parts.saver.save, ["Ctrl+S"]),
            Command("save-again", "Save all photos again…", parts.saver.save_again),
            Command("revert", "Restore original JPEGs…", parts.saver.revert, when=parts.has_selection),
        ],
        [
            Command("import", "&Import keyword list…", partial(exchange.import_list, session, window)),
            Command("export", "&Export keyword list…", partial(exchange.export_list, session, window)),
            Command("export-csv", "Export photos’ keywords as &CSV…", partial(exchange.export_csv, session, window)),
            Command("export-features", "Export features…", partial(exchange.export_features, session, window)),
        ],
        [
            Command("install", "Install the &model", banner.install, when=lacks_model),
            Command("install-from", "Install the model from a folder…", banner.install_from_folder, when=lacks_model),
            Command(
                "preferences",
                "&Preferences…",
                lambda: Preferences(session, window, banner.install, uninstall).open(),
                ["Ctrl+,"],
            ),
        ],
        [Command("quit", "&Quit", window.close, ["Ctrl+Q"])],
    )


def _edit(commands: Commands, menu: QMenu, parts: Parts) -> None:
    session, workspace, grid = parts.session, parts.workspace, parts.workspace.grid
    library = session.library

    def in_grid() -> bool:
        return workspace.page() is grid

    def find() -> None:
        parts.toolbar.search.setFocus()
        parts.toolbar.search.selectAll()

    undo = partial(session.edit, library.undo, workspace.review.load, "Undone: ")
    redo = partial(session.edit, library.redo, workspace.review.load, "Redone: ")
    commands.fill(
        menu,
        [
            Command("undo", "&Undo", undo, ["Ctrl+Z"]),
            Command("redo", "&Redo", redo, ["Ctrl+Shift+Z", "Ctrl+Y"]),
            Command("history", "&History…", lambda: History(session, parts.window).open(), ["Ctrl+Shift+H"]),
        ],
        [
            Command(
                "copy", "&Copy keywords", partial(exchange.copy_keywords, session), ["Ctrl+C"], parts.has_selection
            ),
            Command(
                "paste", "&Paste keywords", partial(exchange.paste_keywords, session), ["Ctrl+V"], parts.has_selection
            ),
        ],
        [
            Command("select-all", "Select &all", grid.select_all, ["Ctrl+A"], in_grid),
            Command("select-group", "Select the whole &group", grid.select_section, ["A"], in_grid),
            Command("select-none", "Select &none", grid.select_none, ["Ctrl+D"], in_grid),
        ],
        [Command("find", "&Search", find, ["Ctrl+F"])],
    )


def _photo(commands: Commands, menu: QMenu, parts: Parts) -> None:
    session, workspace, offers = parts.session, parts.workspace, parts.panel.offers

    def reveal() -> None:
        for photo in session.library.photos([session.current or 0]):
            file_manager.reveal(photo.path)

    def numbered(verb: str, keys: str) -> list[Command]:
        act = offers.accept if verb == "Accept" else offers.reject
        return [
            Command(
                f"{verb.lower()}-{n}",
                f"{verb} suggestion {n}",
                partial(act, n - 1),
                [f"{keys}+{n}"],
                partial(offers.has, n - 1),
            )
            for n in range(1, NUMBERED + 1)
        ]

    commands.fill(
        menu,
        [
            Command("type", "Add &keywords", parts.panel.entry.setFocus, ["Ctrl+K"], parts.has_selection),
            Command(
                "take-off", "Take a keyword &off", parts.panel.focus_keywords, ["Ctrl+Shift+K"], parts.has_selection
            ),
            Command(
                "next",
                "&Next photo that needs work",
                workspace.browser.go_to_next_needing_work,
                ["N"],
                workspace.shows_photos,
            ),
            Command("similar", "Find &similar", workspace.show_similar, ["S"], parts.has_selection),
            Command("reveal", "Show in &file manager", reveal, ["Ctrl+R"], parts.has_selection),
        ],
    )
    commands.fill(menu.addMenu("&Accept"), numbered("Accept", _ALT))
    commands.fill(menu.addMenu("&Reject"), numbered("Reject", f"{_ALT}+Shift"))
    commands.fill(
        menu,
        [
            Command(
                "review-suggestion",
                "Review this suggestion on all photos",
                lambda: workspace.start_review(offers.last_pointed()),
                when=offers.last_pointed,
            ),
            Command("never-suggestion", "Never suggest this", offers.never_suggest, when=offers.last_pointed),
        ],
    )


def _keywords(commands: Commands, menu: QMenu, parts: Parts) -> None:
    session, workspace, review, tree = parts.session, parts.workspace, parts.workspace.review, parts.sidebar.keywords

    def choose_review() -> None:
        question = "Show the photos that are likely to deserve this keyword:"
        ask_keyword(parts.window, "Review a keyword", question, tree.words.completions, workspace.start_review)

    def accept_all() -> None:
        is_narrowed = workspace.shows_photos() and (workspace.browser.query or workspace.view != "all")
        ids = tuple(workspace.grid.results.ids.tolist()) if is_narrowed else None
        AcceptAll(session, parts.window, Scope(session.scope.folder, ids=ids)).open()

    def in_review() -> bool:
        return review.keyword is not None

    def is_never() -> bool:
        return bool((entry := tree.entry()) and entry.never_suggest)

    def filter_keywords() -> None:
        parts.sidebar.filter.setFocus()
        parts.sidebar.filter.selectAll()

    commands.fill(
        menu,
        [
            Command("review", "&Review a keyword…", choose_review, ["R"]),
            Command("strike", "Strike out, or bring back", review.strike_selected, ["X"], in_review),
            Command("strike-rest", "Strike out from here on", review.strike_from_here, ["Shift+X"], in_review),
            Command(
                "accept-rest",
                "Accept the rest of those seen",
                review.accept_rest,
                ["Return", "Enter"],
                in_review,
                only_in=workspace.photos,
            ),
        ],
        [
            Command("accept-all", "&Accept confident suggestions…", accept_all, ["Ctrl+Shift+A"]),
            Command("audit", "&Check keywords…", lambda: Audit(session, parts.window).open(), ["Ctrl+Shift+C"]),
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
            Command("never", "Ne&ver suggest keyword", tree.toggle_never_suggest, when=tree.entry, checked=is_never),
            Command("delete", "&Delete keyword…", tree.delete, when=tree.entry),
        ],
    )


def _view(commands: Commands, menu: QMenu, parts: Parts) -> None:
    workspace, toolbar, grid, inspector = parts.workspace, parts.toolbar, parts.workspace.grid, parts.inspector

    def option(name: str, value: str, text: str) -> Command:
        arrange = partial(workspace.arrange, {name: value})
        return Command(
            f"{name}-{value}", text, arrange, checked=lambda: getattr(workspace.browser.options, name) == value
        )

    def view(number: int, name: str) -> Command:
        show = partial(workspace.show_view, name)
        return Command(f"view-{name}", VIEWS[name], show, [f"Ctrl+{number}"], checked=lambda: workspace.view == name)

    def step(slider: str, by: int) -> None:
        control = getattr(toolbar, slider)
        control.setValue(control.value() + by * control.singleStep())

    commands.fill(
        menu,
        [
            Command("grid", "&Grid", workspace.show_grid, ["G"]),
            Command("large", "&Large view", workspace.show_large, ["E"], workspace.shows_photos),
            Command("zoom", "&Zoom to 100%, or fit", workspace.toggle_zoom, ["Z"], workspace.shows_photos),
            Command("back", "&Back", workspace.go_back, ["Esc"], only_in=workspace.pages),
        ],
        [view(number, name) for number, name in enumerate(VIEWS, 1)],
        [
            Command(
                "next-group", "Next group", partial(grid.go_to_section, 1), ["."], workspace.shows_photos, repeats=True
            ),
            Command(
                "last-group",
                "Previous group",
                partial(grid.go_to_section, -1),
                [","],
                workspace.shows_photos,
                repeats=True,
            ),
            Command("collapse", "Collapse or expand the group", grid.toggle_section, ["C"], workspace.shows_photos),
            Command(
                "collapse-all", "Collapse or expand all", grid.toggle_all_sections, ["Shift+C"], workspace.shows_photos
            ),
        ],
    )
    commands.fill(
        menu.addMenu("G&roup"),
        [option("grouping", value, text) for value, text in GROUPINGS.items()],
        [
            Command("fewer", "Fewer clusters", partial(step, "detail", -1), ["["], toolbar.detail.isEnabled),
            Command("more", "More clusters", partial(step, "detail", 1), ["]"], toolbar.detail.isEnabled),
        ],
    )
    commands.fill(menu.addMenu("&Sort"), [option("order", value, text) for value, text in ORDERS.items()])
    commands.fill(
        menu,
        [
            Command("larger", "Larger thumbnails", partial(step, "tile", 1), ["+", "="], repeats=True),
            Command("smaller", "Smaller thumbnails", partial(step, "tile", -1), ["-"], repeats=True),
        ],
        [
            Command(
                "inspect",
                "&Inspect",
                lambda: inspector.setVisible(not inspector.isVisible()),
                ["Ctrl+I"],
                checked=inspector.isVisible,
            )
        ],
    )
