"""Ordering the words for a picture by what each adds, with the subject first.

This is maximal marginal relevance (Carbonell and Goldstein, 1998). A word's worth is the probability that the picture
shows it, weighed by how prominent and how concrete it is. Each word that is chosen lowers the worth of those near it
in meaning.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from tagbrowser.clustering.sampling import unit
from tagbrowser.records import Suggestion
from tagbrowser.suggesting.blend.scores import Scores
from tagbrowser.suggesting.priors import SUBJECTS, SURELY_SHOWN
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.signals.zero_shot import StarterModel
from tagbrowser.suggesting.words.vocabulary import CIRCUMSTANCES, SETTINGS, starters

Offer = tuple[Suggestion, int]  # with its word in the lexicon; -1 for a place or a person that is not there

_PROMINENCE = 0.15  # an exponent: the main subject is worth twice a thing that is a hundred times less likely to be it
_SETTING, _CIRCUMSTANCE = 0.5, 0.3  # the worth of where a thing is, and of the weather, light or event, against it
_WANTED = 0.25  # the bonus for a word that the owner would surely add, which decides between synonyms
_UNRELATED = 0.5  # the cosine of two meanings up to which neither says anything of the other
_PARENT, _SYNONYM = 0.5, 0.9  # the share of a word's worth that its parent or child takes, and the most that any does
_GENERIC = 0.5  # of its relevance: `animal` is as true as `cow`, and says less
_FEW_USES = 2  # with so many, it is even odds that a keyword means the starter word which it only resembles


@cache
def _concreteness() -> np.ndarray:
    weights = dict.fromkeys(SETTINGS, _SETTING) | dict.fromkeys(CIRCUMSTANCES, _CIRCUMSTANCE)
    return np.array([weights.get(word.section, 1) for word in starters()], np.float32)


def trust(statistics: LibraryStatistics, words: np.ndarray) -> np.ndarray:
    """Return how far each word can be taken to mean what it is scored as: `Wandse`, a river, only looks like `wall`."""
    uses = statistics.uses[words]
    return np.where(statistics.lexicon.starter[words] >= 0, 1, uses / (uses + _FEW_USES))


def worth(statistics: LibraryStatistics, found: Scores) -> np.ndarray:
    """Return what each word would say of its picture if it stood alone, and 0 for one that no picture can show."""
    if not statistics.texts:
        return np.zeros(found.words.shape)
    shown = np.nan_to_num(found.in_picture)
    shown = np.maximum(shown * trust(statistics, found.words), np.minimum(shown, found.scores))
    weights = _concreteness()[statistics.texts.meaning[found.words]] * (1 + _WANTED * found.scores)
    return shown * found.prominence**_PROMINENCE * weights


def _overlaps(model: StarterModel, meanings: np.ndarray) -> np.ndarray:
    """Return, for each pair of starter words, the share of one that the other says too. -1 overlaps with nothing."""
    vectors = unit(model.vectors[meanings] - model.centre)
    overlaps = np.clip((vectors @ vectors.T - _UNRELATED) / (1 - _UNRELATED), 0, _SYNONYM)
    listed = meanings.tolist()
    is_above = np.array([[other in starters()[word].ancestors for other in listed] for word in listed])
    return np.maximum(overlaps, _PARENT * (is_above | is_above.T)) * np.outer(meanings >= 0, meanings >= 0)


def subject_first(statistics: LibraryStatistics, row: int | None, offered: Sequence[Offer]) -> list[Offer]:
    """Order the offers, whose `adds` is their `worth`, and set it to what is left after those before them.

    The keywords of the photo in `row` count as said already.
    """
    if not (offered and (texts := statistics.texts)):
        return list(offered)
    has = statistics.lexicon.word_of[np.zeros(0, int) if row is None else statistics.snapshot.keywords.on(row)]
    words = np.append([word for _, word in offered], has[statistics.is_thing[has]])
    overlaps, count = _overlaps(texts.model, np.where(words >= 0, texts.meaning[words], -1)), len(offered)
    alone, ordered = np.array([suggestion.adds for suggestion, _ in offered]), []
    said = overlaps[count:, :count].max(axis=0, initial=0)
    for _ in range(count):
        best = int(np.argmax(left := alone * (1 - said)))
        ordered.append((replace(offered[best][0], adds=float(left[best])), offered[best][1]))
        said, alone[best] = np.maximum(said, overlaps[best, :count]), -np.inf
    return ordered


def in_order(statistics: LibraryStatistics, own: Sequence[Offer]) -> list[Suggestion]:
    """Order a photo's own keywords, whose scores are their relevance: the subject first, and then the most relevant."""
    lexicon = statistics.lexicon
    shown = [offer for offer in own if (offer[0].in_picture or 0) >= SURELY_SHOWN]
    leading = [suggestion for suggestion, _ in subject_first(statistics, None, shown)[:SUBJECTS]]
    rest = sorted(own, key=lambda offer: -offer[0].score * (_GENERIC if lexicon.is_generic[offer[1]] else 1))
    return list(dict.fromkeys([*leading, *(suggestion for suggestion, _ in rest)]))
