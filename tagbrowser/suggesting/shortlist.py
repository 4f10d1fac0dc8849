"""From scores to the list that a person reads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagbrowser.keywords import SEPARATOR, ancestors
from tagbrowser.records import Suggestion
from tagbrowser.suggesting.auto import WORTH_A_LOOK, Scores
from tagbrowser.suggesting.habits import Habits
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.place_words import PlaceWords

LONGEST = 12
_WORTH_SHOWING = 0.1
_FIRST_FEW = 4
_NEW_WORTH_SHOWING = 0.4


@dataclass(frozen=True)
class Offer:
    keyword: str
    score: float
    is_new: bool
    fit: float
    is_general: bool  # a starter word or a place, which is offered beside its children
    is_recent: bool = False  # the owner has only just begun to use it


def offers(
    knowledge: Knowledge, habits: Habits, places: PlaceWords, rows: np.ndarray, found: Scores, least: float, most: int
) -> Iterator[list[Offer]]:
    """For each photo, best first: its places, and up to `most` words that score or fit as well as `least`."""
    lexicon = knowledge.lexicon
    order = np.lexsort((found.words, -found.fits, -found.scores), axis=1)
    words, scores, fits = (
        np.take_along_axis(array, order, axis=1) for array in (found.words, found.scores, found.fits)
    )
    is_new = words >= lexicon.owned
    kept = (scores >= 0) & (np.maximum(scores, fits) >= least)
    kept &= np.where(is_new, np.cumsum(kept & is_new, axis=1), np.cumsum(kept & ~is_new, axis=1)) <= most
    recent = set(lexicon.newest.tolist())
    kept |= np.isin(words, lexicon.newest) & (scores >= _WORTH_SHOWING)
    is_new &= knowledge.counts[words] == 0
    for at, row in enumerate(rows.tolist()):
        columns = (array[at, kept[at]].tolist() for array in (words, scores, is_new, fits))
        listed = {
            lexicon.paths[word]: Offer(lexicon.paths[word], score, new, fit, lexicon.starter[word] >= 0, word in recent)
            for word, score, new, fit in zip(*columns, strict=True)
        }
        for place in places.open_for(row):
            score = place.probability * float(habits.place_uptake[place.level])
            if place.keyword not in listed or listed[place.keyword].score < score:
                listed[place.keyword] = Offer(place.keyword, score, place.word < 0, place.probability, True)
        yield sorted(listed.values(), key=lambda offer: -offer.score)


def shortlist(offered: list[Offer], top: int | None, appetite: float) -> list[Suggestion]:
    """Exactly the best `top`, or those worth showing."""
    kept = _without_parents(offered)
    if top is None:
        kept = _worth_showing(kept, appetite)
    elif len(kept) < top:
        kept = offered
    return [Suggestion(offer.keyword, offer.score, offer.is_new) for offer in kept[:top]]


def least_shown(top: int | None) -> float:
    return WORTH_A_LOOK if top is None else 0


def _without_parents(offered: list[Offer]) -> list[Offer]:
    """A parent adds nothing beside a child that is about as likely, since the child implies it."""
    best_child: dict[str, float] = {}
    for offer in offered:
        if SEPARATOR in offer.keyword:
            for parent in ancestors(offer.keyword):
                best_child.setdefault(parent, offer.score)
    return [offer for offer in offered if offer.is_general or best_child.get(offer.keyword, -1) < 0.8 * offer.score]


def _worth_showing(offered: list[Offer], appetite: float) -> list[Offer]:
    kept: list[Offer] = []
    room_for_new = max(round(LONGEST * appetite), 3)
    for offer in offered:
        if offer.is_new and room_for_new and offer.fit >= _NEW_WORTH_SHOWING:
            kept.append(offer)
            room_for_new -= 1
        elif not offer.is_new and offer.score >= (WORTH_A_LOOK if len(kept) < _FIRST_FEW else _WORTH_SHOWING):
            kept.append(offer)
    # A name that was just typed must not fall off the end of a list full of habits.
    late = [offer for offer in kept[LONGEST - 3 :] if offer.is_recent]
    rest = [offer for offer in kept if offer not in late][: LONGEST - len(late)]
    return sorted(rest + late, key=lambda offer: -offer.score)
