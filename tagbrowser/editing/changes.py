"""What an edit does to one photo's marks."""

from functools import lru_cache

from tagbrowser.catalog.marks import Marks, State, held
from tagbrowser.core import keywords

_implied_by = lru_cache(maxsize=1024)(keywords.implied_by)  # an edit asks the same for thousands of photos


def give(marks: Marks, keyword: str, state: State) -> None:
    """Unless the photo has it, or has a path that says it already."""
    if not any(keyword in other and (keyword == other or keyword in _implied_by(other)) for other in held(marks)):
        marks[keyword] = state


def take(marks: Marks, keyword: str) -> None:
    """What the owner took off a photo, or dropped from its file, is not suggested for it again."""
    if marks.get(keyword, State.NONE) != State.NONE:
        marks[keyword] = State.REJECTED


def refuse(marks: Marks, keyword: str) -> None:
    if marks.get(keyword, State.NONE) == State.NONE:
        marks[keyword] = State.REJECTED


def carry(marks: Marks, keyword: str, state: State) -> None:
    """Give a keyword the state that it had under another name."""
    if state > 0 and marks.get(keyword, State.NONE) <= 0:
        marks[keyword] = State.TYPED if state == State.FILE else state
    elif state == State.REJECTED:
        refuse(marks, keyword)
