"""Finding the damaged files among some copies."""

import os
from collections.abc import Sequence
from contextlib import suppress

from tagbrowser.media import damage
from tagbrowser.media.damage import Condition
from tagbrowser.media.files import is_placeholder
from tagbrowser.media.limits import MEGABYTE
from tagbrowser.records import Photo

_BYTES_PER_CALL = 256 * MEGABYTE  # a second or two of a hard disk
_MOST_BYTES_PER_GROUP = 4 * _BYTES_PER_CALL  # videos can have many gigabytes
Findings = dict[tuple[object, ...], Condition]


class Inspection:
    """Reads files whole up to a budget, and only the ends of the rest. Files in `findings` are not read again."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self._left = findings, _BYTES_PER_CALL

    def damaged(self, members: Sequence[Photo]) -> set[int]:
        versions = {photo.id: version for photo in members if (version := _version(photo.path))}
        unread = sum(each[1] for each in versions.values() if (*each, True) not in self._findings)
        if is_thorough := not unread or (self._left > 0 and unread <= _MOST_BYTES_PER_GROUP):
            self._left -= unread
        elif len({photo.fingerprint for photo in members}) == 1:  # equal fingerprints mean equal ends
            return set()
        found = {}
        for id_, version in versions.items():
            if (key := (*version, is_thorough)) not in self._findings:
                self._findings[key] = damage.condition(version[0], is_thorough)
            found[id_] = self._findings[key]
        fewest = {each.coding: each.zeroed for each in sorted(found.values(), key=lambda each: -each.zeroed)}
        return {id_ for id_, each in found.items() if each.is_broken or each.zeroed > fewest[each.coding]}


def _version(path: str) -> tuple[str, int, int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return None if is_placeholder(status) else (path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return None
