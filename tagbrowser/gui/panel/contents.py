"""What the panel shows, worked out off the GUI thread."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tagbrowser import keywords
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import Suggestion
from tagbrowser.settings import SuggestOptions

MOST_SUGGESTED_FOR = 2000
NOT_ANALYSED = "Not analysed yet. Suggestions appear here as soon as that is done."
_MOST_OFFERS = 15
_MOST_KEYWORDS = 150
# One key may put a keyword on many photos, so a weak suggestion counts only where there is no strong one.
_STRONG, _WEAK = 0.5, 0.2


@dataclass(frozen=True)
class Offer:
    """A keyword, suggested for some of the selected photos."""

    keyword: str
    score: float
    photos: tuple[int, ...]
    is_new: bool
    state: Literal["open", "accepted", "everywhere", "rejected"] = "open"  # everywhere: on all that are selected


def offers(suggestions: Mapping[int, Sequence[Suggestion]]) -> list[Offer]:
    """Best first: for several photos, by how many are expected to deserve the keyword."""
    if len(suggestions) == 1:
        return [Offer(s.keyword, s.score, (id_,), s.is_new) for id_, ranked in suggestions.items() for s in ranked]
    by_keyword: dict[str, dict[int, Suggestion]] = defaultdict(dict)
    for photo, ranked in suggestions.items():
        for suggestion in ranked:
            by_keyword[suggestion.keyword][photo] = suggestion
    found = []
    for keyword, each in by_keyword.items():
        floor = _STRONG if any(suggestion.score >= _STRONG for suggestion in each.values()) else _WEAK
        if scores := {photo: suggestion.score for photo, suggestion in each.items() if suggestion.score >= floor}:
            is_new = next(iter(each.values())).is_new
            found.append(Offer(keyword, sum(scores.values()) / len(scores), tuple(scores), is_new))
    return sorted(found, key=lambda offer: (-offer.score * len(offer.photos), offer.keyword))[:_MOST_OFFERS]


def carried_over(shown: Sequence[Offer], fresh: Sequence[Offer]) -> list[Offer]:
    """No row moves while the selection stays: what is new comes last, and what is open gets its new strength."""
    new = {offer.keyword: offer for offer in fresh}
    kept = [new.pop(offer.keyword, offer) if offer.state == "open" else offer for offer in shown]
    there = {offer.keyword for offer in shown}
    return (kept + [offer for offer in new.values() if offer.keyword not in there])[: _MOST_OFFERS + 10]


def with_states(library: Library, ids: Sequence[int], shown: Sequence[Offer]) -> list[Offer]:
    """As the catalogue has them, so that undo reopens a row."""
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
        return replace(
            offer, state="rejected" if all(offer.keyword in refused.get(p, ()) for p in offer.photos) else "open"
        )

    return [updated(offer) for offer in shown]


def keyword_counts(library: Library, ids: np.ndarray) -> dict[str, int]:
    """The commonest first."""
    snapshot = library.snapshot()
    table = snapshot.keywords
    counts = np.bincount(table.assigned[snapshot.photos.rows(ids)].indices, minlength=len(table.entries))
    order = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_KEYWORDS)]
    return {table.entries[column].path: int(counts[column]) for column in order}


def by_relevance(library: Library, photo: int, options: SuggestOptions, job: Job) -> list[str]:
    return [ranked.keyword for ranked in library.rank_keywords([photo], options, job).get(photo, [])]


def why_nothing(library: Library, ids: Sequence[int]) -> str:
    """Why there are no suggestions, and what to do."""
    if len(ids) > MOST_SUGGESTED_FOR:
        return f"Suggestions are shown for up to {MOST_SUGGESTED_FOR:,} photos at a time. For more, use To review."
    snapshot = library.snapshot()
    if not snapshot.features.present[snapshot.photos.rows(ids)].any():
        if all(photo.problem or photo.offline for photo in library.photos(ids[:20])):
            return "The picture cannot be read, so there is nothing to go on. You can still type keywords above."
        return NOT_ANALYSED
    if not snapshot.keywords.assigned.nnz and not library.has_model:
        return (
            "There are no keywords to learn from yet. Type one above, and it is offered on similar photos. "
            "Or install the model, which knows everyday subjects from the start."
        )
    return "Nothing more is likely enough to suggest. Type a keyword above, and similar photos will learn from it."
