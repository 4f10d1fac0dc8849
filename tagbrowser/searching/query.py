"""The query language. Words in a row are one phrase; OR joins what is on either side; all the rest must hold."""

import difflib
import re
import unicodedata
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from tagbrowser.errors import InputError
from tagbrowser.searching.intervals import MEASURES, Interval, parse_interval

MAX_LENGTH = 10_000
MAX_TERMS = 100


@dataclass(frozen=True)
class Phrase:
    """Free text. Each piece is a word, or words that were in quotes."""

    pieces: tuple[str, ...]
    has_quotes: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Filter:
    name: str
    value: str


@dataclass(frozen=True)
class Measure:
    """A filter on a number or date. `typed` is set if it had no name (`50mm`), and so may be a keyword too."""

    name: str
    interval: Interval
    typed: str = ""


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Node", ...]


Node = Phrase | Filter | Measure | Not | AnyOf | AllOf
Finds = Callable[[Filter], bool]
_Token = Phrase | Filter | Measure | str  # a str is an operator: ( ) , - OR

FILTERS = (
    "keyword", "person", *MEASURES, "camera", "lens", "folder", "name", "caption", "label", "flag", "similar",
    "orientation", "tone", "type", "place", "collection", "month", "text", "done", "area",
)  # fmt: skip
NONE = "none"  # as the value of date: and place:
_MULTI_WORD_FILTERS = ("keyword", "person", "camera", "lens", "place", "collection")
_MOST_UNQUOTED = 6
_ALIASES = {
    "tag": "keyword", "tags": "keyword", "keywords": "keyword", "kw": "keyword", "taken": "date", "year": "date",
    "f": "aperture", "f_number": "aperture", "time": "shutter", "exposure": "shutter", "focal_length": "focal",
    "focallength": "focal", "stars": "rating", "path": "folder", "file": "name", "filename": "name", "title": "caption",
    "people": "person", "who": "person", "face": "faces", "color": "label", "colour": "label",
    "shape": "orientation", "filetype": "type", "album": "collection", "location": "place",
}  # fmt: skip
_OPERATORS = {"OR": "OR", "|": "OR", "AND": ",", "&": ",", "NOT": "-", "，": ",", "、": ",", ";": ",", "−": "-"}

_BLANK = re.compile(r"[\s\x00-\x1f\u200b\ufeff\ud800-\udfff]*")
_OPERATOR = re.compile(r"[(),，、;]|[-−](?=\S)|(?:OR|AND|NOT|[|&])(?=[\s(]|$)")
_NAME = re.compile(r"([A-Za-z_]+)(?:[:：]|\s*(?=[<>=≤≥]))\s*")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"|[“„«「]([^“”"»」]*)[“”"»」]')
_WORD = re.compile(r"(?:[^\s\x00-\x1f(),，、;\ud800-\udfff]|(?<=\d),(?=\d))+")
_NEXT_WORD = re.compile(r' +(?!(?:OR|AND|NOT)\b)\w[^\s:"(),]*+(?!:)')
# A measure may have spaces after its comparison, around the middle of a range and before its unit.
_MEASURE = re.compile(
    rf"(?:[<>=≤≥]+\s*)?{_WORD.pattern}(?:\s+(?:[-–]|\.\.|to)\s+(?=f?/?\d){_WORD.pattern})?(?:\s(?:mm|s|stars?)\b)?"
)
_UNNAMED = {
    "aperture": r"[fƒ](?:/\d[\d.,]*|\d+[.,]\d)(?:[-–]f?/?[\d.,]+)?",
    "shutter": r"1/\d+(?: ?s)?",
    "focal": r"\d[\d.,]*(?:[-–]\d[\d.,]*)? ?mm",
    "iso": r"iso ?\d+(?:[-–]\d+)?",
    "date": r"(?:19|20)\d\d(?:-\d\d){0,2}(?:(?:\.\.|[-–])(?:19|20)\d\d(?:-\d\d){0,2})?",
}
_UNNAMED_MEASURE = re.compile(
    "(?:" + "|".join(f"(?P<{name}>[<>]?=?{form})" for name, form in _UNNAMED.items()) + r")(?=[\s),]|$)", re.IGNORECASE
)


def quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def canonical_name(typed: str) -> str:
    """Return the name in `FILTERS` for a typed name, which may be an alias such as `album`."""
    return _ALIASES.get(typed.lower(), typed.lower())


def quote_filter(name: str, value: str) -> str:
    """Write a filter as it would be typed, quoting `value` if need be."""
    return f"{name}:{value}" if re.fullmatch(r"\w+", value) else f"{name}:{quoted(value)}"


def parse(query: str, finds: Finds = lambda term: False) -> Node:
    """Parse a query into a tree, or raise `InputError`. The empty query is an `AllOf` with no parts.

    `finds` tells whether a filter matches anything, which lets `keyword:polar bear` do without its quotes.
    """
    parts = tuple(term.node for term in terms(query, finds))
    return parts[0] if len(parts) == 1 else AllOf(parts)


@dataclass(frozen=True)
class Term:
    """A top-level part of a query, with its text as typed. All the terms of a query must hold."""

    node: Node
    text: str


def terms(query: str, finds: Finds = lambda term: False) -> list[Term]:
    if len(query) > MAX_LENGTH:
        raise InputError(f"The search is longer than {MAX_LENGTH:,} characters.")
    tokens, starts = _tokens(query, finds)
    found = []
    while tokens:
        if tokens[0] == ")":
            raise InputError("A closing bracket has no opening one.")
        if tokens[0] == ",":
            tokens.popleft()
        else:
            start, node = starts[-1 - len(tokens)], _any_of(tokens)
            found.append(Term(node, query[start : starts[-1 - len(tokens)]].strip()))
    return found


def located(query: str, finds: Finds = lambda term: False) -> list[tuple[_Token, int, int]]:
    """Return each word, filter and operator with its start and stop in the query; none if it is malformed."""
    try:
        tokens, starts = _tokens(query, finds)
    except InputError:
        return []
    return [(token, starts[at], len(query[: starts[at + 1]].rstrip())) for at, token in enumerate(tokens)]


def _tokens(query: str, finds: Finds) -> tuple[deque[_Token], list[int]]:
    """Return the tokens, and the offset of each followed by the length of the query."""
    tokens: deque[_Token] = deque()
    at, starts = 0, []
    while (blank := _BLANK.match(query, at)) and blank.end() < len(query):
        token, at = _token(query, blank.end(), finds)
        tokens.append(token)
        starts.append(blank.end())
        if len(tokens) > MAX_TERMS:
            raise InputError(f"The search has more than {MAX_TERMS} words and filters.")
    return tokens, [*starts, len(query)]


def _token(query: str, at: int, finds: Finds) -> tuple[_Token, int]:
    if match := _OPERATOR.match(query, at):
        return _OPERATORS.get(match[0], match[0]), match.end()
    if (match := _NAME.match(query, at)) and (name := _filter_name(match)):
        value, end = _text(query, match.end(), _MEASURE if name in MEASURES else _WORD)
        if not value.strip():
            raise InputError(f"The filter {match[1]}: needs a value after it.")
        if name in MEASURES and (name, value.casefold()) != ("date", NONE):
            return Measure(name, parse_interval(name, value)), end
        if name in _MULTI_WORD_FILTERS and query[match.end() : end] == value:
            return _longest(query, name, match.end(), end, finds)
        return Filter(name, value), end
    if (match := _UNNAMED_MEASURE.match(query, at)) and match.lastgroup:
        try:
            return Measure(match.lastgroup, parse_interval(match.lastgroup, match[0]), match[0]), match.end()
        except InputError:
            pass  # plain text that resembles a measure, such as the folder 2015-16
    text, end = _text(query, at, _WORD)
    return Phrase((unicodedata.normalize("NFC", text),), text != query[at:end]), end


def _longest(query: str, name: str, start: int, end: int, finds: Finds) -> tuple[Filter, int]:
    """Extend a filter's unquoted value by as many following words as still match something."""
    ends = [end]
    while len(ends) < _MOST_UNQUOTED and (word := _NEXT_WORD.match(query, ends[-1])):
        ends.append(word.end())
    end = next((stop for stop in reversed(ends[1:]) if finds(Filter(name, query[start:stop]))), end)
    return Filter(name, query[start:end]), end


def _filter_name(match: re.Match[str]) -> str | None:
    typed = match[1].lower()
    name = canonical_name(typed)
    has_colon = match[0][len(typed) :].startswith((":", "："))
    if name in (FILTERS if has_colon else MEASURES):
        return name
    if not has_colon:
        return None
    close = difflib.get_close_matches(typed, FILTERS, 1)
    advice = f"Did you mean {close[0]}:?" if close else f"The filters are {', '.join(FILTERS)}."
    raise InputError(f"There is no filter {match[1]}:. {advice} To look for these words, put them in quotes.")


def _text(query: str, at: int, unquoted: re.Pattern[str]) -> tuple[str, int]:
    if match := _QUOTED.match(query, at):
        return match[2] if match[1] is None else match[1].replace('""', '"'), match.end()
    if query.startswith(tuple('"“„«「'), at):
        raise InputError(f"The quote in {query[at : at + 30]} is not closed.")
    match = unquoted.match(query, at)
    return (match[0], match.end()) if match else ("", at)


def _all_of(tokens: deque[_Token]) -> Node:
    parts = []
    while tokens and tokens[0] != ")":
        if tokens[0] == ",":
            tokens.popleft()
        else:
            parts.append(_any_of(tokens))
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def _any_of(tokens: deque[_Token]) -> Node:
    parts = [_term(tokens)]
    while tokens and tokens[0] == "OR":
        tokens.popleft()
        parts.append(_term(tokens))
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def _term(tokens: deque[_Token], negated: bool = False) -> Node:
    token = tokens.popleft() if tokens else ")"
    if token == "-":
        return Not(_term(tokens, negated=True))
    if token == "(":
        inner = _all_of(tokens)
        if not tokens:
            raise InputError("A bracket is not closed.")
        if inner == AllOf(()):
            raise InputError("There is nothing between the brackets.")
        tokens.popleft()
        return inner
    if isinstance(token, str):
        raise InputError("A minus needs a word or filter after it." if negated else "OR needs something on each side.")
    while isinstance(token, Phrase) and not negated and tokens and isinstance(following := tokens[0], Phrase):
        token = Phrase(token.pieces + following.pieces, token.has_quotes or following.has_quotes)
        tokens.popleft()
    return token
