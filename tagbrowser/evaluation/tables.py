"""What the experiments return, and the reports show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Cell = str | int | float | None


@dataclass(frozen=True)
class Plot:
    """Columns of a table by name. `bars` has a bar for each row, labelled by the columns in `by`.

    `lines` has a line of `y` over `x` for each value of `by`. `grid` shades `y` over `x` and `by`.
    """

    kind: Literal["bars", "lines", "grid"]
    y: str
    by: tuple[str, ...]
    x: str = ""


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    title: str
    note: str
    header: tuple[str, ...]
    rows: Sequence[Sequence[Cell]]
    plots: tuple[Plot, ...] = ()
    is_long: bool = False  # people read its plots, not its rows

    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class RankedSample:
    """One photo with each method's best tags, and for each tag whether it is right."""

    photo: int  # its row
    reference: tuple[str, ...]
    rankings: dict[str, list[tuple[str, bool]]]


@dataclass(frozen=True)
class ClusteredSample:
    title: str
    clusters: list[list[int]]  # rows


@dataclass(frozen=True)
class Findings:
    tables: tuple[Table, ...] = ()
    notes: tuple[str, ...] = ()
    ranked: tuple[RankedSample, ...] = ()
    clustered: tuple[ClusteredSample, ...] = ()

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(
            self.tables + other.tables,
            self.notes + other.notes,
            self.ranked + other.ranked,
            self.clustered + other.clustered,
        )


def shown(cell: Cell) -> str:
    return "–" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)
