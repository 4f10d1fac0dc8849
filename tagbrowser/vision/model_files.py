"""Getting any model's files, from a folder or by download, and checking them."""

import hashlib
import math
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tagbrowser.core.models import File
from tagbrowser.errors import ModelError
from tagbrowser.progress import Job
from tagbrowser.vision.download import download

REPORT_SECONDS = 0.1


class Place(NamedTuple):
    path: Path
    offset: int


def size(files: Sequence[File]) -> int:
    return sum(file.size for file in files)


def sha256(
    file: Path, on_progress: Callable[[int], None] = lambda done: None, start: int = 0, size: int = sys.maxsize
) -> str:
    digest, done = hashlib.sha256(), 0
    with file.open("rb") as stream:
        stream.seek(start)
        while block := stream.read(min(4_000_000, size - done)):
            digest.update(block)
            on_progress(done := done + len(block))
    return digest.hexdigest()


def _origin(file: File) -> str:
    return f"{file.repository}, revision {file.revision[:7]}"


def _in(source: Path, file: File) -> Path:
    """Return a file's path in a folder that has it loose, or under the last levels of the publisher's folders."""
    levels = Path(file.folder).parts
    paths = [source.joinpath(*levels[start:], file.name) for start in reversed(range(len(levels) + 1))]
    return next(filter(Path.is_file, paths), paths[0])


def require(files: Sequence[File], source: Path) -> None:
    if missing := [file for file in files if not _in(source, file).is_file()]:
        names = " and no ".join(dict.fromkeys(file.name for file in missing))
        raise ModelError(f"{source} has no {names}. It should hold the files of {_origin(missing[0])}.")


def verified(files: Sequence[File], source: Path | None, downloads: Path, job: Job) -> dict[File, Place]:
    """Check the files in `source`, or with None download and check them, and return where each is."""
    for file in () if source else files:
        downloads.mkdir(exist_ok=True)
        download(file, downloads / file.saved_as, _byte_progress("Downloading", files, file, job))
    places = {f: Place(_in(source, f), f.start or 0) if source else Place(downloads / f.saved_as, 0) for f in files}
    for file, (path, offset) in places.items():
        read = sys.maxsize if file.start is None else file.size
        if sha256(path, _byte_progress("Checking", files, file, job), offset, read) != file.sha256:
            if source:
                raise ModelError(f"{path} is damaged, or is not the file of {_origin(file)}.")
            path.unlink()
            raise ModelError(f"The downloaded {file.name} has the wrong checksum, and was discarded. Try again.")
    return places


def _byte_progress(stage: str, files: Sequence[File], file: File, job: Job) -> Callable[[int], None]:
    """Make a callback that reports a position in one file as progress through all, a few times a second."""
    before, total = size(files[: files.index(file)]), size(files)
    last = -math.inf

    def report(done: int) -> None:
        nonlocal last
        if done == file.size or time.monotonic() - last >= REPORT_SECONDS:
            last = time.monotonic()
            job.report(stage, before + done, total, unit="bytes")

    return report
