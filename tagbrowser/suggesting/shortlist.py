"""From scores to the list that a person reads: what is in the picture, and what the owner usually adds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from math import isnan

import numpy as np

from tagbrowser.core.keywords import SEPARATOR, ancestors
from tagbrowser.records import Suggestion
from tagbrowser.suggesting import priors
from tagbrowser.suggesting.blend.fitted import FittedBlend
from tagbrowser.suggesting.blend.scores import Scores
from tagbrowser.suggesting.signals.places import PlaceWords
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.subjects import Offer, subject_first, trust, worth
from tagbrowser.suggesting.words.lexicon import Lexicon
from tagbrowser.suggesting.words.vocabulary import COMMON, starters


def offers(
    statistics: LibraryStatistics, blend: FittedBlend, places: PlaceWords, rows: np.ndarray, found: Scores, least: float
) -> Iterator[list[Offer]]:
    """Yield for each photo, best first: its places, and the words that score `least` or may be in the picture."""
    paths = statistics.lexicon.paths
    order = np.lexsort((found.words, -found.scores), axis=1)
    arrays = found.words, found.scores, found.in_picture, worth(statistics, found), trust(statistics, found.words)
    words, scores, seen, worths, trusts = (np.take_along_axis(array, order, axis=1) for array in arrays)
    is_new = (words >= statistics.lexicon.owned) & (statistics.uses[words] == 0)
    kept = (scores >= 0) & ((scores >= least) | (seen >= max(least, priors.PERHAPS_SHOWN)))
    for at, row in enumerate(rows.tolist()):
        columns = (array[at, kept[at]].tolist() for array in (words, scores, is_new, seen, worths, trusts))
        listed = {
            paths[word]: (Suggestion(paths[word], score, new, None if isnan(shown) else shown, *rest), word)
            for word, score, new, shown, *rest in zip(*columns, strict=True)
        }
        for place in places.open_for(row):
            score = place.probability * float(blend.place_uptake[place.level])
            known = listed.get(place.keyword, (Suggestion(place.keyword, 0, place.word < 0), -1))[0]
            listed[place.keyword] = replace(known, score=max(score, known.score)), -1
        yield sorted(listed.values(), key=lambda offer: -offer[0].score)


def shortlist(
    statistics: LibraryStatistics, row: int, offered: list[Offer], top: int | None, more: bool = False
) -> list[Suggestion]:
    """Return exactly the best `top` suggestions or, with None, those worth showing, or `more` of them."""
    kept = without_parents(statistics.lexicon, offered)
    if top is None:
        shown = _worth_showing(statistics, row, kept)
        kept = sorted(_with_more(shown, offered) if more else shown, key=lambda offer: -offer[0].score)
    elif len(kept) < top:
        kept = offered
    return [suggestion for suggestion, _ in kept[:top]]


def least_shown(top: int | None) -> float:
    """Return the lowest score that `shortlist` may show."""
    return priors.WORTH_A_LOOK if top is None else 0


def without_parents(lexicon: Lexicon, offered: list[Offer]) -> list[Offer]:
    """Drop each heading that has a child which is about as likely, since the child implies it.

    A plain word such as `bird` stays beside `osprey`, and so does a country: they are the safer choice.
    """
    best_child: dict[str, float] = {}
    for suggestion, _ in offered:
        if SEPARATOR in suggestion.keyword:
            for parent in ancestors(suggestion.keyword):
                best_child.setdefault(parent, suggestion.score)
    return [
        (suggestion, word)
        for suggestion, word in offered
        if word < 0
        or (lexicon.starter[word] >= 0 and not lexicon.is_generic[word])
        or best_child.get(suggestion.keyword, -1) < priors.AS_LIKELY * suggestion.score
    ]


def is_own_or_plain(lexicon: Lexicon, offer: Offer) -> bool:
    """Tell whether this is anything but a generic starter word, such as `animal`, that the owner does not use."""
    suggestion, word = offer
    return not (suggestion.is_new and word >= 0 and lexicon.is_generic[word])


def is_in_picture(suggestion: Suggestion) -> bool:
    return (suggestion.in_picture or 0) >= priors.IN_PICTURE


def _worth_showing(statistics: LibraryStatistics, row: int, offered: list[Offer]) -> list[Offer]:
    """Choose the list. Each kind of word has places of its own, so that habitual words cannot crowd out the subject."""
    lexicon = statistics.lexicon
    seen = subject_first(statistics, row, [offer for offer in offered if offer[0].seen >= priors.IN_PICTURE])
    revised = {word: (suggestion, word) for suggestion, word in seen if word >= 0}
    others = [revised.get(offer[1], offer) for offer in offered if _is_plausible(lexicon, offer)]
    long_shots = 0 if statistics.completeness.finished_in_files[row] else priors.FIRST_FEW
    floors = chain([priors.WORTH_A_LOOK] * long_shots, repeat(priors.WORTH_SHOWING))
    usual = [
        offer
        for offer, floor in zip(others, floors, strict=False)
        if offer[0].score >= (priors.WORTH_SHOWING if offer[0].is_new else floor)
    ]
    # A name that was just typed must not fall off the end of a list full of habits.
    newest = [offer for offer in others if offer[1] in lexicon.newest and offer[0].score >= priors.JUST_TYPED]
    # After the subject, the surest words are worth their places even if they are only its background. Synonyms are not.
    surest = sorted(_one_for_each_meaning(statistics, seen), key=lambda offer: -offer[0].seen)
    pictured = list(dict.fromkeys([*seen[: priors.SUBJECTS], *surest]))[: priors.MOST_PICTURED]
    first = [*pictured, *usual[: priors.FIRST_FEW], *newest[: priors.FIRST_FEW]]
    rest = sorted([*surest, *usual], key=lambda offer: -max(offer[0].score, offer[0].seen * (offer in surest)))
    return list(dict.fromkeys([*first, *rest]))[: priors.LONGEST]


def _one_for_each_meaning(statistics: LibraryStatistics, offered: list[Offer]) -> list[Offer]:
    """Keep, of the words that stand for one starter word, the true synonym that the owner uses most."""
    texts, found = statistics.texts, dict[object, Offer]()
    for offer in sorted(offered, key=lambda offer: (-offer[0].trust, offer[1])):
        found.setdefault(texts.meaning[offer[1]] if texts and offer[1] >= 0 else offer[0].keyword, offer)
    return list(found.values())


def _is_plausible(lexicon: Lexicon, offer: Offer) -> bool:
    """Tell whether a word may be listed for its score alone. An exact starter word, such as `waiter`, may not."""
    suggestion, word = offer
    if not suggestion.is_new or word < 0:
        return True
    return not lexicon.is_generic[word] and starters()[lexicon.starter[word]].commonness >= COMMON


def _with_more(shown: list[Offer], offered: list[Offer]) -> list[Offer]:
    """Add the likeliest of the other words, parents and generic ones among them, since buyers search for those too."""
    others = [(replace(suggestion, adds=0), word) for suggestion, word in offered if (suggestion, word) not in shown]
    others = [offer for offer in others if max(offer[0].score, offer[0].seen) >= priors.WORTH_SHOWING]
    others.sort(key=lambda offer: -max(offer[0].score, offer[0].seen))
    return [*shown, *others][: priors.LONGEST_WITH_MORE]
