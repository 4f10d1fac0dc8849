"""Decoding each picture once for all the stages that need it, on every core, while the next files are read."""

import io
import time
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial

from PIL.Image import Image

from tagbrowser.catalog import photos, readings, troubles
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.errors import MediaError
from tagbrowser.indexing.stage import FromPicture, Stage, save
from tagbrowser.media import disk, read
from tagbrowser.media.decode import decode, read_ahead, shrunk
from tagbrowser.media.video import client
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Photo, Problem

# Sharp in a 200-point tile at 200%, and the short side of a 16:9 picture still covers the model's 224.
THUMBNAIL_SIZE = 400
_LARGEST_SCENE = 1280
_COMMIT_SECONDS = 0.5

Work = Mapping[Stage, Set[int]]  # for each stage that is FromPicture, the photos that lack its result, in order


@dataclass(frozen=True)
class _Outcome:
    photo: Photo
    results: Mapping[Stage, object]
    failure: str | None = None
    is_away: bool = False  # the file cannot be reached, as on an unplugged drive: the next scan decides what that means


def thumbnail_jpeg(picture: Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=78, comment=b"")
    return buffer.getvalue()


def _decoded(photo: Photo, size: int | None, slack: int = 1) -> Image:
    orientation = photo.facts.fields.get("orientation")
    return decode(photo.path, size, slack, int(orientation) if orientation else None)


def _verified_picture(photo: Photo, size: int = THUMBNAIL_SIZE, slack: int = 1) -> Image:
    """Decode a photo, and check that its file was not replaced: a result stored by fingerprint is never redone."""
    picture = _decoded(photo, size, slack)
    read.check_unchanged(photo)
    return picture


def _refuse_if_undecodable(database: Database, photo: Photo) -> None:
    """Raise a file's earlier decoding error. Only a refresh retries it: failing can be slow, and LibRaw is noisy."""
    if photo.problem and database.query(troubles.has, photo.id, "decode"):
        raise MediaError(photo.problem)


def picture(database: Database, photo: Photo, size: int | None) -> Image:
    _refuse_if_undecodable(database, photo)
    return _decoded(photo, size)


def thumbnail(database: Database, store: Thumbnails, photo: Photo) -> bytes:
    """Return the stored thumbnail, making it first if there is none. Raises MediaError."""
    jpeg = store.get(photo.fingerprint)
    if jpeg is None:
        _refuse_if_undecodable(database, photo)
        jpeg = thumbnail_jpeg(_verified_picture(photo))
        store.put({photo.fingerprint: jpeg})
    return jpeg


def _examine(photo: Photo, work: Work, reading: Future[None]) -> _Outcome:
    """Decode a photo for the stage that needs it largest, and shrink it from there for each of the others."""
    reading.cancel()  # too late to help, if it has not begun
    methods = {s: s.method for s, ids in work.items() if photo.id in ids and isinstance(s.method, FromPicture)}
    size, slack = max(each.size for each in methods.values()), max(each.slack for each in methods.values())
    results = {}
    try:
        if photo.is_video:
            return _Outcome(photo, _examine_video(photo, methods))
        picture = decoded = _verified_picture(photo, size, slack)
        for stage, method in sorted(methods.items(), key=lambda pair: -pair[1].size * pair[1].slack):
            picture = shrunk(picture, method.size * method.slack)
            results[stage] = method.compute(picture, partial(_larger, photo, decoded))
    except MediaError as error:
        return _Outcome(photo, {}, str(error), is_away=disk.is_gone(photo.path))
    return _Outcome(photo, results)


def _examine_video(photo: Photo, methods: Mapping[Stage, FromPicture]) -> dict[Stage, object]:
    sizes = [method.size * method.slack for method in methods.values() if method.combine]
    scenes = client.scenes(photo.path, min(max(sizes), _LARGEST_SCENE)) if sizes else []

    def computed(method: FromPicture, picture: Image) -> object:
        return method.compute(shrunk(picture, method.size * method.slack), lambda size: picture)

    results = {
        stage: method.combine([(at, computed(method, picture)) for at, picture in scenes])
        if method.combine
        else computed(method, _decoded(photo, method.size))
        for stage, method in methods.items()
    }
    read.check_unchanged(photo)
    return results


def _larger(photo: Photo, picture: Image, size: int) -> Image:
    is_whole = max(picture.size) >= max(photo.facts.width or 0, photo.facts.height or 0)
    return picture if is_whole else _decoded(photo, size, slack=2)


def _commit(database: Database, work: Work, outcomes: Sequence[_Outcome]) -> None:
    """Store the results, and record which files could not be decoded."""
    for stage in work:
        save(database, stage, [(each.photo, each.results[stage]) for each in outcomes if stage in each.results])
    with database.write(durable=False) as connection:
        current = {known.id: known for known in readings.with_ids(connection, (each.photo.id for each in outcomes))}
        for outcome in outcomes:
            photo, known = outcome.photo, current.get(outcome.photo.id)
            if known and (known.fingerprint, known.path) == (photo.fingerprint, photo.path):
                problems = [Problem(photo.path, outcome.failure)] if outcome.failure else []
                if outcome.is_away:
                    readings.mark_away(connection, known, problems[0])
                else:
                    troubles.record(connection, photo.id, "decode", problems)


def _next(queue: dict[int, None], first: Iterable[int], count: int) -> list[int]:
    """Take up to `count` ids off the queue, which is stored backwards, preferring those in `first`."""
    chosen = [id_ for id_ in dict.fromkeys(first) if id_ in queue][:count]
    for id_ in chosen:
        del queue[id_]
    return chosen + [queue.popitem()[0] for _ in range(min(count - len(chosen), len(queue)))]


def analyse(database: Database, work: Work, workers: int, job: Job, first: Callable[[], Iterable[int]]) -> set[int]:
    """Do the work, and return the photos that were decoded. `first` is polled for the photos that are on screen."""
    ordered = list(dict.fromkeys(id_ for ids in work.values() for id_ in ids))
    ordered.sort(key=set(database.query(photos.videos) if ordered else ()).__contains__)  # photos come first
    queue, label = dict.fromkeys(reversed(ordered)), next((stage.label for stage, ids in work.items() if ids), "")
    total, analysed, last_commit = len(queue), set[int](), time.monotonic()
    running: set[Future[_Outcome]] = set()
    outcomes: list[_Outcome] = []
    pool = ThreadPoolExecutor(workers, thread_name_prefix="analysis")
    reader = ThreadPoolExecutor(1, thread_name_prefix="reading")
    try:
        while queue or running:
            job.report(label, total - len(queue) - len(running), total)
            batch = database.query(photos.fetch, _next(queue, first(), 3 * workers - len(running)))
            running |= {pool.submit(_examine, photo, work, reader.submit(read_ahead, photo.path)) for photo in batch}
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                outcomes.append(outcome := future.result())
                if outcome.failure is None:
                    analysed.add(outcome.photo.id)
            if time.monotonic() - last_commit > _COMMIT_SECONDS:
                ready, outcomes, last_commit = outcomes, [], time.monotonic()
                _commit(database, work, ready)
                for stage in work:
                    stage.after_commit(job, False)
    finally:
        pool.shutdown(cancel_futures=True)
        reader.shutdown(cancel_futures=True)
        client.release()
        if outcomes:
            _commit(database, work, outcomes)
    for stage in work:
        stage.after_commit(job, True)
    if total:
        job.on_progress(Progress(label, total, total))
    return analysed
