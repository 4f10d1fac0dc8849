"""Plots as inline SVG."""

import math
from collections import defaultdict
from html import escape

from tagbrowser.evaluation.tables import Cell, Plot, Table, shown

# Okabe and Ito's colours, which stay distinct for the colour-blind; dashes tell further lines apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#808080")
_DASHES = ("none", "6 3", "2 3")
_Point = tuple[str, Cell, float]  # its label, x and y


def svg(table: Table, plot: Plot) -> str:
    points = [
        (", ".join(str(row[name]) for name in plot.by if row[name] is not None), row.get(plot.x), float(y))
        for row in table.records()
        if (y := row[plot.y]) is not None
    ]
    if not points:
        return ""
    width, height, shapes = {"bars": _bars, "lines": _lines, "grid": _grid}[plot.kind](points, plot)
    label = escape(f"{table.title}: {plot.y}")
    return (
        f'<svg role="img" aria-label="{label}" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-size="12" fill="currentColor">{_text(0, 14, plot.y, bold=True)}{"".join(shapes)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "start", bold: bool = False) -> str:
    weight = ' font-weight="bold"' * bold
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{weight}>{escape(text)}</text>'


def _bars(points: list[_Point], plot: Plot) -> tuple[int, int, list[str]]:
    top = max(y for _, _, y in points) or 1
    shapes = []
    for at, (label, _, y) in enumerate(points):
        line, length = 26 + 20 * at, 280 * max(y, 0) / top
        colour = _COLOURS[label.startswith("auto")]
        shapes += [
            _text(184, line + 11, label, "end"),
            f'<rect x="190" y="{line}" width="{length:.1f}" height="14" fill="{colour}"/>',
            _text(195 + length, line + 11, shown(y)),
        ]
    return 530, 30 + 20 * len(points), shapes


def _ticks(low: float, high: float) -> list[float]:
    """About five round values, the first and last of which enclose the range."""
    rough = (high - low) / 5 or 0.1
    step = next(s for factor in (1, 2, 5, 10) if (s := factor * 10 ** math.floor(math.log10(rough))) >= rough)
    first = math.floor(low / step)
    return [count * step for count in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _lines(points: list[_Point], plot: Plot) -> tuple[int, int, list[str]]:
    series = defaultdict(list)
    for label, x, y in points:
        series[label].append((float(x or 0), y))
    xs, ys = (_ticks(min(v), max(v)) for v in zip(*(p for line in series.values() for p in line), strict=True))

    def place(x: float, y: float) -> tuple[float, float]:
        return 50 + 400 * (x - xs[0]) / (xs[-1] - xs[0]), 260 - 230 * (y - ys[0]) / (ys[-1] - ys[0])

    shapes = [_text(250, 294, plot.x, "middle"), *(_text(place(x, 0)[0], 277, f"{x:g}", "middle") for x in xs)]
    for y in ys:
        level = place(0, y)[1]
        shapes += [f'<path d="M50 {level:.1f}h400" stroke="#8884"/>', _text(44, level + 4, f"{y:g}", "end")]
    for at, (label, line) in enumerate(series.items()):
        lap, colour = divmod(at, len(_COLOURS))
        pen = f'fill="none" stroke="{_COLOURS[colour]}" stroke-width="2" stroke-dasharray="{_DASHES[lap % 3]}"'
        path = " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in line)
        shapes += [
            f'<polyline points="{path}" {pen}><title>{escape(label)}</title></polyline>',
            f'<path d="M470 {36 + 18 * at}h24" {pen}/>',
            _text(500, 40 + 18 * at, label),
        ]
    return 760, max(300, 40 + 18 * len(series)), shapes


def _grid(points: list[_Point], plot: Plot) -> tuple[int, int, list[str]]:
    rows, columns = (list(dict.fromkeys(str(point[axis]) for point in points)) for axis in (0, 1))
    low, high = min(y for _, _, y in points), max(y for _, _, y in points)
    shapes = [_text(40, 36, plot.by[0], "end"), _text(50 + 25 * len(columns), 20, plot.x, "middle")]
    shapes += [_text(40, 60 + 26 * at, row, "end") for at, row in enumerate(rows)]
    shapes += [_text(75 + 50 * at, 36, column, "middle") for at, column in enumerate(columns)]
    for row, column, y in points:
        left, top = 50 + 50 * columns.index(str(column)), 43 + 26 * rows.index(row)
        shade = 0.05 + 0.55 * (y - low) / (high - low or 1)
        shapes += [
            f'<rect x="{left}" y="{top}" width="49" height="25" fill="{_COLOURS[0]}" opacity="{shade:.2f}"/>',
            _text(left + 25, top + 17, shown(y), "middle", bold=y == high),
        ]
    return 55 + 50 * len(columns), 48 + 26 * len(rows), shapes
