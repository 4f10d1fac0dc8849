"""What tasks do off the GUI thread."""

import sys
from io import BytesIO

import pytest
from PIL import Image

from tagbrowser.gui.jobs import pixels
from tagbrowser.gui.jobs.images import pixmap_of
from tagbrowser.gui.jobs.lane import Lane


@pytest.fixture
def qt_calls(monkeypatch):
    """The names of the functions of Qt's that tasks have called."""
    called, perform = set(), Lane._perform

    def note(frame, event, function):
        if event == "c_call" and function.__qualname__.startswith(("Q", "Signal")):
            called.add(function.__qualname__)

    def watched(lane, task):
        sys.setprofile(note)
        try:
            return perform(lane, task)
        finally:
            sys.setprofile(None)

    monkeypatch.setattr(Lane, "_perform", watched)
    return called


def test_tasks_leave_qt_alone_but_for_posting_their_answers(qt_calls, user):
    """Otherwise the window freezes, once in many thousand thumbnails."""
    user.add("sea")
    user.menu("Photo", "Find similar")
    assert not user.window.toolbar.box.example.icon().isNull()
    user.click_photo("blue1.jpg")
    user.press("E", "Z")
    assert user.workspace.large.full.get(user.grid.current)
    assert qt_calls == {"SignalInstance.emit"}


def store_thumbnail(library, monkeypatch, size, cut=None):
    jpeg = BytesIO()
    Image.new("RGB", size, (200, 100, 0)).save(jpeg, "JPEG", quality=100)
    monkeypatch.setattr(library, "thumbnail", lambda photo: jpeg.getvalue()[:cut])


@pytest.mark.parametrize(
    ("size", "box", "fitted"),
    [
        ((400, 300), (100, 100), (100, 75)),
        ((300, 400), (800, 600), (450, 600)),
        ((400, 1), (100, 100), (100, 1)),
        ((400, 300), (0, -4), (1, 1)),
        ((33, 20), None, (33, 20)),
    ],
)
def test_a_picture_fits_its_box_and_keeps_its_colour(qtbot, library, monkeypatch, size, box, fitted):
    store_thumbnail(library, monkeypatch, size)
    shown = pixmap_of(pixels.of_photo(library, None, box, original=False)[0]).toImage()
    assert shown.size().toTuple() == fitted
    assert shown.pixelColor(fitted[0] - 1, fitted[1] - 1).getRgb() == pytest.approx((200, 100, 0, 255), abs=2)


@pytest.mark.parametrize("cut", [1, -200])
def test_a_damaged_thumbnail_is_no_picture_and_says_so(qtbot, library, monkeypatch, cut):
    store_thumbnail(library, monkeypatch, (400, 300), cut)
    made, failure = pixels.of_photo(library, None, (100, 100), original=False)
    assert pixmap_of(made).isNull()
    assert "damaged" in failure
