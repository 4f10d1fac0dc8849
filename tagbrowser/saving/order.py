"""The order in which a save writes a photo's keywords."""

from collections.abc import Sequence
from dataclasses import replace

from tagbrowser.core import keyword_order, keywords
from tagbrowser.core.keyword_order import SAVED
from tagbrowser.media.metadata.keyword_fields import IPTC, SUBJECT
from tagbrowser.records import Reading, Wanted
from tagbrowser.settings import SaveOptions


def with_order(wanted: Wanted, reading: Reading, options: SaveOptions, by_relevance: Sequence[str] | None) -> Wanted:
    """Put the keywords in order, and record that order. `by_relevance` is None if they have not been edited.

    A file whose keywords somebody has arranged in another program keeps that order until the owner pins one here.
    """
    order = keyword_order.ordered(wanted.keywords, wanted.values, by_relevance or reading.keywords)
    saved = keyword_order.to_save(order, wanted.values)
    if not keyword_order.pinned(order, wanted.values) and (theirs := _arranged_elsewhere(reading, options)):
        order, saved = list(dict.fromkeys([*keyword_order.listed_in(keyword_order.encoded(theirs), order), *order])), ""
    if by_relevance is None or not (saved or SAVED in wanted.values):
        return replace(wanted, keywords=tuple(order))
    return replace(
        wanted, keywords=tuple(order), values={**wanted.values, SAVED: saved}, changed=wanted.changed | {SAVED}
    )


def _arranged_elsewhere(reading: Reading, options: SaveOptions) -> list[str]:
    """Return the flat keywords of a file that is about to be rewritten, if a person may have ordered them."""
    for source in reading.sources:
        if (source.is_sidecar or options.embed or options.embed_all) and not source.is_ours:
            assigned = set(map(keywords.leaf, source.keywords or ()))  # as against their parents
            for name in (SUBJECT, IPTC):
                words = [word for word in source.lists.get(name, ()) if word in assigned]
                if keyword_order.is_arranged_elsewhere(words, source.values):
                    return words
    return []
