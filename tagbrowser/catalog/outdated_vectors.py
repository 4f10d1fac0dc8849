"""Tracking the vectors that a flawed installation of a model made. They are used until they are computed again."""

from tagbrowser.catalog import preferences
from tagbrowser.catalog.database import Connection, revision

# Selects the photos with an outdated vector. Both parameters are the model's id.
PHOTOS = """SELECT photo FROM features WHERE model = ?
    AND revision <= (SELECT CAST(value AS INTEGER) FROM preferences WHERE name = 'outdated until ' || ?)"""


def is_model_flawed(connection: Connection, model: str) -> bool | None:
    """Return whether the model was flawed when this catalogue last checked, or None if it never was."""
    return preferences.get(connection, f"flawed {model}")


def note_flawed(connection: Connection, model: str) -> None:
    preferences.put(connection, f"flawed {model}", True)


def note_mended(connection: Connection, model: str) -> None:
    """Record that the model was repaired, which outdates all vectors that it has made until now."""
    preferences.put(connection, f"flawed {model}", False)
    preferences.put(connection, f"outdated until {model}", revision(connection))
    connection.execute("DELETE FROM text_features WHERE model = ?", (model,))
