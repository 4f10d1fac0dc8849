"""The View menu."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QSlider

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.location import VIEWS
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.app.toolbar import GROUPINGS, ORDERS

# Ctrl+1 and so on.
_VIEW_KEYS = ("all", "untagged", "review", "unsaved", "problems", "unfinished", "overruled", "people", "duplicates")


def fill(menu: Menu, window: WindowParts) -> None:
    session, boxes, browser = window.session, window.workspace.large.boxes, window.workspace.browser
    workspace, toolbar, grid, inspector = window.workspace, window.toolbar, window.workspace.grid, window.inspector
    has_photos, pages = workspace.shows_photos, workspace.pages

    def options(submenu: Menu, name: str, texts: Mapping[str, str]) -> None:
        for value, text in texts.items():
            submenu.add(f"{name}-{value}", text, partial(workspace.arrange, {name: value}), checked=is_set(name, value))

    def is_set(name: str, value: str) -> Callable[[], bool]:
        return lambda: getattr(browser.options, name) == value

    def view(name: str) -> None:
        show, key = partial(workspace.show_view, name), f"Ctrl+{_VIEW_KEYS.index(name) + 1}"
        menu.add(f"view-{name}", VIEWS[name], show, [key], checked=lambda: session.location.view == name)

    def in_stack() -> bool:
        return session.current in grid.results.stacks and not workspace.large.is_comparing

    def can_stack() -> bool:
        return session.location.shows_results and not workspace.large.is_comparing

    def step(slider: QSlider, by: int) -> None:
        slider.setValue(slider.value() + by * slider.singleStep())

    menu.add("grid", "&Grid", workspace.show_grid, ["G"])
    menu.add("large", "&Large view", workspace.show_large, ["E"], has_photos)
    menu.add("compare", "&Compare", workspace.compare, ["V"], lambda: session.location.shows_results)
    menu.add("map", "&Map", workspace.toggle_map, ["Ctrl+M"], checked=workspace.map.isVisible)
    menu.add("full-screen", "F&ull screen", window.full_screen.toggle, ["F", "F11"], has_photos)
    menu.add("zoom", "&Zoom to 100%, or fit", workspace.toggle_zoom, ["Z"], has_photos)
    menu.add("faces", "Faces in the large view", boxes.toggle, ["O"], boxes.is_available, lambda: boxes.is_on)
    read = workspace.large.text
    menu.add(
        "outlines",
        "Text in the large view",
        read.toggle_outlines,
        ["Shift+O"],
        lambda: read.is_on,
        lambda: read.is_outlined,
    )
    menu.add("weaker", "&Weaker matches", browser.toggle_weaker, ["W"], workspace.found.weaker.isVisible)
    menu.add("back", "&Leave the large view, review or search", workspace.go_up, ["Esc"], only_in=pages)
    menu.add("go-back", "&Back", session.back, ["Alt+Left", "Back"], toolbar.back.isEnabled)
    menu.add("go-forward", "&Forward", session.forward, ["Alt+Right", "Forward"], toolbar.forward.isEnabled)
    menu.addSeparator()
    for name in VIEWS:
        view(name)
    menu.addSeparator()
    menu.add("next-group", "Next group", partial(grid.go_to_section, 1), ["."], has_photos, repeats=True)
    menu.add("last-group", "Previous group", partial(grid.go_to_section, -1), [","], has_photos, repeats=True)
    menu.add("collapse", "Collapse or expand the group", grid.toggle_section, ["C"], has_photos)
    menu.add("collapse-all", "Collapse or expand all", grid.toggle_all_sections, ["Shift+C"], has_photos)
    menu.addSeparator()
    menu.add("stack", "Open or close the stack", browser.toggle_stack, ["T"], in_stack)
    menu.add("stacks", "Stack bursts", browser.toggle_stacking, ["Shift+T"], can_stack, lambda: browser.stacks_bursts)
    options(group := menu.submenu("G&roup"), "grouping", GROUPINGS)
    group.addSeparator()
    group.add("fewer", "Fewer clusters", partial(step, toolbar.detail, -1), ["["], toolbar.detail.isEnabled)
    group.add("more", "More clusters", partial(step, toolbar.detail, 1), ["]"], toolbar.detail.isEnabled)
    options(menu.submenu("&Sort"), "order", ORDERS)
    menu.addSeparator()
    menu.add("larger", "Larger thumbnails", partial(step, toolbar.tile, 1), ["+", "="], repeats=True)
    menu.add("smaller", "Smaller thumbnails", partial(step, toolbar.tile, -1), ["-"], repeats=True)
    menu.addSeparator()
    menu.add("inspect", "&Inspect", inspector.toggle, ["Ctrl+I"], checked=inspector.isVisible)
