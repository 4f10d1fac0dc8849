"""The few guessed keywords that go on a photo's tile: those that tell it from the other photos."""

import numpy as np

from tagbrowser.records import Suggestion
from tagbrowser.suggesting import priors
from tagbrowser.suggesting.shortlist import is_own_or_plain
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.subjects import Offer, subject_first


def tile_words(statistics: LibraryStatistics, row: int, offered: list[Offer]) -> list[Suggestion]:
    """Return the words for a tile: the subject and what else the picture shows, then the owner's likely names.

    A name is ranked by its information, p · log(p / share). One that is on most of the library gives none.
    """

    def information(offer: Offer) -> float:
        chance, uses = offer[0].score, statistics.counts[offer[1]] if offer[1] >= 0 else 0
        share = max((uses + 1) / (statistics.labelled_count + 1 / priors.WORTH_SHOWING), priors.WORTH_SHOWING)
        return float(chance * np.log(chance / share)) if chance >= priors.GUESSED_FROM else 0

    offered = [offer for offer in offered if is_own_or_plain(statistics.lexicon, offer)]
    seen = subject_first(statistics, row, [offer for offer in offered if offer[0].seen >= priors.GUESSED_FROM])
    others = [offer for offer in offered if offer not in seen and information(offer) >= priors.TELLING_FROM]
    others.sort(key=information, reverse=True)
    return [suggestion for suggestion, _ in (*seen[: priors.SUBJECTS], *others, *seen[priors.SUBJECTS :])]
