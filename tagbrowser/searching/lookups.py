"""The facts that only a few searches need, and that a snapshot therefore leaves out. `runtime.lookups` reads them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.records import PhotoCollection


class Lookups(Protocol):
    def collections(self, name: str) -> Sequence[PhotoCollection]: ...

    def members(self, collection: PhotoCollection) -> Sequence[int]: ...

    def second_files(self) -> Sequence[tuple[int, str]]:
        """Return the id of each RAW+JPEG pair with the name of its second file."""

    def chromas(self, job: Job) -> Sequence[tuple[int, float]]: ...

    def looks(self, job: Job) -> Sequence[tuple[int, bytes]]: ...

    def screenshots(self, among: Sequence[int] | None = None) -> Sequence[int]: ...

    def read_text(self, parts: Sequence[str]) -> Sequence[tuple[int, str, str]]:
        """Return each photo in which one of these parts was read, with its sure and its unsure lines, folded."""

    def vector(self, path: str) -> np.ndarray:
        """Compute the features of a picture that is not in the library."""
