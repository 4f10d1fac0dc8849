"""Measuring how much of the owner's work a copy carries, and whether it lies in a backup folder."""

import os
import re
from collections.abc import Callable, Set
from contextlib import suppress

from tagbrowser.errors import MediaError
from tagbrowser.media import names
from tagbrowser.media.files import read_sidecar
from tagbrowser.records import Photo

_EDITOR_SIDECARS = ("pp3", "dop", "on1", "aae", "arp", "acr")
# A step in darktable's history, or a setting of Camera Raw's.
_STEP = re.compile(rb"darktable:operation\b|[<\s]crs:\w+")
_BACKUP = re.compile(
    r"back[-_ ]?up|sicherung|sauvegarde|respaldo|copia de seguridad|time ?machine|recycle\.bin|filehistory"
    r"|(?<![a-z])(bak|bkp|trash(es)?|snapshots|copy|kopie|copie|duplicates)(?![a-z])",
    re.IGNORECASE,
)
_NOT_WORK = frozenset({"flag", "orientation", "digitised", "stars_before"})


def listing(folder: str) -> dict[str, str]:
    """Map the case-folded names in a folder to their spellings."""
    with suppress(OSError):
        return {names.folded(name): name for name in os.listdir(folder)}
    return {}


def amount(photo: Photo, listed: Callable[[str], dict[str, str]]) -> tuple[int, ...]:
    """Return a sort key. Work that `Library.gather` cannot pass to another copy, such as RAW edits, counts most."""
    fields = {name for name, value in photo.facts.fields.items() if value} - _NOT_WORK
    return (
        _edits(photo, listed(os.path.dirname(photo.path))),
        "position" in fields,
        len(fields - {"rating"}),
        len(photo.keywords) + len(photo.collections) + ((photo.facts.rating or 0) > 0),
    )


def _edits(photo: Photo, beside: dict[str, str]) -> int:
    files = [names.folded(os.path.basename(path)) for path in photo.files]
    starts: Set[str] = {*files, *map(names.stem, files)}
    count = sum(f"{start}.{ending}" in beside for start in starts for ending in _EDITOR_SIDECARS)
    for name in filter(None, (beside.get(f"{start}.{names.SIDECAR}") for start in starts)):
        with suppress(MediaError):
            count += len(_STEP.findall(read_sidecar(os.path.join(os.path.dirname(photo.path), name))))
    return count


def backup_depth(photo: Photo) -> int:
    """Count the words for a backup in a photo's folder path. A count cancels out a folder that all copies share."""
    return len(_BACKUP.findall(os.path.dirname(photo.path)))
