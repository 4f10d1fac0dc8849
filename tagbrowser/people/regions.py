"""Which keyword, and which of the faces that were found, each named region means."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tagbrowser.core import keywords
from tagbrowser.core.regions import Box, Region
from tagbrowser.core.snapshot import FaceTable, KeywordTable, PhotoTable
from tagbrowser.errors import InputError


@dataclass(frozen=True)
class Confirmed:
    photo: int
    face: int  # its row, or -1 if the model found no face there
    box: Box
    keyword: str


@lru_cache(maxsize=1)
def _placed(faces: FaceTable) -> Mapping[str, list[tuple[int, int, Region]]]:
    """By name: the photo, the face's row and the region."""
    found = defaultdict(list)
    ids = np.array(list(faces.regions), np.int64)
    spans = zip(*(np.searchsorted(faces.photo, ids, side).tolist() for side in ("left", "right")), strict=True)
    for (photo, regions), (start, stop) in zip(faces.regions.items(), spans, strict=True):
        boxes = list(enumerate(map(Box._make, faces.boxes[start:stop].tolist()), start))
        for region in regions:
            face = next((row for row, box in boxes if box.is_same_face(region.box)), -1)
            found[region.name].append((photo, face, region))
    return found


def confirmed(photos: PhotoTable, table: KeywordTable, faces: FaceTable) -> list[Confirmed]:
    """A name that the owner has taken off a photo no longer counts there."""
    placed, spelled, found = _placed(faces), defaultdict(list), []
    for column in np.argsort(-table.counts, kind="stable").tolist() if placed else ():
        spelled[keywords.leaf(table.entries[column].path).casefold()].append(column)
    for name, regions in placed.items():
        columns = spelled.get(name.casefold(), [])
        try:
            usual = table.entries[columns[0]].path if columns and table.counts[columns[0]] else keywords.checked(name)
        except InputError:
            continue
        rows = photos.positions([region[0] for region in regions])
        has, refused = (matrix[rows][:, columns].toarray() for matrix in (table.assigned, table.rejected))
        for (photo, face, region), on, off in zip(regions, has.tolist(), refused.tolist(), strict=True):
            if any(on) or not any(off):
                found.append(
                    Confirmed(photo, face, region.box, table.entries[columns[on.index(1)]].path if any(on) else usual)
                )
    return found
