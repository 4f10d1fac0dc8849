"""Turning ordinary phrasing into the query language: `street no cars last May` is `street -cars date:2026-05`.

Words in quotes are left alone, so a reading is taken back by quoting its words. So are the owner's own keywords.
"""

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from tagbrowser.records import Understood
from tagbrowser.searching import periods
from tagbrowser.searching.periods import DAY, MONTH, NUMBER, PERIOD, SEASON, YEAR, number
from tagbrowser.searching.query import Finds, Measure, Phrase, located, quoted
from tagbrowser.searching.text_index import FILLERS, is_filler

_TAKEN_AWAY = "\x00"  # stands for each character that a rule has understood
_SHORT = 6  # words, fillers aside. In a longer text, "no" or "two people" is part of a description for the model.

_COMPARISONS = {
    **dict.fromkeys(("before", "prior to", "older than", "earlier than"), "<"),
    **dict.fromkeys(("after", "newer than", "later than"), ">"),
    **dict.fromkeys(("until", "till", "up to"), "<="),
    "since": ">=",
}


@dataclass(frozen=True)
class Owner:
    """What a reading depends on, besides the query."""

    finds: Finds = lambda term: False
    has: Callable[[str], bool] = lambda text: False  # whether these words are the owner's own, as a keyword is
    respelled: Callable[[str], str | None] = lambda word: None  # what a word with a slip in it was meant to be
    counts_faces: bool = False
    is_southern: Callable[[], bool] = lambda: False
    today: date = field(default_factory=date.today)


class _Meaning(NamedTuple):
    term: str  # in the query language
    label: str
    in_place: bool = False  # it takes the place of its words in the phrase. Otherwise it comes after the phrase.


def _between(owner: Owner, start: str, end: str) -> _Meaning | None:
    year = re.search(YEAR, end)
    start = f"{start} {year[0]}" if year and re.fullmatch(f"{MONTH}|{SEASON}", start) else start  # May to June 2015
    if not re.fullmatch(PERIOD, start):
        return None
    first, last = (periods.days(each, owner.today, owner.is_southern()) for each in (start, end))
    if not (first and last):
        return None
    ends, said = map(dict.fromkeys, periods.written((min(first[0], last[0]), max(first[1], last[1]))))
    return _Meaning(f"date:{'..'.join(ends)}", " to ".join(said))


def _period(owner: Owner, cue: str, text: str) -> _Meaning | None:
    if (comparison := _COMPARISONS.get(cue)) is None:
        # A year alone is a filter already, and may be a race number too. People in their 30s are no decade.
        return None if not cue and re.fullmatch(rf"{YEAR}[-\d]*|[1-4]0s", text) else _between(owner, text, text)
    if not (found := periods.days(text, owner.today, owner.is_southern())):
        return None
    (ends, said), end = periods.written(found), comparison in (">", "<=")
    return _Meaning(f"date:{comparison}{ends[end]}", f"{cue.capitalize()} {said[end]}")


def _time_of_year(owner: Owner, name: str) -> _Meaning:
    first, count = periods.months_of(name, owner.is_southern())
    if count == 1:
        return _Meaning(f"month:{first}", f"Taken in {calendar.month_name[first]}")
    # A photo with no date may still look like winter.
    return _Meaning(f"(month:{first}-{(first + 1) % 12 + 1} OR {quoted(name)})", f"Taken in {name}, or looks like it")


def _months(owner: Owner, *ends: str) -> _Meaning:
    first, last = (periods.months_of(name, False)[0] for name in ends)
    return _Meaning(f"month:{first}-{last}", f"Taken from {calendar.month_name[first]} to {calendar.month_name[last]}")


def _stars(owner: Owner, before: str, low: str, high: str, *after: str) -> _Meaning | None:
    count, cue = len(low) if "★" in low else number(low), before or "".join(after)
    if max(count, number(high or "0")) > 5:
        return None
    if high:
        return _Meaning(f"rating:{count}-{number(high)}", f"{count} to {number(high)} stars")
    comparisons = {
        "more than|over|above|>": (">", "More than "),
        "(?:less|fewer) than|under|below|<": ("<", "Fewer than "),
        "at most|up to|<=|or (?:less|fewer|lower)": ("<=", "At most "),
        ".+": (">=", "At least "),
    }
    sign, words = next((each for form, each in comparisons.items() if re.fullmatch(form, cue)), ("", ""))
    return _Meaning(f"rating:{sign}{count}", f"{words}{count} star{'s' * (count != 1)}")


def _faces(owner: Owner, count: str, more: str) -> _Meaning | None:
    faces = 0 if count == "no" else number(count)
    label = f"{faces}{' or more' * bool(more)} face{'s' * (faces != 1 or bool(more))}"
    return _Meaning(f"faces:{faces}{'+' * bool(more)}", label) if owner.counts_faces else None


def _without(owner: Owner, text: str) -> _Meaning | None:
    if re.search(r"\bsigns?\b", text):  # a no parking sign
        return None
    things = [" ".join(owner.respelled(w) or w for w in each.split()) for each in re.split(" (?:and|n?or) ", text)]
    term = " ".join(f"-({each})" if " " in each else f"-{each}" for each in things)
    return _Meaning(term, f"Without {' or '.join(things)}")


def _slip(owner: Owner, word: str) -> _Meaning | None:
    return _Meaning(meant, f"{meant}, for “{word}”", in_place=True) if (meant := owner.respelled(word)) else None


def _fixed(term: str, label: str, in_place: bool = False) -> Callable[[Owner], _Meaning]:
    return lambda owner: _Meaning(term, label, in_place)


_PICTURE = r"(?:(?:photo(?:graph)?|picture|pic|image|shot|format|orientation|crop)s?)"
_GREY = r"(?:black[ -]and[ -]white|b[&/]w|monochrome|gr[ae]yscale)"
_SHAPE = r"(?:vertical|horizontal|square|panoram(?:a|as|ic))"
_TAKEN = r"(?:(?:taken|shot) )?"
_MORE = r"(\+|or (?:more|better|higher|above|less|fewer|lower)|and (?:up|above))"
_WORD = rf"(?!(?:{'|'.join(sorted(FILLERS))}|no|not|nor|without)\b)\w[\w'’-]*"
_THING = rf"{_WORD}(?: {_WORD})?"
_SURE_MONTH = "(?:january|february|april|june|july|august|september|october|november|december)"


class _Rule(NamedTuple):
    pattern: str  # its groups are passed to `meaning`
    meaning: Callable[..., _Meaning | None]
    only_if_short: bool = False
    keeps_case: bool = False

    @property
    def joins_keyword(self) -> bool:
        """Whether a keyword of just these words means the same, as `panorama` does, and so takes nothing away."""
        return not (self.only_if_short or self.keeps_case)


# The first that fits takes its words away from the later ones.
_RULES = (
    _Rule(rf"{_TAKEN}(?:from |between )?({PERIOD}|{MONTH}|{SEASON}) (?:to|until|till|[-–]) ({PERIOD})", _between),
    _Rule(rf"{_TAKEN}between ({PERIOD}|{MONTH}|{SEASON}) and ({PERIOD})", _between),
    _Rule(rf"{_TAKEN}(?:({'|'.join(_COMPARISONS)}|in|on|at|from|during) )?({PERIOD})", _period),
    _Rule(rf"{_TAKEN}(?:from )?({MONTH}) (?:to|until|till|[-–]) ({MONTH})", _months),
    _Rule(rf"{_TAKEN}between ({MONTH}) and ({MONTH})", _months),
    _Rule(
        rf"(?:(?:with|rated) )?(?:(at least|at most|up to|(?:more|less|fewer) than|over|above|under|below|[<>]=?) ?)?"
        rf"({NUMBER}|★+)(?:(?:[-–]| to | or )({NUMBER}))?(?: ?{_MORE})?(?:[ -]?(?:stars?|★)|(?<=★)|(?<=★\+))"
        rf"(?: ?{_MORE})?",
        _stars,
    ),
    _Rule(rf"rated ()({NUMBER})()(?: ?{_MORE})?", _stars),
    _Rule(
        rf"my picks|^(?:picks|picked|flagged)(?=$| \x00| (?:of|from|in|{_PICTURE})\b)", _fixed("flag:pick", "Picked")
    ),
    _Rule(
        rf"my rejects|^(?:rejects|rejected)(?=$| \x00| (?:of|from|in|{_PICTURE})\b)", _fixed("flag:reject", "Rejected")
    ),
    _Rule(r"unrated|(?:with no|no|without) (?:stars|rating)|not rated", _fixed("rating:0", "No stars")),
    # "Town square" and "black and white cat" describe subjects, and must not match.
    _Rule(r"(?:in )?(?:verticals?|portrait(?= (?:format|orientation)))", _fixed("orientation:vertical", "Vertical")),
    _Rule(
        r"(?:in )?(?:horizontals?|landscape(?= (?:format|orientation)))", _fixed("orientation:horizontal", "Horizontal")
    ),
    _Rule(r"panoram(?:a|as|ic)", _fixed("orientation:panorama", "Panorama")),
    _Rule(
        rf"(?:^|(?<=\x00 )){_GREY}(?=$| \x00)|in {_GREY}(?=$| \x00)|(?:in )?(?:b[&/]w|monochrome|gr[ae]yscale)"
        rf"|{_GREY}(?= (?:{_PICTURE}|{_SHAPE}|portraits?|landscapes?)\b)",
        _fixed("tone:bw", "Black and white"),
    ),
    _Rule(rf"^square(?=$| \x00)|(?:in )?square(?= {_PICTURE}\b)", _fixed("orientation:square", "Square")),
    _Rule(rf"{_TAKEN}(?:in|during|from) (?:the )?({MONTH}|{SEASON})(?! {_WORD})", _time_of_year, True),
    _Rule(rf"{_TAKEN}(?:on )?(?:the )?{DAY} (?:of )?({MONTH})", _time_of_year, True),  # there is no filter for the day
    # "Winter coat" and "protest march" describe subjects too.
    _Rule(rf"(?:^|(?<=\x00 ))({MONTH}|{SEASON})(?=$| \x00| {_PICTURE}\b)", _time_of_year, True),
    _Rule(rf"({_SURE_MONTH}|(?-i:May|March)|may$|^may)", _time_of_year, True),
    _Rule(rf"(?:with )?({NUMBER}|no(?= faces))( or more|\+)? (?:people|persons?|faces?)", _faces, True),
    _Rule(r"(?:with )?(?:nobody|no[ -]one)(?: in (?:it|them))?", _fixed("-people", "Without people"), True),
    _Rule(
        rf"(?:(?:with|but|and) )?(?:no|not|without|except|excluding) (?:(?:any|an?|the|with|of) )?"
        rf"({_THING}(?: (?:and|n?or) {_THING})*)(?: in (?:it|them))?",
        _without,
        True,
        keeps_case=True,
    ),
    _Rule(r"(?<=[^\x00] )or(?= [^\x00])", _fixed("OR", "Either", in_place=True), True),
    _Rule(r"([^\W\d_]{4,})", _slip, keeps_case=True),
)
_PATTERNS = [re.compile(rf"(?<!\S)(?:{rule.pattern})(?![^\s,])", re.IGNORECASE) for rule in _RULES]
_FRAMING = re.compile(
    rf"^(?:(?:show|find|me|all|my|the|an?) )*{_PICTURE} (?:of|with|showing) | (?:photo|picture|pic|image|shot)s$",
    re.IGNORECASE,
)
_DAY_BEFORE = re.compile(rf"{MONTH} \d\w*$", re.IGNORECASE)  # as in May 5, 2015
_YEAR_INSIDE = re.compile(rf"(?<= ){YEAR}(?= )")
_ONLY_FRAMING = re.compile(rf"{_PICTURE}|show|find|me|all|my|taken", re.IGNORECASE)


def _runs(query: str, finds: Finds) -> Iterator[tuple[int, int, bool]]:
    """Yield the start and stop of each run of plain words and years, and whether what it becomes needs brackets."""
    tokens, start = located(query, finds), None
    words = [token.pieces[0] for token, _, _ in tokens if isinstance(token, Phrase)]
    is_sentence = len(words) > _SHORT and any(map(is_filler, words))  # whose commas do not part searches
    is_plain = [
        (isinstance(token, Phrase) and not token.has_quotes)
        or (isinstance(token, Measure) and token.name == "date" and bool(token.typed))
        or (token == "," and (is_sentence or bool(_DAY_BEFORE.search(query[max(at - 16, 0) : at]))))
        for token, at, _ in tokens
    ]
    for at, (_, token_start, stop) in enumerate(tokens):
        if is_plain[at]:
            start, is_negated = token_start if start is None else start, at > 0 and tokens[at - 1][0] == "-"
            if is_negated or at + 1 == len(tokens) or not is_plain[at + 1]:
                yield start, stop, is_negated or (at + 1 < len(tokens) and tokens[at + 1][0] == "OR")
                start = None


def _is_description(run: str) -> bool:
    return sum(word[0] != _TAKEN_AWAY and not is_filler(word) for word in run.split()) > _SHORT


def _meanings(run: str, owner: Owner) -> list[tuple[int, int, _Meaning]]:
    """Find the start, stop and meaning of each part of a run that a rule understands."""
    found, left = [], run
    for rule, pattern in zip(_RULES, _PATTERNS, strict=True):
        if rule.only_if_short and _is_description(left):
            continue
        for match in pattern.finditer(left):
            groups = ((group or "") if rule.keeps_case else (group or "").lower() for group in match.groups())
            if not (meaning := rule.meaning(owner, *groups)):
                continue
            if rule.joins_keyword and owner.has(match[0]):
                meaning = meaning._replace(term=f"({meaning.term} OR {quoted(match[0])})")
            elif _is_owners(run, *match.span(), owner):
                continue
            found.append((*match.span(), meaning))
            left = left[: match.start()] + _TAKEN_AWAY * len(match[0]) + left[match.end() :]
    return sorted(found)


def _is_owners(run: str, start: int, stop: int, owner: Owner) -> bool:
    """Tell whether some words, alone or with those next to them, are the owner's: `May`, `No Entry`, `Ann May`."""
    before, words, after = run[:start].split()[-2:], run[start:stop].split(), run[stop:].split()[:2]
    spans = [[*before[at:], *words, *after[:more]] for at in range(len(before) + 1) for more in range(len(after) + 1)]
    if words[0].lower() in ("with", "and", "but"):
        words = words[1:]
    return any(owner.has(" ".join(span)) for span in (*spans, words, words[:2] if words[0].lower() == "no" else words))


def _rewritten(run: str, meanings: list[tuple[int, int, _Meaning]], owner: Owner) -> str:
    for start, stop, meaning in reversed(meanings):
        run = f"{run[:start]}{meaning.term * meaning.in_place}{run[stop:]}"
    rest = " ".join(re.sub(r"[,;，、](?!\d)", " ", run).split())
    terms = [meaning.term for _, _, meaning in meanings if not meaning.in_place]
    if _is_description(rest):  # "a skier by a Vancouver 2010 sign"
        rest = _YEAR_INSIDE.sub(lambda year: quoted(year[0]), rest)
    if terms and all(is_filler(word) or _ONLY_FRAMING.fullmatch(word) for word in rest.split()):
        rest = ""
    elif _FRAMING.search(rest) and not owner.has(rest):
        rest = _FRAMING.sub("", rest)
    return " ".join(filter(None, (rest, *terms)))


def understood(query: str, owner: Owner) -> tuple[str, tuple[Understood, ...]]:
    """Return the query in the query language alone, and how its ordinary phrasing was read."""
    readings, new = list[Understood](), query
    for start, stop, needs_brackets in reversed(list(_runs(query, owner.finds))):
        run = " ".join(query[start:stop].split())
        meanings = _meanings(run, owner)
        text = _rewritten(run, meanings, owner)
        new = f"{new[:start]}{f'({text})' if meanings and needs_brackets else text}{new[stop:]}"
        for first, last, meaning in reversed(meanings):
            literal = f"{query[:start]}{run[:first]}{quoted(run[first:last])}{run[last:]}{query[stop:]}"
            readings.append(Understood(meaning.label, meaning.term, literal))
    return new, tuple(reversed(readings))
