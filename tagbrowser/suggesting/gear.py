"""Technical keywords against what the camera recorded: no `nikon` on a photo from a phone."""

import re

import numpy as np

from tagbrowser.keywords import leaf
from tagbrowser.snapshot import PhotoTable
from tagbrowser.suggesting.evidence import Hearing
from tagbrowser.suggesting.spelling import folded

_FOCAL_LENGTH = re.compile(r"(\d+(?:\.\d+)?) ?mm", re.IGNORECASE)


def contradicted(hearing: Hearing) -> np.ndarray:
    """(photos, words): technical words that the photo's record does not name, and its camera or lens never had.

    The second condition lets an owner keep their own names for things, such as `A7 III` for an ILCE-7M3.
    """
    photos, lexicon, rows = hearing.knowledge.snapshot.photos, hearing.knowledge.lexicon, hearing.batch.rows
    found = np.zeros(hearing.words.shape, bool)
    if not (technical := lexicon.technical[hearing.words]).any():
        return found
    new_to_camera = (hearing.in_group("camera")[0] == 0) & (photos.camera.codes[rows] > 0)[:, None]
    new_to_lens = (hearing.in_group("lens")[0] == 0) & ~np.isnan(photos.exposure[rows, 3:])
    for photo, at in np.argwhere(technical & (new_to_camera | new_to_lens)).tolist():
        word = leaf(lexicon.paths[hearing.words[photo, at]])
        is_strange = new_to_camera[photo, at] or _FOCAL_LENGTH.fullmatch(word) is not None
        found[photo, at] = is_strange and not _is_recorded(word, photos, rows[photo])
    return found


def _is_recorded(word: str, photos: PhotoTable, row: int) -> bool:
    if (length := _FOCAL_LENGTH.fullmatch(word)) and abs(float(length[1]) - photos.exposure[row, 3]) < 1:
        return True
    gear = folded(f"{photos.camera.names[photos.camera.codes[row]]}, {photos.lens.names[photos.lens.codes[row]]}")
    return not length and all(folded(part) in gear for part in word.split())
