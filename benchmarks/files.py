"""Times a card's import against `cp` and a checksum, and moves, renames and the trash against plain renames.

    python -m benchmarks.files [--pairs 100] [--photos 20000] [--in FOLDER]

The card is a folder of RAW+JPEG pairs of a camera's size. Before each run it is dropped from the system's cache.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from PIL import Image

from tagbrowser.library import Library
from tests import pictures

_START = datetime(2024, 5, 1)


def _seconds(work: Callable[[], object]) -> float:
    os.sync()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _make_card(card: Path, pairs: int) -> None:
    random = np.random.default_rng(0)
    noise = Image.fromarray(random.integers(256, size=(2000, 3000, 3), dtype=np.uint8))
    for at in range(pairs):
        taken = _START + timedelta(seconds=at)
        pictures.written(card / f"{at}.JPG", noise.rotate(at), taken=taken)
        with pictures.raw(card / f"{at}.DNG", taken=taken).open("ab") as file:
            file.write(random.bytes(20_000_000))


def _card(scratch: Path, pairs: int) -> None:
    _make_card(card := scratch / "card", pairs)
    size, out = sum(each.stat().st_size for each in card.iterdir()), scratch / "out"

    def peer(command: str) -> Callable[[], object]:
        return lambda: subprocess.run(["sh", "-c", command, "sh", card, out], check=True, capture_output=True)

    def ours() -> None:
        with Library(out / "data" / "catalog.sqlite") as library:
            assert library.cards.copy(card, out / "photos").is_verified

    runs = {
        "tagbrowser": ours,
        "cp, sync, sha256sum": peer('cp -r "$1" "$2" && sync && sha256sum "$2"/*'),
        "cp, md5sum": peer('cp -r "$1" "$2" && md5sum "$2"/*'),
        "cp, sync, cksum": peer('cp -r "$1" "$2" && sync && cksum "$2"/*'),
    }
    best = dict.fromkeys(runs, float("inf"))
    for name, work in [*runs.items()] * 3:
        os.sync()
        for path in card.iterdir():
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        best[name] = min(best[name], _seconds(work))
        shutil.rmtree(out)
    for name, seconds in best.items():
        print(f"{size / 1e9:.1f} GB, {name}: {seconds:.1f} s; ours takes {best['tagbrowser'] / seconds:.2f} times that")


def _operations(scratch: Path, count: int) -> None:
    for at in range(count):
        pictures.photo(scratch / "photos" / str(at // 500) / f"{at}.jpg", taken=_START + timedelta(minutes=at))
    paths = sorted((scratch / "photos").glob("*/*"))
    plain = _seconds(lambda: [path.rename(path.with_suffix(".x")).rename(path) for path in paths]) / 2
    with Library(scratch / "data" / "catalog.sqlite") as library:
        library.scan(scratch / "photos")
        ids, files = library.ids(), library.files
        library.set_fields(ids, {"flag": "reject"})
        for name, work in {
            "rename": lambda: files.rename(ids, "{date}-{n}"),
            "undo it": library.undo,
            "move": lambda: files.move(ids, scratch / "photos" / "all"),
            "move a folder": lambda: files.move_folder(scratch / "photos" / "all", scratch / "photos" / "new"),
            "trash": lambda: files.trash(ids),
            "bring back": lambda: files.bring_back(ids),
        }.items():
            seconds = _seconds(work)
            print(f"{count:,} photos, {name}: {seconds:.2f} s, {seconds / plain:.0f} plain renames each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--photos", type=int, default=20_000)
    parser.add_argument("--in", dest="folder", type=Path, help="work on the drive of this folder")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        os.environ |= {"TAGBROWSER_MODEL": os.path.join(scratch, "no model"), "XDG_DATA_HOME": scratch}
        for measure, count in ((_card, args.pairs), (_operations, args.photos)):
            if count:
                measure(Path(scratch), count)


if __name__ == "__main__":
    main()
