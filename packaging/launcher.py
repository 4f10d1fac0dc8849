"""What the bundle's executables run."""

import os
import sys
from typing import TextIO


def _nowhere() -> TextIO:
    return open(os.devnull, "w", encoding="utf-8", errors="replace")


# The console-free launcher on Windows has no streams.
sys.stdout, sys.stderr = sys.stdout or _nowhere(), sys.stderr or _nowhere()

if sys.platform == "linux":
    # PyInstaller points these at the bundle. This process no longer needs them, and a file manager started from it
    # would load our Qt in place of its own.
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original

from tagbrowser.__main__ import main  # noqa: E402

sys.exit(main())
