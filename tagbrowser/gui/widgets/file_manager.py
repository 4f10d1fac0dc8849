"""Showing a file in the system's file manager."""

import os
import sys

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices


def reveal(path: str) -> None:
    if sys.platform == "win32":
        QProcess.startDetached("explorer.exe", ["/select,", os.path.normpath(path)])
    elif sys.platform == "darwin":
        QProcess.startDetached("/usr/bin/open", ["-R", path])
    else:
        show(os.path.dirname(path))


def show(path: str) -> bool:
    """Open a path in the system's default program for it."""
    return QDesktopServices.openUrl(QUrl.fromLocalFile(path))
