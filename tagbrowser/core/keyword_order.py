"""The order of a photo's keywords: those that the owner has pinned, and then the rest by relevance.

Two fields hold it. `PINNED` is the owner's, and `SAVED` is the order of the rest as the last save wrote it, so that
a new catalogue shows the same. Both list short hashes and not words: they outlive a program that sorts the keywords,
and name nothing private. A hash is of the last level, so nesting a keyword leaves it in its place.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from tagbrowser.core.fields import Values
from tagbrowser.core.keywords import leaf

PINNED, SAVED = "pinned_keywords", "keyword_order"


@lru_cache(maxsize=20_000)
def code(keyword: str) -> str:
    return hashlib.blake2s(leaf(keyword).casefold().encode(errors="replace"), digest_size=3).hexdigest()


def encoded(keywords: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(map(code, keywords)))


def listed_in(stored: str, keywords: Iterable[str]) -> list[str]:
    """Return those of the keywords that a field's value lists, in its order."""
    places = {each: at for at, each in enumerate(stored.split())}
    return sorted((keyword for keyword in keywords if code(keyword) in places), key=lambda each: places[code(each)])


def pinned(keywords: Iterable[str], values: Values) -> list[str]:
    return listed_in(values.get(PINNED, ""), keywords)


def needs_ranking(keywords: Collection[str], values: Values) -> bool:
    """Tell whether the fields leave the order open, as they do once a keyword is added."""
    rest = set(keywords) - set(pinned(keywords, values))
    return len(rest) > max(len(listed_in(values.get(SAVED, ""), rest)), 1)


def ordered(keywords: Collection[str], values: Values, by_relevance: Sequence[str]) -> list[str]:
    """Put a photo's keywords in order. `by_relevance` counts only if they `needs_ranking`, and may lack some."""
    if needs_ranking(keywords, values):
        rest = [keyword for keyword in by_relevance if keyword in keywords]
    else:
        rest = listed_in(values.get(SAVED, ""), keywords)
    return list(dict.fromkeys([*pinned(keywords, values), *rest, *keywords]))


def is_arranged_elsewhere(keywords: Sequence[str], values: Values) -> bool:
    """Tell whether a file's keywords are in an order that a person may have given them: not by name, and not ours."""
    names = list(map(leaf, keywords))
    is_by_name = any(each == sorted(each, key=key) for each in (names, list(keywords)) for key in (str, str.casefold))
    return not is_by_name and (needs_ranking(keywords, values) or ordered(keywords, values, ()) != list(keywords))


def to_save(order: Sequence[str], values: Values) -> str:
    """Return the value of `SAVED` for keywords in this order."""
    rest = order[len(pinned(order, values)) :]
    return encoded(rest) if len(rest) > 1 else ""
