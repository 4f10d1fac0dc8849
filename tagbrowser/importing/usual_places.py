"""Where Lightroom and digiKam keep their catalogues, and where drives appear."""

import configparser
import os
import string
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

_IN_PICTURES = ("Lightroom*/*.lrcat", "Lightroom*/*/*.lrcat", "*.lrcat", "digikam4.db", "*/digikam4.db")
_MOUNTS = ("Volumes/*", "media/*", "media/*/*", "run/media/*/*", "mnt/*")


def catalogues() -> list[Path]:
    """List the catalogues in the Pictures folder, and the one in digiKam's settings, the last changed first."""
    found: dict[Path, float] = {}
    for path in _candidates():
        with suppress(OSError):
            found[path.resolve()] = path.stat().st_mtime
    return sorted((path for path in found if not path.name.startswith(".")), key=found.__getitem__, reverse=True)


def _candidates() -> Iterator[Path]:
    for pictures in {platformdirs.user_pictures_path(), Path.home() / "Pictures"}:
        for pattern in _IN_PICTURES:
            with suppress(OSError):
                yield from pictures.glob(pattern)
    for folder in (platformdirs.user_config_path(), Path.home() / "Library/Preferences"):
        with suppress(configparser.Error, LookupError, ValueError):
            settings = configparser.RawConfigParser(strict=False)
            settings.read(folder / "digikamrc", "utf-8")
            yield Path(settings["Database Settings"]["Database Name"], "digikam4.db")


def drives() -> list[str]:
    """List the top folders of the drives that are connected."""
    if os.name == "nt":
        return [f"{letter}:\\" for letter in string.ascii_uppercase[2:] if os.path.isdir(f"{letter}:\\")]
    return [str(path) for pattern in _MOUNTS for path in sorted(Path("/").glob(pattern)) if os.path.ismount(path)]
