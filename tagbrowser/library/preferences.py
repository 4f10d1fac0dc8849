"""`library.preferences`: the owner's choices that the window and the command line share."""

from dataclasses import asdict
from typing import Any

from tagbrowser.catalog import preferences
from tagbrowser.catalog.database import Database
from tagbrowser.runtime.engines import Engines
from tagbrowser.settings import SaveOptions


class Preferences:
    def __init__(self, database: Database, engines: Engines) -> None:
        self._database, self._engines = database, engines

    def get(self, name: str) -> Any:
        return self._database.query(preferences.get, name)

    def put(self, name: str, value: Any) -> None:
        self._database.change(preferences.put, name, value)

    def save_options(self) -> SaveOptions | None:
        """Return the way of saving that the owner chose, or None if they have not chosen yet."""
        return SaveOptions(**stored) if (stored := self.get("save")) else None

    def set_save_options(self, options: SaveOptions) -> None:
        self.put("save", asdict(options))

    def suggests_technical(self) -> bool:
        """Tell whether technical keywords that the owner habitually uses, such as a camera's name, are suggested."""
        return self.get("technical") is not False

    def set_suggests_technical(self, wanted: bool) -> None:
        self.put("technical", wanted)
        self._engines.get().review.clear()
