"""The first opening of a keyworded folder in the window: how long until the selected photo has suggestions.

    xvfb-run python -m benchmarks.first_day FOLDER [--install]

The catalogue is new. With --install the model is too, and is downloaded; the time then counts from the click.
"""

import argparse
import os
import tempfile
import time

from PySide6.QtCore import QTimer

from benchmarks.measuring import duration
from benchmarks.window import Script, until
from tagbrowser.gui.app.application import make_application
from tagbrowser.gui.app.window import Window
from tagbrowser.library import Library


def script(window: Window, folder: str, install: bool) -> Script:
    library, start = window.session.library, time.perf_counter()
    window.folders.open(folder)
    if install:
        yield from until(window.is_settled)
        start = time.perf_counter()
        window.workspace.banner.install()
        yield from until(lambda: library.model.is_installed)
        print(f"The image tower is installed: {duration(time.perf_counter() - start)}")
    yield from until(lambda: window.session.current and library.indexing.any_analysed([window.session.current]))
    window.session.selection_changed.emit()  # away with the suggestions from before the analysis
    yield from until(lambda: window.panel.offers.list.offers)
    print(f"The selected photo has suggestions: {duration(time.perf_counter() - start)}")
    yield from until(window.is_settled)
    print(f"All {library.count():,} photos and their keywords are learned: {duration(time.perf_counter() - start)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--install", action="store_true")
    arguments, application = parser.parse_args(), make_application()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({"TAGBROWSER_MODEL": f"{scratch}/model"} if arguments.install else {})
        with Library(f"{scratch}/catalog.sqlite") as library:
            window = Window(library)
            window.start(None)
            window.show()
            steps, timer = script(window, arguments.folder, arguments.install), QTimer(window, interval=20)
            timer.timeout.connect(lambda: next(steps, True) and window.close())
            timer.start()
            application.exec()


if __name__ == "__main__":
    main()
