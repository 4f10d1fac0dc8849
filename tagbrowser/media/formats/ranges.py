"""Sets of byte ranges in a file."""

from bisect import bisect_right
from collections.abc import Iterable

Range = tuple[int, int]  # start and stop


class Ranges:
    """A set of ranges, kept in order, with those that touch or overlap merged."""

    def __init__(self, ranges: Iterable[Range] = ()) -> None:
        self.parts: list[Range] = []
        for start, stop in sorted(each for each in ranges if each[0] < each[1]):
            if self.parts and start <= self.parts[-1][1]:
                self.parts[-1] = (self.parts[-1][0], max(stop, self.parts[-1][1]))
            else:
                self.parts.append((start, stop))

    def overlaps(self, extent: Range) -> bool:
        at = self._first_past(extent[0])
        return at < len(self.parts) and self.parts[at][0] < extent[1]

    def outside(self, extent: Range) -> list[Range]:
        """Return the parts of `extent` that are not in the set."""
        (start, stop), found = extent, []
        at = self._first_past(start)
        while at < len(self.parts) and self.parts[at][0] < stop:
            found.append((start, self.parts[at][0]))
            start, at = self.parts[at][1], at + 1
        return [each for each in (*found, (start, stop)) if each[0] < each[1]]

    def _first_past(self, extent: int) -> int:
        return bisect_right(self.parts, extent, key=lambda part: part[1])
