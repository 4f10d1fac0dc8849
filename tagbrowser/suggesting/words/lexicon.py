"""The words that can be suggested: the owner's keywords, with variant spellings joined, then the starter words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.keywords import SEPARATOR, leaf
from tagbrowser.core.snapshot import KeywordTable
from tagbrowser.records import Keyword
from tagbrowser.suggesting.words.spelling import is_technical, path_key, word_key
from tagbrowser.suggesting.words.vocabulary import starters

# For some of the owner's words, the starter word that each is a translation of, or -1.
Translate = Callable[[Sequence[int]], Sequence[int]]
_NEWEST = 6


@dataclass(frozen=True, eq=False)
class Words:
    """Numbered words. Several columns of the keyword table may be spellings of one word."""

    paths: list[str]  # by word: the keyword that accepting it adds
    synonyms: list[tuple[str, ...]]  # by the owner's word
    keys: list[tuple[str, ...]]  # by column: its `path_key`
    by_path: dict[tuple[str, ...], int]
    by_leaf: dict[str, tuple[int, ...]]

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def owned(self) -> int:
        """The number of the owner's words, which come first."""
        return len(self.synonyms)

    def with_key(self, key: str) -> tuple[int, ...]:
        """Return the words whose last level has this `word_key`."""
        return self.by_leaf.get(key, ())

    def spelled(self, key: tuple[str, ...]) -> tuple[int, ...]:
        """Return the words that a `path_key` spells, most used first. A flat keyword spells any path ending in it."""
        if key in self.by_path and len(key) > 1:
            return (self.by_path[key],)
        return self.with_key(key[-1])[: None if len(key) == 1 else 1]

    def implied(self, key: tuple[str, ...]) -> list[int]:
        """Return the words that a `path_key` spells, and those for its parents."""
        words = list(self.spelled(key))
        for depth in range(1, len(key)):
            if key[:depth] in self.by_path:
                words.append(self.by_path[key[:depth]])
            else:
                same_leaf = self.with_key(key[depth - 1])
                words += [word for word in same_leaf if word >= self.owned or SEPARATOR not in self.paths[word]]
        return words


@dataclass(frozen=True, eq=False)
class Lexicon(Words):
    """The words, with what is known of each. Arrays have an element for each word unless they say otherwise."""

    entries: tuple[Keyword, ...]  # of the table that it was made from
    used_columns: np.ndarray  # mask of the columns that were on any photo
    is_flat: bool  # the owner does not nest keywords
    starter: np.ndarray  # the starter word that means the same, or -1
    is_translated: np.ndarray  # by the owner's word
    spells: csr_array  # (columns, words)
    implies: csr_array  # (columns, words): the words that a column spells, and their parents
    word_of: np.ndarray  # by used column
    listed: np.ndarray
    technical: np.ndarray
    is_generic: np.ndarray  # `animal`: true of a photo, but it names nothing
    is_heading: np.ndarray  # only a parent in the owner's list
    is_refused: np.ndarray  # the owner never wants it suggested
    refused_keys: frozenset[str]

    @cached_property
    def implied_by(self) -> csr_array:
        """(words, columns): the transpose of `implies`."""
        return self.implies.T.tocsr()

    @cached_property
    def _spelled_by(self) -> csr_array:
        return self.spells.T.tocsr()

    @cached_property
    def newest(self) -> np.ndarray:
        """The few words that the owner began to use last. Columns are in the order of first use."""
        return np.unique(self.word_of[self.used_columns][-_NEWEST:])

    @cached_property
    def is_used(self) -> np.ndarray:
        return self.used_columns.astype(np.float32) @ self.spells > 0

    @cached_property
    def barred(self) -> np.ndarray:
        """Mask of the words that are never suggested: refused ones, and headings that are on no photo themselves."""
        return self.is_refused | (self.is_heading & ~self.is_used)

    def columns_of(self, word: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns that imply a word, and those that spell it."""
        implying, spelling = (t.indices[slice(*t.indptr[word : word + 2])] for t in (self.implied_by, self._spelled_by))
        return implying, spelling

    def reused_for(self, table: KeywordTable) -> "Lexicon | None":
        """Return the lexicon for a table with the same words, as after the first use of a listed one; else None."""
        if table.entries != self.entries:
            return None
        changed = np.flatnonzero((used := table.counts > 0) != self.used_columns).tolist()
        for entry, word in zip((self.entries[at] for at in changed), self.word_of[changed].tolist(), strict=True):
            # Use decides which spelling stands for the others, and whether a translation holds.
            if not entry.listed or self.paths[word] != entry.path or self.is_translated[word]:
                return None
        is_same = not changed and table.entries is self.entries
        return self if is_same else replace(self, used_columns=used, entries=table.entries)


def owner_words(table: KeywordTable) -> Words:
    """Number the used and listed keywords, most used first. Two paths that only end alike stay two words."""
    words, nested = Words([], [], [path_key(entry.path) for entry in table.entries], {}, {}), set[str]()
    for column in np.argsort(-table.counts, kind="stable").tolist():
        entry, key = table.entries[column], words.keys[column]
        if not (table.counts[column] or entry.listed):
            continue
        word = words.by_path.get(key)
        if word is None and key[-1] in words.by_leaf and (len(key) == 1 or key[-1] not in nested):
            word = words.by_leaf[key[-1]][0]
        if word is None:
            word = _append(words, entry.path, [key[-1]])
            words.synonyms.append(())
        if len(key) > 1:
            nested.add(key[-1])
        words.by_path[key] = word
        words.synonyms[word] += entry.synonyms
    return words


def make_lexicon(table: KeywordTable, own: Words | None = None, translate: Translate | None = None) -> Lexicon:
    """Make the lexicon of a table, from its `owner_words` if they are at hand. `translate` adds the starter words."""
    own = owner_words(table) if own is None else own
    meanings = [starters_for(*word) for word in zip(own.paths, own.synonyms, strict=True)]
    is_translated = np.zeros(len(own), bool)
    if translate and (foreign := [word for word, found in enumerate(meanings) if not found]):
        taken = {-1, *(at for found in meanings for at in found)}  # beside "clouds", "cloudy" is a word of its own
        for word, same in zip(foreign, translate(foreign), strict=True):
            meanings[word] += [] if same in taken else [same]
            is_translated[word] = same >= 0
            taken.add(same)
    own_starters = [found[0] if found else -1 for found in meanings]
    is_flat = _is_flat(own.paths, own_starters)
    words, added = _with_starters(own, meanings, is_flat) if translate else (own, [])
    starter = np.array(own_starters + added, np.intp)
    spells = ones_table(map(words.spelled, words.keys), len(words))
    refused = [entry.never_suggest or entry.is_category for entry in table.entries]
    parents = {entry.path.rpartition(SEPARATOR)[0] for entry in table.entries}
    return Lexicon(
        **vars(words),
        entries=table.entries,
        used_columns=table.counts > 0,
        is_flat=is_flat,
        starter=starter,
        is_translated=is_translated,
        spells=spells,
        implies=ones_table(map(words.implied, words.keys), len(words)),
        word_of=np.array([next(iter(words.spelled(key)), 0) for key in words.keys], np.intp),
        listed=np.array([entry.listed for entry in table.entries], np.float32) @ spells > 0,
        technical=np.array([is_technical(path) for path in words.paths], bool),
        is_generic=(starter >= 0) & np.array([each.is_generic for each in starters()])[starter],
        is_heading=np.array([path in parents for path in words.paths], bool) & (starter < 0),
        is_refused=np.array(refused, np.float32) @ spells > 0,
        refused_keys=frozenset(key[-1] for key in compress(words.keys, refused)),
    )


def _append(words: Words, path: str, leaf_keys: Iterable[str]) -> int:
    for key in leaf_keys:
        words.by_leaf[key] = (*words.with_key(key), len(words))
    words.paths.append(path)
    return len(words) - 1


def _is_flat(paths: Sequence[str], starter_of: Sequence[int]) -> bool:
    """Tell whether the owner writes `dog` where the vocabulary nests it, and hardly nests at all."""
    flat = [SEPARATOR not in path for path in paths]
    unnested = sum(at >= 0 and starters()[at].parent >= 0 for at in compress(starter_of, flat))
    return unnested >= 3 and sum(flat) > 0.9 * len(flat)


def _with_starters(own: Words, meanings: Sequence[list[int]], is_flat: bool) -> tuple[Words, list[int]]:
    """Append the starter words that the owner has no word for, under the owner's word for their parent if any."""
    words = replace(own, paths=list(own.paths), by_leaf=dict(own.by_leaf))
    theirs = {at: word for word in reversed(range(len(own))) for at in meanings[word]}
    paths: list[str] = []
    added = []
    for at, (starter, keys) in enumerate(zip(starters(), _starter_keys(), strict=True)):
        if at in theirs:
            paths.append(own.paths[theirs[at]])
            for key in keys:
                words.by_leaf.setdefault(key, (theirs[at],))
            continue
        above = "" if is_flat or starter.parent < 0 else paths[starter.parent] + SEPARATOR
        paths.append(above + leaf(starter.path))
        _append(words, paths[-1], keys)
        added.append(at)
    return words, added


def ones_table(rows: Iterable[Iterable[int]], width: int) -> csr_array:
    """Make a sparse table with a one in the given columns of each row."""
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


def section_of(keyword: str) -> str:
    """Return the section of the vocabulary that has a keyword, or ""."""
    return next((starters()[at].section for at in starters_for(keyword, ())), "")


def starters_for(path: str, synonyms: Sequence[str]) -> list[int]:
    """Return the starter words that a keyword or one of its synonyms spells."""
    known = _starter_by_key()
    return [known[key] for key in map(word_key, (leaf(path), *synonyms)) if key in known]
