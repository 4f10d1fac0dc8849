"""The window's settings, which are kept between runs in a file beside the catalogue."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QObject, QSettings


class WindowSettings(QSettings):
    def __init__(self, catalog: Path, parent: QObject) -> None:
        super().__init__(f"{catalog}.window.ini", QSettings.Format.IniFormat, parent)

    def get(self, name: str, default: Any) -> Any:
        """Return a stored value, or `default` if it is missing, damaged or of another type."""
        with suppress(ValueError):
            found = json.loads(str(self.value(name, "")))
            if default is None or type(found) is type(default):
                return found
        return default

    def put(self, name: str, value: Any) -> None:
        # As JSON, because QSettings forgets types, and cannot hold a file name that is not Unicode.
        self.setValue(name, json.dumps(value))

    def get_bytes(self, name: str) -> QByteArray:
        return QByteArray.fromHex(self.get(name, "").encode())

    def put_bytes(self, name: str, value: QByteArray) -> None:
        self.put(name, bytes(value.data()).hex())
