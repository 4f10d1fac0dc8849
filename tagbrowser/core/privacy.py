"""Which keywords other people may see."""

from collections.abc import Iterable, Set

from tagbrowser.core import keywords


def is_private(keyword: str, private: Set[str]) -> bool:
    """Tell whether the keyword, or any keyword above it, is private."""
    return not private.isdisjoint(keywords.lineage(keyword))


def marks_for(paths: Iterable[str], private: Set[str]) -> list[str]:
    """Return the private keywords that a file with these keywords marks as such: those, and the ones above them."""
    return sorted({branch for keyword in paths for branch in keywords.lineage(keyword) if branch in private})


def public_branches(paths: Iterable[str], private: Set[str], categories: Set[str]) -> list[tuple[str, str]]:
    """Return the keywords, and then their ancestors, that may go into exported files, each with its keyword."""
    public = [keyword for keyword in paths if not is_private(keyword, private)]
    parents = ((branch, keyword) for keyword in public for branch in keywords.ancestors(keyword))
    return [pair for pair in (*zip(public, public, strict=True), *parents) if pair[0] not in categories]
