"""Plots as SVG."""

import math
from collections import defaultdict
from html import escape
from typing import NamedTuple

from tagbrowser.core import fields
from tagbrowser.evaluation.methods import AUTO, IN_PICTURE
from tagbrowser.evaluation.tables import Cell, Plot, Table, formatted

# Okabe and Ito's colours, which stay distinct for the colour-blind; dashes tell further lines apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#808080")
_DASHES = ("none", "6 3", "2 3")
_PANEL, _PANELS_ACROSS = (230, 170), 4


class _Point(NamedTuple):
    label: str
    x: Cell
    y: float
    low: float
    high: float
    is_highlighted: bool


def svg(table: Table, plot: Plot) -> str:
    """Draw a plot as SVG that works both as a file and inside an HTML page."""
    points = []
    for row in table.records():
        if row[plot.y] is not None:
            name = ", ".join(str(row[column]) for column in plot.by if row[column] is not None)
            y, low, high = (float(row[column] or 0) for column in (plot.y, *(plot.span or (plot.y, plot.y))))
            points.append(_Point(name, row.get(plot.x), y, low, high, row.get("method") in (AUTO, IN_PICTURE)))
    if not points:
        return ""
    width, height, shapes = {"bars": _bars, "lines": _lines, "panels": _panels, "grid": _grid}[plot.kind](points, plot)
    label = _escaped(f"{table.title}: {plot.y}")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{label}" '
        f'viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="sans-serif" font-size="12" '
        f'fill="currentColor">{_text(0, 14, plot.y, bold=True)}{"".join(shapes)}</svg>'
    )


def _escaped(text: str) -> str:
    return escape(fields.plain(text))


def _text(x: float, y: float, text: str, anchor: str = "start", bold: bool = False) -> str:
    weight = ' font-weight="bold"' * bold
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{weight}>{_escaped(text)}</text>'


def _bars(points: list[_Point], plot: Plot) -> tuple[int, int, list[str]]:
    scale, left = 280 / (max(point.high for point in points) or 1), 10 + 7 * max(len(point.label) for point in points)
    shapes = []
    for at, (label, _, y, low, high, is_highlighted) in enumerate(points):
        line, colour = 26 + 20 * at, _COLOURS[is_highlighted]
        shapes += [
            _text(left - 6, line + 11, label, "end"),
            f'<rect x="{left}" y="{line}" width="{scale * max(y, 0):.1f}" height="14" fill="{colour}"/>',
            f'<path d="M{left + scale * low:.1f} {line + 3}v8v-4H{left + scale * high:.1f}v-4v8" '
            'fill="none" stroke="currentColor"/>',
            _text(left + 6 + scale * high, line + 11, formatted(y)),
        ]
    return left + 340, 30 + 20 * len(points), shapes


def _ticks(low: float, high: float) -> list[float]:
    """Choose about five round values, the first and last of which enclose the range."""
    rough = (high - low) / 5 or 0.1
    step = next(s for factor in (1, 2, 5, 10) if (s := factor * 10 ** math.floor(math.log10(rough))) >= rough)
    first = math.floor(low / step)
    return [count * step for count in range(first, max(math.ceil(high / step), first + 1) + 1)]


class _Axes:
    """The axes of one plot, fitted into a box and scaled to hold all of `points`."""

    def __init__(self, points: list[_Point], left: int, top: int, width: int, height: int) -> None:
        xs, ys = [float(each.x or 0) for each in points], [y for each in points for y in (each.y, each.low, each.high)]
        self._xs, self._ys, self._box = _ticks(min(xs), max(xs)), _ticks(min(ys), max(ys)), (left, top, width, height)

    def place(self, x: Cell, y: float) -> tuple[float, float]:
        (left, top, width, height), xs, ys = self._box, self._xs, self._ys
        return left + width * (float(x or 0) - xs[0]) / (xs[-1] - xs[0]), top + height * (ys[-1] - y) / (ys[-1] - ys[0])

    def frame(self) -> list[str]:
        left, top, width, height = self._box
        shapes = [_text(self.place(x, 0)[0], top + height + 15, f"{x:g}", "middle") for x in self._xs]
        for y in self._ys:
            level = self.place(0, y)[1]
            rule = f'<path d="M{left} {level:.1f}h{width}" stroke="#888" stroke-opacity="0.25"/>'
            shapes += [rule, _text(left - 5, level + 4, f"{y:g}", "end")]
        return shapes

    def _path(self, pairs: list[tuple[Cell, float]]) -> str:
        return " ".join("{:.1f},{:.1f}".format(*self.place(*pair)) for pair in pairs)

    def line(self, points: list[_Point], pen: str) -> str:
        return f'<polyline points="{self._path([(each.x, each.y) for each in points])}" fill="none" {pen}/>'

    def band(self, points: list[_Point], colour: str) -> str:
        around = [(each.x, each.low) for each in points] + [(each.x, each.high) for each in reversed(points)]
        return f'<polygon points="{self._path(around)}" fill="{colour}" fill-opacity="0.2"/>'


def _series(points: list[_Point]) -> dict[str, list[_Point]]:
    series = defaultdict(list)
    for point in points:
        series[point.label].append(point)
    return series


def _lines(points: list[_Point], plot: Plot) -> tuple[int, int, list[str]]:
    axes, series = _Axes(points, 50, 30, 400, 230), _series(points)
    shapes = [*axes.frame(), _text(250, 294, plot.x, "middle")]
    for at, (label, line) in enumerate(series.items()):
        lap, colour = divmod(at, len(_COLOURS))
        pen = f'stroke="{_COLOURS[colour]}" stroke-width="2" stroke-dasharray="{_DASHES[lap % 3]}"'
        key = [f'<path d="M470 {36 + 18 * at}h24" {pen}/>', _text(500, 40 + 18 * at, label)]
        shapes += [axes.line(line, pen), *(key if label else ())]
    return 510 + 7 * max(map(len, series)), max(300, 40 + 18 * len(series)), shapes


def _panels(points: list[_Point], plot: Plot) -> tuple[int, int, list[str]]:
    """Draw each series in a panel of its own, on the same axes, with the other series in grey."""
    series, (width, height), shapes = _series(points), _PANEL, list[str]()
    for at, (label, line) in enumerate(series.items()):
        left, top = 40 + at % _PANELS_ACROSS * width, 46 + at // _PANELS_ACROSS * height
        axes = _Axes(points, left, top, width - 54, height - 56)
        title = label if len(label) < 34 else f"{label[:16]}…{label[-16:]}"
        shapes += [_text(left - 20, top - 11, title), *axes.frame()]
        shapes += [axes.line(other, 'stroke="#888" stroke-opacity="0.35"') for other in series.values()]
        shapes += [axes.band(line, _COLOURS[0]), axes.line(line, f'stroke="{_COLOURS[0]}" stroke-width="2"')]
    bottom = 30 + math.ceil(len(series) / _PANELS_ACROSS) * height
    return width * _PANELS_ACROSS, bottom + 8, [*shapes, _text(width * _PANELS_ACROSS / 2, bottom, plot.x, "middle")]


def _grid(points: list[_Point], plot: Plot) -> tuple[int, int, list[str]]:
    rows, columns = (list(dict.fromkeys(str(point[axis]) for point in points)) for axis in (0, 1))
    low, high = min(point.y for point in points), max(point.y for point in points)
    shapes = [_text(40, 36, plot.by[0], "end"), _text(50 + 25 * len(columns), 20, plot.x, "middle")]
    shapes += [_text(40, 60 + 26 * at, row, "end") for at, row in enumerate(rows)]
    shapes += [_text(75 + 50 * at, 36, column, "middle") for at, column in enumerate(columns)]
    for row, column, y, *_ in points:
        left, top = 50 + 50 * columns.index(str(column)), 43 + 26 * rows.index(row)
        shade = 0.05 + 0.55 * (y - low) / (high - low or 1)
        shapes += [
            f'<rect x="{left}" y="{top}" width="49" height="25" fill="{_COLOURS[0]}" opacity="{shade:.2f}"/>',
            _text(left + 25, top + 17, formatted(y), "middle", bold=y == high),
        ]
    return 55 + 50 * len(columns), 48 + 26 * len(rows), shapes
