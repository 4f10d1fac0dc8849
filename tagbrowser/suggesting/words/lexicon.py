"""The words that can be suggested: the owner's keywords, with variants joined, then the starter words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.keywords import SEPARATOR, leaf
from tagbrowser.core.snapshot import KeywordTable
from tagbrowser.suggesting.words.spelling import is_technical, path_key, word_key
from tagbrowser.suggesting.words.vocabulary import starters

Translate = Callable[[Sequence[str]], Sequence[int]]
_NEWEST = 6


class Lexicon:
    """Words are numbered. The first `owned` are the owner's; `paths[word]` is what accepting one adds.

    `names` and `says` are (columns, words): the words that a column spells, and those and all that it implies.
    `translate` gives the starter word, or -1, for each keyword that is not spelled like any.
    """

    def __init__(self, table: KeywordTable, with_starters: bool, translate: Translate | None = None) -> None:
        self.entries = table.entries
        self._used, self._listed = table.counts > 0, np.array([entry.listed for entry in self.entries], bool)
        self.paths: list[str] = []
        self.synonyms: list[tuple[str, ...]] = []
        self._by_path: dict[tuple[str, ...], int] = {}
        self._by_leaf: dict[str, list[int]] = defaultdict(list)
        self.keys = [path_key(entry.path) for entry in self.entries]  # by column
        self._add_owners(table)
        self.owned = len(self.paths)
        meanings = [starters_for(path, self.synonyms[word]) for word, path in enumerate(self.paths)]
        self._is_translated = np.zeros(self.owned, bool)
        if translate and (foreign := [word for word, found in enumerate(meanings) if not found]):
            taken = {-1, *(at for found in meanings for at in found)}  # beside "clouds", "cloudy" is a word of its own
            for word, same in zip(foreign, translate([self.paths[word] for word in foreign]), strict=True):
                meanings[word] += [] if same in taken else [same]
                self._is_translated[word] = same >= 0
                taken.add(same)
        starter_of = [found[0] if found else -1 for found in meanings]
        self.is_flat = self._is_flat(starter_of)
        if with_starters:
            starter_of += self._add_starters(meanings)
        self.starter = np.array(starter_of, np.intp)  # the starter word that means the same, or -1
        self.names = ones_table(map(self.spelled, self.keys), len(self))
        self.says = ones_table(map(self._said, self.keys), len(self))
        self.word_of = np.array([next(iter(self.spelled(key)), 0) for key in self.keys], np.intp)  # by used column
        self.said_by, self._named_by = self.says.T.tocsr(), self.names.T.tocsr()
        self.listed = self._listed.astype(np.float32) @ self.names > 0
        generic = np.array([starter.is_generic for starter in starters()])
        self.is_generic = (self.starter >= 0) & generic[self.starter]  # `animal`: true, but it names nothing
        self.is_plain = (self.starter >= 0) & ~self.is_generic
        self.technical = np.array([is_technical(path) for path in self.paths], bool)
        refused = [entry.never_suggest or entry.is_category for entry in self.entries]
        self.refused_keys = {key[-1] for key in compress(self.keys, refused)}
        self._is_refused = np.array(refused, np.float32) @ self.names > 0
        parents = {entry.path.rpartition(SEPARATOR)[0] for entry in self.entries}
        self._is_heading = np.array([path in parents for path in self.paths], bool) & (self.starter < 0)
        self._note_use()

    def _note_use(self) -> None:
        # Columns are in the order in which their keywords were first used.
        self.newest = np.unique(self.word_of[self._used][-_NEWEST:])
        self.is_used = self._used.astype(np.float32) @ self.names > 0
        # What the owner never wants offered, and headings of their list that are on no photo themselves.
        self.barred = self._is_refused | (self._is_heading & ~self.is_used)

    def __len__(self) -> int:
        return len(self.paths)

    def following(self, table: KeywordTable) -> "Lexicon | None":
        """For a later table that has the same words, as after the first use of a listed one. Otherwise None."""
        if table.entries != self.entries:
            return None
        changed = np.flatnonzero((used := table.counts > 0) != self._used).tolist()
        for column, word in zip(changed, self.word_of[changed].tolist(), strict=True):
            # Use decides which spelling stands for the others, and whether a translation holds.
            if not self._listed[column] or self.paths[word] != self.entries[column].path or self._is_translated[word]:
                return None
        if not changed:
            return self
        later = copy(self)
        later._used = used
        later._note_use()
        return later

    def columns_of(self, word: int) -> tuple[np.ndarray, np.ndarray]:
        """Those that imply a word, and those that spell it."""
        says, names = (table.indices[slice(*table.indptr[word : word + 2])] for table in (self.said_by, self._named_by))
        return says, names

    def with_key(self, key: str) -> list[int]:
        """The words whose last level has this `word_key`."""
        return self._by_leaf.get(key, [])

    def spelled(self, key: tuple[str, ...]) -> list[int]:
        """The words that a `path_key` spells, the most used first. A flat keyword spells any path that ends in it."""
        if key in self._by_path and len(key) > 1:
            return [self._by_path[key]]
        same_leaf = self._by_leaf.get(key[-1], [])
        return same_leaf if len(key) == 1 else same_leaf[:1]

    def _said(self, key: tuple[str, ...]) -> list[int]:
        words = list(self.spelled(key))
        for depth in range(1, len(key)):
            if key[:depth] in self._by_path:
                words.append(self._by_path[key[:depth]])
            else:
                same_leaf = self._by_leaf.get(key[depth - 1], ())
                words += [word for word in same_leaf if word >= self.owned or SEPARATOR not in self.paths[word]]
        return words

    def _add_owners(self, table: KeywordTable) -> None:
        """The most used spelling stands for the others. Two paths that only end alike stay two words."""
        nested: set[str] = set()
        for column in np.argsort(-table.counts, kind="stable").tolist():
            entry = self.entries[column]
            if not (self._used[column] or entry.listed):
                continue
            key = self.keys[column]
            word = self._by_path.get(key)
            if word is None and key[-1] in self._by_leaf and (len(key) == 1 or key[-1] not in nested):
                word = self._by_leaf[key[-1]][0]
            if word is None:
                word = self._add(entry.path, [key[-1]])
            if len(key) > 1:
                nested.add(key[-1])
            self._by_path[key] = word
            self.synonyms[word] += entry.synonyms

    def _add(self, path: str, leaf_keys: Iterable[str]) -> int:
        for key in leaf_keys:
            self._by_leaf[key].append(len(self.paths))
        self.paths.append(path)
        self.synonyms.append(())
        return len(self.paths) - 1

    def _is_flat(self, starter_of: Sequence[int]) -> bool:
        """Whether the owner writes `dog` where we would nest it, and hardly nests at all."""
        flat = [SEPARATOR not in path for path in self.paths]
        unnested = sum(
            is_flat and at >= 0 and starters()[at].parent >= 0 for is_flat, at in zip(flat, starter_of, strict=True)
        )
        return unnested >= 3 and sum(flat) > 0.9 * len(flat)

    def _add_starters(self, meanings: Sequence[list[int]]) -> list[int]:
        """Add those that the owner has no word for, under the owner's own word for their parent if there is one."""
        theirs = {at: word for word in reversed(range(self.owned)) for at in meanings[word]}
        paths: list[str] = []
        added = []
        for at, (starter, keys) in enumerate(zip(starters(), _starter_keys(), strict=True)):
            if at in theirs:
                paths.append(self.paths[theirs[at]])
                for key in keys:
                    self._by_leaf.setdefault(key, [theirs[at]])
                continue
            above = "" if self.is_flat or starter.parent < 0 else paths[starter.parent] + SEPARATOR
            paths.append(above + leaf(starter.path))
            self._add(paths[-1], keys)
            added.append(at)
        return added


def ones_table(rows: Iterable[Iterable[int]], width: int) -> csr_array:
    """A table with a one in the given columns of each row."""
    distinct = [sorted(set(row)) for row in rows]
    indices = np.array([column for row in distinct for column in row], np.int32)
    pointers = np.cumsum([0, *map(len, distinct)], dtype=np.int32)
    return csr_array((np.ones(len(indices), np.float32), indices, pointers), shape=(len(distinct), width))


@cache
def _starter_keys() -> list[tuple[str, ...]]:
    return [tuple(dict.fromkeys(map(word_key, (leaf(starter.path), *starter.synonyms)))) for starter in starters()]


@cache
def _starter_by_key() -> dict[str, int]:
    return {key: at for at, keys in enumerate(_starter_keys()) for key in keys}


def starters_for(path: str, synonyms: Sequence[str]) -> list[int]:
    known = _starter_by_key()
    return [known[key] for key in map(word_key, (leaf(path), *synonyms)) if key in known]
