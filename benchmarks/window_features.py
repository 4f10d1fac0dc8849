"""How long each feature takes through the window, from the key or click until its answer is on screen.

    xvfb-run -s '-screen 0 1600x1000x24' python -m benchmarks.window_features CATALOG...

A copy of each is edited, and the photos are only read. It needs the installed model.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from benchmarks.features import SHOOT, Cells, copy_shoot, with_long_list
from benchmarks.large_catalog import settled_copy
from benchmarks.measuring import duration, print_columns
from tagbrowser.gui.app.application import make_application
from tagbrowser.gui.app.location import DUPLICATES, PEOPLE, TO_REVIEW, Subset
from tagbrowser.gui.app.session import LaneName
from tagbrowser.gui.app.window import Window
from tagbrowser.library import Library
from tagbrowser.settings import SaveOptions

# What the user waits for. Counts and estimates follow by themselves.
AWAITED: tuple[LaneName, ...] = ("edits", "search", "suggestions", "records", "disk", "studies", "saving")
KEY_SECONDS = 0.15


def pause(seconds: float) -> None:
    """`QTest.qWait` would keep the interpreter from the other threads."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


class Stopwatch:
    def __init__(self, window: Window) -> None:
        self.window, self.longest_stall = window, (0.0, "")

    def __call__(
        self, name: str, action: Callable[[], object], ready: Callable[[], object] = object
    ) -> tuple[str, str]:
        self.settle()
        start = last = time.perf_counter()
        action()
        while True:
            pause(0.002)
            self.longest_stall = max(self.longest_stall, (time.perf_counter() - last, name))
            last = time.perf_counter()
            if ready() and self.busy_lanes().isdisjoint(AWAITED):
                return name, duration(last - start)

    def busy_lanes(self) -> set[LaneName]:
        """Name the busy lanes, except the one that is scoring photos for To review, which may take minutes."""
        scoring = "search" if self.window.workspace.to_review.isVisible() else "background"
        return {name for name, lane in self.window.session.lanes.items() if lane.is_busy() and name != scoring}

    def settle(self) -> None:
        quiet_since = time.monotonic()
        while time.monotonic() - quiet_since < 0.25:
            pause(0.01)
            if self.busy_lanes():
                quiet_since = time.monotonic()

    def command(self, name: str, id_: str) -> tuple[str, str]:
        return self(name, self.window.commands.actions[id_].trigger)

    def typed(self, name: str, field: QWidget, text: str) -> tuple[str, str]:
        """From Enter on."""
        field.setFocus()
        for letter in text:
            QTest.keyClick(field, letter)
            pause(KEY_SECONDS)
        return self(name, lambda: QTest.keyClick(field, Qt.Key.Key_Return))

    def dialog(self, name: str, id_: str) -> tuple[str, str]:
        cell = self.command(name, id_)
        for each in self.window.findChildren(QDialog):
            each.reject()
        return cell


def keywording(timed: Stopwatch) -> Cells:
    window, grid = timed.window, timed.window.workspace.grid
    yield timed("A photo of another shoot, with its suggestions", lambda: grid.go_to(len(grid.results.ids) // 3))
    yield timed("The next photo", grid.advance)
    yield timed.command("Accept a suggestion, and rank again", "accept-1")
    yield timed.typed("The same for a keyword that is new", window.panel.entry, "kingfisher nest")
    yield timed.command("Undo", "undo")
    yield timed("The large view", window.workspace.show_large)
    yield timed.command("Star a photo", "rating-4")
    shoot = tuple(grid.results.ids[len(grid.results.ids) // 8 :][:SHOOT].tolist())
    window.workspace.show_subset(Subset("A shoot", shoot))
    yield timed.command(f"Suggestions for {SHOOT} photos", "select-all")
    yield timed("To review", lambda: window.workspace.show_view(TO_REVIEW), lambda: window.workspace.to_review.words)
    yield timed("Review a keyword", lambda: window.workspace.start_review(window.workspace.to_review.words[0]))
    yield timed.command("Accept a screenful", "accept-rest")


def finding(timed: Stopwatch) -> Cells:
    window, workspace = timed.window, timed.window.workspace
    yield timed("All photos, in clusters", lambda: workspace.show_view("all"))
    yield timed.typed("Search for a phrase", window.toolbar.search, "water at dusk")
    yield timed.command("Find similar photos", "similar")
    yield timed("Needs work", lambda: workspace.show_view("unfinished"))
    yield timed("Duplicates", lambda: workspace.show_view(DUPLICATES))
    workspace.show_view("all")
    yield timed("Group by day", lambda: workspace.arrange({"grouping": "day"}))
    yield timed("The choices of the date filter", workspace.filters.buttons["date"].menu().aboutToShow.emit)
    places = window.sidebar.browsed["place"]
    yield timed("The tree of places", lambda: window.sidebar.tabs.setCurrentIndex(2), lambda: places.nodes)


def naming(timed: Stopwatch) -> Cells:
    workspace = timed.window.workspace
    if timed.window.session.library.indexing.finds_faces:
        yield timed("People", lambda: workspace.show_view(PEOPLE))
        yield timed.typed("Name the largest group, until the list is renewed", workspace.people.entry, "Timed")


def upkeep(timed: Stopwatch, folder: Path) -> Cells:
    window, library = timed.window, timed.window.session.library
    library.add(library.ids(scope := library.scope(folder)), ["sky", "saved"])
    window.workspace.show_folder(str(folder))
    yield timed.dialog(f"Check the keywords of {SHOOT}", "audit")
    yield timed.dialog("Propose a hierarchy", "hierarchy")
    yield timed(f"Save {SHOOT} sidecars", lambda: window.saver.save(scope=scope))
    assert len(list(folder.glob("*.xmp"))) == library.count(scope)


def features(catalog: Path, folder: Path) -> Iterator[tuple[str, str]]:
    with Library(catalog) as library:
        copy_shoot(library, folder)
        library.index(folder)
        library.compare()
        library.preferences.set_save_options(SaveOptions())
        yield from (("Photos", f"{library.count():,}"), ("---", "---"))
        window = Window(library)
        window.start(None)
        window.show()
        timed = Stopwatch(window)
        pause(1)  # until it has begun to look for changes
        for part in (keywording(timed), finding(timed), naming(timed), upkeep(timed, folder)):
            yield from part
        yield "The event loop's longest stall", f"{duration(timed.longest_stall[0])} ({timed.longest_stall[1]})"
        window.close()
        window.deleteLater()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalogs", type=Path, nargs="+")
    parser.add_argument("--long-list", action="store_true", help="with 50,000 more keywords, which are on no photo")
    args, columns = parser.parse_args(), []
    application: QApplication = make_application()
    for catalog in args.catalogs:
        with tempfile.TemporaryDirectory() as scratch:
            copy = settled_copy(catalog, Path(scratch))
            if args.long_list:
                with_long_list(copy, Path(scratch))
            columns.append(list(features(copy, Path(scratch, "shoot"))))
            application.processEvents()
    print_columns(columns)


if __name__ == "__main__":
    main()
