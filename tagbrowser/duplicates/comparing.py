"""The stage that looks for edited copies, by comparing the pictures of similar photos."""

import io
import os
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np
from PIL import Image

from tagbrowser.catalog import copies, photos
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.duplicates import candidates, keeper
from tagbrowser.duplicates.groups import are_distinct, size
from tagbrowser.errors import MediaError
from tagbrowser.indexing import analysis
from tagbrowser.indexing.stage import Plan
from tagbrowser.media import names
from tagbrowser.progress import Job
from tagbrowser.records import Photo


def plan(database: Database, store: Thumbnails, snapshot: Snapshot, lacking: Callable[[], list[int]], job: Job) -> Plan:
    """Plan to compare each new photo with its nearest neighbours."""
    table = snapshot.photos
    new = table.rows(lacking())
    if not len(new := new[snapshot.features.present[new]]):
        return Plan((), lambda photo: ())
    from tagbrowser.duplicates import judging  # slow to import

    with database.write(durable=False) as connection:
        copies.forget_outdated(connection)
    with database.read() as connection:
        shots, twins = copies.shots(connection), {later: first for first, later in copies.identical(connection)}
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

    def compare(photo: Photo) -> list[tuple[Photo, float | None]]:
        others = database.query(photos.fetch, partners[photo.id]) if partners[photo.id] else []
        return [(other, likeness(photo, other)) for other in others]

    return Plan(list(partners), compare)


def _is_screenshot(photo: Photo) -> bool:
    return not photo.facts.camera and names.is_screenshot(os.path.basename(photo.path))


def _may_be_frames(one: Photo, other: Photo, shots: Mapping[int, float]) -> bool:
    """Return whether both may be unedited camera files, so that a detail in only one of them is no watermark."""
    if one.id not in shots or other.id not in shots or size(one) != size(other):
        return False
    shorter, longer = sorted((names.stem(os.path.basename(each.path)) for each in (one, other)), key=len)
    return shorter not in longer and not any(keeper.is_derived(each) for each in (one, other))
