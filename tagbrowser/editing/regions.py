"""Keeps the names in face regions and Person Shown in step with keyword edits, as rows for `journal.apply`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from tagbrowser.catalog import faces, field_values, keyword_list, marks, withholding
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import Marks, State, held
from tagbrowser.core import keywords, names, privacy, region_edits
from tagbrowser.core.fields import Values
from tagbrowser.core.names import key_of_keyword
from tagbrowser.core.regions import Box

Placed = Iterable[tuple[int, tuple[float, float, float, float], str]]  # a photo, a face's box, and its keyword or ""
Rows = list[tuple[int, str, str, str]]


def _rows(before: Mapping[int, Values], after: Mapping[int, Values]) -> Rows:
    return [
        (photo, field, old, new)
        for photo, values in after.items()
        for field in names.FIELDS
        if (old := before[photo].get(field, "")) != (new := values.get(field, ""))
    ]


class _Renaming:
    """A map from keywords to new ones, or to "" for none, that applies to the names in a photo's fields."""

    def __init__(self, new_keywords: Mapping[str, str]) -> None:
        self._new, self._by_name = new_keywords, defaultdict[str, list[str]](list)
        self._involved = {*new_keywords, *new_keywords.values()}
        for old in new_keywords:
            self._by_name[key_of_keyword(old)].append(old)

    def of(self, values: Values, has: Collection[str]) -> Values:
        """Return a photo's fields with the names changed, given the keywords that it `has`.

        A name means the keyword that the photo has, so renaming `Places|Paris` leaves the face of `People|Paris` alone.
        """
        staying, new = {key_of_keyword(keyword) for keyword in has if keyword not in self._involved}, {}
        for name in names.listed(values):
            if (key := names.key(name)) in self._by_name and key not in staying:
                old = max(self._by_name[key], key=has.__contains__)
                if keywords.leaf(old) != (leaf := keywords.leaf(self._new[old])):
                    new[name] = leaf
        return {**values, **names.renamed(values, new)} if new else values


def renamed(connection: Connection, ids: Iterable[int], new_keywords: Mapping[str, str]) -> Rows:
    """Rename people in these photos, and in any other whose fields name them. `new_keywords` maps old to new, or to "".

    A name that another keyword in use has too is left alone in those others, since it may mean that keyword.
    """
    staying = set(keyword_list.in_use(connection) if new_keywords else ()) - new_keywords.keys()
    unambiguous = set(map(key_of_keyword, new_keywords)) - set(map(key_of_keyword, staying))
    photos = faces.with_names(connection, {*ids, *faces.mentioning(connection, unambiguous)})
    before, states = field_values.of_photos(connection, photos), marks.of_photos(connection, photos)
    renaming = _Renaming(new_keywords)
    return _rows(before, {id_: renaming.of(before[id_], held(states[id_])) for id_ in before})


def after_marks(
    connection: Connection, before: Mapping[int, Marks], after: Mapping[int, Marks], placed: Placed = ()
) -> Rows:
    """Remove the names of keywords that photos lose, and put names on the `placed` faces.

    A name that stayed would make digiKam bring its keyword back. A private name gets no region, since regions travel
    with the picture.
    """
    lost = {photo: dict.fromkeys(gone, "") for photo, states in after.items() if (gone := _lost(before[photo], states))}
    placed = list(placed)
    old = field_values.of_photos(connection, {*faces.with_names(connection, lost), *(each[0] for each in placed)})
    new: dict[int, Values] = {
        photo: _Renaming(lost[photo]).of(values, held(after[photo])) if photo in lost else values
        for photo, values in old.items()
    }
    if placed:
        private = withholding.rules(connection).private
        pictures = {photo: picture for photo, _, picture in faces.framed(connection, {each[0] for each in placed})}
        for photo, box, keyword in (each for each in placed if each[0] in pictures):
            name = "" if privacy.is_private(keyword, private) else keywords.leaf(keyword)
            new[photo] = {**new[photo], **region_edits.with_name(new[photo], pictures[photo], Box(*box), name)}
    return _rows(old, new)


def _lost(before: Marks, after: Marks) -> list[str]:
    """List the keywords that were removed or newly rejected. A name that only a region gave can be rejected too."""
    rejected = (word for word, state in after.items() if state == State.REJECTED and before.get(word) != state)
    return [*(word for word in held(before) if after.get(word, 0) <= 0), *rejected]
