"""Decoding each picture once, for its thumbnail and its features, on every core."""

import io
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from tagbrowser.catalog import features, photos, troubles
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.errors import MediaError
from tagbrowser.indexing.analysers import Analyser
from tagbrowser.media.decode import decode
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Photo, Problem

# Sharp in a 200-point tile at 200%, and the short side of a 16:9 picture still covers the model's 224.
THUMBNAIL_SIZE = 400
_COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class _Outcome:
    photo: Photo
    jpeg: bytes = b""
    vector: np.ndarray | None = None
    failure: str | None = None


def _jpeg(picture: Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=78, comment=b"")
    return buffer.getvalue()


def thumbnail(store: Thumbnails, photo: Photo) -> bytes:
    """The stored JPEG, made now if analysis has not come to it. Raises MediaError."""
    jpeg = store.get(photo.fingerprint)
    if jpeg is None:
        jpeg = _jpeg(decode(photo.path, THUMBNAIL_SIZE))
        store.put({photo.fingerprint: jpeg})
    return jpeg


def _examine(photo: Photo, analyser: Analyser) -> _Outcome:
    try:
        picture = decode(photo.path, THUMBNAIL_SIZE)
    except MediaError as error:
        return _Outcome(photo, failure=str(error))
    return _Outcome(photo, _jpeg(picture), analyser.describe(picture))


def _commit(database: Database, store: Thumbnails, model: str, outcomes: Sequence[_Outcome]) -> None:
    store.put({outcome.photo.fingerprint: outcome.jpeg for outcome in outcomes if outcome.jpeg})
    with database.write() as connection:
        current = {photo.id: photo.path for photo in photos.fetch(connection, (each.photo.id for each in outcomes))}
        for outcome in outcomes:
            photo = outcome.photo
            if current.get(photo.id) == photo.path:
                problems = [Problem(photo.path, outcome.failure)] if outcome.failure else []
                troubles.record(connection, photo.id, "decode", problems)
            if outcome.vector is not None:
                features.put(connection, model, photo.id, photo.fingerprint, outcome.vector)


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
    try:
        while queue or running:
            job.report("Analysing", total - len(queue) - len(running), total)
            with database.read() as connection:
                batch = photos.fetch(connection, _next(queue, first(), 3 * analyser.workers - len(running)))
            running |= {pool.submit(_examine, photo, analyser) for photo in batch}
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                outcomes.append(future.result())
                analysed += outcomes[-1].failure is None
            if time.monotonic() - last_commit > _COMMIT_SECONDS:
                ready, outcomes, last_commit = outcomes, [], time.monotonic()
                _commit(database, store, analyser.model, ready)
    finally:
        pool.shutdown(cancel_futures=True)
        if outcomes:
            _commit(database, store, analyser.model, outcomes)
    if total:
        job.on_progress(Progress("Analysing", total, total))
    return analysed
