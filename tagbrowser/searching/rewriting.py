"""Rewriting a saved search, so that it goes on finding the same photos after something that it names is renamed."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePath

from tagbrowser.core import keywords
from tagbrowser.core.text import caseless
from tagbrowser.searching.query import Filter, Finds, Phrase, located, quote_filter, quoted

_OF_KEYWORDS = ("keyword", "person")


def _with_filters(query: str, change: Callable[[Filter], str | None], finds: Finds = lambda term: False) -> str:
    for token, start, stop in reversed(located(query, finds)):
        if isinstance(token, Filter) and (new := change(token)) is not None:
            query = query[:start] + new + query[stop:]
    return query


def _ending_in(typed: str, paths: Collection[str]) -> list[str]:
    """Return the paths whose last levels are `typed`, ignoring case."""
    ending = caseless(f"|{keywords.clean(typed.replace('>', keywords.SEPARATOR))}")
    return sorted(path for path in paths if caseless(f"|{path}").endswith(ending))


def after_keyword_moves(query: str, moves: Mapping[str, str], in_use: Collection[str]) -> str:
    """Rewrite a query after keywords were moved. `moves` maps old branches to new, and `in_use` is from before."""

    def moved(path: str) -> str:
        branch = max(filter(moves.__contains__, keywords.lineage(path)), key=len, default=None)
        return path if branch is None else moves[branch] + path[len(branch) :]

    now = {branch: moved(branch) for path in in_use for branch in keywords.lineage(path)}

    def change(term: Filter) -> str | None:
        named = [now[path] for path in _ending_in(term.value, now)] if term.name in _OF_KEYWORDS else []
        still = _ending_in(term.value, named)
        if not (lost := [path for path in named if path not in still]):
            return None
        terms = [quote_filter(term.name, value) for value in dict.fromkeys([*[term.value] * bool(still), *lost])]
        return terms[0] if len(terms) == 1 else f"({' OR '.join(terms)})"

    query = _with_filters(query, change, lambda term: term.name in _OF_KEYWORDS and bool(_ending_in(term.value, now)))
    staying = {caseless(keywords.leaf(path)) for path in now.values()}
    words = {caseless(keywords.leaf(old)): keywords.leaf(new) for old, new in moves.items()}
    return _with_words(query, {old: new for old, new in words.items() if old not in staying})


def _with_words(query: str, new_words: Mapping[str, str]) -> str:
    """Replace free text that is exactly a renamed keyword, of one word or several, by the new name."""
    tokens = located(query)
    last = len(tokens)
    while last:
        first, pieces, found = last, list[str](), None
        while first and isinstance(token := tokens[first - 1][0], Phrase):
            first, pieces = first - 1, [*token.pieces, *pieces]
            found = (first, new_words[key]) if (key := caseless(" ".join(pieces))) in new_words else found
        if found:
            word = found[1] if found[1].isalpha() and not found[1].isupper() else quoted(found[1])
            query = query[: tokens[found[0]][1]] + word + query[tokens[last - 1][2] :]
        last = found[0] if found else last - 1
    return query


def after_collection_rename(query: str, old: str, new: str) -> str:
    def is_renamed(term: Filter) -> bool:
        return term.name == "collection" and caseless(term.value) == caseless(old)

    return _with_filters(query, lambda term: quote_filter(term.name, new) if is_renamed(term) else None, is_renamed)


def after_folder_move(query: str, old: str, new: str) -> str:
    def change(term: Filter) -> str | None:
        path = PurePath(os.path.expanduser(term.value))
        if term.name in ("folder", "similar") and path.is_relative_to(old):
            return quote_filter(term.name, str(new / path.relative_to(old)))
        name = caseless(term.value)
        is_its_name = name == caseless(os.path.basename(old)) and name not in caseless(new)
        return quote_filter(term.name, new) if term.name == "folder" and is_its_name else None

    return _with_filters(query, change)
