"""Which keywords other people may see."""

from collections.abc import Iterable, Set

from tagbrowser.core import keywords


def is_private(keyword: str, private: Set[str]) -> bool:
    """Tell whether the keyword, or any keyword above it, is private."""
    return not private.isdisjoint(keywords.lineage(keyword))


def public_branches(paths: Iterable[str], private: Set[str], categories: Set[str]) -> list[tuple[str, str]]:
    """Return the keywords and ancestors that may go into exported files, each with its original keyword."""
    return [
        (branch, keyword)
        for keyword in paths
        if not is_private(keyword, private)
        for branch in (*keywords.ancestors(keyword), keyword)
        if branch not in categories
    ]
