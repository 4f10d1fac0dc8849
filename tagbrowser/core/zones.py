"""Time zones: which one a position is in, and what the clocks there showed at an instant."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_QUARTER_HOUR = 900
FURTHEST = timedelta(hours=14)


def at(latitude: float, longitude: float) -> ZoneInfo | None:
    import tzfpy

    with suppress(ZoneInfoNotFoundError, ValueError):
        return ZoneInfo(tzfpy.get_tz(longitude, latitude))
    return None


def between(utc: datetime, clock: datetime, slack: float) -> timezone | None:
    """Return the zone in which a clock showed this, to within `slack` seconds of a time in UTC, if there is one."""
    apart = (clock - utc.replace(tzinfo=None)).total_seconds()
    offset = timedelta(seconds=round(apart / _QUARTER_HOUR) * _QUARTER_HOUR)
    return timezone(offset) if abs(offset) <= FURTHEST and abs(apart - offset.total_seconds()) <= slack else None


def moment(utc: datetime, zone: ZoneInfo | timezone) -> str:
    """Spell a time in UTC on a zone's clock."""
    return utc.replace(tzinfo=UTC).astimezone(zone).isoformat(timespec="seconds")
