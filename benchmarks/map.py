"""How long the map takes to paint a step of panning, with 200,000 photos beside 200.

QT_QPA_PLATFORM=offscreen python -m benchmarks.map
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tagbrowser.core import outlines
from tagbrowser.core.towns import towns
from tagbrowser.gui.app.application import tune_for_threads
from tagbrowser.gui.app.window import Window
from tagbrowser.gui.map import piles
from tagbrowser.gui.map.view import MapView
from tagbrowser.gui.map.viewport import Viewport
from tagbrowser.library import Library
from tagbrowser.records import MapPoints

_COLOGNE = outlines.projected(np.array([[50.9, 7.0]]))[0]


def _frames(view: MapView, count: int, zoom: int) -> np.ndarray:
    """Return each frame's milliseconds, for photos around 5,000 towns."""
    random = np.random.default_rng(0)
    positions = random.choice(random.choice(towns().position, 5000), count) + random.normal(0, 0.02, (count, 2))
    shown, points = MapPoints(np.arange(count), positions, np.full(count, np.nan)), outlines.projected(positions)
    at = Viewport(x=_COLOGNE[0], y=_COLOGNE[1], zoom=zoom)
    view.show_points(shown, points, piles.gathered(points, np.zeros(count, bool), zoom), zoom, at)
    times = []
    for _ in range(60):
        start = time.perf_counter()
        view.go_to(view.at.panned(10, 3))
        view.repaint()
        times.append(time.perf_counter() - start)
        QTest.qWait(10)
    return np.array(times) * 1000


if __name__ == "__main__":
    application = QApplication([])
    tune_for_threads()
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "catalog.sqlite")) as library:
        window = Window(library)
        (view := MapView(window.session)).resize(900, 800)
        view.show()
        for zoom in (2, 6, 10):
            few, many = (np.percentile(_frames(view, count, zoom), (50, 95)) for count in (200, 200_000))
            print(f"zoom {zoom}: {many[0]:.0f} ms, 95% within {many[1]:.0f}; {many[0] / few[0]:.1f} times that of 200")
        window.session.stop()
