"""Turning reading text on and off, and choosing which photos to read first."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.runtime.engines import Engine
from tagbrowser.suggesting.words.lexicon import starters_for
from tagbrowser.vision.text.publisher import TEXT_MODELS
from tagbrowser.vision.text.reader import Reader

_WITH_TEXT = (
    "text", "sign", "shop sign", "road sign", "poster", "document", "receipt", "menu", "screenshot", "marathon", "race",
    "number plate",
)  # fmt: skip


class TextReading:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.reader: Reader | None = None
        self.current()

    def current(self) -> Reader | None:
        """Return the reader, after checking whether another process has turned reading on or off."""
        self.reader = (self.reader or Reader(self._folder)) if TEXT_MODELS.is_installed(self._folder) else None
        return self.reader

    def install(self, source: Path | None, job: Job) -> None:
        TEXT_MODELS.install(self._folder, source, job)
        self.reader = Reader(self._folder)

    def uninstall(self) -> None:
        TEXT_MODELS.uninstall(self._folder)
        self.reader = None


def likeliest_first(engine: Engine, job: Job, ids: Sequence[int]) -> list[int]:
    """Sort analysed photos by how much they look like something with writing on it. Without the model, none does."""
    snapshot = engine.snapshot()
    if not (tower := engine.suggester.keyword_texts.tower(snapshot.keywords, job)):
        return list(ids)
    model, rows = tower.starters, snapshot.photos.rows(ids)
    directions = model.vectors[[starters_for(word, ())[0] for word in _WITH_TEXT]] - model.centre
    fits = (snapshot.features.vectors @ directions.T)[rows].max(axis=1)
    return snapshot.photos.ids[rows[np.argsort(-fits, kind="stable")]].tolist()
