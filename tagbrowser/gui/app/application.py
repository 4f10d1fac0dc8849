"""Starting and ending the program that shows the window."""

import ctypes
import gc
import linecache
import logging
import os
import signal
import sys
from contextlib import ExitStack, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QEvent, QMessageLogContext, QTimer, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from tagbrowser.core.threads import leave_cores_free
from tagbrowser.errors import Busy, DamagedCatalog, TagbrowserError
from tagbrowser.gui.app import garbage
from tagbrowser.gui.app.choosing import choosing
from tagbrowser.gui.app.window import Window
from tagbrowser.gui.browse.welcome import icon
from tagbrowser.gui.dialogs import recovery
from tagbrowser.gui.widgets import theme
from tagbrowser.library import Library
from tagbrowser.library.catalog import Catalog
from tagbrowser.settings import locations

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_ALREADY_OPEN = "tagbrowser is already open on this catalogue. Use that window: File › Open folder adds a folder to it."


class Application(QApplication):
    opened = Signal(str)  # on macOS, a folder that was dropped on the Dock icon

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.opened.emit(event.file())
            return True
        return super().event(event)


def _exit_on_fatal_message(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
    """Exit with a readable message when Qt cannot reach the display. Qt would abort once this returned."""
    if kind == QtMsgType.QtFatalMsg:
        print("tagbrowser: The window cannot open, because Qt cannot reach the display.", file=sys.stderr, flush=True)
        os._exit(1)
    print(text, file=sys.stderr)


def tune_for_threads() -> None:
    # A busy worker would otherwise keep the GUI thread waiting 5 ms for the GIL, many times a frame.
    sys.setswitchinterval(0.0005)
    linecache.clearcache()  # PySide reads the source of every module that is imported, and it would be kept
    # Leave the modules out of full garbage collections, and those to `garbage.Collector`.
    gc.freeze()
    gc.set_threshold(2000, 10, garbage.OVERDUE)
    # glibc would give each lane a heap of its own, and never shrink any of them.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 8 * 2**20)  # larger arrays would leave holes in the heap
        mallopt(_M_TRIM_THRESHOLD, 24 * 2**20)
    leave_cores_free()


def make_application() -> Application:
    tune_for_threads()
    qInstallMessageHandler(_exit_on_fatal_message)
    application = Application(["tagbrowser"])
    qInstallMessageHandler(None)
    application.setApplicationName("tagbrowser")
    application.setDesktopFileName("tagbrowser")
    application.setWindowIcon(icon())
    theme.apply("system")
    return application


def _start_log(path: Path) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", errors="replace")
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s %(message)s")


def open_library(catalog: Path | None) -> Library | None:
    """Open the library, offering to restore a damaged or deleted catalogue. Return None if the user quits instead."""
    try:
        library = Library(catalog)
        if not (backup := library.catalog.orphaned_backup()) or recovery.deleted(backup).exec() != recovery.RESTORE:
            return library
        library.close()
        Catalog.restore(catalog, backup)
    except DamagedCatalog as error:
        choice = recovery.damage(error).exec()
        if choice == recovery.QUIT:
            return None
        Catalog.restore(catalog, error.backup if choice == recovery.RESTORE else None)
    return Library(catalog)


def _refuse(application: QApplication, text: str) -> int:
    print(f"tagbrowser: {text}", file=sys.stderr)
    if application.platformName() != "offscreen":
        recovery.refusal(text).exec()
    return 1


def run(folder: str | None, catalog: Path | None, choice: Path | None = None) -> int:
    log = locations(catalog).log
    _start_log(log)
    application = make_application()
    with ExitStack() as stack:
        try:
            if (library := open_library(catalog)) is None:
                return 1
            stack.enter_context(library)
            stack.enter_context(library.catalog.window_lock())
            stack.callback(library.catalog.back_up, at_once=True)  # the backup's drive may be about to travel
            window = Window(library)
            stack.callback(window.session.stop)
            sys.excepthook = lambda kind, error, trace: window.session.report(error)
            window.start(folder)
            if choice:
                stack.enter_context(choosing(window, choice))
            QTimer.singleShot(1000, window, window.watching.start)  # after the first thumbnails
        except TagbrowserError as error:
            return _refuse(application, _ALREADY_OPEN if isinstance(error, Busy) else str(error))
        except Exception:
            logging.getLogger(__name__).exception("The window could not open")
            return _refuse(application, f"The window could not open. The details are in {log}")
        application.styleHints().colorSchemeChanged.connect(
            lambda: theme.apply(window.session.settings.get("theme", "system"))
        )
        application.opened.connect(window.folders.open)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: QTimer.singleShot(0, window.close))
        # Python handles signals only while Python code runs, and an idle window runs none without this timer.
        heartbeat = QTimer(window, interval=500)
        heartbeat.timeout.connect(lambda: None)
        heartbeat.start()
        window.show()
        return application.exec()
