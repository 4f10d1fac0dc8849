"""Edits to the order of photos' keywords, as rows for `journal.apply`."""

from collections.abc import Collection, Mapping, Sequence

from tagbrowser.catalog import baselines, field_values, journal, marks
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import Marks, held
from tagbrowser.core import keyword_order, keywords
from tagbrowser.core.actions import on_keywords
from tagbrowser.core.keyword_order import PINNED, encoded
from tagbrowser.editing.regions import Rows
from tagbrowser.errors import InputError
from tagbrowser.records import Action, Step


def _named(typed: Sequence[str], has: Collection[str]) -> list[str]:
    """Return those of a photo's keywords that were typed, in full or by their last level, in the order typed."""
    return keyword_order.listed_in(encoded(map(keywords.checked, typed)), has)


def pinning(connection: Connection, ids: Collection[int], typed: Sequence[str]) -> Rows:
    """Put these keywords first on the photos that have them, ahead of any that are pinned already."""
    states, values = marks.of_photos(connection, ids), field_values.of_photos(connection, ids)
    named = {photo: _named(typed, held(states[photo])) for photo in states}
    found = {keyword for some in named.values() for keyword in some}
    if states and (absent := [word for word in typed if not _named([word], found)]):
        raise InputError(f"No photo there has “{absent[0]}”. Add it before you put it first.")
    return [
        (photo, PINNED, old.get(PINNED, ""), encoded([*named[photo], *keyword_order.pinned(held(states[photo]), old)]))
        for photo, old in values.items()
        if named[photo]
    ]


def unpin(connection: Connection, ids: Collection[int], typed: Sequence[str] | None) -> Step | None:
    """Leave these keywords, or with None all, to be ordered by relevance."""
    freed, rows = encoded(typed or ()).split(), []
    for photo, old in field_values.of_field(connection, PINNED, ids).items():
        rows.append((photo, PINNED, old, " ".join(each for each in old.split() if typed and each not in freed)))
    return journal.apply(
        connection, on_keywords("unpin", typed) if typed else Action("order_by_relevance"), values=rows
    )


def pin_as_in_files(connection: Connection, ids: Collection[int]) -> Step | None:
    """Pin each photo's keywords in the order that another program has given them in its files."""
    states, values, rows = marks.of_photos(connection, ids), field_values.of_photos(connection, ids), []
    for photo, files in baselines.of_photos(connection, ids):
        lists = ((each.lists.get(name, ()), each.values) for each in files.values() for name in ("subject", "iptc"))
        if theirs := next((words for words, said in lists if keyword_order.is_arranged_elsewhere(words, said)), None):
            rows.append((photo, PINNED, values[photo].get(PINNED, ""), encoded(_named(theirs, held(states[photo])))))
    return journal.apply(connection, Action("order_as_in_files"), values=rows)


def following(
    connection: Connection,
    before: Mapping[int, Marks],
    after: Mapping[int, Marks],
    new_names: Mapping[str, str] | None = None,
) -> Rows:
    """Keep pins in step with an edit: a renamed keyword keeps its place, and a removed one gives it up."""
    rows, names = [], new_names or {}
    for photo, old in field_values.of_field(connection, PINNED, after).items():
        has, was = set(held(after[photo])), keyword_order.listed_in(old, held(before[photo]))
        now = (names[each] if names.get(each) in has else each for each in was)
        rows.append((photo, PINNED, old, encoded(filter(has.__contains__, now))))
    return rows
