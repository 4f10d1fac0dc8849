"""The table of ordinary phrasings, with what each means in the query language.

In a pattern, `\\x00` stands for words that an earlier rule has taken.
"""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from tagbrowser.searching import periods
from tagbrowser.searching.periods import DAY, MONTH, NUMBER, PERIOD, SEASON, YEAR, number
from tagbrowser.searching.query import Finds, quoted
from tagbrowser.searching.text_index import FILLERS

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


class Meaning(NamedTuple):
    term: str  # in the query language
    label: str
    in_place: bool = False  # it takes the place of its words in the phrase. Otherwise it comes after the phrase.


def _between(owner: Owner, start: str, end: str) -> Meaning | None:
    year = re.search(YEAR, end)
    start = f"{start} {year[0]}" if year and re.fullmatch(f"{MONTH}|{SEASON}", start) else start  # May to June 2015
    if not re.fullmatch(PERIOD, start):
        return None
    first, last = (periods.days(each, owner.today, owner.is_southern()) for each in (start, end))
    if not (first and last):
        return None
    ends, said = map(dict.fromkeys, periods.written((min(first[0], last[0]), max(first[1], last[1]))))
    return Meaning(f"date:{'..'.join(ends)}", " to ".join(said))


def _period(owner: Owner, cue: str, text: str) -> Meaning | None:
    if (comparison := _COMPARISONS.get(cue)) is None:
        # A year alone is a filter already, and may be a race number too. People in their 30s are no decade.
        return None if not cue and re.fullmatch(rf"{YEAR}[-\d]*|[1-4]0s", text) else _between(owner, text, text)
    if not (found := periods.days(text, owner.today, owner.is_southern())):
        return None
    (ends, said), end = periods.written(found), comparison in (">", "<=")
    return Meaning(f"date:{comparison}{ends[end]}", f"{cue.capitalize()} {said[end]}")


def _time_of_year(owner: Owner, name: str) -> Meaning:
    first, count = periods.months_of(name, owner.is_southern())
    if count == 1:
        return Meaning(f"month:{first}", f"Taken in {calendar.month_name[first]}")
    # A photo with no date may still look like winter.
    return Meaning(f"(month:{first}-{(first + 1) % 12 + 1} OR {quoted(name)})", f"Taken in {name}, or looks like it")


def _months(owner: Owner, *ends: str) -> Meaning:
    first, last = (periods.months_of(name, False)[0] for name in ends)
    return Meaning(f"month:{first}-{last}", f"Taken from {calendar.month_name[first]} to {calendar.month_name[last]}")


def _stars(owner: Owner, before: str, low: str, high: str, *after: str) -> Meaning | None:
    count, cue = len(low) if "★" in low else number(low), before or "".join(after)
    if max(count, number(high or "0")) > 5:
        return None
    if high:
        return Meaning(f"rating:{count}-{number(high)}", f"{count} to {number(high)} stars")
    comparisons = {
        "more than|over|above|>": (">", "More than "),
        "(?:less|fewer) than|under|below|<": ("<", "Fewer than "),
        "at most|up to|<=|or (?:less|fewer|lower)": ("<=", "At most "),
        ".+": (">=", "At least "),
    }
    sign, words = next((each for form, each in comparisons.items() if re.fullmatch(form, cue)), ("", ""))
    return Meaning(f"rating:{sign}{count}", f"{words}{count} star{'s' * (count != 1)}")


def _faces(owner: Owner, count: str, more: str) -> Meaning | None:
    faces = 0 if count == "no" else number(count)
    label = f"{faces}{' or more' * bool(more)} face{'s' * (faces != 1 or bool(more))}"
    return Meaning(f"faces:{faces}{'+' * bool(more)}", label) if owner.counts_faces else None


def _without(owner: Owner, text: str) -> Meaning | None:
    if re.search(r"\bsigns?\b", text):  # a no parking sign
        return None
    things = [" ".join(owner.respelled(w) or w for w in each.split()) for each in re.split(" (?:and|n?or) ", text)]
    term = " ".join(f"-({each})" if " " in each else f"-{each}" for each in things)
    return Meaning(term, f"Without {' or '.join(things)}")


def _slip(owner: Owner, word: str) -> Meaning | None:
    return Meaning(meant, f"{meant}, for “{word}”", in_place=True) if (meant := owner.respelled(word)) else None


def _fixed(term: str, label: str, in_place: bool = False) -> Callable[[Owner], Meaning]:
    return lambda owner: Meaning(term, label, in_place)


PICTURE = r"(?:(?:photo(?:graph)?|picture|pic|image|shot|format|orientation|crop)s?)"
_GREY = r"(?:black[ -]and[ -]white|b[&/]w|monochrome|gr[ae]yscale)"
_SHAPE = r"(?:vertical|horizontal|square|panoram(?:a|as|ic))"
_TAKEN = r"(?:(?:taken|shot) )?"
_MORE = r"(\+|or (?:more|better|higher|above|less|fewer|lower)|and (?:up|above))"
_WORD = rf"(?!(?:{'|'.join(sorted(FILLERS))}|no|not|nor|without)\b)\w[\w'’-]*"
_THING = rf"{_WORD}(?: {_WORD})?"
_SURE_MONTH = "(?:january|february|april|june|july|august|september|october|november|december)"


class Rule(NamedTuple):
    pattern: str  # its groups are passed to `meaning`
    meaning: Callable[..., Meaning | None]
    only_if_short: bool = False
    keeps_case: bool = False

    @property
    def joins_keyword(self) -> bool:
        """Whether a keyword of just these words means the same, as `panorama` does, and so takes nothing away."""
        return not (self.only_if_short or self.keeps_case)


# The first that fits takes its words away from the later ones.
RULES = (
    Rule(rf"{_TAKEN}(?:from |between )?({PERIOD}|{MONTH}|{SEASON}) (?:to|until|till|[-–]) ({PERIOD})", _between),
    Rule(rf"{_TAKEN}between ({PERIOD}|{MONTH}|{SEASON}) and ({PERIOD})", _between),
    Rule(rf"{_TAKEN}(?:({'|'.join(_COMPARISONS)}|in|on|at|from|during) )?({PERIOD})", _period),
    Rule(rf"{_TAKEN}(?:from )?({MONTH}) (?:to|until|till|[-–]) ({MONTH})", _months),
    Rule(rf"{_TAKEN}between ({MONTH}) and ({MONTH})", _months),
    Rule(
        rf"(?:(?:with|rated) )?(?:(at least|at most|up to|(?:more|less|fewer) than|over|above|under|below|[<>]=?) ?)?"
        rf"({NUMBER}|★+)(?:(?:[-–]| to | or )({NUMBER}))?(?: ?{_MORE})?(?:[ -]?(?:stars?|★)|(?<=★)|(?<=★\+))"
        rf"(?: ?{_MORE})?",
        _stars,
    ),
    Rule(rf"rated ()({NUMBER})()(?: ?{_MORE})?", _stars),
    Rule(rf"my picks|^(?:picks|picked|flagged)(?=$| \x00| (?:of|from|in|{PICTURE})\b)", _fixed("flag:pick", "Picked")),
    Rule(
        rf"my rejects|^(?:rejects|rejected)(?=$| \x00| (?:of|from|in|{PICTURE})\b)", _fixed("flag:reject", "Rejected")
    ),
    Rule(r"unrated|(?:with no|no|without) (?:stars|rating)|not rated", _fixed("rating:0", "No stars")),
    # "Town square" and "black and white cat" describe subjects, and must not match.
    Rule(r"(?:in )?(?:verticals?|portrait(?= (?:format|orientation)))", _fixed("orientation:vertical", "Vertical")),
    Rule(
        r"(?:in )?(?:horizontals?|landscape(?= (?:format|orientation)))", _fixed("orientation:horizontal", "Horizontal")
    ),
    Rule(r"panoram(?:a|as|ic)", _fixed("orientation:panorama", "Panorama")),
    Rule(
        rf"(?:^|(?<=\x00 )){_GREY}(?=$| \x00)|in {_GREY}(?=$| \x00)|(?:in )?(?:b[&/]w|monochrome|gr[ae]yscale)"
        rf"|{_GREY}(?= (?:{PICTURE}|{_SHAPE}|portraits?|landscapes?)\b)",
        _fixed("tone:bw", "Black and white"),
    ),
    Rule(r"screen[ -]?(?:shots?|grabs?|captures?)", _fixed("type:screenshot", "Looks like a screenshot")),
    # A "blurred background" describes a subject, and a sharp one at that.
    Rule(
        rf"(?<!motion )(?:blurry|blurred|unsharp|out[ -]of[ -]focus)(?=$| \x00| {PICTURE}\b)",
        _fixed("type:blurry", "Looks out of focus"),
    ),
    Rule(r"(?:all[ -])?black frames?|^all black$", _fixed("type:black", "Looks all black")),
    Rule(r"(?:blown(?:[ -]out)?|white) frames?|^blown(?:[ -]out)?$", _fixed("type:blown", "Looks blown out")),
    Rule(rf"^square(?=$| \x00)|(?:in )?square(?= {PICTURE}\b)", _fixed("orientation:square", "Square")),
    Rule(rf"{_TAKEN}(?:in|during|from) (?:the )?({MONTH}|{SEASON})(?! {_WORD})", _time_of_year, True),
    Rule(rf"{_TAKEN}(?:on )?(?:the )?{DAY} (?:of )?({MONTH})", _time_of_year, True),  # there is no filter for the day
    # "Winter coat" and "protest march" describe subjects too.
    Rule(rf"(?:^|(?<=\x00 ))({MONTH}|{SEASON})(?=$| \x00| {PICTURE}\b)", _time_of_year, True),
    Rule(rf"({_SURE_MONTH}|(?-i:May|March)|may$|^may)", _time_of_year, True),
    Rule(rf"(?:with )?({NUMBER}|no(?= faces))( or more|\+)? (?:people|persons?|faces?)", _faces, True),
    Rule(r"(?:with )?(?:nobody|no[ -]one)(?: in (?:it|them))?", _fixed("-people", "Without people"), True),
    Rule(
        rf"(?:(?:with|but|and) )?(?:no|not|without|except|excluding) (?:(?:any|an?|the|with|of) )?"
        rf"({_THING}(?: (?:and|n?or) {_THING})*)(?: in (?:it|them))?",
        _without,
        True,
        keeps_case=True,
    ),
    Rule(r"(?<=[^\x00] )or(?= [^\x00])", _fixed("OR", "Either", in_place=True), True),
    Rule(r"([^\W\d_]{4,})", _slip, keeps_case=True),
)
