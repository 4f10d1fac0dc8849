"""Moments are dates of any precision: `1987`, `1987-06`, `1987-06-14`, or `1987-06-14T12:00:00` with any zone.

A range is its first and last moment, as in ISO 8601: `1994/1996`. Only `span`, `is_partial` and `covering` know them.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from tagbrowser.errors import InputError

_SPELLED = re.compile(
    r"(\d{4})(?:[-:/.]?(\d\d)(?:[-:/.]?(\d\d)(?:[T ]?(\d\d):?(\d\d)(?::?(\d\d))?(?:[.,]\d+)? ?(Z|[-+]\d\d:?\d\d)?)?)?)?"
)
_IN_A_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)(?:(?!\d)|(?=\d{6}(?:\d{3})?(?!\d)))")
_DURATION = re.compile(r"([-+]?) ?(?:(\d{1,5}) ?d ?)?(?:(\d{1,6}):([0-5]\d)(?::([0-5]\d))?)?")
_EPOCH = datetime(1970, 1, 1)
_CLOCK = len("1987-06-14T12:00:00")
_QUARTER_HOUR, _FURTHEST_ZONE = timedelta(minutes=15), timedelta(hours=14)


def parsed(text: str) -> str | None:
    """Parse a date as EXIF, XMP or IPTC spells it. They give an unknown month or day as 00."""
    if not (match := _SPELLED.match(text.strip())):
        return None
    year, month, day, hour, minute, second, zone = match.groups()
    if not int(month or 0):
        moment = year
    elif not int(day or 0):
        moment = f"{year}-{month}"
    else:
        moment = f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{second or '00'}" if hour else "")
    try:
        start(moment)
    except ValueError:
        return None
    is_zoned = zone and len(moment) == _CLOCK and int(zone[1:3] or 0) < 24 and int(zone[3:][-2:] or 0) < 60
    return moment + (zone if zone == "Z" else f"{zone[:3]}:{zone[-2:]}") if is_zoned else moment


def is_whole(text: str) -> bool:
    """Tell whether `parsed` would read all of the text."""
    return _SPELLED.fullmatch(text.strip()) is not None


def in_name(name: str) -> str | None:
    """Find the day that phones, scanners and messengers put into a file's name."""
    days = (parsed(f"{y}-{m}-{d}") for y, _, m, d in _IN_A_NAME.findall(name) if int(m) * int(d))
    return next((day for day in days if day and day <= date.today().isoformat()), None)


def has_clock(moment: str) -> bool:
    return len(moment) >= _CLOCK


def zone(moment: str) -> str:
    return moment[_CLOCK:]


def offset(moment: str) -> float | None:
    """Return the seconds by which a moment's clock is ahead of UTC, if it says."""
    ahead = datetime.fromisoformat(moment).utcoffset() if zone(moment) else None
    return None if ahead is None else ahead.total_seconds()


def clock(moment: str) -> str:
    """Return a moment's first second, with no zone: `1987` gives `1987-01-01T00:00:00`."""
    return start(moment).isoformat()


def as_exiv2_reads(moment: str) -> datetime | None:
    """Return the instant that digiKam and darktable read a sidecar's moment as, or None if they read it rightly.

    They show it in the computer's zone, unless it is a full time without a zone. An unknown month or day counts as 0.
    """
    with suppress(OverflowError):
        if zone(moment):
            return datetime.fromisoformat(moment).astimezone(UTC)
        if not has_clock(moment):
            early = timedelta(days={len("1987"): 32, len("1987-06"): 1}.get(len(moment), 0))
            return (start(moment) - early).replace(tzinfo=UTC)
    return None


def is_clock_of(moment: str, instant: datetime, anywhere: bool) -> bool:
    """Tell whether the moment is that instant in this computer's zone or, with `anywhere`, in any zone."""
    offset = start(moment) - instant.replace(tzinfo=None)
    if anywhere:
        return abs(offset) <= _FURTHEST_ZONE and not offset % _QUARTER_HOUR
    with suppress(OverflowError, OSError, ValueError):
        return offset == instant.astimezone().utcoffset()
    return False


def shifted(moment: str, by: timedelta) -> str:
    try:
        return (start(moment) + by).isoformat(timespec="seconds") + moment[_CLOCK:]
    except OverflowError:
        raise InputError(f"That would move {moment} out of the calendar.") from None


def duration(text: str) -> timedelta:
    """Parse a shift such as `-01:30:00`, `+2:00`, `365d` or `-1d 02:00`."""
    match = _DURATION.fullmatch(text.strip().replace("−", "-"))
    if not match or not any(match.groups()[1:]):
        raise InputError(f"“{text}” is no shift. Give it as -01:30:00, +2:00 or +365d 01:00.")
    days, hours, minutes, count = (int(part or 0) for part in match.groups()[1:])
    return timedelta(days, count, hours=hours, minutes=minutes) * (-1 if match[1] == "-" else 1)


def covering(low: float, high: float) -> str:
    """Return what holds both times: a second, a day, or else the whole days, months or years that they span."""
    first, last = at(low), at(high)
    if first[:10] == last[:10]:
        return first if first == last else first[:10]
    length = next((each for each in (4, 7) if span(f"{first[:each]}/{last[:each]}") == (low, high)), 10)
    return "/".join(dict.fromkeys((first[:length], last[:length])))


def start(moment: str) -> datetime:
    """Return a moment's first second, on the clock where it happened."""
    return datetime.fromisoformat(moment[:_CLOCK] + "-01-01"[len(moment) - 4 :])


def seconds(clock: datetime) -> float:
    return (clock - _EPOCH).total_seconds()


def at(count: float) -> str:
    """Return the moment at this many seconds from 1970: the reverse of `seconds`."""
    return (_EPOCH + timedelta(seconds=count)).isoformat(timespec="seconds")


def day_at(count: float) -> date:
    return (_EPOCH + timedelta(days=count // 86400)).date()


def span(moment: str) -> tuple[float, float]:
    """Return a moment's first and last second, counted from 1970."""
    if "/" in moment:
        return span(moment.partition("/")[0])[0], span(moment.partition("/")[2])[1]
    first = start(moment)
    if len(moment) >= _CLOCK or first.year == datetime.max.year:
        return seconds(first), seconds(first)
    if len(moment) == len("1987-06-14"):
        after = first + timedelta(days=1)
    else:
        after = (first + timedelta(days=366 if len(moment) == len("1987") else 31)).replace(day=1)
    return seconds(first), seconds(after) - 1


def is_partial(moment: str) -> bool:
    return len(moment) < len("1987-06-14") or "/" in moment


def restates(moment: str, known: str) -> bool:
    """Tell whether `moment` adds nothing to `known`: it is the same, only vaguer or in another zone."""
    if not moment or not known or min(len(moment), len(known)) < _CLOCK:
        return moment == known or (bool(moment) and known.startswith(moment))
    if moment[:_CLOCK] == known[:_CLOCK]:
        return True
    if moment[_CLOCK:] and known[_CLOCK:]:
        return datetime.fromisoformat(moment) == datetime.fromisoformat(known)
    # A camera that records no zone was in some zone. Only programs, never people, convert its time to UTC.
    apart = abs(start(moment) - start(known))
    return moment[_CLOCK:] in ("Z", "+00:00") and apart <= _FURTHEST_ZONE and not apart % _QUARTER_HOUR
