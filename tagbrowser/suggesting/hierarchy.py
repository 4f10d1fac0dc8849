"""A hierarchy for flat keywords, from the gazetteer, the starter vocabulary and words that always go together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.core.gazetteer import places_named
from tagbrowser.progress import Job
from tagbrowser.records import Nesting
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.signals.zero_shot import chance
from tagbrowser.suggesting.words.lexicon import starters_for
from tagbrowser.suggesting.words.place_names import place_of
from tagbrowser.suggesting.words.spelling import path_key, word_key
from tagbrowser.suggesting.words.vocabulary import starters

_FEWEST_PHOTOS = _FEWEST_SIBLINGS = 3
_BY_CHANCE = 0.01
_SAMPLE = 20  # of a keyword's photos
_SHOWN = 0.1  # the mean probability that a keyword's photos show what our word of that spelling means


def proposed(statistics: LibraryStatistics, job: Job) -> list[Nesting]:
    """Propose a parent for flat keywords, by the first of five sources that has one. None ends up inside itself."""
    table, lexicon = statistics.snapshot.keywords, statistics.lexicon
    if not table.counts.any():
        return []
    flat = {
        entry.path: column
        for column, entry in enumerate(table.entries)
        if table.counts[column]
        and keywords.SEPARATOR not in entry.path
        and not lexicon.technical[lexicon.word_of[column]]
    }
    private = {entry.path for entry in table.entries if entry.is_private}
    found, parents = list[Nesting](), dict[str, str]()
    for source in (_by_namesake, _by_gazetteer, _by_vocabulary, _by_likeness, _by_cooccurrence):
        for each in source(statistics, flat):
            job.check()
            line = _nested_levels(parents, each.parent)
            if each.keyword not in parents and each.keyword not in line and private.isdisjoint([*line, each.parent]):
                parents[each.keyword] = each.parent
                found.append(each)
    return sorted(found, key=lambda each: (each.parent.casefold(), each.keyword.casefold()))


def _nested_levels(parents: Mapping[str, str], path: str) -> list[str]:
    """Return a path's levels once its top one has been put under its `parents`."""
    levels = keywords.levels(path)
    return [*_nested_levels(parents, parents[levels[0]]), *levels] if levels[0] in parents else levels


def moves(nestings: Sequence[Nesting]) -> dict[str, str]:
    """Return each keyword's new path. Its parent may be moving too, or be merged into another."""
    merged, parents = {each.keyword: each.parent for each in nestings if each.merges}, dict[str, str]()
    for each in (each for each in nestings if each.keyword not in merged):
        if each.keyword not in _nested_levels(parents, parent := merged.get(each.parent, each.parent)):
            parents[each.keyword] = parent
    return {old: keywords.SEPARATOR.join(_nested_levels(parents, merged.get(old, old))) for old in (*parents, *merged)}


def _by_namesake(statistics: LibraryStatistics, flat: Mapping[str, int]) -> Iterator[Nesting]:
    """Nest a keyword where the owner also has it nested, if that is in just one place."""
    table, nested = statistics.snapshot.keywords, defaultdict(set)
    for column in np.flatnonzero(table.counts).tolist():
        for path in keywords.lineage(table.entries[column].path):
            if parent := path.rpartition(keywords.SEPARATOR)[0]:
                nested[keywords.leaf(path)].add(parent)
    for keyword in flat:
        if len(nested[keyword]) == 1:
            yield Nesting(keyword, min(nested[keyword]), "You have it there too")


def _by_gazetteer(statistics: LibraryStatistics, flat: Mapping[str, int]) -> Iterator[Nesting]:
    """Nest a town or a region under the owner's word for what it lies in, or else under the name of its country."""
    lexicon = statistics.lexicon
    for keyword, column in flat.items():
        meaning = lexicon.starter[lexicon.word_of[column]]
        if not places_named(word_key(keyword), word_key) or (meaning >= 0 and shows(statistics, column, meaning)):
            continue
        rows = spread(statistics.holders(np.array([column]))[0], _SAMPLE)
        company = Counter(key for row in rows.tolist() for key in _words_and_places(statistics, row))
        place = place_of(keyword, {key for key, count in company.items() if 2 * count >= len(rows)})
        if place and (above := place.names[:-1][::-1]):
            words = (word for name in above for word in lexicon.with_key(word_key(name)) if word < lexicon.owned)
            parent = next((lexicon.paths[word] for word in words), place.names[0])
            yield Nesting(keyword, parent, f"A place in {', '.join(above)}", place.is_sure)


def _words_and_places(statistics: LibraryStatistics, row: int) -> set[str]:
    """Return the keys of a photo's keywords, and of the places that it was taken in."""
    snapshot = statistics.snapshot
    place = snapshot.photos.place.names[snapshot.photos.place.codes[row]]
    keys = {key for column in snapshot.keywords.on(row).tolist() for key in statistics.lexicon.keys[column]}
    return keys | set(path_key(place) if place else ())


def _by_vocabulary(statistics: LibraryStatistics, flat: Mapping[str, int]) -> Iterator[Nesting]:
    """Nest under the owner's word for the vocabulary's parent, or under that itself if several English words fit."""
    lexicon, orphans = statistics.lexicon, []
    theirs = {lexicon.starter[word]: lexicon.paths[word] for word in reversed(range(lexicon.owned))}
    for keyword, column in flat.items():
        meaning = lexicon.starter[lexicon.word_of[column]]
        if meaning < 0 or not (above := starters()[meaning].ancestors) or not shows(statistics, column, meaning):
            continue
        if own := [theirs[parent] for parent in above if parent in theirs]:
            yield Nesting(keyword, own[-1], "From the vocabulary")
        elif starters_for(keyword, ()):
            orphans.append(Nesting(keyword, starters()[above[0]].path, "From the vocabulary"))
    siblings = Counter(each.parent for each in orphans)
    yield from (each for each in orphans if siblings[each.parent] >= _FEWEST_SIBLINGS)


def _by_likeness(statistics: LibraryStatistics, flat: Mapping[str, int]) -> Iterator[Nesting]:
    """Nest a word outside the vocabulary under the owner's word for what it resembles: `motorboat` under `boat`."""
    lexicon, texts = statistics.lexicon, statistics.texts
    theirs = {lexicon.starter[word]: lexicon.paths[word] for word in reversed(range(lexicon.owned))}
    for keyword, column in flat.items():
        word = lexicon.word_of[column]
        if texts and lexicon.starter[word] < 0 <= (meaning := texts.meaning[word]):
            own = [theirs[each] for each in (*starters()[meaning].ancestors, meaning) if each in theirs]
            if own and shows(statistics, column, meaning):
                yield Nesting(keyword, own[-1], "Close to it in meaning", is_sure=False)


def shows(statistics: LibraryStatistics, column: int, meaning: int) -> bool:
    """Tell whether a keyword's photos show the starter word: not if Rose is a dog, or Turkey a country."""
    rows = statistics.holders(np.array([column]))[0]
    rows = spread(rows[statistics.snapshot.features.present[rows]], _SAMPLE)
    if statistics.texts is None or not len(rows):
        return True
    word = starters()[meaning]
    return bool(chance(statistics.texts.zero_shot(rows).logits[:, [meaning, word.parent]]).max(axis=1).mean() >= _SHOWN)


def _by_cooccurrence(statistics: LibraryStatistics, flat: Mapping[str, int]) -> Iterator[Nesting]:
    """Nest under the rarest like keyword that all its photos have, on more occasions than chance would explain."""
    table, lexicon, size = statistics.snapshot.keywords, statistics.lexicon, len(statistics.snapshot.photos)
    shoot = statistics.context.groups["shoot"].codes
    occasion = np.where(shoot >= 0, shoot + size, np.arange(size))
    by_occasion = csr_array((np.ones(size, np.float32), (occasion, np.arange(size)))) @ table.assigned
    occasions = np.bincount(by_occasion.indices, minlength=len(table.entries))
    share = occasions / np.count_nonzero(np.diff(by_occasion.indptr))
    together = (table.assigned.T @ table.assigned).tocsr()
    is_name = statistics.is_name[lexicon.word_of]
    is_fit = ~lexicon.technical[lexicon.word_of] & ~np.array([any(map(str.isdigit, e.path)) for e in table.entries])
    for keyword, column in flat.items():
        count, cells = table.counts[column], slice(*together.indptr[column : column + 2])
        others = together.indices[cells][together.data[cells] == count]
        others = others[is_fit[others] & (is_name[others] == is_name[column]) & (occasions[others] > occasions[column])]
        others = others[share[others] ** occasions[column] <= _BY_CHANCE]
        if len(others) and count >= _FEWEST_PHOTOS and is_fit[column]:
            parent = table.entries[others[np.argmin(table.counts[others])]].path
            yield Nesting(
                keyword, parent, f"Its {counted(count)} all have “{keywords.leaf(parent)}” too", is_sure=False
            )
