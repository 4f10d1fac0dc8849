"""A query as the filter bar sees it: at most one choice for each filter, and the rest as it was typed."""

from collections.abc import Iterator

from tagbrowser.searching import exact_words
from tagbrowser.searching.query import AnyOf, Filter, Finds, Measure, Node, Not, Phrase, Term, quote_filter, terms


def _name(node: Node) -> str | None:
    """The one filter that it is about."""
    if isinstance(node, Filter | Measure):
        return node.name
    parts = node.parts if isinstance(node, AnyOf) else (node.part,) if isinstance(node, Not) else ()
    return names.pop() if len(names := set(map(_name, parts))) == 1 else None


def _spelled_out(term: Term) -> Iterator[Term]:
    found, rest = exact_words.split(term.node) if isinstance(term.node, Phrase) else ([], ())
    if not found:
        yield term
    elif rest:
        yield Term(Phrase(rest), " ".join(rest))
    yield from (Term(each, quote_filter(each.name, each.value)) for each in found)


def chosen(query: str, finds: Finds = lambda term: False) -> dict[str, list[Term]]:
    """By the name of the filter."""
    found: dict[str, list[Term]] = {}
    for term in (each for typed in terms(query, finds) for each in _spelled_out(typed)):
        if name := _name(term.node):
            found.setdefault(name, []).append(term)
    return found


def with_choice(query: str, name: str, choice: str = "", finds: Finds = lambda term: False) -> str:
    """`choice` in the place of what the query says about that filter."""
    kept: list[Term] = []
    for typed in terms(query, finds):
        parts = list(_spelled_out(typed))
        others = [part for part in parts if _name(part.node) != name]
        kept += [typed] if others == parts else others
    # Without a comma, words would run on from those before them.
    texts = (f"{', ' if at and isinstance(term.node, Phrase) else ' '}{term.text}" for at, term in enumerate(kept))
    return f"{''.join(texts)} {choice}".strip()
