"""Reading and saving metadata beside exiftool, and delivering beside libvips. Each time is of a whole process."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks.measuring import Row, faster
from benchmarks.speed_index import TAGBROWSER, variant

SMALL, LARGE, DELIVERED = 1000, 24, 2048
_SCAN = "import sys; from tagbrowser.library import Library; Library(sys.argv[1]).scan(sys.argv[2])"


def seconds(work: Path, *command: object) -> float:
    """Return a command's processor time. Python starts from compiled modules, as when it is installed."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": str(work / "compiled"), "PYTHONDONTWRITEBYTECODE": ""}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(list(map(str, command)), capture_output=True, env=environment, check=False)
    if done.returncode:
        raise SystemExit(f"{command[:5]} failed:\n{done.stderr.decode()[-2000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def jpegs(*folders: Path) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".jpg"]


def _indexed(arguments: Namespace, kind: str) -> tuple[Path, Path]:
    """Return a folder of the small or the large files, and a catalogue that has analysed them."""
    folder, catalog = arguments.work / kind, arguments.work / f"{kind}.sqlite"
    if not folder.exists():
        folder.mkdir(parents=True)
        sources = jpegs(*arguments.small) if kind == "small" else jpegs(arguments.large)
        for at in range(SMALL if kind == "small" else LARGE):
            data, lap = sources[at % len(sources)].read_bytes(), at // len(sources)
            (folder / f"{at}.jpg").write_bytes(variant(data, lap) if lap else data)
    seconds(arguments.work, *TAGBROWSER, "index", folder, "--catalog", catalog)
    return folder, catalog


def reading(arguments: Namespace) -> Iterator[Row]:
    """Ours goes into a new catalogue. exiftool reads the same blocks, and skips the makers' notes as we do."""
    folder, times = _indexed(arguments, "small")[0], []
    for _ in range(arguments.repeats):
        with tempfile.TemporaryDirectory(dir=arguments.work) as scratch:
            ours = seconds(arguments.work, TAGBROWSER[0], "-c", _SCAN, f"{scratch}/new.sqlite", folder)
        blocks = ("-XMP:all", "-IPTC:all", "-EXIF:all", "-ImageSize")
        times.append((ours, seconds(arguments.work, "exiftool", "-json", "-n", "-fast2", *blocks, folder)))
    yield faster(f"Read the metadata of {SMALL:,} small JPEGs; exiftool", *map(min, zip(*times, strict=True)), 2)


def saving(arguments: Namespace) -> Iterator[Row]:
    for kind, count in (("small", SMALL), ("large", LARGE)):
        (folder, catalog), times = _indexed(arguments, kind), []
        for _ in range(arguments.repeats):
            word = f"saved {time.time_ns()}"
            with tempfile.TemporaryDirectory(dir=arguments.work) as scratch:
                shutil.copytree(folder, scratch, dirs_exist_ok=True)
                edits = (f"-XMP-dc:Subject+={word}", f"-XMP-lr:HierarchicalSubject+={word}", f"-IPTC:Keywords+={word}")
                theirs = seconds(arguments.work, "exiftool", "-m", "-overwrite_original", *edits, scratch)
            seconds(arguments.work, *TAGBROWSER, "add", folder, word, "--catalog", catalog)
            times.append(
                (seconds(arguments.work, *TAGBROWSER, "save", folder, "--embed", "--catalog", catalog), theirs)
            )
            assert all(word.encode() in path.read_bytes() for path in jpegs(folder))
            seconds(arguments.work, *TAGBROWSER, "undo", "--catalog", catalog)
            seconds(arguments.work, *TAGBROWSER, "revert", folder, "--catalog", catalog)
        yield faster(f"Save inside {count:,} {kind} JPEGs; exiftool", *map(min, zip(*times, strict=True)), 0.5)


def delivering(arguments: Namespace) -> Iterator[Row]:
    """Both shrink by Lanczos, convert to sRGB, and write at quality 92 with no chroma subsampling."""
    (folder, catalog), times = _indexed(arguments, "large"), []
    for _ in range(arguments.repeats):
        with tempfile.TemporaryDirectory(dir=arguments.work) as scratch:
            deliver = ("deliver", folder, f"{scratch}/ours", "--size", DELIVERED, "--catalog", catalog)
            vips = ("--size", DELIVERED, "--export-profile", "srgb", "-o", f"{scratch}/%s.jpg[Q=92]", *jpegs(folder))
            times.append(
                (seconds(arguments.work, *TAGBROWSER, *deliver), seconds(arguments.work, "vipsthumbnail", *vips))
            )
            assert [max(Image.open(path).size) for path in jpegs(Path(scratch))] == [DELIVERED] * 2 * LARGE
    yield faster(
        f"Deliver {LARGE} large JPEGs at {DELIVERED:,} pixels; libvips", *map(min, zip(*times, strict=True)), 1.2
    )
