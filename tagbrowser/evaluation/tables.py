"""What the experiments return, and the reports show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Cell = str | int | float | None


@dataclass(frozen=True)
class Plot:
    """How to plot a table, with its columns by name. `bars` has a bar for each row, labelled by the columns in `by`.

    `lines` has a line of `y` over `x` for each value of `by`. `panels` gives each such line a plot of its own.
    `grid` shades `y` over `x` and `by`. `span` names the two columns that bound `y`.
    """

    kind: Literal["bars", "lines", "panels", "grid"]
    y: str
    by: tuple[str, ...]
    x: str = ""
    span: tuple[str, str] | None = None


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    title: str
    note: str
    header: tuple[str, ...]
    rows: Sequence[Sequence[Cell]]
    plots: tuple[Plot, ...] = ()
    is_long: bool = False  # people read its plots, not its rows
    is_raw: bool = False  # a row for each sample: it is only written as CSV

    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class RankedSample:
    """One photo with each method's best tags, and for each tag whether it is right."""

    photo: int  # its row
    reference: tuple[str, ...]
    rankings: dict[str, list[tuple[str, bool]]]
    heading: str = "Sample photos"
    own: tuple[str, ...] | None = None  # the tags that it came with, if the methods saw them


@dataclass(frozen=True)
class ClusteredSample:
    title: str
    clusters: list[list[int]]  # rows


@dataclass(frozen=True)
class Task:
    """Each method's answer for each photo, for inspecting errors. In a clustering, the answer is one group's name."""

    name: str
    files: Sequence[str]
    truth: Sequence[Sequence[str]]
    given: Mapping[str, Sequence[Sequence[str]]]
    is_clustering: bool = False
    scores: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)  # of each given word
    top: int = 10  # how many of a photo's words the report counted


@dataclass(frozen=True)
class Answer:
    """One method's words for one photo, in its order, with its scores for them."""

    words: Sequence[str]
    scores: Sequence[float]

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, float]]) -> "Answer":
        """Collect words with their scores. One that comes twice keeps its first place."""
        found: dict[str, float] = {}
        for word, score in pairs:
            found.setdefault(word, score)
        return cls(list(found), list(found.values()))

    def first(self, count: int) -> "Answer":
        return Answer(self.words[:count], self.scores[:count])


def row_name(key: Sequence[str | None]) -> str:
    return ", ".join(filter(None, key))


@dataclass(frozen=True)
class Findings:
    tables: tuple[Table, ...] = ()
    notes: tuple[str, ...] = ()
    ranked: tuple[RankedSample, ...] = ()
    clustered: tuple[ClusteredSample, ...] = ()
    tasks: tuple[Task, ...] = ()
    parameters: Mapping[str, Mapping[str, Cell]] = field(default_factory=dict)  # as each method ran
    split: Mapping[str, object] = field(default_factory=dict)

    @property
    def shown(self) -> list[Table]:
        return [table for table in self.tables if not table.is_raw]

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(
            self.tables + other.tables,
            self.notes + other.notes,
            self.ranked + other.ranked,
            self.clustered + other.clustered,
            self.tasks + other.tasks,
            {**self.parameters, **other.parameters},
            {**self.split, **other.split},
        )


def formatted(cell: Cell) -> str:
    if isinstance(cell, float):
        return "<0.001" if 0 < cell < 0.0005 else f"{cell:.3f}"
    return "–" if cell is None else str(cell)
