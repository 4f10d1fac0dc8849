"""Edits to the keywords of chosen photos."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from tagbrowser.catalog import journal, keyword_list, marks
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import Marks, State
from tagbrowser.core import keywords
from tagbrowser.core.actions import on_keywords
from tagbrowser.editing import changes, order, regions
from tagbrowser.editing.regions import Placed
from tagbrowser.errors import InputError
from tagbrowser.records import Action, ActionKind, Finding, Step

PhotosByKeyword = Mapping[str, Collection[int]]
_FEW_PHOTOS = 5  # a keyword that is typed on more at once is typed in bulk


def marks_to_edit(connection: Connection, ids: Iterable[int]) -> tuple[dict[int, Marks], dict[int, Marks]]:
    """Return the photos' marks, and a copy of them for an edit to change."""
    before = marks.of_photos(connection, ids)
    return before, {photo: dict(states) for photo, states in before.items()}


def apply(
    connection: Connection,
    action: Action,
    before: Mapping[int, Marks],
    after: Mapping[int, Marks],
    placed: Placed = (),
    renamed: Mapping[str, str] | None = None,
) -> Step | None:
    """Make a change of marks one step, with what follows from it for regions and the order of keywords."""
    values = regions.after_marks(connection, before, after, placed) + order.following(
        connection, before, after, renamed
    )
    return journal.apply(connection, action, before, after, values=values)


def as_sequence(words: Sequence[str]) -> Sequence[str]:
    """Wrap a single string in a list, so that it is taken for one keyword and not for its letters."""
    return [words] if isinstance(words, str) else words


def writable(text: str) -> str:
    """Return a typed keyword in its normal form, or raise InputError if it cannot be used."""
    keyword = keywords.checked(text)
    if keywords.is_housekeeping(keyword):
        raise InputError("Keywords under “darktable” belong to darktable, and would be hidden. Choose another name.")
    return keyword


def resolved(connection: Connection, typed: Sequence[str]) -> list[str]:
    """Expand typed words to the owner's keywords: `Mull` means `Places|Mull` if they have no other Mull."""
    own = {path for keyword in keyword_list.in_use(connection) for path in keywords.lineage(keyword)}
    return [keywords.resolve(writable(word), own) for word in typed]


def resolve(connection: Connection, typed: str) -> str:
    return resolved(connection, [typed])[0]


def adding(
    connection: Connection, ids: Collection[int], typed: Sequence[str], is_bulk: bool
) -> tuple[list[str], dict[int, Marks], dict[int, Marks]]:
    """Return the keywords that the typed words mean, and the photos' marks before and after they are added."""
    words = dict(zip(map(writable, typed), resolved(connection, typed) if typed else (), strict=True))
    before, after = marks_to_edit(connection, ids)
    state = State.TYPED_IN_BULK if is_bulk else State.TYPED
    for states in after.values():
        for word, meant in words.items():
            changes.add(states, word if states.get(word) == State.OVERRULED else meant, state)
    return list(words.values()), before, after


def add(connection: Connection, ids: Collection[int], typed: Sequence[str], placed: Placed = ()) -> Step | None:
    meant, before, after = adding(connection, ids, typed, len(set(ids)) > _FEW_PHOTOS)
    return apply(connection, on_keywords("add", meant), before, after, placed)


def remove(connection: Connection, ids: Collection[int], named: Sequence[str]) -> Step | None:
    """Remove keywords. A name that the photos lack means the keyword that matches by last level or in another case."""
    words = [keywords.checked(word) for word in named]
    before, after = marks_to_edit(connection, ids)
    in_use = {keyword for states in after.values() for keyword, state in states.items() if state != State.REJECTED}
    meant = [keyword for word in words for keyword in ([word] if word in in_use else _loose_matches(word, in_use))]
    for states in after.values():
        for keyword in meant:
            changes.remove(states, keyword)
    return apply(connection, on_keywords("remove", words), before, after)


def _loose_matches(word: str, in_use: Iterable[str]) -> list[str]:
    found = sorted(other for other in in_use if word.casefold() in (other.casefold(), keywords.leaf(other).casefold()))
    if len(found) > 1:
        raise InputError(f"“{word}” could mean {' or '.join(f'“{other}”' for other in found)}. Name one in full.")
    return found


def decide(
    connection: Connection, accepted: PhotosByKeyword, rejected: PhotosByKeyword, placed: Placed = ()
) -> Step | None:
    """Accept and reject suggestions."""
    accepted = {writable(word): ids for word, ids in accepted.items() if len(ids)}
    rejected = {keywords.checked(word): ids for word, ids in rejected.items() if len(ids)}
    involved = {int(photo) for ids in (*accepted.values(), *rejected.values()) for photo in ids}
    before, after = marks_to_edit(connection, involved)
    for word, ids in accepted.items():
        for photo in after.keys() & map(int, ids):
            changes.add(after[photo], word, State.ACCEPTED)
    for word, ids in rejected.items():
        for photo in after.keys() & map(int, ids):
            changes.reject(after[photo], word)
    kind: ActionKind = "review" if accepted and rejected else "accept" if accepted else "reject"
    return apply(connection, on_keywords(kind, accepted | rejected), before, after, placed)


def fix(connection: Connection, findings: Sequence[Finding]) -> Step | None:
    """Carry out an audit's proposals."""
    before, after = marks_to_edit(connection, {finding.photo for finding in findings})
    for finding in findings:
        states = after.get(finding.photo, {})
        if finding.problem == "missing":
            changes.add(states, writable(finding.keyword), State.ACCEPTED)
        elif finding.replacement and finding.problem != "doubtful":
            changes.carry_over(states, writable(finding.replacement), states.pop(finding.keyword, State.NONE))
        else:
            changes.remove(states, finding.keyword)
            if finding.replacement:
                changes.add(states, writable(finding.replacement), State.ACCEPTED)
    action = on_keywords("fix", dict.fromkeys(finding.keyword for finding in findings))
    renamed = {each.keyword: writable(each.replacement) for each in findings if each.replacement}
    return apply(connection, action, before, after, renamed=renamed)
