"""Places from GPS as keywords, in the owner's own spelling and tree where they have one."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tagbrowser.core.gazetteer import Place, near_name, places_at
from tagbrowser.core.keywords import SEPARATOR, clean
from tagbrowser.suggesting.priors import PLACE_PATIENCE
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.words.spelling import path_key, word_key

_UPTAKE_SAMPLE = 100  # photos
_PLACE_HEADINGS = {
    *map(word_key, ("places", "locations", "where", "travel", "countries", "cities", "geography", "world")),
    *map(word_key, ("orte", "lieux", "lugares", "luoghi")),
}


@dataclass(frozen=True)
class PlaceWord:
    keyword: str
    key: str  # of its last level
    word: int  # in the lexicon if the owner has it, else -1
    level: int
    probability: float


def _places(statistics: LibraryStatistics, row: int) -> list[Place]:
    latitude, longitude = statistics.snapshot.photos.position[row].tolist()
    return places_at(round(latitude, 3), round(longitude, 3)) if np.isfinite(latitude + longitude) else []


def _keyword_keys(statistics: LibraryStatistics, row: int) -> set[str]:
    return {key for column in statistics.snapshot.keywords.on(row).tolist() for key in statistics.lexicon.keys[column]}


def place_uptake(statistics: LibraryStatistics) -> np.ndarray:
    """Estimate how often the owner names the country, the region and the town of a photo that they finish."""
    weight = PLACE_PATIENCE
    given, possible = np.full(3, weight, float), np.full(3, weight, float)
    located = ~np.isnan(statistics.snapshot.photos.position[:, 0])
    for row in spread(np.flatnonzero(located & statistics.labelled), _UPTAKE_SAMPLE).tolist():
        said = _keyword_keys(statistics, row)
        for place in _places(statistics, row):
            possible[place.level] += 1
            given[place.level] += word_key(place.names[-1]) in said
    return given / possible


class PlaceWords:
    """Turns a photo's position into keywords for its country, region and town."""

    def __init__(self, statistics: LibraryStatistics) -> None:
        self._statistics, lexicon = statistics, statistics.lexicon
        self._named: dict[tuple[str, ...], tuple[str, int]] = {}
        self._rejections: Counter[str] = Counter()
        for column in np.flatnonzero(statistics.column_rejections).tolist():
            self._rejections[lexicon.keys[column][-1]] += int(statistics.column_rejections[column])

    def open_for(self, row: int) -> list[PlaceWord]:
        """Return the places of a photo that it neither has nor has had rejected."""
        if not (places := _places(self._statistics, row)):
            return []
        lexicon, rejected = self._statistics.lexicon, self._statistics.snapshot.keywords.rejected
        columns = rejected.indices[rejected.indptr[row] : rejected.indptr[row + 1]].tolist()
        closed = _keyword_keys(self._statistics, row) | {lexicon.keys[column][-1] for column in columns}
        found = []
        for place in places:
            key = word_key(place.names[-1])
            if key not in closed and key not in lexicon.refused_keys:
                keyword, word = self._name(place.names)
                uses = PLACE_PATIENCE * (1 + (self._statistics.uses[word] if word >= 0 else 0))
                probability = place.probability * uses / (uses + self._rejections[key])
                found.append(PlaceWord(keyword, key, word, place.level, float(probability)))
        return found

    def possibly_in(self, key: str, allowed: np.ndarray) -> np.ndarray:
        """Return the allowed rows that are near any place of that name."""
        position = self._statistics.snapshot.photos.position
        rows = np.flatnonzero(allowed & ~np.isnan(position[:, 0]))
        return rows[near_name(position[rows], key, word_key.__wrapped__)] if len(rows) else rows

    def _name(self, names: tuple[str, ...]) -> tuple[str, int]:
        if names not in self._named:
            lexicon, name = self._statistics.lexicon, clean(names[-1])
            # Victoria under People is not the state.
            fitting = _PLACE_HEADINGS | {word_key(above) for above in names[:-1]}
            for word in lexicon.with_key(word_key(name)):
                above = set(path_key(lexicon.paths[word])[:-1])
                if word < lexicon.owned and (not above or above & fitting or len(names) == 1):
                    self._named[names] = lexicon.paths[word], word
                    break
            else:
                nested = len(names) > 1 and not lexicon.is_flat
                self._named[names] = (self._name(names[:-1])[0] + SEPARATOR + name if nested else name), -1
        return self._named[names]
