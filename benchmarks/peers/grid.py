"""Open FOLDER in the window on a new CATALOGUE, and write into FILE the seconds until the grid is full."""

import sys
import time
from pathlib import Path

from PySide6.QtCore import QTimer

from benchmarks.window import Script, until
from tagbrowser.gui.app.application import make_application
from tagbrowser.gui.app.window import Window
from tagbrowser.library import Library


def script(window: Window, folder: str, result: Path) -> Script:
    """Full means that every photo is listed, and that those on the screen have their thumbnails."""
    grid, count = window.workspace.grid, len(list(Path(folder).iterdir()))
    yield from until(window.is_settled)
    start = time.perf_counter()
    window.folders.open(folder)
    yield from until(lambda: len(grid.results.ids) >= count and all(map(grid.images.get, grid.visible_ids)))
    result.write_text(str(time.perf_counter() - start))


def main() -> None:
    (folder, catalog, result), application = sys.argv[1:], make_application()
    with Library(catalog) as library:
        window = Window(library)
        window.start(None)
        window.show()
        steps, timer = script(window, folder, Path(result)), QTimer(window, interval=20)
        timer.timeout.connect(lambda: next(steps, True) and window.close())
        timer.start()
        application.exec()


if __name__ == "__main__":
    main()
