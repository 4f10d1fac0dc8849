"""Numbers, dates, comparisons and ranges as people type them: `<400`, `f/2.8`, `24-70mm`, `2015-05..2015-08`.

A single value is itself an interval (a month has a first and a last second; f/2.8 is recorded as 2.8 or 2.83),
so `<` stops before its start and `<=` after its end.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from tagbrowser.core import moments
from tagbrowser.errors import InputError


@dataclass(frozen=True)
class Interval:
    start: float
    stop: float  # not included

    def holds(self, values: np.ndarray) -> np.ndarray:
        """Mask the values that lie in the interval. NaN, an unknown value, never does."""
        return (values >= self.start) & (values < self.stop)


_NUMBER = r"(\d{1,9}(?:[.,]\d{1,9})?|[.,]\d{1,9})"
_COMPARISON = re.compile(r"(<=|>=|=<|=>|≤|≥|<|>|=)?(.*)", re.DOTALL)
_NOMINAL = 0.035  # cameras record 1/256 s for 1/250, and f/5.66 for f/5.6
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip


def month_number(name: str) -> int | None:
    """Return the number of a month, given three or more letters of its name in lower case."""
    return next((number for number, month in enumerate(MONTHS, 1) if name[2:] and month.startswith(name)), None)


def parse_months(typed: str) -> list[int]:
    """Parse a month of any year, or a range of them that may span New Year: `may`, `6-8`, `dec-feb`."""
    ends = [
        int(end) if re.fullmatch(r"\d\d?", end) else month_number(end) or 0
        for end in re.split(r"[-–]|\.\.", typed.lower())
    ]
    if len(ends) > 2 or not all(1 <= end <= 12 for end in ends):
        raise InputError(f"“{typed}” is not a value for month. Write it like month:may, month:6-8 or month:dec-feb.")
    return [(ends[0] + later - 1) % 12 + 1 for later in range((ends[-1] - ends[0]) % 12 + 1)]


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _around(value: float) -> Interval:
    return Interval(value * (1 - _NOMINAL), value * (1 + _NOMINAL))


def _iso(text: str) -> Interval | None:
    match = re.fullmatch(r"(?:iso)? ?(\d{1,3}(?:[., ]\d{3})+|\d{1,9})", text)
    if not match:
        return None
    value = int(re.sub(r"\D", "", match[1]))
    return Interval(value - 0.5, value + 0.5)


def _aperture(text: str) -> Interval | None:
    match = re.fullmatch(rf"(?:[fƒ] ?/? ?)?{_NUMBER}", text)
    return _around(_number(match[1])) if match else None


def _shutter(text: str) -> Interval | None:
    match = re.fullmatch(rf"{_NUMBER}(?:/{_NUMBER})? ?(?:s|secs?|seconds?|th|\")?", text)
    if not match or not (divisor := _number(match[2] or "1")):
        return None
    return _around(_number(match[1]) / divisor)


def _focal(text: str) -> Interval | None:
    match = re.fullmatch(rf"{_NUMBER} ?(?:mm)?", text)
    if not match:
        return None
    value = _number(match[1])
    rounding = 0.5 if match[1].isdigit() else 0.051
    return Interval(value - rounding, value + rounding)


def _rating(text: str) -> Interval | None:
    if re.fullmatch(r"[*★]{1,5}", text):
        text = str(len(text))
    match = re.fullmatch(r"(-1|[0-5]) ?(?:stars?|[*★])?", {"rejected": "-1", "unrated": "0"}.get(text, text))
    return Interval(int(match[1]), int(match[1]) + 1) if match else None


def _count(text: str) -> Interval | None:
    return Interval(int(text), int(text) + 1) if re.fullmatch(r"\d{1,9}", text) else None


def _date(text: str) -> Interval | None:
    numbers = _year_first(text)
    if numbers is None:
        return None
    year, month, day = (*numbers, 1, 1)[:3]
    try:
        start = datetime(year, month, day)
        if len(numbers) == 3:
            stop = start + timedelta(days=1)
        else:
            stop = datetime(year, month + 1, 1) if len(numbers) == 2 and month < 12 else datetime(year + 1, 1, 1)
    except (ValueError, OverflowError):
        return None
    return Interval(moments.seconds(start), moments.seconds(stop))


def _year_first(text: str) -> list[int] | None:
    """Parse a date in any usual order into [year, month, day], leaving out the parts that are not given."""
    parts = re.split(r"[-/.:, ]+", text)
    months = list(filter(None, map(month_number, parts)))
    digits = [part for part in parts if re.fullmatch(r"\d{1,2}|\d{4}", part)]
    years = [part for part in digits if len(part) == 4]
    if len(years) != 1 or len(parts) > 3 or len(months) > 1 or len(months) + len(digits) != len(parts):
        return None
    if years[0] not in (parts[0], parts[-1]):
        return None
    rest = [int(part) for part in digits if len(part) < 4]
    if months or len(rest) < 2 or parts[0] == years[0]:
        return [int(years[0]), *months, *rest]
    first, second = rest
    if first != second and max(rest) <= 12 and "." not in text:
        either, other = f"{years[0]}-{second:02}-{first:02}", f"{years[0]}-{first:02}-{second:02}"
        raise InputError(f"The date {text} can be read two ways: write {either} or {other}.")
    return [int(years[0]), *(rest if second > 12 else rest[::-1])]


_READERS: dict[str, tuple[Callable[[str], Interval | None], str]] = {
    "iso": (_iso, "iso:400, iso:<400 or iso:100-800"),
    "aperture": (_aperture, "aperture:2.8, aperture:<f/4 or aperture:4-8"),
    "shutter": (_shutter, "shutter:1/250, shutter:>1s or shutter:1/500-1/60"),
    "focal": (_focal, "focal:50, focal:>200mm or focal:24-70"),
    "rating": (_rating, "rating:5, rating:>=3 or rating:rejected"),
    "faces": (_count, "faces:0, faces:2 or faces:>5"),
    "date": (_date, "date:2015, date:<2015-05-19 or date:2015-05..2015-08"),
}
MEASURES = tuple(_READERS)


def parse_interval(name: str, typed: str) -> Interval:
    """Parse a value, comparison or range for the filter `name`, which is one of MEASURES."""
    read, examples = _READERS[name]
    text = typed.strip().casefold()
    interval = _ranged(read, text) if ".." in text else _compared(read, text) or _ranged(read, text)
    if interval is None:
        raise InputError(f"“{typed}” is not a value for {name}. Write it like {examples}.")
    return interval


def _compared(read: Callable[[str], Interval | None], text: str) -> Interval | None:
    match = _COMPARISON.fullmatch(">=" + text[:-1] if text.endswith("+") else text)
    value = read(match[2].strip()) if match else None
    if match is None or value is None:
        return None
    if match[1] in ("<", "<=", "=<", "≤"):
        return Interval(-math.inf, value.start if match[1] == "<" else value.stop)
    if match[1] in (">", ">=", "=>", "≥"):
        return Interval(value.stop if match[1] == ">" else value.start, math.inf)
    return value


def _ranged(read: Callable[[str], Interval | None], text: str) -> Interval | None:
    # A hyphen may belong to a date, so hyphens are tried as the separator only if there is no other.
    for middle in list(re.finditer(r"\.{2,3}|…|[–—]| to ", text)) or re.finditer("-", text):
        left, right = text[: middle.start()].strip(), text[middle.end() :].strip()
        first, last = read(left), read(right)
        if first and last:
            return Interval(min(first.start, last.start), max(first.stop, last.stop))
        if first and not right:
            return Interval(first.start, math.inf)
        if last and not left and middle[0] != "-":
            return Interval(-math.inf, last.stop)
    return None
