"""Reading and replacing one filter's part of a query, for the filter bar. The rest stays as it was typed."""

from tagbrowser.searching.phrasing import understood
from tagbrowser.searching.phrasing_rules import Owner
from tagbrowser.searching.query import AnyOf, Filter, Measure, Node, Not, Phrase, Term, terms


def _filter_name(node: Node) -> str | None:
    """Return the name of the filter, if the node consists of one kind of filter only."""
    if isinstance(node, Filter | Measure):
        return node.name
    parts = node.parts if isinstance(node, AnyOf) else (node.part,) if isinstance(node, Not) else ()
    return names.pop() if len(names := set(map(_filter_name, parts))) == 1 else None


def chosen(query: str) -> dict[str, list[Term]]:
    """Return the query's filter terms, by the name of their filter. Ordinary phrasing is not read."""
    found: dict[str, list[Term]] = {}
    for term in terms(query):
        if name := _filter_name(term.node):
            found.setdefault(name, []).append(term)
    return found


def with_choice(query: str, name: str, choice: str = "", owner: Owner | None = None) -> str:
    """Return the query with its terms for the filter `name` replaced by `choice`."""
    owner = owner or Owner()
    plain = understood(query, owner)[0]
    is_phrased = chosen(plain).get(name) != chosen(query).get(name)
    kept = [term for term in terms(plain if is_phrased else query, owner.finds) if _filter_name(term.node) != name]
    # Without a comma, words would run on from those before them.
    texts = (f"{', ' if at and isinstance(term.node, Phrase) else ' '}{term.text}" for at, term in enumerate(kept))
    return f"{''.join(texts)} {choice}".strip()
