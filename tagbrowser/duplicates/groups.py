"""From pairs of copies to groups, and which of each to keep."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

from tagbrowser.catalog import copies, photos
from tagbrowser.catalog.database import Database
from tagbrowser.core import culling
from tagbrowser.media import names
from tagbrowser.records import Duplicates, Photo

_NUMBERED = re.compile(r"(\D*)(\d{3,})")


def are_distinct(one: Photo, other: Photo, shots: Mapping[int, float]) -> bool:
    """However alike they look: a RAW and its JPEG, or two exposures, which may share a second on a tripod."""
    if names.is_raw(one.path) != names.is_raw(other.path):
        return True
    if one.id not in shots or other.id not in shots or one.fingerprint == other.fingerprint:
        return False
    first, second = (_NUMBERED.fullmatch(names.stem(os.path.basename(each.path))) for each in (one, other))
    is_next = bool(first and second and first[1] == second[1] and 0 < abs(int(first[2]) - int(second[2])) < 100)
    is_as_shot = (one.facts.width, one.facts.height) == (other.facts.width, other.facts.height)
    return shots[one.id] != shots[other.id] or one.facts.exposure != other.facts.exposure or (is_next and is_as_shot)


def _merit(photo: Photo) -> tuple[object, ...]:
    """The owner's flag comes first. An edit loses the camera's record, pixels or bytes."""
    facts, size = photo.facts, 0
    with suppress(OSError):
        size = os.path.getsize(photo.path)
    wanted = {"pick": 1, "reject": -1}.get(culling.flag(facts.fields), 0)
    return wanted, len(photo.files), bool(facts.camera), (facts.width or 0) * (facts.height or 0), size


def _best_first(members: Sequence[Photo]) -> list[Photo]:
    by_owner = sorted(members, key=lambda photo: (-len(photo.keywords), len(os.path.basename(photo.path)), photo.id))
    is_identical = len({photo.fingerprint for photo in members}) == 1
    return sorted(by_owner, key=lambda photo: _merit(photo)[: 3 if is_identical else None], reverse=True)


def copy_groups(database: Database) -> list[Duplicates]:
    """The likest pairs are joined first. A copy without metadata resembles all of a burst, and must not unite it."""
    with database.read() as connection:
        pairs = copies.pairs(connection)
        known = {photo.id: photo for photo in photos.fetch(connection, {id_ for pair in pairs for id_ in pair})}
        shots = copies.shots(connection, known)
    group = {id_: [photo] for id_, photo in known.items()}
    for one, other in pairs:
        large, small = sorted((group[one], group[other]), key=len, reverse=True)
        kinds = ({photo.fingerprint: photo for photo in some}.values() for some in (large, small))
        is_identical = known[one].fingerprint == known[other].fingerprint
        if large is not small and (is_identical or not any(are_distinct(a, b, shots) for a, b in product(*kinds))):
            large += small
            group.update(dict.fromkeys((photo.id for photo in small), large))
    found = [
        _best_first(members) for id_, members in sorted(group.items()) if len(members) > 1 and members[0].id == id_
    ]
    return [
        Duplicates("identical" if len({p.fingerprint for p in members}) == 1 else "copy", tuple(p.id for p in members))
        for members in found
    ]
