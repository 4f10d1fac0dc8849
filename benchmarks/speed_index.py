"""The rows of `benchmarks.speed` that run the image model or install it."""

import os
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__
from PIL import Image

from benchmarks.measuring import Row, faster, megabytes, run
from tagbrowser.library import Library
from tagbrowser.settings import locations
from tagbrowser.vision.siglip.encoder import Encoder

FILES = 200
TAGBROWSER = (sys.executable, "-m", "tagbrowser")
HAS_VNNI = __cpu_features__["AVX512VNNI"]
_QUANTISATION = 0xDB


def variant(jpeg: bytes, number: int) -> bytes:
    """Other pixels at the same cost to decode: the last two steps of the first quantisation table change."""
    at = 2
    while jpeg[at + 1] != _QUANTISATION:
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    steps = bytes(
        (step + more - 1) % 255 + 1 for step, more in zip(jpeg[at + 67 : at + 69], divmod(number, 16), strict=True)
    )
    return jpeg[: at + 67] + steps + jpeg[at + 69 :]


def distinct_files(originals: Path, folder: Path, first: int = 0) -> list[Path]:
    jpegs = [path.read_bytes() for path in sorted(originals.rglob("*")) if path.suffix.lower() in (".jpg", ".jpeg")]
    if not jpegs:
        raise SystemExit(f"There is no JPEG in {originals}.")
    folder.mkdir()
    paths = [folder / f"{number:03}.jpg" for number in range(FILES)]
    for number, path in enumerate(paths, first):
        path.write_bytes(variant(jpegs[number % len(jpegs)], number // len(jpegs)))
    return paths


def index_rows(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    files, catalog = distinct_files(arguments.fullsize, scratch / "fullsize"), scratch / "fullsize.sqlite"
    encoder, is_processor = Encoder(locations().model), arguments.processor_time
    # An installed program starts from compiled modules, as the baseline does, so a first run on one photo makes them.
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": str(scratch / "compiled"), "PYTHONDONTWRITEBYTECODE": ""}
    (one := scratch / "one").mkdir()
    shutil.copy(files[0], one)
    run([*TAGBROWSER, "index", one, "--catalog", scratch / "one.sqlite"], is_processor, environment)
    ours = run([*TAGBROWSER, "index", files[0].parent, "--catalog", catalog], is_processor, environment)
    command = [arguments.reference_python, Path(__file__).with_name("reference.py"), scratch / "reference.npz", *files]
    command += ["--threads", encoder.workers, *(["--source", arguments.source] if arguments.source else [])]
    theirs = run(command, is_processor)
    yield faster(f"Index {FILES} full-size JPEGs, whole process", ours.seconds, theirs.seconds, 8 if HAS_VNNI else 4.5)

    with Library(catalog) as library, np.load(scratch / "reference.npz") as reference:
        snapshot = library.snapshot()
        assert len({photo.fingerprint for photo in library.photos(library.ids())}) == FILES
        cosine = (snapshot.features.vectors[np.argsort(snapshot.photos.names)] * reference["pictures"]).sum(1).mean()
        model_seconds = float(reference["cpu_seconds" if is_processor else "seconds"])
    yield Row(
        "Mean cosine of the stored vectors to the baseline's", f"{cosine:.4f}", target="≥ 0.995", met=cosine >= 0.995
    )

    with Image.open(files[0]) as opened:
        picture = opened.convert("RGB").resize((224, 224))
    encoder.embed_pictures([picture])
    clock = time.process_time if is_processor else time.perf_counter
    start = clock()
    with ThreadPoolExecutor(encoder.workers) as pool:
        list(pool.map(encoder.embed_pictures, [[picture]] * FILES))
    yield faster(f"The image model alone, {FILES} photos", clock() - start, model_seconds, 6 if HAS_VNNI else None)


def install_rows(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    folder = scratch / "model"
    environment = {**os.environ, "TAGBROWSER_MODEL": str(folder), "TAGBROWSER_CATALOG": str(scratch / "empty.sqlite")}
    done = run([*TAGBROWSER, "model", "install", "--from", arguments.source], arguments.processor_time, environment)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    yield Row("Installing the model from a folder", f"{done.seconds:.0f} s")
    yield Row("Its peak memory", megabytes(done.peak_bytes), target="< 2,000 MB", met=done.peak_bytes < 2e9)
    yield Row("What it leaves on disk", megabytes(size), target="≤ 700 MB", met=size <= 7e8)
