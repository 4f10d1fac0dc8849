"""The menu bar, the Help menu and the context menus."""

from importlib.metadata import version

from PySide6.QtWidgets import QMainWindow

from tagbrowser.gui.app.commands import Commands, Menu
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.manual import Manual
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.dialogs.shortcuts import Shortcuts
from tagbrowser.gui.menus import collections, edit, file, keywords, photo, view
from tagbrowser.gui.widgets import file_manager, kit

_ABOUT = (
    "Keyword a photo library offline, in your own words. MIT licence.\n\n"
    "It grows from two papers: Li, Ma, Asano and Yoshikawa, “Tag Quality Improvement for Social Image Hosting "
    "Website” (2013), and Hirota, Fukuta, Yokoyama and Ishikawa, “A Robust Clustering Method for Missing Metadata in "
    "Image Search Results” (2012). The model is Google’s SigLIP 2 (Apache-2.0). Faces are found by YuNet (MIT) and "
    "told apart by SFace (Apache-2.0). Text is read by PP-OCRv6 (Apache-2.0). Place names are from GeoNames (CC BY), "
    "borders are © OpenStreetMap contributors (ODbL), and the map is made with Natural Earth."
)


def build_menus(window: WindowParts) -> Commands:
    commands, bar = Commands(window.session.settings, window), window.menuBar()
    titles = {file: "&File", edit: "&Edit", photo: "&Photo", keywords: "&Keywords", collections: "&Collections"}
    menus = {module: Menu(commands, title, bar) for module, title in (titles | {view: "&View"}).items()}
    # The list of shortcuts is in the order of filling: the keys used most come first.
    for module in (photo, keywords, edit, view, collections, file):
        module.fill(menus[module], window)
    about = Menu(commands, "&Help", bar)
    about.add("manual", "&Manual", lambda: Manual(window).show(), ["F1"])
    about.add("shortcuts", "&Keyboard shortcuts", lambda: Shortcuts(commands, window).open(), ["?"])
    about.add("log", "Show the &log", lambda: file_manager.reveal(str(window.session.library.locations.log)))
    about.add("about", "&About tagbrowser", lambda: _about(window))
    for menu in (*menus.values(), about):
        bar.addMenu(menu)
    sidebar, attach = window.sidebar, commands.context_menu
    looking = "large compare similar type describe done copy paste select-group"
    attach(
        window.workspace.grid,
        f"{looking} collect collect-in uncollect turn-left turn-right move rename-files deliver open-in reveal",
    )
    attach(window.panel.keywords, "pin by-relevance as-in-files")
    attach(sidebar.folders, "refresh move-folder relocate forget")
    attach(sidebar.collections, "new-collection target rename-collection delete-collection")
    attach(sidebar.keywords, "review-this rename merge nest synonyms never private category delete hierarchy")
    attach(window.panel.offers.list, "review-suggestion never-suggestion")
    return commands


def _about(window: QMainWindow) -> None:
    dialog = Dialog(window, "About tagbrowser")
    dialog.add_buttons(None, "Close")
    dialog.lay_out(kit.label(f"tagbrowser {version('tagbrowser')}", "title"), kit.label(_ABOUT, wrap=True))
    dialog.open()
