"""Names follow their faces when another program crops, turns or flips a picture and leaves its regions."""

import os
from collections.abc import Sequence

import numpy as np

from tagbrowser.catalog import faces, journal
from tagbrowser.catalog.database import Connection
from tagbrowser.clustering.face_groups import SAME_PERSON
from tagbrowser.core import framing, names, placing
from tagbrowser.core.regions import Box, Found
from tagbrowser.records import Action

_IN_PLACE = 0.5  # the overlap of two findings of a face that has not moved


def _found_again(before: Sequence[faces.Former], found: Sequence[Found]) -> dict[int, Box]:
    """By place in `before`. The likest pairs come first, so that nobody is taken for her sister."""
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


def put(connection: Connection, model: str, photo: int, path: str, found: Sequence[Found]) -> None:
    """Store a photo's faces. Where they are not where they were, its regions are corrected, as a step in History."""
    before = faces.former(connection, photo)
    faces.put(connection, model, photo, found)
    for _, values, picture in faces.framed(connection, [photo]) if before else ():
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
            changes = placing.moved(values, picture, right)
            action = Action("move_regions", file=os.path.basename(path))
            journal.apply(connection, action, values=[(photo, f, values.get(f, ""), new) for f, new in changes.items()])
