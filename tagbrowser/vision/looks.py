"""Measures, on a thumbnail, what tells junk: blur, black and blown frames, and the flat look of a screen."""

import io

import numpy as np
from PIL import Image

CELLS = 8  # along each side
# One record for each picture. Each value is from 0 to 255.
LOOK = np.dtype(
    [
        ("sharpness", "u1"),  # of its sharpest part, along the direction in which that is least sharp
        ("brightest", "u1"),  # the grey level that one pixel in 200 exceeds
        ("darkest", "u1"),  # the one that a tenth of the pixels stay below
        ("drawn", "u1", 5),  # the signs of a screen that `_drawn` lists
        ("cells", "u1", (CELLS, CELLS)),  # the sharpness of each part
    ]
)
_NOISE = 50.0  # a squared difference of grey levels, below which there is no edge to judge by
_SHARPEST = 2  # cells: a subject may be this small
_FLAT, _EDGE = 1, 12  # differences of grey levels
_RULE = 0.25  # of a side


def _by_cell(values: np.ndarray) -> np.ndarray:
    return np.asarray(Image.fromarray(values).resize((CELLS, CELLS), Image.Resampling.BOX))


def _sharpness(grey: np.ndarray) -> np.ndarray:
    """Return for four directions and each cell how abrupt its edges are, whatever their contrast."""
    height, width = grey.shape
    middle, found = grey[1:-1, 1:-1], []
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        ahead = grey[1 + down : height - 1 + down, 1 + right : width - 1 + right] - middle
        behind = grey[1 - down : height - 1 - down, 1 - right : width - 1 - right] - middle
        bend, slope = ahead + behind, ahead - behind
        found.append(np.sqrt(_by_cell(bend * bend) / (_by_cell(slope * slope) + _NOISE)))
    return np.array(found)


def _drawn(grey: np.ndarray) -> list[float]:
    """Return shares from 0 to 1: of plain pixels, straight edges, long rules, soft shading and sharp print."""
    across, down = np.abs(np.diff(grey, axis=1))[1:], np.abs(np.diff(grey, axis=0))[:, 1:]
    step = np.maximum(across, down)
    is_flat, edges = step <= _FLAT, np.count_nonzero(step > _EDGE) + 1
    # A photograph's smooth parts are gradients, which spread over many levels.
    plain = np.sort(np.bincount(grey[1:, 1:][is_flat].astype(np.uint8), minlength=256))[-6:].sum() / step.size
    level, upright = (down > _EDGE / 2) & (across <= _FLAT), (across > _EDGE / 2) & (down <= _FLAT)
    rules = sum(np.count_nonzero(each.mean(axis=axis) > _RULE) for each, axis in ((level, 1), (upright, 0)))
    straight = min((np.count_nonzero(level) + np.count_nonzero(upright)) / edges, 1)
    # Lines of print make the rows differ in how busy they are, from one to the next.
    busy = (across > _EDGE).mean(axis=1)
    lines = min(np.abs(busy[3:] - busy[:-3]).mean() / (busy.mean() + 0.01), 1)
    return [plain, straight, rules / (rules + 4), 1 - is_flat.mean() - edges / step.size, lines]


def look(jpeg: bytes) -> bytes:
    """Return a thumbnail's `LOOK`."""
    stored = Image.open(io.BytesIO(jpeg))
    stored.draft("L", stored.size)
    picture = stored.convert("L")
    record, levels = np.zeros((), LOOK), np.cumsum(picture.histogram()) / (picture.width * picture.height)
    record["brightest"], record["darkest"] = np.searchsorted(levels, 0.995), np.searchsorted(levels, 0.1)
    if min(picture.size) < 2 * CELLS:
        record["sharpness"], record["cells"] = 255, 255
        return record.tobytes()
    grey = np.asarray(picture, np.float32)
    cells = np.clip(_sharpness(grey) * 160, 0, 255)
    record["sharpness"] = np.sort(cells.reshape(4, -1))[:, -_SHARPEST:].mean(axis=1).min()
    record["cells"], record["drawn"] = cells.mean(axis=0), np.clip(_drawn(grey), 0, 1) * 255
    return record.tobytes()
