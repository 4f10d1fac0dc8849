"""Vectors that a flawed installation of a model made. They serve until the mended one has made them again."""

from tagbrowser.catalog import preferences
from tagbrowser.catalog.database import Connection, revision

# The photos that have one, given the model's id twice.
PHOTOS = """SELECT photo FROM features WHERE model = ?
    AND revision <= (SELECT CAST(value AS INTEGER) FROM preferences WHERE name = 'outdated until ' || ?)"""


def is_model_flawed(connection: Connection, model: str) -> bool | None:
    """As this catalogue last found it. None if it has never found it so, nor mended."""
    found: bool | None = preferences.get(connection, f"flawed {model}")
    return found


def note_flawed(connection: Connection, model: str) -> None:
    preferences.put(connection, f"flawed {model}", True)


def note_mended(connection: Connection, model: str) -> None:
    """All that it has made until now is outdated."""
    preferences.put(connection, f"flawed {model}", False)
    preferences.put(connection, f"outdated until {model}", revision(connection))
    connection.execute("DELETE FROM text_features WHERE model = ?", (model,))
