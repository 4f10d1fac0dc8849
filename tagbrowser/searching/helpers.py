"""What searching borrows from the model and from suggestions, which it may not import."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tagbrowser.records import Suggestion
from tagbrowser.snapshot import EmbedTexts, Snapshot


@dataclass(frozen=True)
class Helpers:
    embed_texts: EmbedTexts | None  # None without the model, or on other features
    guesses: Callable[[Snapshot, np.ndarray], list[list[Suggestion]]]  # at photos that need work; milliseconds a row
    likelihood: Callable[[Snapshot, str], np.ndarray]  # by row, the probability of a keyword that the photo lacks
    backing: Callable[[Snapshot, int, str | None, int], np.ndarray]  # rows of similar photos that have a keyword
    starter: Callable[[], tuple[Sequence[str], np.ndarray]] | None  # texts' keyword paths, and their vectors
