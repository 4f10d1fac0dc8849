"""Estimates which photos are screenshots, out of focus, black or blown. These only propose, and reject nothing."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tagbrowser.core.bundled import resource
from tagbrowser.core.snapshot import FaceTable, Snapshot
from tagbrowser.media import names
from tagbrowser.vision.looks import CELLS, LOOK

KINDS = {"screenshot": "Screenshots", "blurry": "Out of focus", "black": "Black frames", "blown": "Blown frames"}
_BLACK, _BLOWN = 32, 240  # grey levels, of `LOOK`'s brightest and darkest
_SUBJECT = 0.15  # of the picture's side: a face of this size is what the photo is of
_LOSSLESS = frozenset({"png", "bmp", "gif"})
# The short sides of phones' and tablets' screens, and computers' whole screens.
_HANDHELD = frozenset({640, 720, 750, 828, 1080, 1125, 1170, 1179, 1206, 1220, 1242, 1284, 1290, 1320, 1344, 1440})
_SCREENS = frozenset({
    (1280, 720), (1280, 800), (1280, 1024), (1366, 768), (1440, 900), (1536, 864), (1600, 900), (1680, 1050),
    (1920, 1080), (1920, 1200), (2048, 1536), (2160, 1620), (2224, 1668), (2360, 1640), (2388, 1668), (2560, 1440),
    (2560, 1600), (2732, 2048), (2880, 1800), (2940, 1912), (3024, 1964), (3440, 1440), (3456, 2234), (3840, 2160),
})  # fmt: skip


class Fitted(NamedTuple):
    """The numbers that `benchmarks.junk` fits."""

    least_sharpness: float
    least_face_sharpness: float
    drawn_weights: Sequence[float]  # of a logistic regression, with its intercept last


class Cameraless(NamedTuple):
    """A still whose file names no camera and no exposure."""

    id: int
    name: str
    width: int
    height: int
    comment: str
    look: bytes | None


@cache
def fitted() -> Fitted:
    return Fitted(**json.loads(resource("junk.json").read_text()))


def drawn_odds(looks: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """Return the log odds that each picture was drawn by a computer, among ordinary photos."""
    return looks["drawn"] / 255 @ np.array(weights[:-1]) + weights[-1]


def _has_screen_size(width: int, height: int) -> bool:
    longer, shorter = max(width, height), min(width, height)
    return (longer, shorter) in _SCREENS or (shorter in _HANDHELD and 1.77 < longer / shorter < 2.34)


def screenshots(candidates: Sequence[Cameraless]) -> list[int]:
    """List those that say so, that look like one, or that are lossless pictures of just a screen's size."""
    looks = np.frombuffer(b"".join(each.look or bytes(LOOK.itemsize) for each in candidates), LOOK)
    return [
        each.id
        for each, odds in zip(candidates, drawn_odds(looks, fitted().drawn_weights).tolist(), strict=True)
        if (each.look and odds > 0)
        or names.says_screenshot(each.name)
        or names.says_screenshot(each.comment)  # as iOS and macOS write
        or (names.extension(each.name) in _LOSSLESS and _has_screen_size(each.width, each.height))
    ]


def face_sharpness(cells: np.ndarray, box: np.ndarray) -> float:
    """Return the sharpness of the best cell whose middle is on a face. Its others may be nothing but skin."""
    first = np.clip(np.round(box[:2] * CELLS), 0, CELLS - 1).astype(int)
    last = np.maximum(np.round((box[:2] + box[2:]) * CELLS).astype(int), first + 1)
    return float(cells[first[1] : last[1], first[0] : last[0]].max())


def _soft_faces(faces: FaceTable, ids: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """Mask the photos of people in which no large face is sharp, as when the focus fell on what is behind them."""
    at, best = dict(zip(ids.tolist(), range(len(ids)), strict=True)), np.full(len(ids), np.nan)
    for row in np.flatnonzero(faces.boxes[:, 2:].min(axis=1) >= _SUBJECT).tolist():
        if (place := at.get(int(faces.photo[row]))) is not None:
            best[place] = np.fmax(best[place], face_sharpness(looks["cells"][place], faces.boxes[row]))
    return best < fitted().least_face_sharpness


def masks(snapshot: Snapshot, stored: Sequence[tuple[int, bytes]], screens: Sequence[int]) -> Mapping[str, np.ndarray]:
    """Mask the rows of each kind, and of any as "junk". One frame says too little of a video, which is never junk."""
    ids, looks = np.array([row[0] for row in stored], np.int64), np.frombuffer(b"".join(row[1] for row in stored), LOOK)
    black, blown = looks["brightest"] < _BLACK, looks["darkest"] > _BLOWN
    soft = looks["sharpness"] < fitted().least_sharpness
    soft |= _soft_faces(snapshot.faces, ids, looks) if snapshot.faces else False
    photos = snapshot.photos
    is_screen = np.isin(photos.ids, screens)
    of_ids = {"blurry": soft & ~black & ~blown, "black": black, "blown": blown}
    found = {kind: np.isin(photos.ids, ids[mask]) & ~photos.is_video & ~is_screen for kind, mask in of_ids.items()}
    return found | {"screenshot": is_screen, "junk": np.any([is_screen, *found.values()], axis=0)}
