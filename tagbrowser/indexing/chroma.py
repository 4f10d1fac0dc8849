"""Measuring how much colour the pictures have, from their thumbnails."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from PIL import Image

from tagbrowser.catalog import chromas, photos
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.errors import MediaError
from tagbrowser.indexing import analysis
from tagbrowser.progress import Job
from tagbrowser.records import Photo
from tagbrowser.vision.runtime import workers

_BATCH = 1000


def chroma(jpeg: bytes) -> float:
    """The distance from grey, out of 128, that all but one pixel in 200 stay within. One red rose is a colour."""
    picture = Image.open(io.BytesIO(jpeg))
    picture.draft("YCbCr", (picture.width // 8 or 1, picture.height // 8 or 1))
    blue, red = (np.asarray(band, np.float32).ravel() - 128 for band in picture.convert("YCbCr").split()[1:])
    return float(np.sqrt(np.sort(blue * blue + red * red)[-1 - len(red) // 200]))


def catch_up(database: Database, store: Thumbnails, job: Job) -> None:
    def measure(photo: Photo) -> tuple[str, float] | None:
        with suppress(MediaError):
            return photo.fingerprint, chroma(analysis.thumbnail(database, store, photo))
        return None

    with database.read() as connection:
        ids = chromas.lacking(connection)
    with ThreadPoolExecutor(workers(), thread_name_prefix="chroma") as pool:
        for start in range(0, len(ids), _BATCH):
            job.report("Measuring colour", start, len(ids))
            with database.read() as connection:
                some = photos.fetch(connection, ids[start : start + _BATCH])
            if found := list(filter(None, pool.map(measure, some))):
                with database.write(durable=False) as connection:
                    chromas.put(connection, found)
