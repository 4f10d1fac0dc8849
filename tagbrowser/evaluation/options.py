"""What an evaluation can be asked."""

from dataclasses import dataclass
from pathlib import Path

from tagbrowser.settings import FeatureKind

EXPERIMENTS = ("suggestions", "ranking", "clustering")


@dataclass(frozen=True)
class Options:
    experiments: tuple[str, ...] = EXPERIMENTS
    features: tuple[FeatureKind, ...] = ()  # for the papers' methods; empty leaves it to each experiment
    paper: bool = False  # the papers' own parameters, unscaled
    seed: int = 0
    photos: int = 10_000  # how many of a dataset's first photos to take
    queries: int = 30  # results to cluster
    step: int = 5  # photos between the points of the clustering curves
    relevance: Path | None = None
    wordnet: Path | None = None
    tag_filter: bool = True
