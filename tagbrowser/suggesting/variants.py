"""Keywords that are another spelling of one that the owner uses more."""

from collections import defaultdict

import numpy as np
from rapidfuzz.distance import OSA

from tagbrowser.core.keywords import SEPARATOR, leaf
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.words.lexicon import Lexicon
from tagbrowser.suggesting.words.spelling import folded, word_key
from tagbrowser.suggesting.words.vocabulary import starters

_SHORTEST_SLIP = 5
_LONGEST_SLIP = 40
_SHORTEST_PART = 4


def spellings(lexicon: Lexicon, counts: np.ndarray) -> dict[int, str]:
    """Return, by column, the better spelling of each keyword that has one: with spaces, or else the most used."""
    columns = defaultdict(list)
    for column in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        columns[lexicon.spelled(lexicon.keys[column])[0]].append(column)
    found = {}
    for word, spelled in columns.items():
        best = _spaced(lexicon, word, [lexicon.entries[column].path for column in spelled])
        for column in spelled:
            path = lexicon.entries[column].path
            # No fix takes a keyword out of its tree, and a flat copy of a nested keyword is no misspelling.
            if path not in (best, leaf(best)) and (SEPARATOR in best or SEPARATOR not in path):
                found[column] = best
    return found


def _spaced(lexicon: Lexicon, word: int, paths: list[str]) -> str:
    """Return the most used of a word's `paths`, unless that runs words together."""
    usual = lexicon.paths[word]
    above, name = usual.removesuffix(leaf(usual)), leaf(usual)
    if not name.isalpha():
        return usual
    known = [leaf(path) for path in paths]
    if lexicon.starter[word] >= 0:
        starter = starters()[lexicon.starter[word]]
        known += [other for other in (leaf(starter.path), *starter.synonyms) if folded(other) == folded(name)]
        if any(" " not in other for other in known[len(paths) :]):
            return usual  # it is rightly one word
    elif name.islower():
        splits = ((name[:at], name[at:]) for at in range(_SHORTEST_PART, len(name) - _SHORTEST_PART + 1))
        known += [" ".join(parts) for parts in splits if all(_is_owners(lexicon, part, word) for part in parts)]
    return above + next((other for other in known if " " in other), name)


def _is_owners(lexicon: Lexicon, part: str, whole: int) -> bool:
    """Tell whether the owner uses `part` as a keyword, and more than the word that it is a part of."""
    return any(word < whole for word in lexicon.with_key(word_key(part)))


def slips(statistics: LibraryStatistics) -> dict[int, int]:
    """Map each likely typing slip to the word that was meant, which is one edit away and used much more."""
    lexicon, counts = statistics.lexicon, statistics.uses
    # Two words that are one edit apart share a form with at most one letter left out.
    by_form, names = defaultdict(set), [leaf(path).casefold() for path in lexicon.paths[: lexicon.owned]]
    for word, name in enumerate(names):
        if _SHORTEST_SLIP - 1 <= len(name) <= _LONGEST_SLIP and not any(map(str.isdigit, name)):
            for at in range(len(name) + 1):
                by_form[name[:at] + name[at + 1 :]].add(word)
    found: dict[int, int] = {}
    for words in by_form.values():
        meant = min(words, key=lambda word: (-counts[word], lexicon.starter[word] < 0, word))
        for word in words - {meant}:
            rare = 0 < counts[word] <= max(counts[meant] / 4, 1) and (counts[meant] > 1 or lexicon.starter[meant] >= 0)
            if rare and OSA.distance(names[word], names[meant]) == 1 and _is_slip(statistics, word, meant):
                found[word] = min(meant, found.get(word, meant))
    return found


def _is_slip(statistics: LibraryStatistics, word: int, meant: int) -> bool:
    """Tell a slip from a true word that is one letter from another: horse and house, Maria and Marta."""
    lexicon = statistics.lexicon
    typed, right = leaf(lexicon.paths[word]), leaf(lexicon.paths[meant])
    if lexicon.starter[word] >= 0 or lexicon.technical[word] or max(len(typed), len(right)) < _SHORTEST_SLIP:
        return False
    with_word, with_meant = (statistics.holders(lexicon.implied_by[[one]].indices)[0] for one in (word, meant))
    if np.isin(with_word, with_meant).any():
        return False
    a, b = typed.casefold(), right.casefold()
    if sorted(a) == sorted(b) or (_undoubled(a) == _undoubled(b) and not typed[0].isupper()):
        return True
    # First letters are seldom mistyped, and last letters tell names and languages apart.
    inside = a[0] == b[0] and a[-1] == b[-1]
    return inside and len(b) >= (8 if typed[0].isupper() and lexicon.starter[meant] < 0 else 6)


def _undoubled(word: str) -> str:
    return "".join(letter for at, letter in enumerate(word) if word[at - 1 : at] != letter)
