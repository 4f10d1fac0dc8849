"""Decoding each picture once, for its thumbnail and its features, on every core, while the next files are read."""

import io
import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from tagbrowser.catalog import features, photos, readings, troubles
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.errors import MediaError
from tagbrowser.indexing.analysers import Analyser
from tagbrowser.media import places, read
from tagbrowser.media.decode import decode, read_ahead, shrunk
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Photo, Problem

# Sharp in a 200-point tile at 200%, and the short side of a 16:9 picture still covers the model's 224.
THUMBNAIL_SIZE = 400
_COMMIT_SECONDS = 0.5
_REPLACED = "The picture has changed since it was last read. Refresh its folder."


@dataclass(frozen=True)
class _Outcome:
    photo: Photo
    jpeg: bytes = b""
    vector: np.ndarray | None = None
    failure: str | None = None
    is_away: bool = False  # its drive was unplugged, say: the next scan decides


def _jpeg(picture: Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=78, comment=b"")
    return buffer.getvalue()


def _decoded(photo: Photo, size: int | None, slack: int = 1) -> Image:
    orientation = photo.facts.fields.get("orientation")
    return decode(photo.path, size, slack, int(orientation) if orientation else None)


def _small_picture(photo: Photo, slack: int = 1) -> Image:
    picture = _decoded(photo, THUMBNAIL_SIZE, slack)
    # Files can be renamed after a scan, and what is stored under a fingerprint stays for good.
    if photo.fingerprint not in read.fingerprints(photo.path):
        raise MediaError(_REPLACED)
    return picture


def _refuse_if_undecodable(database: Database, photo: Photo) -> None:
    """Only a refresh tries such a file again: failing can be slow, and LibRaw complains on stderr each time."""
    if photo.problem:
        with database.read() as connection:
            if troubles.has(connection, photo.id, "decode"):
                raise MediaError(photo.problem)


def picture(database: Database, photo: Photo, size: int | None) -> Image:
    _refuse_if_undecodable(database, photo)
    return _decoded(photo, size)


def thumbnail(database: Database, store: Thumbnails, photo: Photo) -> bytes:
    """The stored JPEG, made now if analysis has not come to it. Raises MediaError."""
    jpeg = store.get(photo.fingerprint)
    if jpeg is None:
        _refuse_if_undecodable(database, photo)
        jpeg = _jpeg(_small_picture(photo))
        store.put({photo.fingerprint: jpeg})
    return jpeg


def _examine(photo: Photo, analyser: Analyser, reading: Future[None]) -> _Outcome:
    reading.cancel()  # too late to help, if it has not begun
    try:
        picture = _small_picture(photo, analyser.model.slack)
    except MediaError as error:
        return _Outcome(photo, failure=str(error), is_away=places.is_gone(photo.path))
    return _Outcome(photo, _jpeg(shrunk(picture, THUMBNAIL_SIZE)), analyser.describe(picture))


def _commit(database: Database, store: Thumbnails, model: str, outcomes: Sequence[_Outcome]) -> None:
    store.put({outcome.photo.fingerprint: outcome.jpeg for outcome in outcomes if outcome.jpeg})
    with database.write(durable=False) as connection:
        current = {known.id: known for known in readings.with_ids(connection, (each.photo.id for each in outcomes))}
        for outcome in outcomes:
            photo, known = outcome.photo, current.get(outcome.photo.id)
            if known is None or known.fingerprint != photo.fingerprint:
                continue
            if os.path.join(known.folder, known.files[0]) == photo.path:
                problems = [Problem(photo.path, outcome.failure)] if outcome.failure else []
                if outcome.is_away:
                    readings.mark_away(connection, known, problems[0])
                else:
                    troubles.record(connection, photo.id, "decode", problems)
            if outcome.vector is not None:
                features.put(connection, model, photo.id, outcome.vector)


def _next(queue: dict[int, None], first: Iterable[int], count: int) -> list[int]:
    """Take up to `count` ids off the queue, which is stored backwards, preferring those in `first`."""
    chosen = [id_ for id_ in dict.fromkeys(first) if id_ in queue][:count]
    for id_ in chosen:
        del queue[id_]
    return chosen + [queue.popitem()[0] for _ in range(min(count - len(chosen), len(queue)))]


def analyse(
    database: Database,
    store: Thumbnails,
    analyser: Analyser,
    ids: Sequence[int],
    job: Job,
    first: Callable[[], Iterable[int]] = tuple,
) -> int:
    """Returns how many were analysed. `first` is asked again and again for the photos that the user is looking at."""
    queue = dict.fromkeys(reversed(ids))
    total, analysed, last_commit = len(queue), 0, time.monotonic()
    running: set[Future[_Outcome]] = set()
    outcomes: list[_Outcome] = []
    pool = ThreadPoolExecutor(analyser.workers, thread_name_prefix="analysis")
    reader = ThreadPoolExecutor(1, thread_name_prefix="reading")
    try:
        while queue or running:
            job.report("Analysing", total - len(queue) - len(running), total)
            with database.read() as connection:
                batch = photos.fetch(connection, _next(queue, first(), 3 * analyser.workers - len(running)))
            running |= {
                pool.submit(_examine, photo, analyser, reader.submit(read_ahead, photo.path)) for photo in batch
            }
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                outcomes.append(future.result())
                analysed += outcomes[-1].failure is None
            if time.monotonic() - last_commit > _COMMIT_SECONDS:
                ready, outcomes, last_commit = outcomes, [], time.monotonic()
                _commit(database, store, analyser.model.id, ready)
    finally:
        pool.shutdown(cancel_futures=True)
        reader.shutdown(cancel_futures=True)
        if outcomes:
            _commit(database, store, analyser.model.id, outcomes)
    if total:
        job.on_progress(Progress("Analysing", total, total))
    return analysed


def lacking(database: Database, model: str, folder: str | None, retry: bool) -> list[int]:
    with database.read() as connection:
        return features.lacking(connection, model, folder, retry)


def drop_unused_thumbnails(database: Database, store: Thumbnails) -> None:
    """No picture of a deleted photo is kept. If it comes back, its thumbnail is made again when it is shown."""
    with database.read() as connection:
        store.keep_only(photos.fingerprints(connection))
