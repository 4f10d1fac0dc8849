"""Comparing the photos that have not been, and measuring how sharp those in bursts are. The catalogue keeps both."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

import numpy as np
from PIL import Image

from tagbrowser.catalog import copies, photos
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.clustering.bursts import Bursts
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.duplicates import candidates, judging, keeping
from tagbrowser.duplicates.groups import are_distinct, size
from tagbrowser.errors import MediaError
from tagbrowser.indexing import analysis
from tagbrowser.media import names
from tagbrowser.progress import Job
from tagbrowser.records import Photo
from tagbrowser.vision.runtime import workers

_BATCH = 64
_MEASURED_AT = 1400
_TILE = 64
T = TypeVar("T")


def _batches(items: Sequence[T], stage: str, job: Job) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _BATCH):
        job.report(stage, start, len(items))
        yield items[start : start + _BATCH]


def _fetched(database: Database, ids: Sequence[int]) -> dict[int, Photo]:
    with database.read() as connection:
        return {photo.id: photo for photo in photos.fetch(connection, ids)}


def compare_new(database: Database, store: Thumbnails, snapshot: Snapshot, job: Job) -> None:
    """A photo counts as compared once all its pairs are, so a run that is stopped goes on where it was."""
    table, model = snapshot.photos, snapshot.features.model.id
    with database.read() as connection:
        new = np.setdiff1d(np.flatnonzero(snapshot.features.present), table.rows(copies.compared(connection, model)))
        shots = copies.shots(connection) if len(new) else {}
        twins = copies.pictures(connection) if len(new) else {}
    if not len(new):
        return
    with database.write(durable=False) as connection:
        copies.forget_outdated(connection)
    ids = table.ids.tolist()
    shot, picture = np.array([shots.get(id_) for id_ in ids], float), np.array([twins.get(id_, id_) for id_ in ids])
    partners: dict[int, list[int]] = {id_: [] for id_ in table.ids[new].tolist()}
    for one, other in table.ids[candidates.pairs(snapshot.features, new, shot, picture, job)].tolist():
        partners[one if one in partners else other].append(other if one in partners else one)
    judged: dict[tuple[str, str], float] = {}

    def thumbnail(photo: Photo) -> Image.Image:
        return Image.open(io.BytesIO(analysis.thumbnail(database, store, photo)))

    def likeness(one: Photo, other: Photo) -> float | None:
        if are_distinct(one, other, shots):
            return 0
        with suppress(MediaError):
            if (key := (one.fingerprint, other.fingerprint)) not in judged:
                job.check()
                judged[key] = judging.likeness(
                    (thumbnail(one), thumbnail(other)),
                    lambda side: (analysis.picture(database, one, side), analysis.picture(database, other, side)),
                    have_one_size=size(one) == size(other),
                    are_screens=all(map(_is_screenshot, (one, other))),
                    may_be_frames=_may_be_frames(one, other, shots),
                )
            return judged[key]
        return None

    with ThreadPoolExecutor(workers(), thread_name_prefix="comparing") as pool:
        for some in _batches(list(partners), "Looking for copies", job):
            known = _fetched(database, [*some, *(other for id_ in some for other in partners[id_])])
            asked = [(known[a], known[b]) for a in some for b in partners[a] if a in known and b in known]
            scores = list(zip(asked, pool.map(lambda pair: likeness(*pair), asked), strict=True))
            unread = {pair[0].id for pair, score in scores if score is None}
            found = [(a.id, b.id, score) for (a, b), score in scores if score]
            with database.write(durable=False) as connection:
                copies.record(connection, model, [id_ for id_ in some if id_ not in unread], found)


def _is_screenshot(photo: Photo) -> bool:
    return not photo.facts.camera and names.is_screenshot(os.path.basename(photo.path))


def _may_be_frames(one: Photo, other: Photo, shots: Mapping[int, float]) -> bool:
    """Both are as the camera might have left them, so what only one shows is no watermark."""
    if one.id not in shots or other.id not in shots or size(one) != size(other):
        return False
    shorter, longer = sorted((names.stem(os.path.basename(each.path)) for each in (one, other)), key=len)
    return shorter not in longer and not any(keeping.is_derived(each) for each in (one, other))


def sharpness(picture: Image.Image, faces: Sequence[Sequence[float]]) -> float:
    """The strength of its finest detail: on the faces if there are any, and otherwise where it is in best focus."""
    grey = np.asarray(picture.convert("L"), np.float32)
    bends = np.abs(np.diff(grey, 2, axis=0)[:, 1:-1]), np.abs(np.diff(grey, 2, axis=1)[1:-1])
    height, width = bends[0].shape
    areas = [np.round(np.multiply((x, y, x + w, y + h), (width, height) * 2)).astype(int) for x, y, w, h in faces]
    tiles = [(x, y, x + _TILE, y + _TILE) for x in range(0, width, _TILE) for y in range(0, height, _TILE)]
    # A shake blurs along one direction only, so the weaker direction counts.
    strengths = [
        min(bend[y0:y1, x0:x1].mean() for bend in bends) for x0, y0, x1, y1 in areas or tiles if x1 > x0 and y1 > y0
    ]
    return float(np.mean(strengths if areas else sorted(strengths)[-len(tiles) // 10 :])) if strengths else 0


def measure_bursts(database: Database, snapshot: Snapshot, bursts: Bursts, job: Job) -> None:
    """All of a burst are measured in the same places, even if a face was found in only some."""
    table, faces = snapshot.photos, snapshot.faces
    with database.read() as connection:
        measured = copies.sharpness(connection)
    boxes: dict[int, list[list[float]]] = {}
    for rows in bursts.members():
        ids = table.ids[rows].tolist()
        own: list[list[list[float]]] = [faces.boxes[faces.rows_of([id_])].tolist() if faces else [] for id_ in ids]
        fullest = max(own, key=len)
        if any(id_ not in measured or measured[id_][1] != bool(fullest) for id_ in ids):
            boxes |= {id_: mine if len(mine) == len(fullest) else fullest for id_, mine in zip(ids, own, strict=True)}

    def measure(photo: Photo) -> tuple[int, float, bool] | None:
        with suppress(MediaError):
            return (
                photo.id,
                sharpness(analysis.picture(database, photo, _MEASURED_AT), boxes[photo.id]),
                bool(boxes[photo.id]),
            )
        return None

    with ThreadPoolExecutor(workers(), thread_name_prefix="measuring") as pool:
        for some in _batches(list(boxes), "Choosing the sharpest", job):
            found = list(filter(None, pool.map(measure, _fetched(database, some).values())))
            with database.write(durable=False) as connection:
                copies.put_sharpness(connection, found)
