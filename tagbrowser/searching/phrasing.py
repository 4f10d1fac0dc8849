"""Turning ordinary phrasing into the query language: `street no cars last May` is `street -cars date:2026-05`.

Words in quotes are left alone, so a reading is taken back by quoting its words. So are the owner's own keywords.
"""

import re
from collections.abc import Iterator
from functools import cache

from tagbrowser.core.text import fold
from tagbrowser.records import Understood
from tagbrowser.searching.periods import MONTH, YEAR
from tagbrowser.searching.phrasing_rules import PICTURE, RULES, Meaning, Owner
from tagbrowser.searching.query import Finds, Measure, Phrase, located, quoted
from tagbrowser.searching.text_index import is_filler

_TAKEN_AWAY = "\x00"  # stands for each character that a rule has understood
_SHORT = 6  # words, fillers aside. In a longer text, "no" or "two people" is part of a description for the model.

_FRAMING = re.compile(
    rf"^(?:(?:show|find|me|all|my|the|an?) )*{PICTURE} (?:of|with|showing) | (?:photo|picture|pic|image|shot)s$",
    re.IGNORECASE,
)
_DAY_BEFORE = re.compile(rf"{MONTH} \d\w*$", re.IGNORECASE)  # as in May 5, 2015
_YEAR_INSIDE = re.compile(rf"(?<= ){YEAR}(?= )")
_ONLY_FRAMING = re.compile(rf"{PICTURE}|show|find|me|all|my|taken", re.IGNORECASE)


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Compile the rules on first use, since that would slow the start of every command."""
    return [re.compile(rf"(?<!\S)(?:{rule.pattern})(?![^\s,])", re.IGNORECASE) for rule in RULES]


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


def _meanings(run: str, owner: Owner) -> list[tuple[int, int, Meaning]]:
    """Find the start, stop and meaning of each part of a run that a rule understands."""
    found, left = [], run
    for rule, pattern in zip(RULES, _patterns(), strict=True):
        if rule.only_if_short and _is_description(left):
            continue
        for match in pattern.finditer(left):
            groups = ((group or "") if rule.keeps_case else fold(group or "") for group in match.groups())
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


def _rewritten(run: str, meanings: list[tuple[int, int, Meaning]], owner: Owner) -> str:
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
