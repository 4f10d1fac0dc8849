"""The stage that measures how sharp each frame of a burst is."""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from tagbrowser.catalog import copies
from tagbrowser.catalog.database import Database
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.duplicates.stacks import BurstCache
from tagbrowser.indexing import analysis
from tagbrowser.indexing.stage import Plan
from tagbrowser.progress import Job
from tagbrowser.records import Photo

_MEASURED_AT = 1400
_TILE = 64


def sharpness(picture: Image.Image, faces: Sequence[Sequence[float]]) -> float:
    """Measure the strength of the finest detail: on the faces if there are any, and otherwise in the sharpest tiles."""
    grey = np.asarray(picture.convert("L"), np.float32)
    bends = np.abs(np.diff(grey, 2, axis=0)[:, 1:-1]), np.abs(np.diff(grey, 2, axis=1)[1:-1])
    height, width = bends[0].shape
    areas = [np.round(np.multiply((x, y, x + w, y + h), (width, height) * 2)).astype(int) for x, y, w, h in faces]
    tiles = [(x, y, x + _TILE, y + _TILE) for x in range(0, width, _TILE) for y in range(0, height, _TILE)]
    boxes = [(x0, y0, x1, y1) for x0, y0, x1, y1 in areas or tiles if x1 > x0 and y1 > y0]
    # A shake blurs along one direction only, so the weaker direction counts.
    strengths = [min(bend[y0:y1, x0:x1].mean() for bend in bends) for x0, y0, x1, y1 in boxes]
    return float(np.mean(strengths if areas else sorted(strengths)[-len(tiles) // 10 :])) if strengths else 0


def plan(database: Database, bursts: BurstCache, snapshot: Snapshot, _: Callable[[], list[int]], job: Job) -> Plan:
    """Plan to measure each burst as a whole, in the same places, even if a face was found in only some frames."""
    faces, boxes = snapshot.faces, dict[int, list[list[float]]]()
    measured = database.query(copies.sharpness)
    for rows in bursts.of(snapshot).members():
        ids = snapshot.photos.ids[rows].tolist()
        own: list[list[list[float]]] = [faces.boxes[faces.rows_of([id_])].tolist() if faces else [] for id_ in ids]
        fullest = max(own, key=len)
        if any(id_ not in measured or measured[id_][1] != bool(fullest) for id_ in ids):
            boxes |= {id_: mine if len(mine) == len(fullest) else fullest for id_, mine in zip(ids, own, strict=True)}

    def measure(photo: Photo) -> tuple[float, bool]:
        return sharpness(analysis.picture(database, photo, _MEASURED_AT), boxes[photo.id]), bool(boxes[photo.id])

    return Plan(list(boxes), measure)
