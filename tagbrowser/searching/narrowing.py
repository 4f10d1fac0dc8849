"""Reading and replacing one filter's part of a query, for the filter bar. The rest stays as it was typed."""

from collections.abc import Iterator

from tagbrowser.searching import implied_filters
from tagbrowser.searching.query import AnyOf, Filter, Finds, Measure, Node, Not, Phrase, Term, quote_filter, terms


def _filter_name(node: Node) -> str | None:
    """Return the name of the filter, if the node consists of one kind of filter only."""
    if isinstance(node, Filter | Measure):
        return node.name
    parts = node.parts if isinstance(node, AnyOf) else (node.part,) if isinstance(node, Not) else ()
    return names.pop() if len(names := set(map(_filter_name, parts))) == 1 else None


def _with_implied_filters(term: Term) -> Iterator[Term]:
    found, rest = implied_filters.split(term.node) if isinstance(term.node, Phrase) else ([], ())
    if not found:
        yield term
    elif rest:
        yield Term(Phrase(rest), " ".join(rest))
    yield from (Term(each, quote_filter(each.name, each.value)) for each in found)


def chosen(query: str) -> dict[str, list[Term]]:
    """Return the query's filter terms, by the name of their filter."""
    found: dict[str, list[Term]] = {}
    for term in (each for typed in terms(query) for each in _with_implied_filters(typed)):
        if name := _filter_name(term.node):
            found.setdefault(name, []).append(term)
    return found


def with_choice(query: str, name: str, choice: str = "", finds: Finds = lambda term: False) -> str:
    """Return the query with its terms for the filter `name` replaced by `choice`."""
    kept: list[Term] = []
    for typed in terms(query, finds):
        parts = list(_with_implied_filters(typed))
        others = [part for part in parts if _filter_name(part.node) != name]
        kept += [typed] if others == parts else others
    # Without a comma, words would run on from those before them.
    texts = (f"{', ' if at and isinstance(term.node, Phrase) else ' '}{term.text}" for at, term in enumerate(kept))
    return f"{''.join(texts)} {choice}".strip()
