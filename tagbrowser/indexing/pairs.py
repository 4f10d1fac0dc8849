"""Follows pairs that join or part. Only the JPEG has a fingerprint, so a RAW or a movie goes by name and time."""

import os
from collections import defaultdict
from collections.abc import Iterable

from tagbrowser.catalog import heirs, readings
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.core.precedence import SAME_SHOT_SECONDS
from tagbrowser.media import names
from tagbrowser.records import Reading


def is_same_shot(known: StoredPhoto, reading: Reading) -> bool:
    """Return whether a new picture under one of a photo's names is still that photo: edited, joined or parted.

    A camera's counter starts again, so a name can come to mean another photo altogether.
    """
    moment = reading.shot
    if reading.kind == "live" and known.files == (os.path.basename(reading.movie or ""),):
        return not known.missing  # a movie's own time may be that of an export
    if moment is None or known.shot is None:
        return not known.missing
    is_same_file = os.path.basename(reading.path) == known.files[0]
    return abs(moment - known.shot) <= (0 if is_same_file else SAME_SHOT_SECONDS)


class Pairs:
    """Notes, during one scan, the RAW files that left or joined a JPEG in some other folder."""

    def __init__(self) -> None:
        self._left: list[tuple[str, StoredPhoto]] = []
        self._arrived: dict[str, list[tuple[int, float | None]]] = defaultdict(list)  # id and moment

    def note(self, photo: int, known: StoredPhoto | None, reading: Reading) -> None:
        before = known.files if known else ()
        now = [os.path.basename(path) for path in reading.files]
        kinds = {names.extension(name) for name in now}
        self._left += [(name, known) for name in before[1:] if known and names.extension(name) not in kinds]
        for name in now:
            if (names.is_raw(name) or names.is_video(name)) and name not in before:
                self._arrived[name].append((photo, reading.shot))

    def hand_over(self, connection: Connection, gone: Iterable[StoredPhoto]) -> set[int]:
        """Let the owner's decisions follow each RAW, and return those of `gone` that are now part of another photo."""
        for name, known in self._left:
            if heir := self._new_owner(connection, name, known):
                heirs.inherit(connection, heir, known.id)
        absorbed = set()
        for known in gone:
            if not known.missing and (heir := self._new_owner(connection, known.files[0], known)):
                heirs.absorb(connection, heir, known.id)
                absorbed.add(known.id)
        return absorbed

    def _new_owner(self, connection: Connection, name: str, known: StoredPhoto) -> int | None:
        for photo, moment in self._arrived.get(name, ()):
            is_close = moment and known.shot and abs(moment - known.shot) <= SAME_SHOT_SECONDS
            if is_close and len(readings.with_ids(connection, [photo, known.id])) == 2:
                return photo
        return None
