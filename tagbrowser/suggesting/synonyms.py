"""Keywords that mean the same, and could be merged."""

from collections import defaultdict

import numpy as np

from tagbrowser.core.keywords import leaf
from tagbrowser.records import Nesting
from tagbrowser.suggesting.hierarchy import shows
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

_FEWEST_INITIALS = 3


def proposed(statistics: LibraryStatistics) -> list[Nesting]:
    """Propose each merge: of a synonym into the one that is used most, and of initials into the words in full.

    Whether two words are the same is for the owner to say, so none is sure.
    """
    table, lexicon = statistics.snapshot.keywords, statistics.lexicon
    used = np.argsort(-table.counts, kind="stable")[: np.count_nonzero(table.counts)].tolist()
    used = [at for at in used if not (lexicon.technical[lexicon.word_of[at]] or table.entries[at].is_private)]
    by_meaning, by_initials = defaultdict(list), dict[str, int]()
    for column in used:
        by_meaning[lexicon.starter[lexicon.word_of[column]]].append(column)
        if len(words := leaf(table.entries[column].path).casefold().split()) >= _FEWEST_INITIALS:
            by_initials.setdefault("".join(word[0] for word in words), column)
    pairs = []
    for meaning, columns in by_meaning.items():
        if meaning >= 0 and len(columns) > 1:
            alike = [column for column in columns if shows(statistics, column, meaning)]
            pairs += [(column, alike[0], "Means the same") for column in alike[1:]]
    for column in by_meaning[-1]:
        if (full := by_initials.get(leaf(table.entries[column].path).casefold().replace(".", ""))) is not None:
            pairs.append((column, full, "Its initials"))
    paths = [(table.entries[column].path, table.entries[into].path, why) for column, into, why in pairs]
    # Two paths that end alike are namesakes, such as a red car and a red flower, or else a matter for nesting.
    return [
        Nesting(word, into, why, is_sure=False, merges=True) for word, into, why in paths if leaf(word) != leaf(into)
    ]
