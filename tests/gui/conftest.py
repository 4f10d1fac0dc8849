import builtins
import os
import sys
import threading
import traceback
from datetime import datetime

import pytest
from PySide6.QtCore import QEvent, QThread
from PySide6.QtWidgets import QApplication

from tagbrowser.catalog.database import Database
from tagbrowser.gui.app.application import tune_for_threads
from tagbrowser.gui.app.window import Window
from tagbrowser.gui.jobs.lane import Lane
from tests import pictures, toys
from tests.gui.user import User


@pytest.fixture
def encoder(request):
    """To a toy, whether a word is a name is chance, and the tests of people use names that the full-size one knows."""
    return toys.ToyEncoder() if "people" in request.fixturenames else toys.SmallToyEncoder()


@pytest.fixture
def never_waits(monkeypatch, tmp_path):
    """Fails the test if the window's thread enters a database, looks at the user's files or waits for a lane.

    There are three exceptions. Before the window is shown and after it is hidden, there is nothing to freeze. The files
    of the program itself, such as its icons and manual, are read as its code is. And Qt's file dialogs and QSettings
    do their own reading, which Python does not see.
    """
    waits = []

    def watch(owner, name, applies=lambda *arguments: True):
        original = getattr(owner, name)

        def watched(*arguments, **options):
            if threading.current_thread() is threading.main_thread() and applies(*arguments):
                frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
                ours = [frame for frame in frames if frame.f_globals.get("__name__", "").startswith("tagbrowser.gui")]
                caller = ours[-1].f_locals.get("self") if ours else None
                if ours and not (isinstance(caller, Window) and caller.isHidden()):
                    waits.append(f"{name} from {ours[0].f_code.co_filename}:{ours[0].f_lineno}")
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    watch(Database, "connection")
    watch(Lane, "wait", lambda lane: lane.parent().parent().isVisible())
    for owner, name in ((os, "stat"), (os, "lstat"), (os, "listdir"), (os, "scandir"), (builtins, "open")):
        watch(owner, name, lambda path=None, *_: str(path).startswith(str(tmp_path)))
    yield waits
    assert not waits


@pytest.fixture
def launch(qtbot, caplog, never_waits):
    """Opens a window on a library. The test fails if a thread outlives it, or an unexpected error was logged."""
    tune_for_threads()
    windows, threads_before = [], set(threading.enumerate())

    def launch(library, folder=None, settle=True):
        window = Window(library)
        windows.append(window)
        window.start(folder and str(folder))
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        user = User(qtbot, window)
        if settle:
            user.wait()
        return user

    yield launch
    for window in windows:
        User(qtbot, window).close()
        assert not [thread.objectName() for thread in window.findChildren(QThread) if thread.isRunning()]
        window.deleteLater()
    for leftover in QApplication.topLevelWidgets():
        leftover.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # or each window would slow all later ones
    ours = [thread for thread in set(threading.enumerate()) - threads_before if not thread.name.startswith("Dummy")]
    assert not ours
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
def user(launch, library, shoots):
    """At the window, with the three shoots indexed and sorted by name: blue0 to blue5, green0..., red0...."""
    user = launch(library, shoots)
    user.menu("View", "Group", "No groups")
    user.menu("View", "Sort", "By name")
    user.click_photo("blue0.jpg")
    return user


@pytest.fixture
def series(launch, library, folder):
    """a.jpg, a burst of three whose second is sharp, and z.jpg."""
    pictures.photo(folder / "a.jpg", taken=datetime(2020, 6, 1, 11))
    pictures.photo(folder / "z.jpg", taken=datetime(2020, 6, 1, 13))
    user = launch(library, toys.burst(folder))
    user.click_photo("burst1.jpg")
    return user
