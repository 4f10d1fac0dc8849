"""Which texts the owner has replaced. A save leaves their translations in the files, where they no longer fit."""

from collections.abc import Sequence

from tagbrowser.catalog.database import IN_LIST, Connection, as_list
from tagbrowser.core.fields import FIELDS

_PROSE = ", ".join(f"'{field.name}'" for field in FIELDS.values() if field.kind == "prose")


def replaced(connection: Connection, ids: Sequence[int]) -> dict[int, set[str]]:
    """By photo, the names of those fields. An edit that was undone does not count."""
    found: dict[int, set[str]] = {id_: set() for id_ in ids}
    for photo, name in connection.execute(
        f"SELECT photo, field FROM field_marks AS mark WHERE photo {IN_LIST} AND is_edited AND field IN ({_PROSE})"
        " AND EXISTS (SELECT 1 FROM steps CROSS JOIN step_values ON step = steps.id"
        " WHERE NOT undone AND photo = mark.photo AND field = mark.field AND before != '')",
        (as_list(ids),),
    ):
        found[photo].add(name)
    return found
