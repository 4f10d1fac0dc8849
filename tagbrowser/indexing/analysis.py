"""Decoding each picture once, for its thumbnail, features and faces, on every core, while the next are read."""

import io
import os
import time
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from tagbrowser.catalog import faces, features, photos, readings, troubles
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.regions import Found
from tagbrowser.errors import MediaError
from tagbrowser.indexing import face_groups, face_names
from tagbrowser.indexing.analysers import Analyser
from tagbrowser.media import places, read
from tagbrowser.media.decode import decode, read_ahead, shrunk
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Photo, Problem
from tagbrowser.vision.faces.finder import Finder

# Sharp in a 200-point tile at 200%, and the short side of a 16:9 picture still covers the model's 224.
THUMBNAIL_SIZE = 400
_COMMIT_SECONDS = 0.5
_FACES_TO_GROUP = 2000  # so that People fills during a long run


@dataclass(frozen=True)
class Work:
    """The photos that lack features, and those that were not searched for faces."""

    analyser: Analyser
    undescribed: Set[int]
    finder: Finder | None = None
    unsearched: Set[int] = frozenset()

    @property
    def ids(self) -> list[int]:
        return [*sorted(self.undescribed), *sorted(self.unsearched - self.undescribed)]


@dataclass(frozen=True)
class _Outcome:
    photo: Photo
    jpeg: bytes = b""
    vector: np.ndarray | None = None
    faces: Sequence[Found] | None = None
    failure: str | None = None
    is_away: bool = False  # its drive was unplugged, say: the next scan decides


def _jpeg(picture: Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=78, comment=b"")
    return buffer.getvalue()


def _decoded(photo: Photo, size: int | None, slack: int = 1) -> Image:
    orientation = photo.facts.fields.get("orientation")
    return decode(photo.path, size, slack, int(orientation) if orientation else None)


def _small_picture(photo: Photo, size: int = THUMBNAIL_SIZE, slack: int = 1) -> Image:
    picture = _decoded(photo, size, slack)
    read.check_is_still(photo)  # what is stored under a fingerprint stays for good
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


def _examine(photo: Photo, work: Work, reading: Future[None]) -> _Outcome:
    reading.cancel()  # too late to help, if it has not begun
    finder, slack, found = work.finder if photo.id in work.unsearched else None, work.analyser.model.slack, None
    try:
        if finder:
            picture = _small_picture(photo, finder.size, finder.model.slack)
            found = finder.find(picture, lambda size: _larger(photo, picture, size))
        else:
            picture = _small_picture(photo, slack=slack)
    except MediaError as error:
        return _Outcome(photo, failure=str(error), is_away=places.is_gone(photo.path))
    if photo.id not in work.undescribed:
        return _Outcome(photo, faces=found)
    small = shrunk(picture, THUMBNAIL_SIZE * slack)
    return _Outcome(photo, _jpeg(shrunk(small, THUMBNAIL_SIZE)), work.analyser.describe(small), found)


def _larger(photo: Photo, picture: Image, size: int) -> Image:
    is_whole = max(picture.size) >= max(photo.facts.width or 0, photo.facts.height or 0)
    return picture if is_whole else _decoded(photo, size, slack=2)


def _commit(database: Database, store: Thumbnails, work: Work, outcomes: Sequence[_Outcome]) -> None:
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
                features.put(connection, work.analyser.model.id, photo.id, outcome.vector)
            if work.finder and outcome.faces is not None:
                face_names.put(connection, work.finder.model.id, photo.id, photo.path, outcome.faces)


def _next(queue: dict[int, None], first: Iterable[int], count: int) -> list[int]:
    """Take up to `count` ids off the queue, which is stored backwards, preferring those in `first`."""
    chosen = [id_ for id_ in dict.fromkeys(first) if id_ in queue][:count]
    for id_ in chosen:
        del queue[id_]
    return chosen + [queue.popitem()[0] for _ in range(min(count - len(chosen), len(queue)))]


def analyse(
    database: Database,
    store: Thumbnails,
    work: Work,
    job: Job,
    first: Callable[[], Iterable[int]] = tuple,
) -> int:
    """Returns how many were analysed. `first` is asked again and again for the photos that the user is looking at."""
    queue, analyser = dict.fromkeys(reversed(work.ids)), work.analyser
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
            running |= {pool.submit(_examine, photo, work, reader.submit(read_ahead, photo.path)) for photo in batch}
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                outcomes.append(future.result())
                analysed += outcomes[-1].failure is None
            if time.monotonic() - last_commit > _COMMIT_SECONDS:
                ready, outcomes, last_commit = outcomes, [], time.monotonic()
                _commit(database, store, work, ready)
                if work.finder:
                    face_groups.group_new(database, work.finder.model, job, _FACES_TO_GROUP)
    finally:
        pool.shutdown(cancel_futures=True)
        reader.shutdown(cancel_futures=True)
        if outcomes:
            _commit(database, store, work, outcomes)
    if work.finder:
        face_groups.group_new(database, work.finder.model, job)
    if total:
        job.on_progress(Progress("Analysing", total, total))
    return analysed


def lacking(
    database: Database,
    analyser: Analyser,
    finder: Finder | None,
    folder: str | None,
    retry: bool,
    only: Collection[int] | None = None,
) -> Work:
    with database.read() as connection:
        found = features.lacking(connection, analyser.model.id, folder, retry)
        unsearched = faces.lacking(connection, finder.model.id, folder, retry) if finder else []
    wanted = frozenset if only is None else frozenset(only).intersection
    return Work(analyser, wanted(found), finder, wanted(unsearched))


def drop_unused_thumbnails(database: Database, store: Thumbnails) -> None:
    """No picture of a deleted photo is kept. If it comes back, its thumbnail is made again when it is shown."""
    with database.read() as connection:
        store.keep_only(photos.fingerprints(connection))
