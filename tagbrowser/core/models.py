"""Descriptions of the models that compute photos' vectors: all that the rest of the program knows of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class File:
    """A file to download, or a byte range of one, pinned by revision and hash."""

    repository: str
    revision: str
    name: str
    size: int
    sha256: str
    start: int | None = None  # of a range

    @property
    def saved_as(self) -> str:
        """The file's name in the downloads folder."""
        return self.name if self.start is None else f"{self.name}.{self.start}"


@dataclass(frozen=True)
class TextThresholds:
    """The thresholds of search by picture. They are cosines and their differences, so each model has its own."""

    familiar: float  # the least familiarity at which a text counts as understood
    convincing: float  # the least strength at which the best matches are more than chance
    below_best: float  # matches end this far below the best margins
    cut_limits: tuple[float, float]  # the lowest and the highest margin at which matches may end


@dataclass(frozen=True)
class Model:
    id: str  # what its vectors are stored under: it changes whenever they do
    kind: str  # its name in options and exports
    dimensions: int
    is_embedding: bool = False  # its vectors have unit length and are compared by cosine; otherwise they are histograms
    text: TextThresholds | None = None  # if it puts texts in the same space
    slack: int = 1  # a picture may reach it this many times larger than a thumbnail
    files: tuple[File, ...] = ()  # to download
