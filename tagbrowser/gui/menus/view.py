"""The View menu."""

from functools import partial

from PySide6.QtWidgets import QMenu, QSlider

from tagbrowser.gui.app.commands import Command, Commands
from tagbrowser.gui.app.location import VIEWS
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.app.toolbar import GROUPINGS, ORDERS

# Ctrl+1 and so on.
_VIEW_KEYS = ("all", "untagged", "review", "unsaved", "problems", "unfinished", "overruled", "people", "duplicates")


def fill(commands: Commands, menu: QMenu, window: WindowParts) -> None:
    session, boxes, browser = window.session, window.workspace.large.boxes, window.workspace.browser
    workspace, toolbar, grid, inspector = window.workspace, window.toolbar, window.workspace.grid, window.inspector
    has_photos, pages = workspace.shows_photos, workspace.pages

    def option(name: str, value: str, text: str) -> Command:
        arrange = partial(workspace.arrange, {name: value})
        return Command(f"{name}-{value}", text, arrange, checked=lambda: getattr(browser.options, name) == value)

    def view(name: str) -> Command:
        show, key = partial(workspace.show_view, name), f"Ctrl+{_VIEW_KEYS.index(name) + 1}"
        return Command(f"view-{name}", VIEWS[name], show, [key], checked=lambda: session.location.view == name)

    def in_stack() -> bool:
        return session.current in grid.results.stacks and not workspace.large.is_comparing

    def can_stack() -> bool:
        return session.location.shows_results and not workspace.large.is_comparing

    def step(slider: QSlider, by: int) -> None:
        slider.setValue(slider.value() + by * slider.singleStep())

    commands.fill(
        menu,
        [
            Command("grid", "&Grid", workspace.show_grid, ["G"]),
            Command("large", "&Large view", workspace.show_large, ["E"], has_photos),
            Command("compare", "&Compare", workspace.compare, ["V"], lambda: session.location.shows_results),
            Command("full-screen", "F&ull screen", window.full_screen.toggle, ["F", "F11"], has_photos),
            Command("zoom", "&Zoom to 100%, or fit", workspace.toggle_zoom, ["Z"], has_photos),
            Command("faces", "Faces in the large view", boxes.toggle, ["O"], boxes.is_available, lambda: boxes.is_on),
            Command("back", "&Leave the large view, review or search", workspace.go_up, ["Esc"], only_in=pages),
            Command("go-back", "&Back", session.back, ["Alt+Left", "Back"], toolbar.back.isEnabled),
            Command("go-forward", "&Forward", session.forward, ["Alt+Right", "Forward"], toolbar.forward.isEnabled),
        ],
        [view(name) for name in VIEWS],
        [
            Command("next-group", "Next group", partial(grid.go_to_section, 1), ["."], has_photos, repeats=True),
            Command("last-group", "Previous group", partial(grid.go_to_section, -1), [","], has_photos, repeats=True),
            Command("collapse", "Collapse or expand the group", grid.toggle_section, ["C"], has_photos),
            Command("collapse-all", "Collapse or expand all", grid.toggle_all_sections, ["Shift+C"], has_photos),
        ],
        [
            Command("stack", "Open or close the stack", browser.toggle_stack, ["T"], in_stack),
            Command(
                "stacks", "Stack bursts", browser.toggle_stacking, ["Shift+T"], can_stack, lambda: browser.stacks_bursts
            ),
        ],
    )
    commands.fill(
        menu.addMenu("G&roup"),
        [option("grouping", value, text) for value, text in GROUPINGS.items()],
        [
            Command("fewer", "Fewer clusters", partial(step, toolbar.detail, -1), ["["], toolbar.detail.isEnabled),
            Command("more", "More clusters", partial(step, toolbar.detail, 1), ["]"], toolbar.detail.isEnabled),
        ],
    )
    commands.fill(menu.addMenu("&Sort"), [option("order", value, text) for value, text in ORDERS.items()])
    commands.fill(
        menu,
        [
            Command("larger", "Larger thumbnails", partial(step, toolbar.tile, 1), ["+", "="], repeats=True),
            Command("smaller", "Smaller thumbnails", partial(step, toolbar.tile, -1), ["-"], repeats=True),
        ],
        [Command("inspect", "&Inspect", inspector.toggle, ["Ctrl+I"], checked=inspector.isVisible)],
    )
