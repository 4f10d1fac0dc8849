"""What an edit of keywords means for the regions that carry their names. Each gives rows for `journal.apply`."""

from collections.abc import Iterable, Mapping

from tagbrowser.catalog import field_values, keyword_list, photos
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import Marks, held
from tagbrowser.core import keywords, regions
from tagbrowser.core.regions import Box

Placed = Iterable[tuple[int, tuple[float, float, float, float], str]]  # a photo, a face's box, and its keyword or ""
Rows = list[tuple[int, str, str, str]]


def renamed(connection: Connection, names: Mapping[int, Mapping[str, str]]) -> Rows:
    """`names` has, for each photo, keywords and what becomes of them: another, or "" for none."""
    rows = []
    for photo, values in field_values.having(connection, names, regions.FIELD).items():
        new = {keywords.leaf(old): keywords.leaf(keyword) for old, keyword in names[photo].items()}
        rows.append((photo, regions.FIELD, values[regions.FIELD], regions.renamed(values, new)))
    return rows


def following(
    connection: Connection, before: Mapping[int, Marks], after: Mapping[int, Marks], placed: Placed = ()
) -> Rows:
    """A region of ours goes with its keyword. A region travels with exported pictures, so a private name gets none."""
    lost = {
        photo: dict.fromkeys(gone, "")
        for photo, states in after.items()
        if (gone := [word for word in held(before[photo]) if states.get(word, 0) <= 0])
    }
    rows = {row[0]: row for row in renamed(connection, lost)}
    if placed := list(placed):
        private = {entry.path for entry in keyword_list.described(connection) if entry.is_private}
        facts = {photo.id: photo.facts for photo in photos.fetch(connection, {each[0] for each in placed})}
        for photo, box, keyword in placed:
            if (known := facts.get(photo)) and known.width and known.height:
                old = known.fields.get(regions.FIELD, "")
                values = {**known.fields, regions.FIELD: rows[photo][3] if photo in rows else old}
                name = keywords.leaf(keyword) if private.isdisjoint(keywords.lineage(keyword)) else ""
                rows[photo] = (
                    photo,
                    regions.FIELD,
                    old,
                    regions.with_name(values, (known.width, known.height), Box(*box), name),
                )
    return list(rows.values())
