"""Places from GPS as keywords, in the owner's own spelling and tree where they have one."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tagbrowser.keywords import SEPARATOR, clean
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.places import Place, near_name, places_at
from tagbrowser.suggesting.space import spread
from tagbrowser.suggesting.spelling import path_key, word_key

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


def _places(knowledge: Knowledge, row: int) -> list[Place]:
    latitude, longitude = knowledge.snapshot.photos.position[row].tolist()
    return places_at(round(latitude, 3), round(longitude, 3)) if np.isfinite(latitude + longitude) else []


def _said(knowledge: Knowledge, row: int) -> set[str]:
    return {key for column in knowledge.snapshot.keywords.on(row).tolist() for key in knowledge.lexicon.keys[column]}


def place_uptake(knowledge: Knowledge, thorough: np.ndarray) -> np.ndarray:
    """How often the owner names the country, the region and the town of a photo that they describe."""
    given, possible = np.full(3, 5.0), np.full(3, 5.0)
    located = ~np.isnan(knowledge.snapshot.photos.position[:, 0])
    for row in spread(np.flatnonzero(located & (thorough > 0)), 100).tolist():
        said = _said(knowledge, row)
        for place in _places(knowledge, row):
            possible[place.level] += thorough[row]
            given[place.level] += thorough[row] * (word_key(place.names[-1]) in said)
    return given / possible


class PlaceWords:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, lexicon = knowledge, knowledge.lexicon
        self._named: dict[tuple[str, ...], tuple[str, int]] = {}
        self._rejections: Counter[str] = Counter()
        for column in np.flatnonzero(knowledge.column_rejections).tolist():
            self._rejections[lexicon.keys[column][-1]] += int(knowledge.column_rejections[column])

    def open_for(self, row: int) -> list[PlaceWord]:
        """The places of a photo that it neither has nor has had rejected."""
        if not (places := _places(self._knowledge, row)):
            return []
        lexicon, rejected = self._knowledge.lexicon, self._knowledge.snapshot.keywords.rejected
        columns = rejected.indices[rejected.indptr[row] : rejected.indptr[row + 1]].tolist()
        closed = _said(self._knowledge, row) | {lexicon.keys[column][-1] for column in columns}
        found = []
        for place in places:
            key = word_key(place.names[-1])
            if key not in closed and key not in lexicon.refused_keys:
                keyword, word = self._name(place.names)
                uses = 4 + (4 * self._knowledge.counts[word] if word >= 0 else 0)
                probability = place.probability * uses / (uses + self._rejections[key])
                found.append(PlaceWord(keyword, key, word, place.level, float(probability)))
        return found

    def possibly_in(self, key: str, allowed: np.ndarray) -> np.ndarray:
        """The allowed rows that are near any place of that name."""
        position = self._knowledge.snapshot.photos.position
        rows = np.flatnonzero(allowed & ~np.isnan(position[:, 0]))
        return rows[near_name(position[rows], key)] if len(rows) else rows

    def _name(self, names: tuple[str, ...]) -> tuple[str, int]:
        if names not in self._named:
            lexicon, name = self._knowledge.lexicon, clean(names[-1])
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
