"""Getting any model's files, from a folder or by download, and checking them."""

import hashlib
import math
import time
from collections.abc import Callable
from pathlib import Path

from tagbrowser.core.models import File, Model
from tagbrowser.errors import ModelError
from tagbrowser.progress import Job
from tagbrowser.vision.download import download

REPORT_SECONDS = 0.1


def size(model: Model) -> int:
    return sum(file.size for file in model.files)


def sha256(file: Path, on_progress: Callable[[int], None] = lambda done: None) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(4_000_000):
            digest.update(block)
            on_progress(stream.tell())
    return digest.hexdigest()


def _origin(file: File) -> str:
    return f"{file.repository}, revision {file.revision[:7]}"


def require(model: Model, source: Path) -> None:
    if missing := [file for file in model.files if not (source / file.name).is_file()]:
        names = " and no ".join(file.name for file in missing)
        raise ModelError(f"{source} has no {names}. It should hold the files of {_origin(missing[0])}.")


def verified(model: Model, source: Path | None, downloads: Path, job: Job) -> Path:
    """The folder that holds the genuine files: `source`, or with None `downloads`, once they are there."""
    for file in () if source else model.files:
        downloads.mkdir(exist_ok=True)
        download(file, downloads / file.name, _byte_progress("Downloading", model, file, job))
    for file in model.files:
        path = (source or downloads) / file.name
        if (
            path.stat().st_size != file.size
            or sha256(path, _byte_progress("Checking", model, file, job)) != file.sha256
        ):
            if source:
                raise ModelError(f"{path} is damaged, or is not the file of {_origin(file)}.")
            path.unlink()
            raise ModelError(f"The downloaded {file.name} has the wrong checksum, and was discarded. Try again.")
    return source or downloads


def _byte_progress(stage: str, model: Model, file: File, job: Job) -> Callable[[int], None]:
    """Reports a position in one file as progress through them all, a few times a second."""
    sizes = [other.size for other in model.files]
    before, total = sum(sizes[: model.files.index(file)]), sum(sizes)
    last = -math.inf

    def report(done: int) -> None:
        nonlocal last
        if done == file.size or time.monotonic() - last >= REPORT_SECONDS:
            last = time.monotonic()
            job.report(stage, before + done, total, unit="bytes")

    return report
