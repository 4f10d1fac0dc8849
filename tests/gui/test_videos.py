import pytest
from PIL import ImageQt
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests import videos


def colour_at(widget, point):
    return videos.colour_of(
        ImageQt.fromqpixmap(widget.grab()).convert("RGB").crop((*point.toTuple(), point.x() + 1, point.y() + 1))
    )


@pytest.fixture
def viewer(user, shoots):
    videos.clip(shoots / "a.mp4", ["red", "green", "blue"], seconds=20, rate=5, sound=True)
    videos.live_still(shoots / "b.jpg", "AAAAAA"), videos.live_movie(shoots / "b.mov", "AAAAAA")
    user.press("F5")
    user.search("name:a.mp4 OR type:live")
    user.click_photo("a.mp4")
    return user


def test_the_pointer_scrubs_through_a_tile(viewer):
    grid = viewer.grid
    cell = grid.cell(grid.position)
    assert "A video of 1:00" in grid.accessibleName()
    for x, colour in ((cell.left() + 10, "red"), (cell.right() - 10, "blue")):
        point = grid.viewport().mapTo(viewer.window, QPoint(x, cell.center().y()))
        QTest.mouseMove(viewer.window.windowHandle(), point)
        viewer.wait()
        assert colour_at(grid.viewport(), cell.center() - QPoint(0, 20)) == colour


def test_a_search_opens_at_the_moment_and_plays_on_from_there(viewer, qtbot):
    large = viewer.workspace.large
    viewer.search("type:video, blue")
    viewer.press("E")
    found = large.player.at
    assert found >= 40 and colour_at(large, large.rect().center()) == "blue"
    viewer.press("Space", wait=False)
    qtbot.waitUntil(lambda: large.player.at > found + 0.3, timeout=20_000)
    viewer.press("Space")
    assert not large.player.is_playing
    viewer.click(large, QPoint(60, large.panes()[0].bottom() - 12))
    assert colour_at(large, large.rect().center()) == "red"
    viewer.press(*["Shift+Right"] * 5)
    assert colour_at(large, large.rect().center()) == "green"
    viewer.press("L", "G", wait=False)
    viewer.wait()
    assert not large.player.is_playing


def test_a_live_photo_plays_on_a_key_and_returns_to_its_still(viewer, qtbot):
    player = viewer.workspace.large.player
    viewer.click_photo("b.jpg")
    viewer.press("L", wait=False)
    qtbot.waitUntil(lambda: player.at is not None, timeout=20_000)
    viewer.wait()
    assert viewer.workspace.large.isVisible() and player.at is None and not viewer.notice()
