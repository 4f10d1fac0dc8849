"""The basic changes to one photo's marks, each made in place."""

from functools import lru_cache

from tagbrowser.catalog.marks import Marks, State, held
from tagbrowser.core import keywords

_implied_by = lru_cache(maxsize=1024)(keywords.implied_by)  # an edit asks the same for thousands of photos


def add(marks: Marks, keyword: str, state: State) -> None:
    """Add a keyword, unless the photo has it already, or has a longer path that implies it."""
    if not any(keyword in other and (keyword == other or keyword in _implied_by(other)) for other in held(marks)):
        marks[keyword] = state


def remove(marks: Marks, keyword: str) -> None:
    """Remove a keyword that the photo or its file has. It becomes rejected, so that it is not suggested again."""
    if marks.get(keyword, State.NONE) != State.NONE:
        marks[keyword] = State.REJECTED


def reject(marks: Marks, keyword: str) -> None:
    """Reject a suggestion, unless the photo has the keyword."""
    if marks.get(keyword, State.NONE) == State.NONE:
        marks[keyword] = State.REJECTED


def carry_over(marks: Marks, keyword: str, state: State) -> None:
    """Give a keyword the state that it had under another name, or on another photo."""
    if state > 0 and marks.get(keyword, State.NONE) <= 0:
        marks[keyword] = State.TYPED if state == State.FILE else state
    elif state == State.REJECTED:
        reject(marks, keyword)
