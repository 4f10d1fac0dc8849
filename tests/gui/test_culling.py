import os
import shutil
import threading
from datetime import datetime, timedelta

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from tagbrowser.core import formatting
from tagbrowser.gui.browse.grid import tiles
from tagbrowser.gui.widgets import field_entry
from tests import pictures, toys
from tests.gui.user import SHIFT


def fields(user):
    photos = user.library.photos(user.library.ids())
    return dict(zip(user.names(user.library.ids()), (photo.facts.fields for photo in photos), strict=True))


def marks(user):
    return {name: words for name, values in fields(user).items() if (words := formatting.marks(values))}


def values(user, field):
    return {name: each[field] for name, each in fields(user).items() if each.get(field)}


def test_lightrooms_keys_mark_and_shift_goes_on(user):
    user.press("3", "6", "Shift+P", "Shift+X", "7", "7", "Shift+5", "9", "P", "U")
    assert marks(user) == {
        "blue0.jpg": "3 stars, picked, Red label",
        "blue1.jpg": "rejected",
        "blue2.jpg": "5 stars",
        "blue3.jpg": "Blue label",
    }
    assert "3 stars, picked, Red label" in tiles.describe(user.grid.tile(0))
    user.search("flag:pick OR label:blue")
    assert user.shown() == ["blue0.jpg", "blue3.jpg"]
    user.press("Esc")
    user.menu("View", "Sort", "By flag")
    assert (user.shown()[0], user.shown()[-1]) == ("blue0.jpg", "blue1.jpg")


def test_a_digit_in_a_field_or_among_the_suggestions_gives_no_stars(user):
    user.click_photo("blue5.jpg")
    user.press("Ctrl+J")
    user.type("2")
    user.press("Esc")
    user.add("route 66 px")
    assert marks(user) == {}


def test_a_stack_takes_keywords_whole_and_stars_on_its_cover(series):
    assert series.shown() == ["a.jpg", "burst1.jpg", "z.jpg"] and series.window.status.count.text() == "5 photos"
    series.add("race")
    series.press("2")
    assert [name for name, words in toys.keywords_by_name(series.library).items() if words] == [
        f"burst{number}.jpg" for number in range(3)
    ]
    assert marks(series) == {"burst1.jpg": "2 stars"}


def test_a_pick_in_an_open_stack_becomes_its_cover(series):
    series.press("T")
    assert series.shown()[1:4] == ["burst0.jpg", "burst1.jpg", "burst2.jpg"]
    series.press("Right", "P", "T")
    assert series.shown() == ["a.jpg", "burst2.jpg", "z.jpg"] and series.selected() == ["burst2.jpg"]
    badge = tiles.stack_box(series.grid.cell(1), tiles.caption_height(series.grid.font()))
    series.click(series.grid.viewport(), badge.center())
    assert len(series.shown()) == 5
    series.press("T", "Shift+T")
    assert len(series.shown()) == 5 and not series.grid.results.stacks


def test_comparing_marks_only_the_current_photo_and_zooms_all(user):
    large = user.workspace.large
    user.click_photo("blue2.jpg", SHIFT)
    user.press("V", "Right", "Shift+4", "X")
    assert list(large.panes()) == [0, 1, 2] and marks(user) == {"blue0.jpg": "4 stars", "blue1.jpg": "rejected"}
    user.press("Down", "Z")
    assert user.selected() == ["blue0.jpg", "blue2.jpg", "blue3.jpg"]
    assert all(large.full.get(photo) for photo in user.grid.selected_ids().tolist())
    user.press("Esc")
    assert user.workspace.page() is user.grid


def test_the_filmstrip_and_full_screen(user):
    strip = user.workspace.filmstrip
    user.press("E")
    user.click(strip, strip.cells()[2].center())
    assert user.selected() == ["blue2.jpg"]
    user.press("F", "1")
    assert user.window.isFullScreen() and not user.panel.isVisible() and marks(user) == {"blue2.jpg": "1 star"}
    user.add("pier")
    assert not user.window.isFullScreen() and "pier" in user.chips()
    user.press("F", "Esc")
    assert not user.window.isFullScreen() and user.window.menuBar().isVisible() and user.grid.isVisible()


def test_a_held_arrow_never_outruns_the_pictures(user):
    large, gate = user.workspace.large, threading.Event()
    user.press("E")
    for lane in ("thumbnails", "disk"):
        user.window.session.lanes[lane].submit(lambda job: gate.wait(10))
    user.grid.images.clear()
    for _ in range(10):
        held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Right, Qt.KeyboardModifier.NoModifier, "", True)
        QApplication.sendEvent(large, held)
        assert large.pixmap(user.grid.current)
    gate.set()
    assert 0 < user.grid.position < 10


def test_duplicates_are_gathered_and_rejected_and_no_file_goes(launch, library, folder):
    pictures.written(folder / "best.jpg", pictures.scene(1), ["sea"])
    pictures.written(folder / "small.jpg", pictures.scene(1).reduce(2), ["boat"], rating=3)
    shutil.copy(pictures.written(folder / "one.jpg", pictures.scene(2)), folder / "one copy.jpg")
    before, user = toys.contents(folder), launch(library, folder)
    user.press("Ctrl+9")
    user.click_photo("one copy.jpg")
    user.press("P")
    assert sorted(user.names(user.grid.keepers)) == ["best.jpg", "one copy.jpg"]
    user.press("Ctrl+A")
    user.click_button("Gather")
    user.click_button("Reject the others")
    assert toys.keywords_by_name(library)["best.jpg"] == {"sea", "boat"} and toys.contents(folder) == before
    assert marks(user) == {
        "best.jpg": "3 stars", "small.jpg": "3 stars, rejected", "one.jpg": "rejected", "one copy.jpg": "picked",
    }  # fmt: skip


def test_captions_one_after_another_and_mixed_values(user):
    user.press("D")
    user.type("The <b>first")
    user.press("Ctrl+Return")
    user.type("Second")
    user.press("Return")
    assert values(user, "caption") == {"blue0.jpg": "The <b>first", "blue1.jpg": "Second"}
    assert user.panel.about.description.text() == "Second"
    user.press("Ctrl+A", "D")
    assert user.panel.describe.entries["caption"].placeholderText() == field_entry.MIXED
    user.type("x")
    user.press("Backspace", "Backspace")
    user.press(*["Tab"] * 4)
    user.type("Oban")
    user.press("Return")
    assert len(values(user, "city")) == 18 and len(values(user, "caption")) == 2
    user.press("D", "Delete", "Return")
    assert not values(user, "caption")
    user.press("Ctrl+Z")
    assert len(values(user, "caption")) == 2


def test_a_preset_and_a_shifted_clock(user):
    user.press("D", "Tab", "Tab")
    user.type("(c) {year} Studio")
    user.panel.describe.ensureWidgetVisible(user.panel.describe.use_preset)
    user.click_button("Keep as preset")
    user.press(*["Tab"] * 7)
    user.type("soon")
    user.press("Return")
    assert "is no shift" in user.panel.describe.error_label.text()
    user.press("Ctrl+A")
    user.type("-1:30")
    user.press("Return", "Ctrl+A", "Shift+D")
    assert set(values(user, "copyright").values()) == {"(c) 2020 Studio"} and len(values(user, "copyright")) == 18
    assert values(user, "taken")["blue0.jpg"] == "2020-05-15T10:30:00"


def test_one_click_accepts_an_estimate_for_a_photo_or_a_selection(launch, library, folder):
    for number in range(4):
        gps = (56.41, -5.47) if number == 0 else None
        pictures.photo(folder / f"{number}.jpg", taken=datetime(2020, 6, 1, 12) + timedelta(minutes=number), gps=gps)
    user = launch(library, folder)
    chips = user.panel.about.chips
    user.click_photo("1.jpg")
    assert chips.chips[0].kind == "offer" and "0.jpg" in chips.chips[0].about
    user.click(chips.viewport(), chips.visualItemRect(chips.item(0)).center())
    assert list(values(user, "position")) == ["0.jpg", "1.jpg"]
    user.press("Ctrl+A")
    assert chips.chips[0].text == "2 positions"
    user.click(chips.viewport(), chips.visualItemRect(chips.item(0)).center())
    assert len(values(user, "position")) == 4


def test_duplicates_show_their_files_and_a_link_is_not_rejected(launch, library, folder):
    real = pictures.written(folder / "real.jpg", pictures.scene(1))
    os.link(real, folder / "real again.jpg")
    pictures.written(folder / "small.jpg", pictures.scene(1).reduce(2))
    user = launch(library, folder)
    user.press("Ctrl+9")
    user.click_photo("real.jpg")
    assert (
        f"Keep: {folder}. 320 × 240 · {real.stat().st_size / 1000:.0f} kB. On the drive" in user.grid.accessibleName()
    )
    user.press("Shift+K")
    assert marks(user) == {"small.jpg": "rejected"}


def test_an_original_that_is_out_of_reach_is_not_rejected_for_its_small_copy(launch, library, folder):
    best = pictures.written(folder / "best.jpg", pictures.scene(1))
    pictures.written(folder / "small.jpg", pictures.scene(1).reduce(2))
    shutil.copy(folder / "small.jpg", folder / "small again.jpg")
    user = launch(library, folder)
    user.press("Ctrl+9")
    user.click_photo("small.jpg")
    best.unlink()
    user.press("Shift+K")
    assert marks(user) == {"small again.jpg": "rejected"}
