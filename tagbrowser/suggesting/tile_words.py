"""The few guessed keywords that go on a photo's tile: those that tell it from the other photos."""

import numpy as np

from tagbrowser.records import Suggestion
from tagbrowser.suggesting import priors
from tagbrowser.suggesting.shortlist import Offer, in_picture_first, is_own_or_plain
from tagbrowser.suggesting.signals.statistics import LibraryStatistics


def tile_words(statistics: LibraryStatistics, offered: list[Offer]) -> list[Suggestion]:
    """Return the words for a tile: what the picture shows, then the rest, with the owner's words first.

    Each is ranked by its information, p · log(p / share).
    A word that is on most of the library is likely on any photo, and gives none.
    """

    def information(offer: Offer) -> float:
        suggestion, word = offer
        chance = max(suggestion.score, suggestion.in_picture or 0)
        share = ((statistics.counts[word] if word >= 0 else 0) + 1) / (
            statistics.labelled_count + 1 / priors.WORTH_SHOWING
        )
        return float(chance * np.log(chance / max(share, priors.WORTH_SHOWING))) if chance >= priors.GUESSED_FROM else 0

    offered = [offer for offer in offered if is_own_or_plain(statistics.lexicon, offer)]
    worthwhile = sorted(
        (o for o in offered if information(o) >= priors.TELLING_FROM), key=lambda o: (o[0].is_new, -information(o))
    )
    seen = set(in_picture_first(offered))
    first = [offer for offer in worthwhile if offer in seen][: priors.TILE_PICTURED]
    return [suggestion for suggestion, _ in dict.fromkeys([*first, *worthwhile])]
