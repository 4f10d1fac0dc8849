"""Keywords that are another spelling of one that the owner uses more."""

from collections import defaultdict

import numpy as np
from rapidfuzz.distance import OSA

from tagbrowser.keywords import SEPARATOR, leaf
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.lexicon import Lexicon

_SHORTEST_SLIP = 5
_LONGEST_SLIP = 40


def spellings(lexicon: Lexicon, counts: np.ndarray) -> dict[int, str]:
    """By column, the usual spelling of each keyword that differs from it in case, plural, accents or spacing."""
    found = {}
    for column in np.flatnonzero(counts).tolist():
        path, usual = lexicon.entries[column].path, lexicon.paths[lexicon.spelled(lexicon.keys[column])[0]]
        if SEPARATOR in path and SEPARATOR not in usual:
            continue  # no fix takes a keyword out of its tree
        if path != usual and path != leaf(usual):
            found[column] = usual
    return found


def slips(knowledge: Knowledge) -> dict[int, int]:
    """Words that look like a typing slip, each with the word that was meant: one edit away, and used much more."""
    lexicon, counts = knowledge.lexicon, knowledge.counts
    # Two words that are one edit apart share a form with at most one letter left out.
    by_form, names = defaultdict(set), [leaf(path).casefold() for path in lexicon.paths[: lexicon.owned]]
    for word, name in enumerate(names):
        if _SHORTEST_SLIP - 1 <= len(name) <= _LONGEST_SLIP and not any(map(str.isdigit, name)):
            for at in range(len(name) + 1):
                by_form[name[:at] + name[at + 1 :]].add(word)
    found: dict[int, int] = {}
    for words in by_form.values():
        meant = min(words)  # words are numbered by use
        for word in words - {meant}:
            rare = 0 < counts[word] <= max(counts[meant] / 4, 1) and counts[meant] > 1
            if rare and OSA.distance(names[word], names[meant]) == 1 and _is_slip(knowledge, word, meant):
                found[word] = min(meant, found.get(word, meant))
    return found


def _is_slip(knowledge: Knowledge, word: int, meant: int) -> bool:
    """Many true words are one letter apart: horse and house, Maria and Marta, Italy and Italo."""
    lexicon = knowledge.lexicon
    typed, right = leaf(lexicon.paths[word]), leaf(lexicon.paths[meant])
    if lexicon.starter[word] >= 0 or lexicon.technical[word] or max(len(typed), len(right)) < _SHORTEST_SLIP:
        return False
    has_both = np.intersect1d(*(knowledge.holders(lexicon.said_by[[w]].indices)[0] for w in (word, meant)))
    if len(has_both):
        return False
    a, b = typed.casefold(), right.casefold()
    if sorted(a) == sorted(b) or (_undoubled(a) == _undoubled(b) and not typed[0].isupper()):
        return True
    # First letters are seldom mistyped, and last letters tell names and languages apart.
    inside = a[0] == b[0] and a[-1] == b[-1]
    return inside and len(b) >= (8 if typed[0].isupper() and lexicon.starter[meant] < 0 else 6)


def _undoubled(word: str) -> str:
    return "".join(letter for at, letter in enumerate(word) if word[at - 1 : at] != letter)
