"""Opening a new folder, and finding its copies, beside digiKam 7.9."""

import random
import re
import shutil
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import psutil
from PIL import Image

from benchmarks.copies import edited
from benchmarks.measuring import Row, faster
from benchmarks.other_programs.desktop import Desktop, ask, peek, wait_until_idle
from benchmarks.other_programs.digikam import DigiKam
from benchmarks.peers.files import jpegs, seconds
from benchmarks.speed_index import TAGBROWSER
from tagbrowser.library import Library

PHOTOS, COPIES = 5000, 250
_MAINTENANCE = "[MaintenanceDlg Settings]\nFingerPrints=true\nDuplicates=true\nminSimilarity=90\n"
_READ = "SELECT count(*) FROM ImageInformation"


def _folder(arguments: Namespace) -> Path:
    """Return a folder of different photos, among which N-copy.jpg is N.jpg after two edits."""
    if not (folder := arguments.work / "library").exists():
        folder.mkdir(parents=True)
        chance = random.Random(0)
        for at, source in enumerate(jpegs(*arguments.small)[COPIES - PHOTOS :]):
            shutil.copyfile(source, folder / f"{at}.jpg")
        for at in chance.sample(range(PHOTOS - COPIES), COPIES):
            edited(Image.open(folder / f"{at}.jpg").convert("RGB"), chance).save(folder / f"{at}-copy.jpg", quality=90)
    return folder


@contextmanager
def _digikam(arguments: Namespace) -> Iterator[tuple[Desktop, psutil.Process, float]]:
    """Start it on a new collection. Yield it idle, with the seconds from the first photo that it read to the last."""
    with tempfile.TemporaryDirectory() as scratch, Desktop(Path(scratch), "UTC", arguments.user) as desktop:
        DigiKam(desktop, shutil.copytree(_folder(arguments), Path(scratch, "photos")), {})
        with (desktop.home / ".config/digikamrc").open("a") as settings:
            settings.write(_MAINTENANCE)
        database = desktop.home / "digikam4.db"
        with desktop.running("digikam") as process:
            desktop.wait_for(lambda: desktop.title().startswith("Download") or peek(database, _READ)[0][0], "digiKam")
            desktop.run("xdotool", "key", "Escape")
            desktop.wait_for(lambda: peek(database, _READ)[0][0], "digiKam's scan")
            start = time.perf_counter()
            desktop.wait_for(lambda: peek(database, _READ)[0][0] >= PHOTOS, "the end of its scan", 900)
            reading = time.perf_counter() - start
            wait_until_idle(process)
            desktop.run("xdotool", "key", "Escape")
            yield desktop, psutil.Process(process.pid), reading


def opening(arguments: Namespace) -> Iterator[Row]:
    """digiKam's time leaves out its start and its thumbnails."""
    with _digikam(arguments) as (*_, theirs):
        pass
    with tempfile.TemporaryDirectory() as scratch:
        script = (sys.executable, "-m", "benchmarks.peers.grid", _folder(arguments), f"{scratch}/new.sqlite")
        seconds(arguments.work, "xvfb-run", "--auto-servernum", *script, f"{scratch}/seconds")
        ours = float(Path(scratch, "seconds").read_text())
    yield faster(f"From opening a new folder of {PHOTOS:,} to a full grid; digiKam", ours, theirs, 2)


def _quality(groups: Iterable[Iterable[str]]) -> str:
    pairs = {pair for group in groups for pair in combinations(sorted(Path(path).stem for path in group), 2)}
    found = sum(other == f"{one}-copy" for one, other in pairs)
    return f"{found / COPIES:.0%} of the copies, and {len(pairs) - found} other pairs"


def _our_copies(arguments: Namespace) -> tuple[float, str]:
    """Time the comparison. The photos are analysed already, as they are for suggestions and search."""
    folder, catalog = _folder(arguments), arguments.work / "library.sqlite"
    seconds(arguments.work, *TAGBROWSER, "index", folder, "--catalog", catalog)
    ask(catalog, "DELETE FROM compared")
    used = seconds(arguments.work, *TAGBROWSER, "duplicates", folder, "--catalog", catalog)
    with Library(catalog) as library:
        groups = [[photo.path for photo in library.photos(each.ids)] for each in library.duplicates(bursts=False)]
    return used, _quality(groups)


def _digikams_copies(desktop: Desktop, process: psutil.Process) -> tuple[float, str]:
    """Time its fingerprints and its search for duplicates, at its default of 90% similarity."""
    database, before = desktop.home / "digikam4.db", sum(process.cpu_times()[:2])
    call = ("/digikam/Digikam", "org.kde.KMainWindow.activateAction", "string:maintenance")
    desktop.run("dbus-send", "--type=method_call", f"--dest=org.kde.digikam-{process.pid}", *call)
    desktop.wait_for(lambda: desktop.title().startswith("Maintenance"), "digiKam's Maintenance", 60)
    wait_until_idle(process)
    desktop.run("xdotool", "key", "alt+o")
    searches = "SELECT query FROM Searches WHERE type = 7"
    desktop.wait_for(lambda: peek(database, searches), "digiKam's duplicates", 1800)
    wait_until_idle(process)
    used, names = sum(process.cpu_times()[:2]) - before, dict(peek(database, "SELECT id, name FROM Images"))
    groups = ([names[int(id_)] for id_ in re.findall(r">(\d+)<", query)] for (query,) in peek(database, searches))
    return used, _quality(groups)


def finding_copies(arguments: Namespace) -> Iterator[Row]:
    with _digikam(arguments) as (desktop, process, _):
        theirs, their_quality = _digikams_copies(desktop, process)
    ours, our_quality = _our_copies(arguments)
    yield faster(f"Find the copies among {PHOTOS:,} undated photos; digiKam", ours, theirs, 2)
    yield Row("What was found", our_quality, their_quality)
