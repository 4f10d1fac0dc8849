"""Moving names with their faces, after another program has cropped, turned or flipped a picture but not its regions."""

import os
from collections.abc import Sequence

import numpy as np

from tagbrowser.catalog import faces, journal
from tagbrowser.catalog.database import Connection
from tagbrowser.core import framing, names, region_edits
from tagbrowser.core.regions import SAME_PERSON, Box, DetectedFace
from tagbrowser.records import Action, Photo

_IN_PLACE = 0.5  # the least overlap between the old and the new box of a face that has not moved


def _found_again(before: Sequence[faces.Former], found: Sequence[DetectedFace]) -> dict[int, Box]:
    """Map indexes in `before` to new boxes. The closest pairs are matched first, so that relatives are not swapped."""
    pairs = [
        (float(old.vector @ new.vector), at, to)
        for at, old in enumerate(before)
        for to, new in enumerate(found)
        if np.shape(old.vector) == np.shape(new.vector)
    ]
    matched = dict[int, int]()
    for cosine, at, to in sorted(pairs, reverse=True):
        if cosine >= SAME_PERSON and at not in matched and to not in matched.values():
            matched[at] = to
    return {at: found[to].box for at, to in matched.items()}


def put(connection: Connection, model: str, photo: Photo, found: Sequence[DetectedFace]) -> None:
    """Store a photo's faces. If they have moved, correct its regions, as a step in History."""
    before = faces.former(connection, photo.id)
    faces.put(connection, model, photo.id, found)
    for _, values, picture in faces.framed(connection, [photo.id]) if before else ():
        if picture.is_paired:  # a JPEG that was exported anew leaves the regions right for its RAW
            continue
        again, listed = _found_again(before, found), names.listed(values)
        right = {before[at].name: box for at, box in again.items() if before[at].name in listed}
        has_moved = any(before[at].box.overlap(box) < _IN_PLACE for at, box in again.items())
        lost = {old.name for at, old in enumerate(before) if at not in again}

        now = framing.named(values, picture)
        held = {each.name for each in now if each.name in right and each.box.is_same_face(right[each.name])}
        others = (each for each in now if each.name not in held)
        if held < right.keys() or any(
            has_moved or (each.name in lost and any(map(each.box.is_same_face, picture.faces))) for each in others
        ):
            changes = region_edits.moved(values, picture, right).items()
            action = Action("move_regions", file=os.path.basename(photo.path))
            journal.apply(connection, action, values=[(photo.id, f, values.get(f, ""), new) for f, new in changes])
