"""How often the truth lies within what an estimate states, on made-up journeys with two clocks.

    python -m benchmarks.journeys [JOURNEYS]

A journey is a day of standing, strolling and driving in one of several zones. A phone takes photos with positions, and
on half of the days logs a track with a gap. A camera takes photos with none: its clock is up to 90 seconds off, and is
on local time with no zone, or on the time at home with that zone. Some of its files have lost their date.
"""

import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from tagbrowser.core import moments
from tagbrowser.core.towns import on_sphere
from tagbrowser.library import Library
from tests import pictures, tracks

_STARTS = {
    "America/New_York": (42.3, -72.5), "Asia/Kolkata": (26.9, 75.8), "Europe/Rome": (43.1, 12.4),
    "Australia/Sydney": (-33.4, 149.6), "Asia/Tokyo": (36.2, 138.2), "America/Denver": (39.7, -105),
}  # fmt: skip
_SECONDS, _HOME = 10 * 3600, ZoneInfo("Europe/Berlin")
_PACES = {0.0: 0.4, 1.2: 0.45, 14.0: 0.15}  # metres a second, and the share of legs

Truths = dict[str, tuple[str, np.ndarray, float]]  # by path: the kind of day, the position, and the camera's clock


def _way(random: np.random.Generator, start: tuple[float, float]) -> np.ndarray:
    """Return a position for each second."""
    legs = random.integers(300, 2700, _SECONDS // 300)
    speed = np.repeat(random.choice(list(_PACES), len(legs), p=list(_PACES.values())), legs)[:_SECONDS]
    heading = np.cumsum(random.normal(0, 0.06, _SECONDS))
    steps = np.column_stack([np.cos(heading), np.sin(heading) / np.cos(np.radians(start[0]))]) * speed[:, None]
    return start + np.cumsum(steps, axis=0) / 111_000


def _journey(folder: Path, number: int) -> Truths:
    random, (zone, start) = np.random.default_rng(number), list(_STARTS.items())[number % len(_STARTS)]
    morning = datetime(2019, 1, 1, 8, tzinfo=ZoneInfo(zone)) + timedelta(days=11 * number)
    way, is_logged, is_on_home_time = _way(random, start), random.random() < 0.5, random.random() < 0.5
    error, truths = random.uniform(-90, 90), {}

    def fix(second: int) -> tuple[float, ...]:
        return tuple((way[second] + random.normal(0, 10 / 111_000, 2)).round(6).tolist())

    for second in np.unique(random.integers(0, _SECONDS, 15)).tolist():
        taken = morning + timedelta(seconds=second)
        pictures.photo(
            folder / f"phone/{second}.jpg", seed=f"{number} {second}", taken=taken, gps=fix(second), camera="Phone"
        )
    if is_logged:
        gap, utc = int(random.integers(_SECONDS)), morning.astimezone(ZoneInfo("UTC")).replace(tzinfo=None)
        logged = (each for each in range(0, _SECONDS, int(random.choice([5, 30, 300]))) if not 0 < each - gap < 5400)
        tracks.written(folder / "day.gpx", [(utc + timedelta(seconds=each), *fix(each)) for each in logged])
    for frame, second in enumerate(np.sort(random.integers(0, _SECONDS, 40)).tolist()):
        clock = morning + timedelta(seconds=round(second + error))
        moment = (clock.astimezone(_HOME) if is_on_home_time else clock.replace(tzinfo=None)).isoformat()
        path = folder / f"camera/DSC_{frame:04}.jpg"
        pictures.photo(
            path, seed=f"{number} {frame}", camera="Camera", moment=moment if random.random() > 0.15 else None
        )
        truths[str(path)] = ("a track" if is_logged else "a phone", way[second], moments.span(moment)[0])
    return truths


def measure(folder: Path, journeys: int) -> dict[str, tuple[int, float, float]]:
    """Return for each kind of estimate how many there are, the share that holds the truth, and its median size."""
    truths, found = Truths(), dict[str, list[tuple[bool, float]]]()
    for number in range(journeys):
        truths |= _journey(folder / "photos" / f"trip {number}", number)
    with Library(folder / "catalog.sqlite") as library:
        library.scan(folder / "photos")
        estimates = library.estimates(library.ids())
        for photo in (each for each in library.photos(library.ids()) if each.path in truths):
            (kind, position, clock), guess = truths[photo.path], estimates[photo.id]
            if where := guess.position:
                km = np.linalg.norm(np.diff(on_sphere(np.array([position, (where.latitude, where.longitude)])), axis=0))
                found.setdefault(f"position in km, with {kind}", []).append((bool(km <= where.km), where.km))
            if when := guess.taken:
                found.setdefault("date in hours", []).append(
                    (when.low <= clock <= when.high, (when.high - when.low) / 3600)
                )
    return {name: (len(rows), float(np.mean(rows, 0)[0]), float(np.median(rows, 0)[1])) for name, rows in found.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (count, held, size) in measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 120).items():
            print(f"{name}: {count:,} estimates, {held:.1%} hold the truth, median size {size:.2f}")
