"""Periods as people say them: `May 2015`, `last summer`, `the 90s`, `three years ago`. Each becomes a range of days."""

import calendar
import re
from datetime import date, timedelta

from tagbrowser.core import moments
from tagbrowser.errors import InputError
from tagbrowser.searching.intervals import MONTHS, month_number, parse_interval

Days = tuple[date, date]  # the first, and the one after the last

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # their first months in the north

NUMBER = rf"(?:\d{{1,3}}|{'|'.join(NUMBERS)})"
MONTH = rf"(?:{'|'.join(MONTHS)}|(?:{'|'.join(name[:3] for name in MONTHS)}|sept)\.?)"
SEASON = f"(?:{'|'.join(_SEASONS)})"
YEAR = r"(?:18|19|20)\d\d"
DAY, _UNIT = r"[0-3]?\d(?:st|nd|rd|th|\.)?", "(?:day|week|month|year)"
_FORMS = {
    "day": rf"(?:the )?{DAY} (?:of )?{MONTH},? {YEAR}|{MONTH} {DAY},? {YEAR}|[0-3]?\d[./][0-3]?\d[./]{YEAR}",
    "month": rf"{MONTH} (?:of )?{YEAR}|{YEAR} {MONTH}",
    "season": rf"(?:the )?{SEASON} (?:of )?{YEAR}|{YEAR} {SEASON}",
    "part": rf"(?:early|mid|late)[ -]{YEAR}",
    "christmas": rf"(?:christmas|xmas) {YEAR}|(?:last|this) (?:christmas|xmas)",
    "in_year": rf"(?:{MONTH}|{SEASON}) (?:of )?(?:last|this) year",
    "decade": rf"(?:the )?(?:(?:18|19|20|['’])?\d0['’]?s|{'|'.join(_DECADES)})",
    "recent": rf"(?:the )?(?:last|past) {NUMBER} {_UNIT}s?|the (?:last|past) {_UNIT}|past {_UNIT}",
    "latest": rf"(?:last|this) (?:weekend|{_UNIT}|{SEASON}|{MONTH})|today|yesterday",
    "ago": rf"(?:{NUMBER}|a) {_UNIT}s? ago",
    "numeric": rf"{YEAR}(?:-\d\d){{0,2}}",
}
PERIOD = f"(?:{'|'.join(_FORMS.values())})"


def number(word: str) -> int:
    return int(word) if word.isdigit() else 1 if word == "a" else NUMBERS.index(word)


def months_of(name: str, is_southern: bool) -> tuple[int, int]:
    """Return the first month of a season or a month, and how many months it has."""
    if name in _SEASONS:
        return (_SEASONS[name] + 6 * is_southern - 1) % 12 + 1, 3
    return month_number(name.rstrip(".")) or 0, 1


def _months(year: int, month: int, count: int) -> Days:
    start, stop = (divmod(12 * year + month - 1 + later, 12) for later in (0, count))
    return date(start[0], start[1] + 1, 1), date(stop[0], stop[1] + 1, 1)


def _unit(today: date, unit: str, back: int) -> Days:
    """Return the calendar's day, week, weekend, month or year that is so many before the present one."""
    if unit in ("month", "year"):
        return _months(today.year - back, 1, 12) if unit == "year" else _months(today.year, today.month - back, 1)
    if unit == "weekend":  # on a weekday, this weekend is the last one
        start = today - timedelta((today.weekday() - 5) % 7 + 7 * back * (today.weekday() >= 5))
        return start, start + timedelta(2)
    length = 7 if unit == "week" else 1
    start = today - timedelta(today.weekday() * (unit == "week") + length * back)
    return start, start + timedelta(length)


def _in_year(name: str, year: int, is_southern: bool) -> Days:
    """A season that spans New Year is taken to begin in the year, as `winter 2015/16` does."""
    return _months(year, *months_of(name, is_southern))


def _latest(words: list[str], today: date, is_southern: bool) -> Days:
    name, is_last = words[-1], words[0] in ("last", "yesterday")
    if name in ("today", "yesterday") or re.fullmatch(f"weekend|{_UNIT}", name):
        return _unit(today, "day" if name.endswith("day") else name, is_last)
    each = (_in_year(name, today.year - back, is_southern) for back in range(3))
    return next(days for days in each if days[is_last] <= today)


def _decade(word: str, today: date) -> Days:
    digits = re.sub(r"\D", "", word) or str(20 + 10 * _DECADES.index(word))
    year = int(digits) if len(digits) == 4 else today.year - (today.year - int(digits)) % 100
    return _months(year, 1, 120)


def days(typed: str, today: date, is_southern: bool) -> Days | None:
    """Return the days of a text that matches PERIOD, or None if there is no such day or it can be read two ways."""
    text = typed.lower()
    form = next(name for name, pattern in _FORMS.items() if re.fullmatch(pattern, text))
    words = [word for word in text.replace(",", "").split() if word not in ("the", "of")]
    if form == "part":
        return _months(int(text[-4:]), {"e": 1, "m": 5, "l": 9}[text[0]], 4)
    if form == "christmas":
        is_ahead = words[0] == "last" and today <= date(today.year, 12, 26)
        year = int(words[1]) if words[1].isdigit() else today.year - is_ahead
        return date(year, 12, 24), date(year, 12, 27)
    if form == "season":
        return _in_year(max(words), int(min(words)), is_southern)  # digits sort first
    if form == "in_year":
        return _in_year(words[0], today.year - (words[1] == "last"), is_southern)
    if form == "decade":
        return _decade(words[0], today)
    if form == "latest":
        return _latest(words, today, is_southern)
    if form == "ago":
        return _unit(today, words[1].removesuffix("s"), number(words[0]))
    if form == "recent":
        length = {"day": 1, "week": 7, "month": 30.5, "year": 365.25}[words[-1].removesuffix("s")]
        return today - timedelta(round(length * (number(words[1]) if words[2:] else 1))), today + timedelta(1)
    try:
        interval = parse_interval("date", re.sub(r"(?<=\d)(?:st|nd|rd|th)|\.(?= )", "", " ".join(words)))
    except InputError:
        return None
    return moments.day_at(interval.start), moments.day_at(interval.stop)


def written(period: Days) -> tuple[tuple[str, str], tuple[str, str]]:
    """Return a period's first and last year, month or day: as `date:` takes them, and in words."""
    start, stop = period
    parts = 3 if (start.day, stop.day) != (1, 1) else 2 if (start.month, stop.month) != (1, 1) else 1
    ends = [(day.year, day.month, day.day) for day in (start, stop - timedelta(1))]
    first, last = ("-".join([f"{year:04}", f"{month:02}", f"{day:02}"][:parts]) for year, month, day in ends)
    said = [" ".join([str(day), calendar.month_name[month], str(year)][-parts:]) for year, month, day in ends]
    return (first, last), (said[0], said[1])
