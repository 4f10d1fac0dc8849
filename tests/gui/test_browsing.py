"""Getting about, and what the window remembers."""

import os
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QHeaderView, QMenu, QWidget

from tagbrowser.gui.browse.grid import tiles
from tagbrowser.gui.widgets import theme
from tagbrowser.library import Library
from tests import pictures, toys
from tests.gui.user import CONTROL


def test_arrows_move_shift_extends_and_control_leaves_the_selection(user):
    columns = user.grid.tiling.columns
    user.press("Right", "Down")
    assert user.selected() == [user.shown()[1 + columns]]
    user.press("Shift+Up")
    assert user.selected() == user.shown()[1 : 2 + columns]
    user.press("Home", "Ctrl+Right", "Ctrl+Right", "Space")
    assert user.selected() == ["blue0.jpg", "blue2.jpg"]
    user.click_photo("blue0.jpg", CONTROL)
    assert user.selected() == ["blue2.jpg"]
    user.press("End")
    assert user.selected() == ["red5.jpg"]
    assert user.grid.viewport().rect().contains(user.grid.cell(17))


def test_a_collapsed_group_is_skipped_and_never_selected(user):
    user.menu("View", "Group", "By folder")
    header = user.grid.header_box(1)
    user.click(user.grid.viewport(), header.center())
    user.click_photo("blue5.jpg")
    user.press("Right")
    assert user.selected() == ["red0.jpg"]
    user.press("Ctrl+A")
    assert len(user.selected()) == 12
    user.press("Shift+C", "Home", ".", "A")
    assert user.selected() == [f"green{number}.jpg" for number in range(6)]


def test_the_large_view_preloads_its_neighbours_and_zooms(user):
    user.press("Shift+Right", "E")
    large = user.workspace.large
    assert large.isVisible() and user.selected() == ["blue1.jpg"]
    assert all(large.fitted.get(photo) for photo in user.grid.results.ids[:3].tolist())
    user.press("Right", "Z")
    assert large.full.get(user.grid.current).size().toTuple() == (64, 48)
    user.press("G")
    assert user.grid.hasFocus() and user.selected() == ["blue2.jpg"]


def test_views_and_folders_narrow_the_grid_and_an_edit_does_not_reflow_it(user, shoots):
    user.click_row(user.window.sidebar.folders, str(shoots / "red"))
    user.click_row(user.window.sidebar.views, "untagged")
    assert user.shown() == ["red4.jpg", "red5.jpg"]
    user.add("dusk")
    assert user.shown() == ["red4.jpg", "red5.jpg"]
    assert user.window.sidebar.views.rows["untagged"].text(1) == "1"
    user.press("Ctrl+4")
    assert user.shown() == ["red4.jpg"]


def test_new_photos_do_not_rearrange_a_grid_that_is_in_use(user, shoots):
    before = user.shown()
    pictures.photo(shoots / "blue" / "a.jpg")
    user.window.folders.refresh(None)
    user.wait()
    assert user.shown()[:18] == before
    user.click_button("Rearrange")
    assert user.shown()[0] == "a.jpg" and user.selected() == ["blue0.jpg"]


def test_a_heading_does_not_go_on_calling_analysed_photos_not_analysed(user, shoots):
    pictures.photo(shoots / "blue" / "a.jpg", colour="navy")
    user.library.scan(shoots)
    user.menu("View", "Group", "Clusters")
    user.click_photo("blue1.jpg")
    before = user.shown()
    assert user.grid.results.sections[-1].label == "Not analysed"
    user.window.indexer.run()  # as after the model is installed
    user.wait()
    assert user.shown() == before and user.grid.results.sections[-1].label == "Not arranged yet"


def test_a_malformed_query_says_what_is_wrong_and_nonsense_says_so(user):
    user.search("iso:lots")
    assert "lots" in user.notice() and len(user.shown()) == 18
    user.search("keyword:absent")
    assert not user.shown() and "No photo matches" in user.grid.empty_text and not user.notice()
    user.press("Esc")
    assert len(user.shown()) == 18 and not user.window.toolbar.search.text()


def test_find_similar_puts_the_same_shoot_first(user):
    user.press("S")
    assert {name[:4] for name in user.shown()[:3]} == {"blue"}


def test_estimates_are_amber_on_the_tile_and_named_as_estimates(user):
    def has_amber(position):
        image = user.grid.viewport().grab(user.grid.cell(position)).toImage()
        caption, amber = range(image.height() - 40, image.height()), theme.colours().estimate
        return any(image.pixelColor(x, y).name() == amber for x in range(image.width()) for y in caption)

    assert has_amber(5) and not has_amber(0)
    user.click_photo("blue5.jpg")
    assert "Estimated, not recorded: " in user.grid.accessibleName() and "No keywords" in user.grid.accessibleName()
    assert {chip.kind for chip in user.panel.about.chips.chips} == {"estimate"}
    assert "Estimated" not in " ".join(tiles.describe(user.grid.tile(0)))


def test_dragging_out_offers_the_selected_files(user, shoots):
    user.press("Shift+Right")
    assert [url.fileName() for url in user.dragged().urls()] == ["blue0.jpg", "blue1.jpg"]


def test_the_window_comes_back_as_it_was_left(user, launch, shoots):
    user.click_row(user.window.sidebar.folders, str(shoots / "green"))
    user.search("keyword:forest")
    user.press("Right", "Right", "+")
    size = user.window.toolbar.tile.value()
    user.press("Ctrl+Q", wait=False)
    with Library(user.library.locations.catalog, encoder=toys.SmallToyEncoder()) as library:
        again = launch(library)
        assert again.shown() == [f"green{number}.jpg" for number in range(4)]
        assert again.selected() == ["green2.jpg"]
        assert (again.window.toolbar.tile.value(), again.window.toolbar.search.text()) == (size, "keyword:forest")
        again.window.close()


def test_a_key_can_be_changed_and_is_remembered(user):
    user.press("?")
    user.type("next photo")
    user.press("Tab", "Return")
    user.press("E", wait=False)
    user.qtbot.waitUntil(lambda: "Large view" in user.dialog.note.text())
    user.press("Esc", "E")
    assert user.selected() == ["blue4.jpg"] and user.grid.isVisible()
    assert user.window.session.settings.get("keys", {}) == {"next": ["E"], "large": []}


def test_every_action_is_in_a_menu_and_no_two_share_a_key(user):
    actions = user.window.commands.actions.values()
    in_menus = {action for menu in user.window.menuBar().findChildren(QMenu) for action in menu.actions()}
    assert set(actions) <= in_menus
    keys = [keys.toString() for action in actions for keys in action.shortcuts()]
    assert len(keys) == len(set(keys)) and all(keys)


def test_tab_reaches_every_part_and_each_has_a_name(user):
    user.click_photo("blue5.jpg")
    reached = []
    while not reached or reached[-1] is not user.grid:
        user.press("Tab", wait=False)
        reached.append(QApplication.focusWidget())
        assert len(reached) < 40
    window = user.window
    assert {
        window.toolbar.search,
        window.sidebar.folders,
        window.sidebar.keywords,
        user.panel.entry,
        user.panel.offers.list,
    } < set(reached)
    for widget in window.findChildren(QWidget):
        is_stop = widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        if is_stop and not isinstance(widget, QHeaderView):
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget


def test_it_fits_a_small_screen_even_with_inspect_open(user):
    if len({user.window.fontMetrics().horizontalAdvance(letter) for letter in "iW"}) == 1:
        pytest.skip("no font is installed, so every letter is a wide box")
    user.press("Ctrl+I")
    smallest = user.window.minimumSizeHint()
    assert smallest.width() <= 1280 and smallest.height() <= 690


def test_preferences_change_the_theme_and_show_disk_use(user):
    user.press("Ctrl+,")
    dialog = user.dialog
    assert "MB" in dialog.thumbnails.text()
    dialog.theme.setFocus()
    user.press("End")
    assert theme.colours() is theme.LIGHT
    user.press("Up")
    assert theme.colours() is theme.DARK


def test_an_unplugged_folder_stays_and_can_be_relocated_or_removed(user, shoots, monkeypatch):
    user.add("kept")
    moved = shoots.rename(shoots.with_name("elsewhere"))
    user.press("F5")
    folders = user.window.sidebar.folders
    assert "offline" in folders.rows[str(shoots)].text(0) and len(user.shown()) == 18
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *_: str(moved))
    user.menu("File", "Relocate folder")
    assert "kept" in toys.photo_at(user.library, moved / "blue" / "blue0.jpg").keywords
    user.click_row(folders, str(moved / "blue"))
    user.menu("File", "Remove folder from the catalogue")
    assert any(
        "unsaved edits of 1 photo" in label.text()
        for label in user.dialog.findChildren(type(user.panel.offers.heading))
    )
    user.click_button("Remove")
    assert len(user.shown()) == 12 and len(list(moved.rglob("*.jpg"))) == 18


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows a name that is not Unicode")
def test_a_folder_whose_name_is_not_unicode_works(launch, library, folder):
    odd = folder / os.fsdecode(b"f\xf6hr")
    pictures.photo(odd / os.fsdecode(b"\xe4.jpg"))
    user = launch(library, folder)
    user.click_row(user.window.sidebar.folders, str(odd))
    user.add("found")
    assert user.chips() == ["found"]
