"""Edits to the fields of chosen photos, other than their keywords."""

from collections.abc import Collection

from tagbrowser.catalog import field_values, journal
from tagbrowser.catalog.database import Database
from tagbrowser.core import fields
from tagbrowser.core.fields import Values
from tagbrowser.records import Step


def set_fields(database: Database, ids: Collection[int], typed: Values) -> Step | None:
    """An empty text clears a field."""
    new = {name: fields.checked(name, text) for name, text in typed.items()}
    with database.write() as connection:
        photos = field_values.of_photos(connection, ids)
        rows = [(photo, name, old.get(name, ""), value) for photo, old in photos.items() for name, value in new.items()]
        verb = "Set" if any(new.values()) else "Clear"
        return journal.apply(
            connection, f"{verb} the {', '.join(fields.FIELDS[name].label for name in new)}", values=rows
        )
