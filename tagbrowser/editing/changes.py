"""What an edit does to one photo's marks."""

from tagbrowser import keywords
from tagbrowser.catalog.marks import Marks, State, held


def give(marks: Marks, keyword: str, state: State) -> None:
    """A path replaces its own parts, as it would when the files are read back."""
    has = held(marks)
    if keyword in has or any(keyword in keywords.implied_by(other) for other in has if keywords.SEPARATOR in other):
        return
    for implied in keywords.implied_by(keyword).intersection(has):
        del marks[implied]
    marks[keyword] = state


def take(marks: Marks, keyword: str) -> None:
    """What the owner took off a photo is not suggested for it again."""
    if marks.get(keyword, State.NONE) > 0:
        marks[keyword] = State.REJECTED


def refuse(marks: Marks, keyword: str) -> None:
    if marks.get(keyword, State.NONE) == State.NONE:
        marks[keyword] = State.REJECTED


def carry(marks: Marks, keyword: str, state: State) -> None:
    """Give a keyword the state that it had under another name."""
    if state > 0:
        give(marks, keyword, State.TYPED if state == State.FILE else state)
    elif state == State.REJECTED:
        refuse(marks, keyword)
