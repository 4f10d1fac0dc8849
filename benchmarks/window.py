"""How the window feels on a large library: launch, scrolling while indexing, stalls, and memory over time.

    xvfb-run -s '-screen 0 1600x1000x24' python -m benchmarks.window LARGE_CATALOG --fullsize FOLDER [--minutes 20]

LARGE_CATALOG is one that benchmarks.large_catalog built. A copy of it is edited. The installed model is needed.
"""

import argparse
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from benchmarks.measuring import Row, duration, megabytes

if TYPE_CHECKING:
    from tagbrowser.gui.app.window import Window

SCROLL_SECONDS, SCROLL_STEP = 20, 40  # pixels a frame: a fast, steady wheel
QUERIES = ("sunset", "dog", "mountain iso:<400", "people -car", "boat OR bridge", "date:2016", "", "red flower")

# A script yields whenever the event loop should have a turn.
Script = Iterator[None]


def until(condition: Callable[[], object]) -> Script:
    while not condition():
        yield


def scroll_while_indexing(window: "Window", new_folder: str) -> Script:
    grid, frames, blank = window.workspace.grid, [], []
    window.folders.refresh(new_folder)
    yield from until(lambda: "Analysing" in window.indexer.text.text())
    grid.touched.emit()
    end = time.perf_counter() + SCROLL_SECONDS
    while (start := time.perf_counter()) < end and window.indexer.isVisible():
        grid.verticalScrollBar().setValue(grid.verticalScrollBar().value() + SCROLL_STEP)
        grid.viewport().repaint()
        frames.append(time.perf_counter() - start)
        blank.append(sum(not grid.images.get(photo) for photo in grid.visible_ids) / len(grid.visible_ids))
        yield
        yield from until(lambda start=start: time.perf_counter() > start + 1 / 60)
    slow = sorted(frames)[int(0.95 * len(frames))]
    print(
        Row(
            f"A frame, scrolling while indexing (95th percentile of {len(frames):,})",
            duration(slow),
            target="≤ 16 ms",
            met=slow <= 0.016,
        )
    )
    print(Row("Tiles without their thumbnail meanwhile", f"{sum(blank) / len(blank):.0%}"))


def use(window: "Window", pick: random.Random) -> Script:
    """Search, look about, accept, type, review and undo."""
    workspace, grid, actions = window.workspace, window.workspace.grid, window.commands.actions
    workspace.search(pick.choice(QUERIES))
    yield from until(window.is_settled)
    for _ in range(6 if len(grid.results.ids) else 0):
        grid.go_to(pick.randrange(len(grid.results.ids)))
        yield from until(window.is_settled)
        actions[pick.choice(["accept-1", "reject-2", "large", "grid", "undo", "next"])].trigger()
        yield from until(window.is_settled)
    if pick.random() < 0.3 and (keyword := window.panel.offers.last_pointed()):
        workspace.start_review(keyword)
        yield from until(window.is_settled)
        actions["accept-rest"].trigger()
        yield from until(window.is_settled)


def soak(window: "Window", minutes: float) -> Script:
    pick, process, samples, end = random.Random(0), psutil.Process(), [], time.monotonic() + 60 * minutes
    while time.monotonic() < end:
        yield from use(window, pick)
        samples.append(process.memory_info().rss)
    quarter = max(len(samples) // 4, 1)
    early, late = (sorted(part)[len(part) // 2] for part in (samples[-3 * quarter :][:quarter], samples[-quarter:]))
    work = f"Memory over {minutes:g} minutes of use ({len(samples)} rounds): last quarter against second"
    print(Row(work, megabytes(late), megabytes(early), f"{late / early:.2f}×", "no growth", late <= 1.02 * early))


def peak_memory(work: str) -> Row:
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Row(work, megabytes(peak), target="≤ 1,000 MB", met=peak <= 1e9)


def play(catalog: Path, new_folder: str, minutes: float, launched: float) -> None:
    from PySide6.QtCore import Qt, QTimer

    from tagbrowser.gui.app.application import make_application
    from tagbrowser.gui.app.location import TO_REVIEW, Location
    from tagbrowser.gui.app.window import Window
    from tagbrowser.library import Library

    application, stalls, last = make_application(), [0.0], time.perf_counter()
    with Library(catalog) as library:
        window = Window(library)
        window.start(None)
        window.show()
        grid = window.workspace.grid

        def whole() -> Script:
            yield from until(lambda: grid.visible_ids and all(map(grid.images.get, grid.visible_ids)))
            seconds, work = (
                time.time() - launched,
                f"Launch to a screen of thumbnails, {len(grid.results.ids):,} photos",
            )
            print(Row(work, duration(seconds), target="≤ 2 s", met=seconds <= 2))
            stalls.clear()
            yield from until(lambda: window.panel.offers.list.offers)
            ratio = (first := time.time() - launched) / seconds
            work = "Launch to the first suggestions, against that"
            print(Row(work, duration(first), duration(seconds), f"{ratio:.2f}×", "≤ 1.5×", ratio <= 1.5))
            yield from until(window.is_settled)
            if not minutes:
                return
            yield from scroll_while_indexing(window, f"{new_folder}/first")
            yield from until(window.is_settled)
            print(
                Row(
                    "The event loop's longest stall until then",
                    duration(max(stalls)),
                    target="< 100 ms",
                    met=max(stalls) < 0.1,
                )
            )
            stalls.clear()
            start, page = time.perf_counter(), window.workspace.to_review
            window.session.go(Location(view=TO_REVIEW))
            yield from until(lambda: page.words)
            work = f"Opening To review: {len(page.queues.photos):,} keywords"
            print(Row(work, duration(time.perf_counter() - start), target="all photos", met=page.queues.is_whole))
            window.session.back()
            yield from soak(window, minutes)
            over = f"{duration(max(stalls))}; {sum(stall >= 0.1 for stall in stalls)} over 100 ms"
            print(Row("The longest stall in that use", over, target="< 100 ms", met=max(stalls) < 0.1))
            print(peak_memory("Peak memory until then"))
            window.folders.refresh(f"{new_folder}/second")
            yield from until(lambda: "Analysing" in window.indexer.text.text())
            window.workspace.search("a phrase that is new")
            yield from until(window.is_settled)
            print(peak_memory("The same after a search during indexing, which needs both towers"))

        script, timer = whole(), QTimer(window, interval=4, timerType=Qt.TimerType.PreciseTimer)

        def turn() -> None:
            nonlocal last
            if (gap := time.perf_counter() - last) > 0.01:
                stalls.append(gap)
            last = time.perf_counter()
            if next(script, StopIteration) is StopIteration:
                timer.stop()
                window.close()

        timer.timeout.connect(turn)
        timer.start()
        application.exec()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--fullsize", required=True, help="a folder with a few camera JPEGs")
    parser.add_argument("--minutes", type=float, default=20, help="of scripted use; 0 measures only the launch")
    parser.add_argument("--first-time", action="store_true", help="as if only commands had been used before")
    parser.add_argument("--launched", type=float, help=argparse.SUPPRESS)  # set for the process that is measured
    args = parser.parse_args()
    if args.launched:
        play(args.catalog, args.fullsize, args.minutes, args.launched)
        return
    # Imported here, so that the launch that is measured does not pay for them.
    from benchmarks.large_catalog import settled_copy
    from benchmarks.measuring import HEADER, run
    from benchmarks.speed_index import FILES, distinct_files
    from tagbrowser.catalog import cache

    with tempfile.TemporaryDirectory() as scratch:
        catalog = settled_copy(args.catalog, Path(scratch))
        (folder := Path(scratch, "new")).mkdir()
        for at, name in enumerate(("first", "second")):
            distinct_files(Path(args.fullsize), folder / name, at * FILES)
        environment = {**os.environ, "PYTHONPYCACHEPREFIX": f"{scratch}/compiled", "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-m", "benchmarks.window", catalog, "--fullsize", folder]
        # The day before: it leaves a photo selected, and the modules compiled, as an installed program has them.
        run([*command, "--minutes", 0, "--launched", time.time()], False, environment)
        for entry in cache.folder(catalog).glob("corrections-*") if args.first_time else ():
            entry.unlink()
        done = run([*command, "--minutes", args.minutes, "--launched", time.time()], False, environment)
    print(HEADER, done.output, sep="\n", end="")


if __name__ == "__main__":
    main()
