"""What only a few searches need, and so no snapshot holds."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.records import PhotoCollection


class Lookups(Protocol):
    def collection(self, name: str) -> PhotoCollection | None: ...

    def members(self, collection: PhotoCollection) -> Sequence[int]: ...

    def second_files(self) -> Sequence[tuple[int, str]]:
        """Ids, each with the name of the other half of its RAW+JPEG pair."""

    def chromas(self, job: Job) -> Sequence[tuple[int, float]]: ...

    def vector(self, path: str) -> np.ndarray:
        """Of a picture that is not in the library."""
