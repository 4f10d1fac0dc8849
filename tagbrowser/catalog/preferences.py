"""Stores the choices that the window and the command line share."""

import json
from typing import Any

from tagbrowser.catalog.database import Connection


def get(connection: Connection, name: str) -> Any:
    row = connection.execute("SELECT value FROM preferences WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None


def put(connection: Connection, name: str, value: Any) -> None:
    connection.execute("INSERT OR REPLACE INTO preferences VALUES (?, ?)", (name, json.dumps(value)))
