"""Time zones: which one a position is in, and so which country, and what the clocks there showed at an instant."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

_QUARTER_HOUR = 900
FURTHEST = timedelta(hours=14)
_ALSO = {"Asia/Bangkok": ("VN",), "Europe/Belgrade": ("XK",)}  # the two zones whose outlines cross a border


def at(latitude: float, longitude: float) -> ZoneInfo | None:
    import tzfpy

    with suppress(ZoneInfoNotFoundError, ValueError):
        return ZoneInfo(tzfpy.get_tz(longitude, latitude))
    return None


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    lines = (files("tzdata") / "zoneinfo" / "zone.tab").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {row[2]: (row[0], *_ALSO.get(row[2], ())) for row in rows}


def countries_at(latitude: float, longitude: float) -> list[str]:
    """Return the codes of the countries that a position can be in, by the outlines of the zones. Mostly that is one."""
    import tzfpy

    return list(
        dict.fromkeys(code for zone in tzfpy.get_tzs(longitude, latitude) for code in _countries().get(zone, ()))
    )


def offsets(positions: np.ndarray, times: np.ndarray, are_clocks: bool) -> np.ndarray:
    """Return the seconds by which local time is ahead of UTC at each position, at times on its clock or else in UTC."""
    import tzfpy

    if not len(positions):
        return np.zeros(0)
    cells, cell = np.unique(np.round(positions[:, 0], 2) + 1j * np.round(positions[:, 1], 2), return_inverse=True)
    names, zone = np.unique([tzfpy.get_tz(each.imag, each.real) for each in cells.tolist()], return_inverse=True)
    pairs, pair = np.unique(zone[cell] + 1j * (times // 3600), return_inverse=True)

    def offset(name: str, hour: float) -> float:
        with suppress(ZoneInfoNotFoundError, ValueError, OverflowError):
            clock, there = datetime(1970, 1, 1) + timedelta(hours=hour), ZoneInfo(name)
            local = clock.replace(tzinfo=there) if are_clocks else clock.replace(tzinfo=UTC).astimezone(there)
            return (local.utcoffset() or timedelta()).total_seconds()
        return np.nan

    return np.array([offset(names[int(each.real)], each.imag) for each in pairs.tolist()])[pair]


def spelled(offset: float) -> str:
    """Spell an offset in seconds as a moment's ending: -04:00."""
    hours, minutes = divmod(round(abs(offset) / 60), 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"


def between(utc: datetime, clock: datetime, slack: float) -> timezone | None:
    """Return the zone in which a clock showed this, to within `slack` seconds of a time in UTC, if there is one."""
    apart = (clock - utc.replace(tzinfo=None)).total_seconds()
    offset = timedelta(seconds=round(apart / _QUARTER_HOUR) * _QUARTER_HOUR)
    return timezone(offset) if abs(offset) <= FURTHEST and abs(apart - offset.total_seconds()) <= slack else None


def moment(utc: datetime, zone: ZoneInfo | timezone) -> str:
    """Spell a time in UTC on a zone's clock."""
    return utc.replace(tzinfo=UTC).astimezone(zone).isoformat(timespec="seconds")
