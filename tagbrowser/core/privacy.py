"""Which keywords other people may see."""

from collections.abc import Iterable, Set

from tagbrowser.core import keywords


def is_private(keyword: str, private: Set[str]) -> bool:
    """A keyword below a private one is private too."""
    return not private.isdisjoint(keywords.lineage(keyword))


def public_branches(paths: Iterable[str], private: Set[str], categories: Set[str]) -> list[tuple[str, str]]:
    """The keywords and their parents that may travel with a picture, each with the keyword that it comes from."""
    return [
        (branch, keyword)
        for keyword in paths
        if not is_private(keyword, private)
        for branch in (*keywords.ancestors(keyword), keyword)
        if branch not in categories
    ]
