import threading

import pytest
from PySide6.QtCore import QEvent, QThread
from PySide6.QtWidgets import QApplication

from tagbrowser.gui.app.application import tune_for_threads
from tagbrowser.gui.app.window import Window
from tests.gui.user import User


@pytest.fixture
def launch(qtbot, caplog):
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
        window.close()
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
