"""Reads dates as people write them, typed or in folders' names. The result is a moment or a range: see `moments`.

The libraries for this fill in the parts that a text lacks, and know no decades, seasons or ranges.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from tagbrowser.core import moments
from tagbrowser.core.bundled import resource
from tagbrowser.core.text import fold
from tagbrowser.errors import InputError

_LONGEST = 300  # characters
_ABOUT = 2  # years to each side of "c. 1975"
_SEASONS = {  # their first months, in the north
    **dict.fromkeys(("spring", "fruhling", "fruhjahr", "printemps", "primavera"), 3),
    **dict.fromkeys(("summer", "sommer", "zomer", "ete", "verano", "sommar"), 6),
    **dict.fromkeys(("autumn", "fall", "herbst", "herfst", "automne", "otono", "autunno"), 9),
    **dict.fromkeys(("winter", "hiver", "invierno", "inverno", "vinter"), 12),
}
_DECEMBER = ("christmas", "xmas", "weihnachten", "noel", "navidad", "natale", "kerst")
_PARTS = {"": (0, 9), "early": (0, 3), "mid": (3, 6), "late": (6, 9)}  # of a decade
_JOINS = r" ?(?:-|\.\.|to|until|till|bis|a|tot|and|&) ?"
_CLOCK = re.compile(
    r"(?:,? (?:at |um )?|t)(\d\d?)(?::(\d\d)(?::(\d\d))?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)?(?: ?(z|[-+]\d\d:?\d\d))?$"
)
# What stands beside a number of four digits that is no date of the pictures.
_BEFORE = re.compile(
    r"(?:\d ?[x×]|#|\b(?:no|nr|room|roll|film|img|dsc|job|order|iso|size|width|scan(?:ned|s? of)|gescannt|export(?:ed)?"
    r"|import(?:ed)?|backup|resized?|digiti[sz]ed)(?: (?:in|on|at|to|from))?)[ ._-]*$"
)
_AFTER = re.compile(r"[ _-]*(?:px|pixels?|[dp]pi|[x×] ?\d|wide|long edge|files|m|km|ft|mb|kb)(?![a-z])")


class Found(NamedTuple):
    first: str  # moments
    last: str
    start: int = 0  # in the text
    stop: int = 0
    is_ambiguous: bool = False  # its day and month could be the other way round, so it has only the year

    @property
    def value(self) -> str:
        return self.first if self.first == self.last else f"{self.first}/{self.last}"


@cache
def _months() -> dict[str, int]:
    return json.loads(resource("months.json").read_text(encoding="utf-8")) | dict.fromkeys(_DECEMBER, 12)


def _year(text: str, after: int | None = None) -> int:
    """Two digits mean the last such year, or the first one `after` another."""
    number = int(text.lstrip("'"))
    if number >= 100:
        return number
    return after + (number - after) % 100 if after else date.today().year - (date.today().year - number) % 100


def _moment(year: str | int, month: str | int = 0, day: str | int = 0) -> str:
    number = _months().get(str(month)) or int(month)
    if number > 12 or (day and not number):
        raise ValueError
    moments.start(
        found := f"{_year(str(year)):04}" + f"-{number:02}" * bool(number) + f"-{int(day):02}" * bool(int(day))
    )
    return found


def _at(*parts: str | int) -> Found:
    return Found(_moment(*parts), _moment(*parts))


def _numeric(one: str, separator: str, other: str, year: str) -> Found:
    """With dots the day comes first everywhere. With slashes and hyphens that depends on the country."""
    if int(other) > 12 or int(one) > 12 or one == other or separator == ".":
        return _at(year, one, other) if int(other) > 12 else _at(year, other, one)
    return _at(year)._replace(is_ambiguous=True)


def _season(name: str, year: str, next_year: str, is_southern: bool) -> Found:
    """A winter that is given by one year may be that at its start or that at its end."""
    month, number = (_SEASONS[name] + 6 * is_southern - 1) % 12 + 1, _year(year)
    if month < 12:
        return Found(_moment(number, month), _moment(_year(next_year, number) if next_year else number, month + 2))
    return Found(
        _moment(number - (not next_year), 12), _moment(_year(next_year, number) if next_year else number + 1, 2)
    )


def _decade(part: str, tens: str) -> Found:
    first, last = (_moment(_year(f"{tens}0") + each) for each in _PARTS[part])
    return Found(first, last)


def _short_range(year: str, end: str) -> Found:
    if not 0 < (last := _year(end, int(year))) - int(year) <= 30:
        raise ValueError
    return Found(year, _moment(last))


@cache
def _forms(is_southern: bool) -> list[tuple[re.Pattern[str], Callable[..., Found]]]:
    """List each form with what makes its date from its groups. That raises ValueError if there is no such date."""
    full, day = r"(18[3-9]\d|19\d\d|20\d\d)", r"(\d\d?)(?:st|nd|rd|th|er|\.)?"
    year, of = r"(18[3-9]\d|19\d\d|20\d\d|'\d\d|[4-9]\d)", r"(?:[ ._,-]{0,2}| of | de )"
    month = f"({'|'.join(sorted(_months(), key=len, reverse=True))})\\.?"
    season, ends = f"({'|'.join(_SEASONS)})", r"(?=$| ?[-/_(\d])"
    forms: list[tuple[str, Callable[..., Found]]] = [
        (rf"{day}{_JOINS}{day}{of}{month}{of}{year}", lambda a, b, m, y: Found(_moment(y, m, a), _moment(y, m, b))),
        (rf"{month}{of}{day}{_JOINS}{day},? {year}", lambda m, a, b, y: Found(_moment(y, m, a), _moment(y, m, b))),
        (rf"{month}{_JOINS}{month}{of}{year}", lambda a, b, y: Found(_moment(y, a), _moment(y, b))),
        (rf"{day}{of}{month}{of}({full[1:-1]}|'?\d\d)", lambda d, m, y: _at(y, m, d)),
        (rf"{month}{of}{day}[ ,_-]+({full[1:-1]}|'?\d\d)", lambda m, d, y: _at(y, m, d)),
        (rf"{full}[ ._/-]{month}[ ._/-]{day}", _at),
        (rf"{full}/{day}{of}{month}", lambda y, d, m: _at(y, m, d)),
        (rf"{full}[ ._/-]{month}{ends}", _at),
        (rf"{month}{of}{year}", lambda m, y: _at(y, m)),
        (rf"{season}{of}({full[1:-1]}|'?\d\d)(?:[-/]({full[1:-1]}|\d\d))?", partial(_season, is_southern=is_southern)),
        (rf"{full}[ _/-]{season}{ends}", lambda y, name: _season(name, y, "", is_southern)),
        (rf"(\d\d?)([-./])(\d\d?)\2{year}", _numeric),
        (rf"{full}(?:[-._/ :]|年)(\d\d?)(?:[-._/ :]|月)(\d\d?)日?", _at),
        (rf"{full}([01]\d)([0-3]\d)", _at),
        (rf"{full}(?:[-._/:](?=\d\d)|年)(\d\d?)月?", _at),
        (rf"{full}(?:-| - (?=\d\d$))(\d\d)", _short_range),  # not "2015 - 30 years"
        (rf"([01]?\d)[./]{full}", lambda m, y: _at(y, m)),
        (r"(?:the )?(?:(early|mid|late)[ -])?(18[3-9]|19\d|20\d|'?[2-9])(?:0'?s|0er(?: jahre)?|x)", _decade),
        (
            rf"(?:c\.?|ca\.?|circa|about|around|approx\.?|um|~) ?{full}",
            lambda y: Found(_moment(int(y) - _ABOUT), _moment(int(y) + _ABOUT)),
        ),
        (rf"({full[1:-1]}|'\d\d)年?", _at),
    ]
    return [(re.compile(rf"{form}(?![^\W_])"), make) for form, make in forms]


def _one_at(text: str, start: int, is_southern: bool) -> Found | None:
    for form, make in _forms(is_southern):
        if match := form.match(text, start):
            try:
                found = make(*match.groups(""))
            except ValueError:
                continue
            if found.first <= found.last:
                return found._replace(start=start, stop=match.end())
    return None


def _all_in(text: str, is_southern: bool, joins: str) -> Iterator[Found]:
    """Yield the dates in a text from the left. Two that are joined, as by "to", make a range."""
    stop = 0
    for word in re.finditer(r"(?<![^\W_])[\w'~]", text) if re.search(r"\d", text) else ():
        if word.start() >= stop and (found := _one_at(text, word.start(), is_southern)):
            join = re.compile(joins).match(text, found.stop)
            if join and (end := _one_at(text, join.end(), is_southern)) and found.first <= end.last:
                found = found._replace(
                    last=end.last, stop=end.stop, is_ambiguous=found.is_ambiguous or end.is_ambiguous
                )
            stop = found.stop
            yield found


def _plain(text: str) -> str:
    return " ".join(re.sub("[–—−]", "-", re.sub("[’‘`´]", "'", text[-_LONGEST:])).split())


def typed(text: str) -> str | None:
    """Read a text that is all one date, perhaps with a time of day. Raises InputError if it is ambiguous."""
    plain, clock = fold(_plain(text)), ""
    if match := _CLOCK.search(plain):
        hour = int(match[1]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[1])
        plain, clock = (
            plain[: match.start()],
            f"T{hour:02}:{match[2] or '00'}:{match[3] or '00'}{(match[5] or '').upper()}",
        )
    plain = re.sub(
        r"^(?:from|between|in|on|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,?) ", "", plain
    )
    found = next(_all_in(plain, False, f"{_JOINS}|/"), None)
    if not found or (found.start, found.stop) != (0, len(plain)):
        return None
    if found.is_ambiguous:
        raise InputError(f"In “{text}”, either number could be the month. Write its name, as in 14 June 1975.")
    if clock:
        return (
            moments.parsed(found.value + clock)
            if len(found.value) == len("1987-06-14") and "/" not in found.value
            else None
        )
    return found.value


def in_folder(levels: Sequence[str], is_southern: bool = False) -> str | None:
    """Find a date in folders such as `Wedding 14 June 1975`, `1994-1996 School` or `2015/05/19`. The last counts."""
    text, today = fold(_plain("/".join(levels))), date.today().isoformat()
    dates = [
        each
        for each in _all_in(text, is_southern, _JOINS)
        if each.first <= today and int(each.last[:4]) <= int(today[:4]) + 9
        if not (_BEFORE.search(text, 0, each.start) or _AFTER.match(text, each.stop))
    ]
    return dates[-1].value if dates else moments.in_name(levels[-1])
