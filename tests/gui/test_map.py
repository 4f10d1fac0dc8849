"""The map, tracks and the clock, in the window."""

from datetime import datetime

import numpy as np
import pytest
from PIL import ImageColor
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tagbrowser.core import outlines
from tagbrowser.gui.map import tiles
from tests import pictures, toys, tracks
from tests.gui.user import LEFT, NONE, SHIFT
from tests.toys import photo_at

OBAN, LONDON, CARDIFF = (56.41, -5.47), (51.5, -0.12), (51.48, -3.18)


@pytest.fixture
def traveller(launch, library, folder):
    for name, position, day in (("oban1", OBAN, 1), ("oban2", OBAN, 2), ("london", LONDON, 9), ("lost", None, 20)):
        pictures.photo(folder / f"{name}.jpg", ["trip"], gps=position, taken=datetime(2024, 5, day, 10, 5), camera="A")
    user = launch(library, folder)
    user.press("Ctrl+M")
    user.map = user.workspace.map.view
    user.qtbot.waitUntil(lambda: bool(counts(user)))
    return user


def counts(user):
    return sorted((facts, guesses) for _, _, facts, guesses in user.map.pile_boxes())


def spot(user, position):
    return QPointF(*user.map.on_screen(outlines.projected(np.array([position])))[0]).toPoint()


def drop(user, widget, data, point):
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(widget, kind(point, Qt.DropAction.CopyAction, data, LEFT, NONE))
    user.wait()


def stroke(user, points, modifier):
    QTest.mousePress(user.map, LEFT, modifier, points[0])
    for point in points[1:]:
        QTest.mouseMove(user.map, point)
    QTest.mouseRelease(user.map, LEFT, modifier, points[-1])
    user.wait()


def test_the_map_follows_the_search_and_a_pile_selects_its_photos(traveller):
    assert counts(traveller) == [("1", ""), ("2", "")]
    traveller.click(traveller.map, spot(traveller, OBAN))
    assert sorted(traveller.selected()) == ["oban1.jpg", "oban2.jpg"]
    traveller.search("place:London")
    traveller.qtbot.waitUntil(lambda: counts(traveller) == [("1", "")])


def test_a_drag_pans_and_an_area_filters_until_it_is_cleared(traveller):
    before = spot(traveller, OBAN)
    stroke(traveller, [QPoint(100, 100), QPoint(140, 130)], NONE)
    assert (spot(traveller, OBAN) - before - QPoint(40, 30)).manhattanLength() <= 1
    stroke(traveller, [spot(traveller, OBAN) + QPoint(*by) for by in ((-30, -20), (30, -20), (0, 30))], SHIFT)
    assert sorted(traveller.shown()) == ["oban1.jpg", "oban2.jpg"]
    traveller.qtbot.waitUntil(traveller.workspace.map.everywhere.isVisible)
    traveller.click_button("Clear the area")
    assert len(traveller.shown()) == 4


def test_a_photo_with_no_place_is_dragged_onto_the_map(traveller, library, folder):
    traveller.search("place:none")
    traveller.click_photo("lost.jpg")
    drop(traveller, traveller.map, traveller.dragged(), spot(traveller, CARDIFF))
    facts = photo_at(library, folder / "lost.jpg").facts
    assert (facts.latitude, facts.longitude) == pytest.approx(CARDIFF, abs=0.05)
    traveller.press("Ctrl+Z")
    assert photo_at(library, folder / "lost.jpg").facts.latitude is None


def test_a_dropped_track_gives_an_estimate_that_is_counted_apart(traveller, library, tmp_path):
    path = tracks.written(tmp_path / "walk.gpx", tracks.northward(datetime(2024, 5, 20, 9), OBAN, 10))
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(str(path))])
    drop(traveller, traveller.window, data, QPoint(300, 300))
    assert "estimated position to 1 photo" in traveller.notice() and len(library.folders()) == 1
    traveller.qtbot.waitUntil(lambda: counts(traveller) == [("1", ""), ("2", "1")])


def test_only_the_command_opens_a_web_map(traveller, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (opened := []).append)
    traveller.click_photo("london.jpg")
    assert not opened
    traveller.menu("Photo", "Open in a web map")
    assert "mlat=51.50000&mlon=-0.12000" in opened[0].toString()


def test_the_panel_names_the_place_and_describe_takes_a_town_and_a_decade(traveller, library, folder):
    traveller.click_photo("oban1.jpg")
    assert "Oban, Scotland" in traveller.panel.about.description.toolTip()
    traveller.click_photo("lost.jpg")
    traveller.menu("Photo", "Describe")
    for name, text in (("position", "Cologne"), ("taken", "1970s")):
        traveller.panel.describe.entries[name].setFocus()
        traveller.press("Ctrl+A")
        traveller.type(text)
        traveller.press("Return")
    traveller.search("date:1975 place:Germany")
    assert traveller.shown() == ["lost.jpg"]


def test_a_proposed_shift_is_shown_with_its_scenes_and_taken_with_return(launch, library, folder):
    user = launch(library, toys.two_cameras(folder, hours=6))
    user.click_photo("camera1.jpg")
    user.qtbot.waitUntil(lambda: "Clock 6 h off" in [chip.text for chip in user.panel.about.chips.chips])
    user.menu("Photo", "Set the clock")
    assert "3 photos 6 h earlier" in user.dialog.outcome.text() and user.dialog.scenes.isVisible()
    user.press("Return")
    assert photo_at(library, folder / "camera2.jpg").facts.taken == datetime(2024, 5, 1, 9, 50, 20)
    assert photo_at(library, folder / "phone2.jpg").facts.taken == datetime(2024, 5, 1, 9, 50)


@pytest.mark.parametrize("zoom", [3, 5, 8, 13])
def test_land_and_water_are_where_they_belong(zoom, monkeypatch):
    monkeypatch.setattr(tiles.pixels, "of_picture", lambda picture, _: picture)
    on_land = {
        (56.8, -4.3): True,
        (23, 12): True,
        (-25, 133): True,
        (30, -40): False,
        (47.7, -87.5): False,
        (42, 51): False,
    }
    for position, is_land in on_land.items():
        (column, row), (x, y) = np.divmod(outlines.projected(np.array([position]))[0] * 2**zoom, 1)
        picture = tiles.drawn(zoom, int(column), int(row), tiles.lines_of([]), tiles.LIGHT, 1).picture
        colour = picture.getpixel((x * picture.width, y * picture.height))
        assert colour == ImageColor.getrgb(tiles.LIGHT.land if is_land else tiles.LIGHT.water), position


def test_the_map_can_take_most_of_the_room(traveller):
    split = traveller.window.workspace.split
    split.setSizes([1, 10_000])
    assert 0 < split.sizes()[0] <= 240
