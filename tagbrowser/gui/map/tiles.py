"""Draws one square of the map, and chooses its towns. This runs in a lane, so it calls nothing of Qt's."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from tagbrowser.core import outlines
from tagbrowser.core.outlines import Outlines
from tagbrowser.core.towns import towns
from tagbrowser.gui.jobs import pixels
from tagbrowser.gui.map.viewport import TILE
from tagbrowser.records import Track

_FINE = 2  # it is drawn at this many times its size, and then shrunk, which smooths its edges
_MOST_TOWNS = 6


class Inks(NamedTuple):
    water: str
    land: str
    border: str
    track: str


DARK, LIGHT = Inks("#16202b", "#303030", "#787878", "#6cc785"), Inks("#c9dbe8", "#f4f2ec", "#a0a0a0", "#1c7a38")


class Town(NamedTuple):
    people: int
    name: str
    x: float
    y: float


class Tile(NamedTuple):
    picture: pixels.Pixels
    towns: Sequence[Town]


def lines_of(tracks: Sequence[Track]) -> Outlines:
    """Cut tracks into lines at their gaps, and at the date line."""
    lines = []
    for each in tracks:
        ends = ~each.is_joined[:-1] | (np.abs(np.diff(each.positions[:, 1])) > 180)
        lines += [line for line in np.split(each.positions, np.flatnonzero(ends) + 1) if len(line) > 1]
    return outlines.of_lines(lines)


@cache
def _town_points() -> np.ndarray:
    return outlines.projected(towns().position)


def _towns(low: np.ndarray, high: np.ndarray, zoom: int) -> list[Town]:
    listed, points = towns(), _town_points()
    column = np.flatnonzero((points[:, 0] >= low[0]) & (points[:, 0] < high[0]))
    inside = column[(points[column, 1] >= low[1]) & (points[column, 1] < high[1])]
    largest = inside[np.argsort(-listed.people[inside], kind="stable")[: min(zoom, _MOST_TOWNS)]].tolist()
    return [Town(int(listed.people[each]), listed.name(each), *points[each].tolist()) for each in largest]


def _is_hole(ring: np.ndarray) -> bool:
    """Outer rings run anticlockwise on the globe."""
    return bool(np.dot(ring[:-1, 0], ring[1:, 1]) > np.dot(ring[1:, 0], ring[:-1, 1]))


def drawn(zoom: int, column: int, row: int, tracks: Outlines, inks: Inks, ratio: float) -> Tile:
    side, low = round(TILE * ratio), np.array([column, row]) / 2**zoom
    high, level, stroke = low + 1 / 2**zoom, (zoom > 3) + (zoom > 5), round(_FINE * ratio)
    picture = Image.new("RGB", (side * _FINE,) * 2, inks.water)
    draw = ImageDraw.Draw(picture)

    def shapes(of: Outlines) -> list[np.ndarray]:
        return [(each - low) * 2**zoom * picture.width for each in of.within(low, high)]

    def stroke_all(of: Outlines, ink: str, width: int) -> None:
        for line in shapes(of):
            # Only the stretches that reach the tile, since a track may have a hundred thousand points.
            reaches = (
                (np.maximum(line[:-1], line[1:]) >= -width) & (np.minimum(line[:-1], line[1:]) <= picture.width + width)
            ).all(axis=1)
            for first, last in np.flatnonzero(np.diff(reaches, prepend=False, append=False)).reshape(-1, 2).tolist():
                points = np.round(line[first : last + 1])
                if len(points := points[np.append(True, np.diff(points, axis=0).any(axis=1))]) > 1:
                    draw.line(points.ravel().tolist(), ink, width)

    for layer, inside, outside in (("land", inks.land, inks.water), ("lakes", inks.water, inks.land)):
        for ring in sorted(shapes(outlines.of_layer(layer, level)), key=_is_hole):
            draw.polygon(ring.ravel().tolist(), outside if _is_hole(ring) else inside)
    stroke_all(outlines.of_layer("rivers", level), inks.water, stroke)
    stroke_all(outlines.of_layer("borders", level), inks.border, stroke)
    stroke_all(tracks, inks.track, 2 * stroke)
    return Tile(pixels.of_picture(picture.reduce(_FINE), None), _towns(low, high, zoom))
