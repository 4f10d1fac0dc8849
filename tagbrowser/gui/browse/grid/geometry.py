"""The grid's layout: where each tile and header lies. A position is an index into the results."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

import numpy as np

from tagbrowser.records import Section

MARGIN = 8


class Geometry:
    def __init__(
        self, sections: Sequence[Section], collapsed: Collection[int], width: int, tile: int, caption: int, header: int
    ) -> None:
        room = max(width - 2 * MARGIN, 1)
        self.columns = max(1, round(room / tile))
        self.cell_width = max(room // self.columns, 1)
        self.cell_height = self.cell_width * 4 // 5 + caption
        self.header = header if any(section.label for section in sections) else MARGIN
        # Lists, because NumPy releases the GIL at each call, and painting would wait to get it back.
        self._starts = [section.start for section in sections]
        self._stops = [section.stop for section in sections]
        self._open = [at not in collapsed for at in range(len(sections))]
        rows = ((self._last_row(at) + 1) * is_open for at, is_open in enumerate(self._open))
        self._tops = [0, *accumulate(self.header + count * self.cell_height for count in rows)]
        self.height = self._tops[-1] + MARGIN

    def section_of(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def top_of(self, section: int) -> int:
        return self._tops[section]

    def shown(self) -> np.ndarray:
        """Return a mask of the positions whose section is open."""
        return np.repeat(np.array(self._open, bool), np.subtract(self._stops, self._starts).astype(int))

    def corner(self, position: int) -> tuple[int, int]:
        section = self.section_of(position)
        row, column = divmod(position - self._starts[section], self.columns)
        below = self.header + row * self.cell_height if self._open[section] else 0
        return MARGIN + column * self.cell_width, self.top_of(section) + below

    def _section_at(self, y: int) -> int:
        return bisect_right(self._tops, y) - 1

    def header_at(self, y: int) -> int | None:
        section = self._section_at(y)
        is_header = self.header > MARGIN and 0 <= section < len(self._starts) and y < self._tops[section] + self.header
        return section if is_header else None

    def position_at(self, x: int, y: int) -> int | None:
        section, column = self._section_at(y), (x - MARGIN) // self.cell_width
        if not (0 <= section < len(self._starts) and 0 <= column < self.columns):
            return None
        row = (y - self.top_of(section) - self.header) // self.cell_height
        position = self._starts[section] + row * self.columns + column
        return position if row >= 0 and position < self._stops[section] else None

    def between(self, top: int, bottom: int) -> Iterator[tuple[int, range]]:
        """Yield each section that overlaps this range of y, with the positions of its tiles that do."""
        for section in range(max(self._section_at(top), 0), min(self._section_at(bottom) + 1, len(self._starts))):
            start, origin = self._starts[section], self.top_of(section) + self.header
            first = start + max((top - origin) // self.cell_height, 0) * self.columns
            last = min(start + ((bottom - origin) // self.cell_height + 1) * self.columns, self._stops[section])
            yield section, range(first, last) if self._open[section] else range(0)

    def _next_open(self, section: int, step: int) -> int | None:
        others = range(section + step, len(self._open) if step > 0 else -1, step)
        return next((other for other in others if self._open[other]), None)

    def beside(self, position: int, step: int) -> int:
        """Return the next or previous position, skipping collapsed sections. At either end, return `position`."""
        section = self.section_of(position)
        if self._open[section] and self._starts[section] <= position + step < self._stops[section]:
            return position + step
        other = self._next_open(section, step)
        return position if other is None else self._starts[other] if step > 0 else self._stops[other] - 1

    def above_or_below(self, position: int, step: int) -> int:
        """Return the position one row down or up, in the same column if possible."""
        section = self.section_of(position)
        row, column = divmod(position - self._starts[section], self.columns)
        row += step
        if not (self._open[section] and 0 <= row <= self._last_row(section)):
            other = self._next_open(section, step)
            if other is None:
                return position
            section, row = other, 0 if step > 0 else self._last_row(other)
        return min(self._starts[section] + row * self.columns + column, self._stops[section] - 1)

    def _last_row(self, section: int) -> int:
        return (self._stops[section] - self._starts[section] - 1) // self.columns
