"""Embedding pictures and texts as unit vectors in one space."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from tagbrowser.errors import NO_TEXT_TOWER, ModelError
from tagbrowser.vision import model_files, runtime
from tagbrowser.vision.runtime import Session
from tagbrowser.vision.siglip import inputs, layout, probes, publisher

MIN_COSINE = 0.98  # on one probe, which varies more than the mean that the installer checks
_IDLE_SECONDS = 10
REINSTALL = "Install it again, in the window or with `tagbrowser model install`."

log = logging.getLogger(__name__)


class Encoder:
    """Runs SigLIP, loading each tower on first use. A call uses one core, so call it from `workers` threads."""

    def __init__(self, folder: Path) -> None:
        self.model, self.workers = publisher.MODEL, runtime.workers()
        self._folder = folder
        self._image_lock, self._text_lock = threading.Lock(), threading.Lock()
        self._image: Session | None = None
        self._text: tuple[inputs.Tokens, Session] | None = None
        self._last_text = 0.0

    @property
    def has_text_tower(self) -> bool:
        """The text tower is installed after the image tower, perhaps by another process."""
        manifest = None if self._text else layout.read_manifest(self._folder)
        return manifest is None or manifest.has_text_tower  # a damaged installation is named when it is used

    def embed_pictures(self, pictures: Sequence[Image.Image]) -> np.ndarray:
        """Return a float32 unit row for each RGB picture, of any size."""
        return _rows([self._image_tower().embed(inputs.pixels(picture)) for picture in pictures])

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Return a float32 unit row for each text, of which about the first fifty words count."""
        vectors = []
        for text in texts:
            tokens, session = self._text_tower()
            vectors.append(session.embed(tokens.rows(text)))
        return _rows(vectors)

    def usual_spelling(self, word: str) -> str | None:
        return self._text_tower()[0].usual_spelling(word)

    def unload(self) -> None:
        """Free the image tower's memory until it is next needed."""
        with self._image_lock:
            self._image = None

    def _image_tower(self) -> Session:
        with self._image_lock:
            if self._image is None:
                if time.monotonic() - self._last_text > _IDLE_SECONDS:
                    self._text = None  # frees its memory
                self._image = _load_image_tower(self._folder, self._manifest())
            return self._image

    def _text_tower(self) -> tuple[inputs.Tokens, Session]:
        with self._text_lock:
            self._last_text = time.monotonic()
            if (tower := self._text) is None:
                if not self.has_text_tower:
                    raise ModelError(NO_TEXT_TOWER)
                graph = _verified(self._folder, self._manifest(), layout.TEXT_GRAPH)
                tower = self._text = inputs.Tokens(graph.parent), _probed(Session(graph), probes.saved(graph))
            return tower

    def _manifest(self) -> layout.Manifest:
        manifest = layout.read_manifest(self._folder)
        if manifest is None:
            raise ModelError(f"The model in {self._folder} is missing or damaged. {REINSTALL}")
        return manifest


def _load_image_tower(folder: Path, manifest: layout.Manifest) -> Session:
    graph = _verified(folder, manifest, layout.IMAGE_GRAPH)
    expected = probes.saved(graph)
    if manifest.accelerator and manifest.accelerator in runtime.offered_accelerators():
        try:
            accelerated = _verified(folder, manifest, layout.ACCELERATED_GRAPH)
            return _probed(Session(accelerated, manifest.accelerator), expected)
        except ModelError as error:
            log.warning("Using the processor, because %s failed: %s", manifest.accelerator, error)
    return _probed(Session(graph), expected)


def _verified(folder: Path, manifest: layout.Manifest, name: str) -> Path:
    """Return a graph's path, after checking it and the files that share its stem against their checksums."""
    graph = folder / manifest.subfolder / name
    for other, checksum in manifest.sha256.items():
        if other.startswith(f"{graph.stem}."):
            try:
                fault = None if model_files.sha256(graph.with_name(other)) == checksum else "it has changed"
            except OSError as error:
                fault = error.strerror
            if fault:
                raise ModelError(f"The model in {folder} is damaged ({other}: {fault}). {REINSTALL}")
    return graph


def _probed(session: Session, expected: probes.Probes) -> Session:
    if expected.cosine(session) >= MIN_COSINE:
        return session
    raise ModelError(f"The model was prepared for another processor, and gives wrong results on this one. {REINSTALL}")


def _rows(vectors: list[np.ndarray]) -> np.ndarray:
    return np.array(vectors) if vectors else np.empty((0, publisher.MODEL.dimensions), np.float32)
