"""Translates the rules of Lightroom's smart collections, which are a table in Lua, into our query language."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tagbrowser.catalog.collections import IN_SET
from tagbrowser.core import fields, keywords
from tagbrowser.importing.sources.common import Inexpressible, all_of, any_of, with_keywords
from tagbrowser.records import Keyword
from tagbrowser.searching.query import quote_filter

Table = dict[Any, Any]  # its entries without a name have numbers

_TOKEN = re.compile(r'\w+\s*=|"(?:[^"\\]|\\.)*"|[{}]|[-+.\w]+', re.DOTALL)
_MEASURES = {"rating": "rating", "isoSpeedRating": "iso", "focalLength": "focal", "captureTime": "date"}
_CHOICES: dict[str, dict[object, str]] = {
    "pick": {1: "flag:pick", 0: "flag:none", -1: "flag:reject"},
    "labelColor": {"none": "label:none"} | {n: f"label:{name.lower()}" for n, name in enumerate(fields.COLOURS, 1)},
    "fileFormat": {"RAW": "(type:raw, -type:dng)", "JPG": "type:jpeg", "VIDEO": "type:video"}
    | {name: f"type:{name.lower()}" for name in ("DNG", "TIFF", "PNG", "PSD", "HEIC", "AVIF")},
    "aspectRatio": {"portrait": "orientation:vertical", "landscape": "orientation:horizontal"}
    | {"square": "orientation:square"},
}
_PARTS_OF = {"filename": "name", "folder": "folder", "camera": "camera", "lens": "lens"}  # ours find parts of words too
_PERIODS = {"today": "today", "yesterday": "yesterday"} | {
    f"this{unit.title()}": f"this {unit}" for unit in ("week", "month", "year")
}
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "words": lambda word, name: word in re.findall(r"\w+", name) or word == name,
    "beginsWith": lambda word, name: any(part.startswith(word) for part in name.split()),
    "endsWith": lambda word, name: any(part.endswith(word) for part in name.split()),
    **dict.fromkeys(("any", "all", "noneOf"), lambda word, name: word in name),
}


def _value(token: str, rest: Iterator[str]) -> Any:
    if token.startswith('"'):
        return re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL)
    if token != "{":
        return token if (number := fields.number(token)) is None else number
    table: Table = {}
    while (token := next(rest, "")) != "}":
        if not token:
            raise Inexpressible
        is_named = token.endswith("=")
        table[token[:-1].strip() if is_named else len(table)] = _value(next(rest, "") if is_named else token, rest)
    return table


class Translator:
    """A rule on the text of keywords or collections becomes a list of those that it now finds."""

    def __init__(self, entries: Sequence[Keyword], collections: Sequence[str]) -> None:
        self._entries, self._collections = entries, collections

    def query(self, lua: str) -> str:
        return self._group(_value("{", iter(_TOKEN.findall(lua.partition("{")[2]))))

    def _group(self, table: Table) -> str:
        rules = (rule for key, rule in table.items() if isinstance(key, int))
        terms = [self._rule(rule) if "criteria" in rule else self._group(rule) for rule in rules]
        combine = table.get("combine", "intersect")
        return all_of(terms) if combine == "intersect" else {"union": "", "exclude": "-"}[combine] + any_of(terms)

    def _rule(self, rule: Table) -> str:
        name, operation, value = rule["criteria"], rule["operation"], rule.get("value")
        if operation == "!=":
            return f"-({self._rule(rule | {'operation': '=='})})"
        if name in _MEASURES:
            return _measure(_MEASURES[name], rule)
        if operation == "==" and name in _CHOICES:
            return _CHOICES[name][value]
        if operation == "==" and name == "labelText":
            return quote_filter("label", fields.normalised(fields.FIELDS["label"], [str(value)]) or "none")
        if name == "keywords" and operation in ("empty", "notEmpty"):
            return "-keyword:*" if operation == "empty" else "keyword:*"
        words = re.findall(r"[^\s,]+", str(value).casefold())
        if any(word[0] in "!+" or word[-1] == "+" for word in words):  # Lightroom's own operators
            raise Inexpressible
        terms = [self._text(name, operation, word) for word in words]
        return {"any": any_of(terms), "noneOf": f"-{any_of(terms)}"}.get(operation) or all_of(terms)

    def _text(self, name: str, operation: str, word: str) -> str:
        test = _TESTS[operation]
        if name == "keywords":
            by_synonym = (each for each in self._entries if any(test(word, s.casefold()) for s in each.synonyms))
            others = {keywords.leaf(each.path).casefold() for each in by_synonym}
            return with_keywords((each.path for each in self._entries), lambda leaf: leaf in others or test(word, leaf))
        if name == "collection":
            found = (each for each in self._collections if test(word, each.rpartition(IN_SET)[2].casefold()))
            return any_of(quote_filter("collection", each) for each in found)
        if operation not in ("any", "all", "noneOf"):
            raise Inexpressible
        return quote_filter(_PARTS_OF[name], word)


def _measure(name: str, rule: Table) -> str:
    operation, ends = rule["operation"], (rule.get("value"), rule.get("value2"))
    first, last = (f"{each:g}" if isinstance(each, float) else str(each) for each in ends)
    if name == "date" and operation in _PERIODS:
        return f"({_PERIODS[operation]})"
    if name == "date" and operation in ("inLast", "notInLast"):
        if (unit := rule.get("value_units") or rule["_units"]) not in ("days", "weeks", "months", "years"):
            raise Inexpressible
        return f"{'-' * (operation == 'notInLast')}(past {int(first)} {unit})"
    if operation == "in":
        return f"{name}:{first}..{last}"
    return f"{name}:{ {'==': '', '<': '<', '>': '>', '<=': '<=', '>=': '>='}[operation] }{first}"
