"""Wording that both front ends use: counts, and exposure as photographers write it."""

import os
from collections.abc import Sequence
from datetime import timedelta

from tagbrowser.core import culling, moments, precedence
from tagbrowser.core.fields import Values
from tagbrowser.records import EXPOSURE_FIELDS, DeliveryReport, Exposure, Facts, Position, Problem, Range, WrongClock

_FORMS = {"iso": "ISO {}", "time": "{} s", "f_number": "f/{}", "focal_length": "{} mm"}

# The values marked on cameras, a third of a stop apart, and on lenses.
_THIRDS = [step * 10**power for power in range(4) for step in (10, 12.5, 16, 20, 25, 32, 40, 50, 64, 80)]
_FRACTIONS = (4, 5, 6, 8, 10, 13, 15, 20, 25, 30, 40, 50, 60, *(part for part in _THIRDS if 80 <= part <= 32_000))
_SECONDS = (0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.3, 1.6, 2, 2.5, 3.2, 4, 5, 6, 8, 10, 13, 15, 20, 25, 30)
_APERTURES = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3.2, 3.5, 4, 4.5, 5, 5.6, 6.3, 7.1, 8, 9, 10, 11, 13, 14)
_MARKED: dict[str, tuple[float, ...]] = {
    "iso": (*(iso for iso in _THIRDS if 25 <= iso <= 10_000), 12_800, 16_000, 20_000, 25_600, 32_000, 40_000, 51_200),
    "time": (*(1 / part for part in _FRACTIONS), *_SECONDS),
    "f_number": (*_APERTURES, 16, 18, 20, 22, 25, 29, 32),
    "focal_length": (10, 12, 14, 16, 18, 20, 24, 28, 35, 40, 50, 55, 70, 85, 100, 135, 200, 250, 300, 400, 500, 600),
}
_CLOSE = 1.03  # 1/256 s is 1/250 s


def _number(field: str, value: float) -> str:
    if field == "time" and 0 < value < 0.3:
        return f"1/{1 / value:.0f}"
    return f"{value:.0f}" if value >= 10 else f"{round(value, 1):g}"


def setting(field: str, value: float) -> str:
    return _FORMS[field].format(_number(field, value))


def exposure(recorded: Exposure) -> list[str]:
    return [setting(field, value) for field in EXPOSURE_FIELDS if (value := getattr(recorded, field))]


def setting_range(field: str, estimate: Range) -> str:
    """Format an estimated range, widened to values that cameras have: "ISO 100–400". The caller adds the mark ≈."""
    marked, low, high = _MARKED[field], estimate.low, estimate.high
    if low <= max(marked):
        low = max((value for value in marked if value <= low * _CLOSE), default=low)
    if high >= min(marked):
        high = min((value for value in marked if value >= high / _CLOSE), default=high)
    return _FORMS[field].format("–".join(dict.fromkeys(_number(field, end) for end in sorted((low, high)))))


def counted(count: int, noun: str = "photo") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_collections(names: Sequence[str]) -> str:
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return f"the collection{'s' * (len(names) > 1)} {', '.join(f'“{name}”' for name in names[:3])}{more}"


def edited_elsewhere(count: int) -> str:
    return f"Took other programs’ edits of {counted(count)}. They are in the history, and can be undone."


def shifting_sidecars(count: int) -> str:
    return (
        f"An earlier tagbrowser gave the sidecars of {counted(count)} a form of the time "
        "that digiKam and darktable shift by some hours."
    )


def suspect_rejections(count: int, collection: str) -> str:
    return (
        f"{counted(count)} may be rejected only because an earlier tagbrowser passed on the rejection of a deleted "
        f"duplicate. Before you delete your rejects, look through the collection “{collection}”, "
        "and take the flag off those to keep (U in the window)."
    )


def incomplete_sidecars(count: int) -> str:
    return (
        f"The sidecars of {counted(count)} lack metadata that the photos hold, such as captions or faces. "
        "digiKam and darktable then do not show it, and digiKam may erase it."
    )


def taken(facts: Facts) -> str | None:
    """Format the capture time as exactly as it is known."""
    return (moment := precedence.capture_period(facts.fields)) and period(moment)


def period(moment: str) -> str:
    """Format a moment or a range, in a form that can be typed again."""
    first, _, last = moment.partition("/")
    if last:
        is_decade = first[3:] == "0" and last == f"{first[:3]}9"
        return f"{first}s" if is_decade else f"{period(first)}{'–' if len(first) == 4 else ' to '}{period(last)}"
    start = moments.start(moment)
    forms = {4: "%Y", 7: "%b %Y", 10: f"{start.day} %b %Y"}  # by the length of the moment
    return start.strftime(forms.get(len(moment), f"{forms[10]}, %H:%M"))


def estimated_date(estimate: Range) -> str:
    """Format the range of an estimated date."""
    whole = moments.covering(estimate.low, estimate.high)
    if "/" in whole:
        return whole.replace("/", " to ")
    if moments.span(whole) == (estimate.low, estimate.high):
        return whole.replace("T", " ")
    return f"{whole} {moments.at(estimate.low)[11:16]}–{moments.at(estimate.high)[11:16]}"


def place(path: str) -> str:
    """Format a place from the town up."""
    return ", ".join(path.split("|")[::-1])


def shift(by: timedelta) -> str:
    """Format how far a clock is off, whichever way."""
    hours, minutes = divmod(round(abs(by).total_seconds() / 60), 60)
    parts = ((hours // 24, "d"), (hours % 24, "h"), (minutes, "min"))
    return " ".join(f"{count:,} {unit}" for count, unit in parts if count) or f"{abs(by).seconds} s"


def wrong_clock(found: WrongClock) -> str:
    way = "behind" if found.shift > timedelta() else "ahead of"
    return f"The clock of {found.camera} seems {shift(found.shift)} {way} {found.reference}"


def estimated_position(estimate: Position) -> str:
    off = f"{estimate.km:.1f} km" if estimate.km >= 1 else f"{estimate.km * 1000:.0f} m"
    degrees = f"{estimate.latitude:.3f}, {estimate.longitude:.3f}"
    return f"{estimate.place.rpartition('|')[2] or degrees} ± {off}"


def marks(values: Values) -> str:
    """Describe the stars, flag, label and done mark in words."""
    stars, label = culling.stars(values), values.get("label")
    flag = {"pick": "picked", "reject": "rejected"}.get(culling.flag(values))
    words = counted(stars, "star") if stars else "", flag, label and f"{label} label", "done" * ("done" in values)
    return ", ".join(filter(None, words))


def sizes(facts: Facts, count: int | None) -> str:
    """Format a photo's size in pixels, and in bytes if their `count` is known."""
    pixels = f"{facts.width} × {facts.height}" if facts.width else ""
    return " · ".join(filter(None, (pixels, file_size(count) if count else "")))


def file_size(count: int) -> str:
    if count >= 999_950_000:
        return f"{count / 1e9:,.1f} GB"
    return f"{count / 1e6:,.1f} MB" if count >= 999_500 else f"{max(count / 1e3, count > 0):.0f} kB"


def listed(words: Sequence[str]) -> str:
    """Join words as a sentence does: "a, b and c"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def unsaved_originals(count: int) -> str:
    return f"The files of {counted(count)} lack edits that you have not saved." if count else ""


def delivered(report: DeliveryReport, folder: str) -> str:
    remarks = (
        f"Delivered {items(len(report.files), report.videos)} to {folder}.",
        f"Upload {some_names(report.sheets)} with them." * bool(report.sheets),
        f"Smaller than you asked, since no picture is enlarged: {report.smaller:,}." * bool(report.smaller),
        f"Numbered, since a file there has the name already: {report.numbered:,}." * bool(report.numbered),
        unsaved_originals(report.unsaved),
    )
    about_some = {
        "A text that names a private keyword was left out of": report.lacking_text,
        "A position that you removed or changed is still in": report.with_old_position,
        "A keyword, name or caption that you removed is still in": report.with_removed,
        "A private keyword is in": report.with_private,
        "Rename before you send: a private keyword is in the file name of": report.with_private_name,
    }
    lines = [f"{words} {counted(len(paths))}: {some_names(paths)}." for words, paths in about_some.items() if paths]
    advice = ["Originals go as they are. To leave that out, deliver JPEG copies instead."] * report.gives_away
    return "\n".join([" ".join(filter(None, remarks)), *lines, *advice])


def by_reason(problems: Sequence[Problem]) -> dict[str, list[str]]:
    """Group the paths of problems by their reason."""
    found: dict[str, list[str]] = {}
    for problem in problems:
        found.setdefault(problem.reason, []).append(problem.path)
    return found


def refused(problems: Sequence[Problem]) -> list[str]:
    """Word what an agency would refuse, a line for each of its rules."""
    rules = by_reason(problems).items()
    return [f"{rule} It would refuse {counted(len(paths))}: {some_names(paths, 3)}." for rule, paths in rules]


def some_names(paths: Sequence[str], most: int = 5) -> str:
    more = f" and {len(paths) - most:,} more" if len(paths) > most else ""
    return ", ".join(map(os.path.basename, paths[:most])) + more


def items(count: int, videos: int) -> str:
    """Count photos and videos apart: "3 photos and 1 video". `count` includes the videos."""
    parts = [counted(count - videos)] * (count > videos or not videos) + [counted(videos, "video")] * bool(videos)
    return " and ".join(parts)


def length(seconds: float) -> str:
    """Format a video's length or a time in it: 0:07, 12:30 or 1:02:03."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
