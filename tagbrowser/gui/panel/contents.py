"""Computing what the side panel shows. These functions run in lanes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

import numpy as np

from tagbrowser.core import keywords
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import Suggestion
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting.priors import LIKELY, LONGEST, MOST_PICTURED
from tagbrowser.suggesting.shortlist import is_in_picture

MAX_SUGGESTED_FOR = 2000
NOT_ANALYSED = "Not analysed yet. Suggestions appear here as soon as that is done."
_MAX_KEYWORDS = 150
# One key may put a keyword on many photos, so a weak suggestion counts only where there is no strong one.
_WEAK = 0.2


@dataclass(frozen=True)
class Offer:
    """A keyword, suggested for some of the selected photos."""

    keyword: str
    score: float  # the probability that the owner would add it
    photos: tuple[int, ...]
    is_new: bool
    in_picture: float | None  # the probability that the picture shows it; None for a usual word
    state: Literal["open", "accepted", "everywhere", "rejected"] = "open"  # everywhere: on all that are selected

    @property
    def strength(self) -> float:
        """Return the probability to show, which a search goes by too: that it is in the picture, or would be added."""
        return max(self.score, self.in_picture or 0)

    @property
    def is_usual(self) -> bool:
        return self.in_picture is None

    @property
    def is_likely_usual(self) -> bool:
        return self.state == "open" and self.is_usual and self.score >= LIKELY


def offers(suggestions: Mapping[int, Sequence[Suggestion]]) -> list[Offer]:
    """Merge each photo's suggestions into one list: what is in the picture, then the usual words.

    Each group starts with the keyword that the most photos are expected to deserve.
    """
    by_keyword: dict[str, dict[int, Suggestion]] = defaultdict(dict)
    for photo, ranked in suggestions.items():
        for suggestion in ranked:
            by_keyword[suggestion.keyword][photo] = suggestion
    found = [offer for each in by_keyword.values() if (offer := _offer(each, alone=len(suggestions) == 1))]
    found.sort(key=lambda offer: -offer.strength * len(offer.photos))
    seen, usual = ([offer for offer in found if offer.is_usual == is_usual] for is_usual in (False, True))
    seen = seen[: max(MOST_PICTURED, LONGEST - len(usual))]
    return (seen + usual)[:LONGEST]


def _offer(each: Mapping[int, Suggestion], alone: bool) -> Offer | None:
    is_seen = 2 * sum(map(is_in_picture, each.values())) > len(each)
    strengths = {photo: max(one.score, (one.in_picture or 0) * is_seen) for photo, one in each.items()}
    floor = 0 if alone else LIKELY if max(strengths.values()) >= LIKELY else _WEAK
    if not (photos := tuple(photo for photo, strength in strengths.items() if strength >= floor)):
        return None
    first, score = each[photos[0]], fmean(each[photo].score for photo in photos)
    in_picture = fmean(each[photo].in_picture or 0 for photo in photos) if is_seen else None
    return Offer(first.keyword, score, photos, first.is_new, in_picture)


def updated_in_place(shown: Sequence[Offer], fresh: Sequence[Offer]) -> list[Offer]:
    """Update the shown list without moving a row: open rows get their new strength, and new rows come last."""
    new = {offer.keyword: offer for offer in fresh}
    kept = []
    for offer in shown:
        now = new.pop(offer.keyword, offer)
        seen = offer.in_picture and (now.in_picture or offer.in_picture)  # it stays in its group
        kept.append(replace(now, in_picture=seen) if offer.state == "open" else offer)
    if kept and kept[-1].is_usual:
        new = {word: replace(offer, in_picture=None) for word, offer in new.items() if offer.score >= _WEAK}
    return [*kept, *new.values()][: LONGEST + 10]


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
    return [ranked.keyword for ranked in library.rank_keywords([photo], options, job).get(photo, [])]


def explain_no_suggestions(library: Library, ids: Sequence[int]) -> str:
    """Explain why there are no suggestions, and what to do."""
    if len(ids) > MAX_SUGGESTED_FOR:
        return f"Suggestions are shown for up to {MAX_SUGGESTED_FOR:,} photos at a time. For more, use To review."
    if not library.indexing.any_analysed(ids):
        if all(photo.problem or photo.offline for photo in library.photos(ids[:20])):
            return "The picture cannot be read, so there is nothing to go on. You can still type keywords above."
        return NOT_ANALYSED
    if not library.catalog.keyword_table().assigned.nnz and not library.model.is_installed:
        return (
            "There are no keywords to learn from yet. Type one above, and it is offered on similar photos. "
            "Or install the model, which knows everyday subjects from the start."
        )
    return "Nothing more is likely enough to suggest. Type a keyword above, and similar photos will learn from it."
