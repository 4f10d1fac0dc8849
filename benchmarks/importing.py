"""Time the import of a large catalogue of Lightroom and of digiKam, beside the scan of its files.

    python -m benchmarks.importing FOLDER [PHOTOS]

The files are tiny and have no keywords. In each catalogue every photo has eight keywords, and many have stars, a
caption, a position, a named face or a collection. What is built in FOLDER is kept for the next run.
"""

import argparse
import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from benchmarks.measuring import HEADER, Row, duration, slower
from tagbrowser.library import Library
from tests import catalogues, pictures

T = TypeVar("T")
SIZE, SHOOT, TARGET_SECONDS_EACH = (12, 8), 100, 60 / 200_000
# Lightroom's packet for a photo has its camera's data and develop settings too.
_FILLER = "".join(f'\n   exif:Setting{number}="{number * 37}"' for number in range(200)).encode()


def _photos(count: int) -> Iterator[tuple[str, datetime, dict[str, Any]]]:
    chance = random.Random(0)
    for number in range(count):
        shoot = number // SHOOT
        words = {f"Things|Kind {(word := int(chance.paretovariate(0.4)) % 3000) % 40}|word {word}" for _ in range(30)}
        yield (
            f"{2012 + shoot % 12}/shoot {shoot}/IMG_{number:07}.jpg",
            datetime(2012, 1, 1) + timedelta(days=shoot, minutes=number % SHOOT),
            {
                "keywords": [*sorted(words)[:7], f"Places|Place {shoot % 500}"],
                "rating": number % 6,
                "caption": f"Caption {number}" if number % 3 == 0 else None,
                "gps": (40 + chance.random() * 15, chance.random() * 20) if shoot % 4 == 0 else None,
            },
        )


def _build(folder: Path, count: int) -> None:
    photos = folder / "photos"
    lightroom = catalogues.Lightroom(folder / "Lightroom.lrcat", photos)
    digikam = catalogues.DigiKam(folder / "digikam4.db", photos)
    with closing(lightroom.connection), closing(digikam.connection):
        lightroom.run("BEGIN"), digikam.run("BEGIN")
        for number, (name, taken, work) in enumerate(_photos(count)):
            picture = Image.frombytes("L", SIZE, random.Random(number).randbytes(SIZE[0] * SIZE[1]))
            pictures.written(photos / name, picture, taken=taken, camera="Camera")
            time_there = taken.isoformat()
            body = f"<exif:DateTimeOriginal>{time_there}</exif:DateTimeOriginal>"
            packet = pictures.xmp(title=work["caption"], body=body).replace(
                b"<rdf:Description", b"<rdf:Description" + _FILLER
            )
            one = lightroom.photo(name, captureTime=time_there, packet=packet, **work)
            times = {"creationDate": time_there, "digitizationDate": time_there}
            other = digikam.photo(name, title=work["caption"], width=SIZE[0], height=SIZE[1], **times, **work)
            if number % 5 == 0:
                lightroom.face(one, f"People|Person {number % 300}", (0.25, 0.25, 0.5, 0.5))
                digikam.face(other, f"People|Person {number % 300}", 3, 2, 3, 2)
                lightroom.collection(f"Sets|Collection {number // 1000}", one)
        lightroom.run("COMMIT"), digikam.run("COMMIT")


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def scan(folder: Path) -> float:
    """Make the catalogue that each import starts from, and return the seconds that took."""
    shutil.rmtree(folder / "scanned", ignore_errors=True)
    with Library(folder / "scanned" / "catalog.sqlite") as library:
        return _timed(lambda: library.scan(folder / "photos"))[1]


def measure(folder: Path, name: str, count: int, scanning: float) -> Iterator[Row]:
    shutil.rmtree(folder / "ours", ignore_errors=True)
    with Library(shutil.copytree(folder / "scanned", folder / "ours") / "catalog.sqlite") as library:
        imports = library.imports
        source, reading = _timed(lambda: imports.read(folder / name))
        report, applying = _timed(lambda: imports.apply(source))
        if report.changed != count:
            raise SystemExit(f"{report.changed} photos changed, not {count}.")
        target, seconds = TARGET_SECONDS_EACH * count, reading + applying
        measured = f"{duration(seconds)}, {duration(reading)} of it reading"
        ratio = f"{seconds / scanning:.1f}× as long"
        yield Row(f"Import {name}", measured, duration(scanning), ratio, f"≤ {duration(target)}", seconds <= target)
        yield slower("Import it again", _timed(lambda: imports.apply(imports.read(folder / name)))[1], scanning, None)
        yield slower("Undo the import", _timed(library.undo)[1], scanning, None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("photos", type=int, nargs="?", default=200_000)
    arguments = parser.parse_args()
    place = arguments.folder.absolute() / str(arguments.photos)
    if not place.exists():
        _build(place, arguments.photos)
    baseline = scan(place)
    print(HEADER)
    for catalogue in ("Lightroom.lrcat", "digikam4.db"):
        print(*measure(place, catalogue, arguments.photos, baseline), sep="\n", flush=True)
