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

    def overlaps(self, place: Range) -> bool:
        at = self._first_past(place[0])
        return at < len(self.parts) and self.parts[at][0] < place[1]

    def outside(self, place: Range) -> list[Range]:
        """Return the parts of `place` that are not in the set."""
        (start, stop), found = place, []
        at = self._first_past(start)
        while at < len(self.parts) and self.parts[at][0] < stop:
            found.append((start, self.parts[at][0]))
            start, at = self.parts[at][1], at + 1
        return [each for each in (*found, (start, stop)) if each[0] < each[1]]

    def _first_past(self, place: int) -> int:
        return bisect_right(self.parts, place, key=lambda part: part[1])
