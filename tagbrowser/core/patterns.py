"""Patterns for file names, titles and captions, such as `{date}-{n}` and `{subject}[ in {place}]`.

A part in square brackets is left out if a placeholder in it is empty.
"""

import re
from collections.abc import Collection, Mapping

from tagbrowser.core import precedence
from tagbrowser.errors import InputError
from tagbrowser.records import Facts

IN_NAMES = ("name", "year", "month", "day", "date", "time", "camera", "title", "n")
UNDATED = "Undated"  # the folder for photos that have no date
_LONGEST_NAME = 255  # bytes
_LONGEST = 500  # characters of a pattern
_LONGEST_STEM = 200  # bytes, which leaves room for a number and a sidecar's endings
_PLACEHOLDER, _OPTIONAL = re.compile(r"\{([^{}]*)\}"), re.compile(r"\[([^\[\]]*\{[^\[\]]*)\]")
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\s]+')  # on one system or another
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)  # Windows reserves these


def check(pattern: str, names: Collection[str]) -> None:
    """Raise `InputError` unless the pattern has only these placeholders."""
    if len(pattern) > _LONGEST:
        raise InputError(f"The pattern is longer than {_LONGEST} characters.")
    if unknown := [name for name in _PLACEHOLDER.findall(pattern) if name.strip().lower() not in names]:
        choices = ", ".join(f"{{{name}}}" for name in names)
        raise InputError(f"There is no {{{unknown[0]}}} in a pattern. There are {choices}.")
    if re.search("[{}]", _PLACEHOLDER.sub("", pattern)):
        raise InputError(f"A brace in “{pattern}” has no partner.")


def filled(pattern: str, values: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        return values[match[1].strip().lower()]

    kept = _OPTIONAL.sub(lambda part: part[1] * all(map(value, _PLACEHOLDER.finditer(part[1]))), pattern)
    return _PLACEHOLDER.sub(value, kept)


def _values(name: str, facts: Facts, number: int) -> dict[str, str]:
    day, _, clock = (precedence.iso_time(facts) or "").partition("/")[0].partition("T")
    values = dict(zip(("year", "month", "day"), [*day.split("-"), "", ""], strict=False))
    values |= {"date": day, "time": clock[:8].replace(":", ""), "name": name, "n": f"{number:03}"}
    return values | {"camera": facts.camera or "", "title": facts.title or ""}


def _valid(text: str) -> str:
    text = _NOT_IN_NAMES.sub(" ", text)
    text = text.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore").replace("?", "_").strip(" ._-=+@")
    return f"_{text}" if _DEVICE.match(text) else text


def file_stem(pattern: str, name: str, facts: Facts, number: int) -> str:
    """Fill a pattern of names. The result is valid on every system, and is `name` if nothing else is left."""
    stem = filled(re.sub(r"(?i)\.jpe?g$", "", pattern), _values(name, facts, number))
    return name if stem == name and is_valid_name(name) else _valid(stem) or name  # _DSC0001 keeps its underscore


def folder_names(pattern: str, name: str, facts: Facts) -> list[str]:
    """Fill a pattern of nested folders, such as `{year}/{date}`. Only the pattern's own slashes make a level."""
    values = _values(name, facts, 1)
    levels = [_valid(filled(level, values)) for level in re.split(r"[/\\]", pattern)]
    is_dated = not {"year", "month", "day", "date"}.isdisjoint(placeholders(pattern))
    return [*filter(None, levels), *[UNDATED] * (is_dated and not values["date"])]


def placeholders(pattern: str) -> set[str]:
    return {name.strip().lower() for name in _PLACEHOLDER.findall(pattern)}


def is_valid_name(name: str) -> bool:
    """Tell whether every system accepts this as the name of a file or folder."""
    is_plain = _NOT_IN_NAMES.sub(" ", name) == name and not _DEVICE.match(name)
    return is_plain and name == name.rstrip(" .").lstrip() != "" and len(name.encode(errors="replace")) <= _LONGEST_NAME
