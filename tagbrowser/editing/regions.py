"""What an edit of keywords means for the other fields that carry their names. Each gives rows for `journal.apply`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from tagbrowser.catalog import faces, field_values, keyword_list, marks
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import Marks, State, held
from tagbrowser.core import keywords, names, placing
from tagbrowser.core.fields import Values
from tagbrowser.core.regions import Box

Placed = Iterable[tuple[int, tuple[float, float, float, float], str]]  # a photo, a face's box, and its keyword or ""
Rows = list[tuple[int, str, str, str]]


def _key(keyword: str) -> str:
    return names.key(keywords.leaf(keyword))


def _rows(before: Mapping[int, Values], after: Mapping[int, Values]) -> Rows:
    return [
        (photo, field, old, new)
        for photo, values in after.items()
        for field in names.FIELDS
        if (old := before[photo].get(field, "")) != (new := values.get(field, ""))
    ]


class _Renaming:
    """Keywords and what becomes of them: another, or "" for none."""

    def __init__(self, new_keywords: Mapping[str, str]) -> None:
        self._new, self._by_name = new_keywords, defaultdict[str, list[str]](list)
        self._involved = {*new_keywords, *new_keywords.values()}
        for old in new_keywords:
            self._by_name[_key(old)].append(old)

    def of(self, values: Values, has: Collection[str]) -> Values:
        """A name means the keyword that the photo has: `Places|Paris` can change, and `People|Paris` keep her face."""
        staying, new = {_key(keyword) for keyword in has if keyword not in self._involved}, {}
        for name in names.listed(values):
            if (key := names.key(name)) in self._by_name and key not in staying:
                old = max(self._by_name[key], key=has.__contains__)
                if keywords.leaf(old) != (leaf := keywords.leaf(self._new[old])):
                    new[name] = leaf
        return {**values, **names.renamed(values, new)} if new else values


def renamed(connection: Connection, new_keywords: Mapping[int, Mapping[str, str]]) -> Rows:
    """For each photo, keywords and what becomes of them: another, or "" for none."""
    before = field_values.of_photos(connection, faces.with_names(connection, new_keywords))
    distinct = {id(new_keywords[photo]): new_keywords[photo] for photo in before}  # most edits have one for all photos
    renamings, states = {at: _Renaming(each) for at, each in distinct.items()}, marks.of_photos(connection, before)
    after = {id_: renamings[id(new_keywords[id_])].of(before[id_], held(states[id_])) for id_ in before}
    return _rows(before, after)


def naming(connection: Connection, words: Collection[str]) -> list[int]:
    """The photos whose other fields give out these keywords' names, whether or not they have the keywords.

    A name that is also that of another keyword in use is left out, since it may mean that one.
    """
    others = {_key(keyword) for keyword in keyword_list.in_use(connection) if keyword not in words} if words else set()
    return faces.mentioning(connection, set(map(_key, words)) - others)


def following(
    connection: Connection, before: Mapping[int, Marks], after: Mapping[int, Marks], placed: Placed = ()
) -> Rows:
    """A name goes with its keyword, or digiKam would bring that back. Regions travel, so a private name gets none."""
    lost = {photo: dict.fromkeys(gone, "") for photo, states in after.items() if (gone := _lost(before[photo], states))}
    placed = list(placed)
    old = field_values.of_photos(connection, {*faces.with_names(connection, lost), *(each[0] for each in placed)})
    new: dict[int, Values] = {
        photo: _Renaming(lost[photo]).of(values, held(after[photo])) if photo in lost else values
        for photo, values in old.items()
    }
    if placed:
        private = {entry.path for entry in keyword_list.described(connection) if entry.is_private}
        pictures = {photo: picture for photo, _, picture in faces.framed(connection, {each[0] for each in placed})}
        for photo, box, keyword in (each for each in placed if each[0] in pictures):
            name = keywords.leaf(keyword) if private.isdisjoint(keywords.lineage(keyword)) else ""
            new[photo] = {**new[photo], **placing.with_name(new[photo], pictures[photo], Box(*box), name)}
    return _rows(old, new)


def _lost(before: Marks, after: Marks) -> list[str]:
    """Taken off; or rejected, as a name can be that only a region gave."""
    rejected = (word for word, state in after.items() if state == State.REJECTED and before.get(word) != state)
    return [*(word for word in held(before) if after.get(word, 0) <= 0), *rejected]
