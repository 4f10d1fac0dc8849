"""A model is data: all that the rest of the program may know of what computes a photo's vector."""

from dataclasses import dataclass


@dataclass(frozen=True)
class File:
    """One of a publisher's files, or a range of one, pinned."""

    repository: str
    revision: str
    name: str
    size: int
    sha256: str
    start: int | None = None  # of a range

    @property
    def saved_as(self) -> str:
        """Its name among the downloads."""
        return self.name if self.start is None else f"{self.name}.{self.start}"


@dataclass(frozen=True)
class TextThresholds:
    """For search by picture. They are cosines and their differences, so each model has its own."""

    familiar: float  # from here, words are near enough to known things to be understood
    convincing: float  # from here, the best matches are more than chance
    below_best: float  # relevance ends this far below the best margins,
    cut_limits: tuple[float, float]  # and within these


@dataclass(frozen=True)
class Model:
    id: str  # what its vectors are stored under: it changes whenever they do
    kind: str  # its name in options and exports
    dimensions: int
    is_embedding: bool = False  # its vectors have unit length and are compared by cosine; otherwise they are histograms
    text: TextThresholds | None = None  # if it puts texts in the same space
    slack: int = 1  # a picture may reach it this many times larger than a thumbnail
    files: tuple[File, ...] = ()  # to download
