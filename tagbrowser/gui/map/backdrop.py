"""Paints the map's tiles and the names of its towns, and has the missing tiles drawn in a lane."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint, QRect, QRectF
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from tagbrowser.core import outlines
from tagbrowser.core.outlines import Outlines
from tagbrowser.gui.jobs.images import pixmap_of
from tagbrowser.gui.jobs.lane import Lane
from tagbrowser.gui.map import tiles
from tagbrowser.gui.map.viewport import TILE, Viewport
from tagbrowser.gui.widgets import drawing, theme
from tagbrowser.progress import Job

_Key = tuple[int, int, int]  # zoom, column and row
_MAX_CACHED = 120


class Backdrop(QObject):
    def __init__(self, lane: Lane, view: QWidget) -> None:
        super().__init__(view)
        self._lane, self._view = lane, view
        self._tiles = OrderedDict[_Key, tuple[QPixmap, Sequence[tiles.Town]]]()
        self._tracks, self._inks = outlines.of_lines([]), tiles.DARK
        self._requested: list[_Key] = []

    def show_tracks(self, tracks: Outlines) -> None:
        self._tracks = tracks
        self.clear()

    def clear(self) -> None:
        self._lane.cancel(self)
        self._tiles.clear()
        self._requested = []
        self._view.update()

    def paint(self, painter: QPainter, at: Viewport, taken: list[QRect]) -> None:
        """Paint it all. No town's name covers a box in `taken`."""
        if (inks := tiles.DARK if theme.colours() is theme.DARK else tiles.LIGHT) != self._inks:
            self._inks = inks
            self.clear()
        area, count, missing, towns = self._view.rect(), 2**at.zoom, [], list[tiles.Town]()
        painter.fillRect(area, QColor(inks.water))
        left, top = round(at.x * at.world - area.width() / 2), round(at.y * at.world - area.height() / 2)
        for column in range(left // TILE, math.ceil((left + area.width()) / TILE)):
            for row in range(max(top // TILE, 0), min(math.ceil((top + area.height()) / TILE), count)):
                key, box = (at.zoom, column % count, row), QRect(column * TILE - left, row * TILE - top, TILE, TILE)
                if key in self._tiles:
                    self._tiles.move_to_end(key)
                    painter.drawPixmap(box, self._tiles[key][0])
                    towns += self._tiles[key][1]
                else:
                    missing.append(key)
                    self._paint_coarser(painter, key, box)
        self._request(list(dict.fromkeys(missing)))
        self._paint_towns(painter, at, sorted(set(towns), reverse=True), taken)

    def _paint_coarser(self, painter: QPainter, key: _Key, box: QRect) -> None:
        if coarser := self._tiles.get((key[0] - 1, key[1] // 2, key[2] // 2)):
            half = coarser[0].width() / 2
            painter.drawPixmap(QRectF(box), coarser[0], QRectF(key[1] % 2 * half, key[2] % 2 * half, half, half))

    def _paint_towns(self, painter: QPainter, at: Viewport, towns: Sequence[tiles.Town], taken: list[QRect]) -> None:
        metrics, colour, middle = painter.fontMetrics(), theme.colours().dim, self._view.rect().center()
        offsets = at.offsets(np.array([(each.x, each.y) for each in towns]).reshape(-1, 2))
        for town, (x, y) in zip(towns, np.round(offsets).astype(int).tolist(), strict=True):
            spot, width, height = middle + QPoint(x, y), metrics.horizontalAdvance(town.name), metrics.height()
            beside = (
                QRect(spot.x() + dx, spot.y() + dy, width, height) for dx, dy in ((5, -height // 2), (-width // 2, 14))
            )
            if box := next(
                (each for each in beside if not any(map(each.adjusted(-4, -2, 4, 2).intersects, taken))), None
            ):
                taken.append(box)
                painter.fillRect(spot.x() - 1, spot.y() - 1, 3, 3, QColor(colour))
                drawing.text(painter, box, town.name, colour)

    def _request(self, keys: list[_Key]) -> None:
        if keys and not set(keys) <= set(self._requested):
            self._requested = keys
            work = partial(self._draw, keys, self._tracks, self._inks, self._view.devicePixelRatioF())
            self._lane.submit(work, lambda _: self._requested.clear(), key=self)

    def _draw(self, keys: list[_Key], tracks: Outlines, inks: tiles.Inks, ratio: float, job: Job) -> None:
        for key in tuple(keys):
            job.check()
            self._lane.post(partial(self._store, key, tiles.drawn(*key, tracks, inks, ratio), tracks, inks))

    def _store(self, key: _Key, tile: tiles.Tile, tracks: Outlines, inks: tiles.Inks) -> None:
        if tracks is self._tracks and inks == self._inks:
            self._tiles[key] = pixmap_of(tile.picture), tile.towns
            if len(self._tiles) > max(_MAX_CACHED, 4 * self._view.width() * self._view.height() // TILE**2):
                self._tiles.popitem(last=False)
            self._view.update()
