"""Technical keywords against what the camera recorded: no `nikon` on a photo from a phone."""

import re

import numpy as np

from tagbrowser.core.keywords import leaf
from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.suggesting.signals.batch import Batch
from tagbrowser.suggesting.words.spelling import folded

_FOCAL_LENGTH = re.compile(r"(\d+(?:\.\d+)?) ?mm", re.IGNORECASE)


def contradicted(batch: Batch, words: np.ndarray, on_camera: np.ndarray, on_lens: np.ndarray) -> np.ndarray:
    """Return a mask of the technical words that a photo's EXIF does not name, and its camera or lens never had.

    The second condition lets an owner keep their own names for things, such as `A7 III` for an ILCE-7M3.
    """
    photos, lexicon, rows = batch.statistics.snapshot.photos, batch.statistics.lexicon, batch.rows
    found = np.zeros(words.shape, bool)
    if not (technical := lexicon.technical[words]).any():
        return found
    new_to_camera = (on_camera == 0) & (photos.camera.codes[rows] > 0)[:, None]
    new_to_lens = (on_lens == 0) & ~np.isnan(photos.exposure[rows, 3:])
    for photo, at in np.argwhere(technical & (new_to_camera | new_to_lens)).tolist():
        word = leaf(lexicon.paths[words[photo, at]])
        is_strange = new_to_camera[photo, at] or _FOCAL_LENGTH.fullmatch(word) is not None
        found[photo, at] = is_strange and not _is_recorded(word, photos, rows[photo])
    return found


def _is_recorded(word: str, photos: PhotoTable, row: int) -> bool:
    if (length := _FOCAL_LENGTH.fullmatch(word)) and abs(float(length[1]) - photos.exposure[row, 3]) < 1:
        return True
    gear = folded(f"{photos.camera.names[photos.camera.codes[row]]}, {photos.lens.names[photos.lens.codes[row]]}")
    return not length and all(folded(part) in gear for part in word.split())
