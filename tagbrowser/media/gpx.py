"""Reads the timed points of a GPX file."""

from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO

import numpy as np
from lxml import etree

from tagbrowser.core.towns import on_sphere
from tagbrowser.errors import MediaError
from tagbrowser.media.files import opened
from tagbrowser.media.limits import MEGABYTE
from tagbrowser.records import TRACK_POINT

MAX_BYTES = 250 * MEGABYTE  # a week at a point a second, with a watch's heart rate and cadence
_EVERY = 5  # seconds between the points that are kept
_LONGEST_STEP = 10 * 60  # seconds: some loggers take a point only every five minutes
_PAUSE, _PAUSE_KM = 45 * 60, 0.1  # a watch stops recording while its wearer stands still
_BRIEF = 60  # seconds between two segments, which are then one, as laps are
_FASTEST = 0.35  # km a second, which an airliner stays under


class Untimed(MediaError):
    """The file is sound, but holds only places."""


def _number(text: str | None) -> float:
    return float((text or "").replace(",", "."))  # some apps write numbers as the phone's language does


def _seconds(text: str | None) -> float:
    moment = datetime.fromisoformat((text or "").strip().upper().removesuffix("UTC").strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()  # the standard says UTC


def _points(data: bytes) -> tuple[np.ndarray, int]:
    """Return each usable point's time, latitude, longitude and segment, and the number of untimed points."""
    found, segment, count, tags = [], 0, 0, ("{*}trkpt", "{*}trkseg", "{*}rtept", "{*}wpt")
    # A log that was cut off by a flat battery is good as far as it goes.
    parser = etree.iterparse(BytesIO(data.lstrip()), tag=tags, recover=True, resolve_entities=False, no_network=True)
    with suppress(etree.XMLSyntaxError):
        for _, element in parser:
            kind = element.tag.rpartition("}")[2]
            segment, count = (
                segment + (kind == "trkseg"),
                count + (kind != "trkseg" and (kind != "trkpt" or element.find("{*}time") is None)),
            )
            if kind == "trkpt" and element.findtext("{*}fix") != "none":
                with suppress(ValueError, OverflowError):
                    position = _number(element.get("lat")), _number(element.get("lon"))
                    found.append((_seconds(element.findtext("{*}time")), *position, segment))
            element.clear()
    points = np.array(found).reshape(-1, 4)
    is_valid = (np.abs(points[:, 1:3]) <= (90, 180)).all(axis=1) & points[:, 1:3].any(axis=1) & (points[:, 0] > 86_400)
    return points[is_valid], count


def _steps(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.diff(points[:, 0]), np.linalg.norm(np.diff(on_sphere(points[:, 1:3]), axis=0), axis=1)


def read(path: str) -> np.ndarray:
    """Return a file's points as `TRACK_POINT`s, in the order of time. Raises MediaError if it has none."""
    with opened(path) as file:
        if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise MediaError(f"The track is larger than {MAX_BYTES // MEGABYTE} MB.")
    (points, count), unusable = _points(data), "It is no GPX track, or its times or positions cannot be read."
    if not len(points):
        raise Untimed("It has no recorded times, as a planned route has none.") if count else MediaError(unusable)
    points = points[np.unique(points[:, 0], return_index=True)[1]]
    seconds, km = _steps(points)
    is_jump = km > _FASTEST * np.maximum(seconds, 1)
    points = points[~(np.append(is_jump, False) & np.append(False, is_jump))]  # a single fix that is far off
    seconds, km = _steps(points)
    is_unbroken = (seconds <= _LONGEST_STEP) | ((seconds <= _PAUSE) & (km <= _PAUSE_KM))
    is_joined = np.append(
        np.where(np.diff(points[:, 3]) == 0, is_unbroken, seconds <= _BRIEF)
        & (km <= _FASTEST * np.maximum(seconds, 1)),
        False,
    )
    is_first = np.append(True, np.diff(points[:, 0] // _EVERY) > 0)
    kept = is_first | ~is_joined | np.append(True, ~is_joined[:-1])
    found = np.zeros(np.count_nonzero(kept), TRACK_POINT)
    found["time"], found["position"], found["is_joined"] = points[kept, 0], points[kept, 1:3], is_joined[kept]
    return found
