"""Computing what the side panel shows. These functions run in lanes."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from statistics import fmean
from typing import Literal

import numpy as np

from tagbrowser.core import keywords
from tagbrowser.core.threads import holding
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Step, Suggestion
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting.priors import CONFIDENT, LIKELY, LONGEST, LONGEST_WITH_MORE, MOST_PICTURED
from tagbrowser.suggesting.shortlist import is_in_picture

MAX_SUGGESTED_FOR = 2000
NOT_ANALYSED = "Not analysed yet. Suggestions appear here as soon as that is done."
_MAX_KEYWORDS = 150
# One key may put a keyword on many photos, so a weak suggestion counts only where there is no strong one.
_WEAK = 0.2
_ANALYSED_FOR_A_KEY = 40  # photos: a few seconds
Group = Literal["picture", "usual", "more"]


@dataclass(frozen=True)
class Offer:
    """A keyword, suggested for some of the selected photos."""

    keyword: str
    score: float  # the probability that the owner would add it
    photos: tuple[int, ...]
    is_new: bool
    in_picture: float | None  # the probability that the picture shows it; None for a usual word
    state: Literal["open", "accepted", "everywhere", "rejected"] = "open"  # everywhere: on all that are selected
    seen: float = 0  # `in_picture`, as far as the word can be trusted to mean that: see `Suggestion.seen`
    is_extra: bool = False  # listed only because the owner asked for more

    @property
    def strength(self) -> float:
        """Return the probability to show, which a search goes by too: that it is in the picture, or would be added."""
        return max(self.score, self.in_picture or 0)

    @property
    def group(self) -> Group:
        return "more" if self.is_extra else "usual" if self.in_picture is None else "picture"

    @property
    def is_likely(self) -> bool:
        """Whether its group's key accepts it."""
        is_enough = self.score >= LIKELY if self.in_picture is None else self.seen >= CONFIDENT
        return self.state == "open" and is_enough


def listed(library: Library, ids: Sequence[int], options: SuggestOptions, more: bool, job: Job) -> list[Offer]:
    """Return the list for a selection. It is empty while none of its photos is analysed that can be."""
    if len(ids) > MAX_SUGGESTED_FOR or awaits_analysis(library, ids):
        return []
    found = offers(library.suggest(ids, options, job))
    if more:
        extra = _merged(library.suggest(ids, replace(options, more=True), job))
        known = {offer.keyword for offer in found}
        found += [replace(offer, is_extra=True) for offer in extra if offer.keyword not in known]
    return found[:LONGEST_WITH_MORE]


def awaits_analysis(library: Library, ids: Sequence[int]) -> bool:
    if library.indexing.any_analysed(ids):
        return False
    return not all(photo.problem or photo.offline for photo in library.photos(ids[:20]))


class FirstList:
    """The first list for a selection, made once by whichever lane needs it first.

    A key that is pressed before the list is shown acts on this very list, even if the selection has moved on by then.
    """

    def __init__(self, library: Library, ids: Sequence[int], options: SuggestOptions, more: bool) -> None:
        self._library, self._ids, self._make = library, ids, partial(listed, library, ids, options, more)
        self._lock, self._offers = threading.Lock(), list[Offer]()

    def get(self, job: Job) -> list[Offer]:
        with holding(self._lock, job):
            self._offers = self._offers or self._make(job)
            return self._offers

    def answer(self, choose: Callable[[list[Offer]], list[Offer]], accept: bool) -> Step | None:
        """Accept or reject some of the list, first analysing the photos if that is all that it waits for."""
        if awaits_analysis(self._library, self._ids):
            if len(self._ids) > _ANALYSED_FOR_A_KEY:
                raise InputError("These photos are not analysed yet, so there was no suggestion for that key.")
            self._library.analyse(only=self._ids)
        chosen = {offer.keyword: offer.photos for offer in choose(self.get(UNWATCHED))}
        return self._library.decide(*((chosen, {}) if accept else ({}, chosen)))


def _merged(suggestions: Mapping[int, Sequence[Suggestion]]) -> list[Offer]:
    """Merge each photo's suggestions into one list, from the keyword that the most photos are expected to deserve."""
    by_keyword: dict[str, dict[int, Suggestion]] = defaultdict(dict)
    for photo, ranked in suggestions.items():
        for suggestion in ranked:
            by_keyword[suggestion.keyword][photo] = suggestion
    found = [offer for each in by_keyword.values() if (offer := _offer(each, alone=len(suggestions) == 1))]
    return sorted(found, key=lambda offer: -max(offer.score, offer.seen) * len(offer.photos))


def offers(suggestions: Mapping[int, Sequence[Suggestion]]) -> list[Offer]:
    """Choose the list for a selection: what is in the picture, with the subject first, and then the usual words."""
    found, adds = _merged(suggestions), defaultdict[str, float](float)
    for suggestion in chain.from_iterable(suggestions.values()):
        adds[suggestion.keyword] += suggestion.adds
    seen, usual = ([offer for offer in found if offer.group == group] for group in ("picture", "usual"))
    seen.sort(key=lambda offer: -adds[offer.keyword])
    return (seen[: max(MOST_PICTURED, LONGEST - len(usual))] + usual)[:LONGEST]


def _is_for_the_picture(suggestion: Suggestion) -> bool:
    """Tell whether a word is listed for what the picture shows. A starter word is never one of the usual words."""
    return is_in_picture(suggestion) or (suggestion.is_new and suggestion.in_picture is not None)


def _offer(each: Mapping[int, Suggestion], alone: bool) -> Offer | None:
    is_seen = 2 * sum(map(_is_for_the_picture, each.values())) > len(each)
    strengths = {photo: max(one.score, (one.in_picture or 0) * is_seen) for photo, one in each.items()}
    floor = 0 if alone else LIKELY if max(strengths.values()) >= LIKELY else _WEAK
    if not (photos := tuple(photo for photo, strength in strengths.items() if strength >= floor)):
        return None
    first, score = each[photos[0]], fmean(each[photo].score for photo in photos)
    in_picture = fmean(each[photo].in_picture or 0 for photo in photos) if is_seen else None
    return Offer(
        first.keyword, score, photos, first.is_new, in_picture, seen=fmean(each[photo].seen for photo in photos)
    )


def updated_in_place(shown: Sequence[Offer], fresh: Sequence[Offer]) -> list[Offer]:
    """Update the shown list without moving a row: open rows get their new strength, and new rows come last."""
    new = {offer.keyword: offer for offer in fresh}
    kept = []
    for offer in shown:
        now = new.pop(offer.keyword, offer)
        seen = offer.in_picture and (now.in_picture or offer.in_picture)  # it stays in its group
        kept.append(replace(now, in_picture=seen, is_extra=offer.is_extra) if offer.state == "open" else offer)
    last, added = kept[-1].group if kept else "picture", list(new.values())
    if last == "usual":
        usual = [replace(each, in_picture=None) for each in added if each.score >= _WEAK and not each.is_extra]
        added = [each for each in usual if not each.is_new] + [each for each in added if each.is_extra]
    elif last == "more":
        added = [replace(offer, is_extra=True) for offer in added]
    has_more = any(offer.is_extra for offer in (*kept, *added))
    return [*kept, *added][: (LONGEST_WITH_MORE if has_more else LONGEST) + 10]


def with_states(library: Library, ids: Sequence[int], shown: Sequence[Offer]) -> list[Offer]:
    """Set each offer's state from the catalogue, so that an undo reopens its row."""
    photos = library.photos(ids) if shown else []
    has = {p.id: {*p.keywords, *(part for word in p.keywords for part in keywords.implied_by(word))} for p in photos}
    refused = {photo.id: photo.rejected for photo in photos}

    def updated(offer: Offer) -> Offer:
        # A starter word may be offered under our parent, and then typed under none or under the owner's.
        word = keywords.leaf(offer.keyword) if offer.is_new else offer.keyword
        if all(word in words for words in has.values()):
            return replace(offer, state="everywhere")
        if all(word in has.get(photo, ()) for photo in offer.photos):
            return replace(offer, state="accepted")
        is_rejected = all(offer.keyword in refused.get(photo, ()) for photo in offer.photos)
        return replace(offer, state="rejected" if is_rejected else "open")

    return [updated(offer) for offer in shown]


def keyword_counts(library: Library, ids: np.ndarray) -> dict[str, int]:
    """Count these photos' keywords, the commonest first."""
    photos, table = library.catalog.tables()
    counts = np.bincount(table.assigned[photos.rows(ids)].indices, minlength=len(table.entries))
    order = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MAX_KEYWORDS)]
    return {table.entries[column].path: int(counts[column]) for column in order}


def by_relevance(library: Library, photo: int, options: SuggestOptions, job: Job) -> list[str]:
    """Order a photo's keywords as they are delivered, or by the method that is being inspected."""
    if options == SuggestOptions():
        return library.keywording.by_relevance([photo], job).get(photo, [])
    return [ranked.keyword for ranked in library.rank_keywords([photo], options, job).get(photo, [])]


def explain_no_suggestions(library: Library, ids: Sequence[int]) -> str:
    """Explain why there are no suggestions, and what to do."""
    if len(ids) > MAX_SUGGESTED_FOR:
        return f"Suggestions are shown for up to {MAX_SUGGESTED_FOR:,} photos at a time. For more, use To review."
    if awaits_analysis(library, ids):
        return NOT_ANALYSED
    if not library.indexing.any_analysed(ids):
        return "The picture cannot be read, so there is nothing to go on. You can still type keywords above."
    if not library.catalog.keyword_table().assigned.nnz and not library.model.is_installed:
        return (
            "There are no keywords to learn from yet. Type one above, and it is offered on similar photos. "
            "Or install the model, which knows everyday subjects from the start."
        )
    return "Nothing more is likely enough to suggest. Type a keyword above, and similar photos will learn from it."
