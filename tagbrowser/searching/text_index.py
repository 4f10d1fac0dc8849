"""Finding words in what is recorded: keywords and their synonyms, titles, captions, file and folder names."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np

from tagbrowser.core import keywords, other_names, plurals
from tagbrowser.core.snapshot import Labels, Snapshot
from tagbrowser.core.text import UNSPACED, fold_words
from tagbrowser.records import Keyword
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.suggesting.words.vocabulary import everyday_words

_T = TypeVar("_T")
_END = "\x00"
_BLOCK = 5000
# Words that join others, in the languages that most often keyword in Latin letters. The model still reads them.
FILLERS = frozenset(
    re.findall(
        r"\w+",
        "a an and at by for from in into of on or over the to under with; am auf bei das dem den der die ein eine im "
        "mit und von; au avec dans de des du en et la le les sur un une; con del el los las por una y; e il di nel; "
        "het een op met van",
    )
)


def is_filler(piece: str) -> bool:
    return fold_words(piece).strip() in FILLERS


def is_searchable(piece: str) -> bool:
    """Tell whether the model can look for this word: it is neither a prefix with * nor only punctuation."""
    return bool(fold_words(piece).strip()) and not piece.endswith("*")


def _spellings(words: str) -> set[str]:
    """Return the words with the last one in both the singular and the plural."""
    start, space, last = words.rpartition(" ")
    return {start + space + form for form in plurals.forms(last)}


def _common_prefix_length(sequences: Iterable[Sequence[str]]) -> int:
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))


class FoldedTexts:
    """Many short texts, folded and joined, so that one scan in C searches them all."""

    def __init__(self, texts: Iterable[str]) -> None:
        pieces = [text.replace(_END, " ") for text in texts]
        # In blocks, because one call on a whole library's names would hold the GIL and freeze the window.
        blocks = (pieces[start : start + _BLOCK] for start in range(0, len(pieces), _BLOCK))
        folded = [fold_words(f" {f' {_END} '.join(block)} {_END}") for block in blocks]
        self._joined = "".join(folded)
        self._ends = np.cumsum([len(piece) + 1 for block in folded for piece in block.split(_END)[:-1]], dtype=np.int64)

    def with_word(self, piece: str) -> np.ndarray:
        """Mask the texts that have these whole words, in this order. A final * stands for any ending."""
        word = fold_words(piece).strip()
        if not word or UNSPACED.search(word):
            return self.containing(piece)
        forms = {word} if piece.endswith("*") else _spellings(word)
        stem = word[: _common_prefix_length(forms)]
        endings = "|".join(re.escape(form[len(stem) :]) for form in sorted(forms))
        # A word ends at a space, or where letters meet digits (beach01). The stem comes first, as `re` scans for it.
        before, after = (r"\d" if letter.isdigit() else r"[^\d ]" for letter in (word[0], word[-1]))
        pattern = f"{re.escape(stem)}(?<!{before}{re.escape(stem)})"
        return self._matching(pattern if piece.endswith("*") else f"{pattern}(?:{endings})(?!{after})")

    def containing(self, piece: str) -> np.ndarray:
        word = fold_words(piece).strip()
        return self._matching(re.escape(word)) if word else np.zeros(len(self._ends), dtype=bool)

    def _matching(self, pattern: str) -> np.ndarray:
        starts = np.fromiter((match.start() for match in re.finditer(pattern, self._joined)), dtype=np.int64)
        found = np.zeros(len(self._ends), dtype=bool)
        found[np.searchsorted(self._ends, starts, side="right")] = True
        return found


def short_folders(folders: Sequence[str]) -> list[str]:
    """Strip the levels above the library from each path, so that `/home/anna` does not match `Anna` everywhere."""
    parts = [PurePath(folder).parts for folder in folders]
    by_root: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for levels in parts:
        by_root.setdefault(levels[:2], []).append(levels)
    above = {root: max(_common_prefix_length(paths) - 1, 0) for root, paths in by_root.items()}
    return ["/".join(levels[above[levels[:2]] :]) for levels in parts]


def _keyword_texts(entries: Sequence[Keyword]) -> FoldedTexts:
    synonyms = {entry.path: entry.synonyms for entry in entries if entry.synonyms}

    def names(keyword: str) -> list[str]:
        paths = (*keywords.ancestors(keyword), keyword)
        return [name for path in paths for name in (keywords.leaf(path), *synonyms.get(path, ()))]

    # The mark between names keeps a quoted phrase from running across two of them.
    return FoldedTexts(" \u2400 ".join(names(entry.path)) for entry in entries)


def _columns_by_name(entries: Sequence[Keyword]) -> dict[str, list[int]]:
    columns: dict[str, list[int]] = {}
    for column, entry in enumerate(entries):
        for name in (keywords.leaf(entry.path), *entry.synonyms):
            columns.setdefault(fold_words(name).strip(), []).append(column)
    return columns


def _words_of(texts: Iterable[str]) -> dict[str, str]:
    return {fold_words(word): word for word in dict.fromkeys(re.findall(r"[^\W\d_]{3,}", " ".join(texts)))}


class TextIndex:
    """The library's texts, each prepared on first use and kept until that part of the snapshot changes."""

    def __init__(self) -> None:
        self._cache: dict[str, tuple[object, Any]] = {}

    def keywords(self, snapshot: Snapshot) -> FoldedTexts:
        """Return the keywords' texts, one for each keyword column."""
        return self._cached("keywords", snapshot.keywords.entries, _keyword_texts)

    def naming(self, snapshot: Snapshot, text: str) -> np.ndarray:
        """Mask the keywords whose last level, or a synonym of it, is exactly this text or its plural."""
        table = self._cached("leaves", snapshot.keywords.entries, _columns_by_name)
        found = np.zeros(len(snapshot.keywords.entries), dtype=bool)
        for form in _spellings(fold_words(keywords.leaf(text)).strip()):
            found[table.get(form, [])] = True
        return found

    def vocabulary(self, snapshot: Snapshot) -> Mapping[str, str]:
        """Return the words of the keywords, places and named faces, and then everyday ones, by their folded form."""
        photos, table = snapshot.photos, snapshot.keywords
        parts = (
            self._cached("keyword words", table.entries, lambda entries: _words_of(entry.path for entry in entries)),
            self._cached("place words", photos.place.names, _words_of),
            self._cached("mentioned words", photos.mentions, lambda texts: _words_of(set(texts.values()))),
            self._cached("everyday words", everyday_words(), lambda words: _words_of(sorted(words))),
        )
        return self._cached("words", parts, lambda parts: dict(ChainMap(*parts[::-1])))

    def names(self, snapshot: Snapshot) -> FoldedTexts:
        """Return the file names, one for each row."""
        return self._cached("names", snapshot.photos.names, FoldedTexts)

    def folders(self, snapshot: Snapshot) -> FoldedTexts:
        """Return the folders' short paths, one for each folder code."""
        return self._cached("folders", snapshot.photos.folder.names, lambda names: FoldedTexts(short_folders(names)))

    def in_captions(self, snapshot: Snapshot, piece: str) -> np.ndarray:
        return self._in_texts(snapshot, "captions", snapshot.photos.texts, piece)

    def _in_texts(self, snapshot: Snapshot, name: str, by_row: Mapping[int, str], piece: str) -> np.ndarray:
        rows, texts = self._cached(name, by_row, lambda held: (np.array(list(held), int), FoldedTexts(held.values())))
        found = np.zeros(len(snapshot.photos), dtype=bool)
        found[rows[texts.with_word(piece)]] = True
        return found

    def at_place(self, snapshot: Snapshot, piece: str) -> np.ndarray:
        """Mask the rows whose country, region or town has exactly this name: `beach` does not find Long Beach."""
        return self._named("places", snapshot.photos.place, piece)

    def perhaps_at(self, snapshot: Snapshot, piece: str) -> np.ndarray:
        """The same for the estimated positions."""
        return self._named("estimated places", date_and_place(snapshot).places, piece)

    def is_place(self, snapshot: Snapshot, piece: str) -> bool:
        return bool(self.at_place(snapshot, piece).any() or self.perhaps_at(snapshot, piece).any())

    def _named(self, name: str, places: Labels, piece: str) -> np.ndarray:
        wanted = fold_words(piece).strip()
        if not wanted or len(places.names) < 2:
            return np.zeros(len(places.codes), bool)
        levels = self._cached(
            name, places.names, lambda paths: [set(map(fold_words, keywords.levels(p))) for p in paths]
        )
        is_in = other_names.within(wanted)
        return np.array([wanted in each or is_in(path) for each, path in zip(levels, places.names, strict=True)])[
            places.codes
        ]

    def outside_keywords(self, snapshot: Snapshot, piece: str) -> np.ndarray:
        """Mask the rows that have these words in another field, their place, their file name or their folder."""
        names = self.names(snapshot)
        # People remember 1234 of DSC01234.
        in_name = names.containing(piece) if re.search(r"\d{3}", piece) else names.with_word(piece)
        in_folder = self.folders(snapshot).with_word(piece)[snapshot.photos.folder.codes]
        mentioned = self._in_texts(snapshot, "mentions", snapshot.photos.mentions, piece)
        return in_name | in_folder | self.in_captions(snapshot, piece) | mentioned | self.at_place(snapshot, piece)

    def _cached(self, name: str, source: _T, prepare: Callable[[_T], Any]) -> Any:
        last, prepared = self._cache.get(name, (None, None))
        if last is not source and last != source:
            prepared = prepare(source)
        self._cache[name] = source, prepared
        return prepared
