"""The text tower's scores for a batch of photos and videos. A video shows whatever any of its scenes shows."""

from functools import cached_property

import numpy as np

from tagbrowser.core.snapshot import Snapshot
from tagbrowser.suggesting.signals.zero_shot import StarterModel


class Seen:
    """Scores each frame, which is a photo or a scene, and gives the highest of each row's."""

    def __init__(self, model: StarterModel, snapshot: Snapshot, rows: np.ndarray) -> None:
        present = snapshot.features.present[rows]
        vectors, self._owner = snapshot.features.vectors[rows] * present[:, None], None
        if (table := snapshot.scenes) and len((found := table.of(snapshot.photos.ids[rows] * present))[0]):
            scenes, counts = found
            self._owner = np.repeat(np.arange(len(rows)), np.maximum(counts, 1))
            vectors = vectors[self._owner]
            vectors[counts[self._owner] > 0] = table.features.vectors[scenes]
        self.frames = model.zero_shot(vectors)

    def best(self, values: np.ndarray) -> np.ndarray:
        if self._owner is None:
            return values
        return np.maximum.reduceat(values, np.flatnonzero(np.diff(self._owner, prepend=-1)))

    def by_frame(self, values: np.ndarray) -> np.ndarray:
        return values if self._owner is None else values[self._owner]

    @cached_property
    def logits(self) -> np.ndarray:
        return self.best(self.frames.logits)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.best(self.frames.shares)
